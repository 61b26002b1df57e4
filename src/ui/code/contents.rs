//! The fields for what a buffer holds: a fill, typed numbers, a sample picture or a file.

use leptos::prelude::*;
use ndrange_experiment::{FileSpec, Fill, Filling, Parameter, PixelLayout, SAMPLES, Spec};
use serde_json::Value;
use web_sys::File;

use super::argument::Argument;
use super::number_fields::{CountField, NumbersField};
use crate::ui::state::store;
use crate::ui::widgets::{FileButton, Select, place_in};

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Constant,
    Index,
    Random,
    Data,
    Sample(usize),
    File,
}

#[component]
pub fn BufferFields(argument: Argument, parameter: Parameter) -> impl IntoView {
    let name = parameter.name.clone();
    let are_whole = !parameter.shown_as().is_float();
    let own = StoredValue::new(parameter);
    let contents = move || match argument.spec().without_members() {
        Spec::File(file) => {
            SAMPLES.iter().position(|&sample| sample == file.name).map_or(Contents::File, Contents::Sample)
        }
        Spec::Data(_) => Contents::Data,
        Spec::Filled(Filling { fill: Some(Fill::Index), .. }) => Contents::Index,
        Spec::Filled(Filling { fill: Some(Fill::Random), .. }) => Contents::Random,
        _ => Contents::Constant,
    };
    let file = move || argument.spec().file().cloned().unwrap_or_default();
    let name = StoredValue::new(name);
    let set_data = move |data| argument.set(Spec::Data(data));
    let choices = move || {
        Vec::from_iter(
            [Contents::Constant, Contents::Index, Contents::Random, Contents::Data]
                .into_iter()
                .chain((0..SAMPLES.len()).map(Contents::Sample))
                .chain((contents() == Contents::File).then_some(Contents::File)),
        )
    };
    let on_choose = move |place: usize| {
        argument.set_data_aside(&name.read_value());
        match choices()[place] {
            Contents::File => {}
            Contents::Sample(sample) => {
                argument.store.data_files.give_sample(&argument.target(own.get_value()), SAMPLES[sample])
            }
            Contents::Constant => argument.set_fill(Fill::zero()),
            Contents::Index => argument.set_fill(Fill::Index),
            Contents::Random => argument.set_fill(Fill::Random),
            Contents::Data => {
                let earlier = argument.store.autosave.arguments.write_value().take_data(&name.read_value());
                set_data(earlier.unwrap_or_else(|| vec![0.into()]));
            }
        }
    };
    let label = move |what: &str| format!("{what} of {}", name.read_value());
    let set_length = move |length| argument.set(argument.spec().with_length(length));
    let set_fill = move |mut values: Vec<Value>| argument.set_fill(values.remove(0).into());
    let text = move |choice| match choice {
        Contents::Constant => "All the same".into(),
        Contents::Index => "0, 1, 2, …".into(),
        Contents::Random => "Random".into(),
        Contents::Data => "Typed data".into(),
        Contents::Sample(sample) => format!("Picture: {}", SAMPLES[sample]),
        Contents::File => file().name,
    };
    let set_layout = move |place: usize| {
        argument.set(Spec::File(FileSpec {
            name: file().name,
            layout: Some(PixelLayout::ALL[place]),
            ..FileSpec::default()
        }))
    };
    view! {
        <Select label=label("Contents") options=move || Vec::from_iter(choices().into_iter().map(text)) chosen=move || place_in(&choices(), &contents()) on_choose />
        <Show when=move || file().layout.is_some()>
            <Select
                label=label("Layout")
                options=Vec::from(PixelLayout::ALL.map(|layout| layout.name().to_owned()))
                chosen=move || file().layout.map_or(0, |layout| layout as usize)
                on_choose=set_layout
            />
        </Show>
        <Show when=move || contents() == Contents::Constant>
            <NumbersField
                class="short"
                label=label("Fill")
                are_whole
                is_single=true
                values=move || vec![Value::from(argument.spec().fill().cloned().unwrap_or_else(Fill::zero))]
                on_values=set_fill
            />
        </Show>
        <Show when=move || matches!(contents(), Contents::Constant | Contents::Index | Contents::Random)>
            "Length" <CountField label=label("Length") count=move || argument.spec().length().unwrap_or(0) on_count=set_length />
        </Show>
        <Show when=move || contents() == Contents::Data>
            <NumbersField label=label("Data") are_whole values=move || argument.spec().data().unwrap_or_default().to_vec() on_values=set_data />
        </Show>
        <FileChoice argument parameter=own.get_value() />
    }
}

#[component]
pub fn FileChoice(argument: Argument, parameter: Parameter) -> impl IntoView {
    let data_files = store().data_files;
    let text = format!("Open a file for {}", parameter.name);
    let on_files = move |files: Vec<File>| {
        files.into_iter().take(1).for_each(|file| data_files.give_file(argument.target(parameter.clone()), file))
    };
    view! { <FileButton text on_files /> }
}
