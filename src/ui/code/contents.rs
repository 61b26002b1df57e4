//! The fields for what a buffer holds: a fill, typed numbers, a sample picture or a file.

use leptos::prelude::*;
use ndrange_experiment::{Fill, Filling, Parameter, PixelLayout, SAMPLE_PICTURES, Spec};
use serde_json::Value;
use web_sys::File;

use super::argument::Argument;
use super::number_fields::{CountField, NumbersField};
use crate::ui::state::{Store, store};
use crate::ui::widgets::{FileButton, Select, index_in};

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Constant,
    Index,
    Random,
    Binary,
    Data,
    Sample(usize),
    File,
}

impl Contents {
    fn of(argument: Argument) -> Self {
        match argument.spec().without_members() {
            Spec::File(file) => {
                SAMPLE_PICTURES.iter().position(|&sample| sample == file.name).map_or(Self::File, Self::Sample)
            }
            Spec::Data(_) => Self::Data,
            Spec::Filled(Filling { fill: Some(Fill::Index), .. }) => Self::Index,
            Spec::Filled(Filling { fill: Some(Fill::Random), .. }) => Self::Random,
            Spec::Filled(Filling { fill: Some(Fill::Binary), .. }) => Self::Binary,
            _ => Self::Constant,
        }
    }

    /// The menu's entries while this is chosen. A file is listed only while the buffer holds it.
    fn choices(self) -> Vec<Self> {
        let mut choices = vec![Self::Constant, Self::Index, Self::Random, Self::Binary, Self::Data];
        choices.extend((0..SAMPLE_PICTURES.len()).map(Self::Sample));
        if self == Self::File {
            choices.push(Self::File);
        }
        choices
    }

    fn give_to(self, argument: Argument, parameter: Parameter) {
        let Store { autosave, data_files, .. } = *argument.store;
        argument.set_data_aside(&parameter.name);
        match self {
            Self::File => {}
            Self::Sample(sample) => data_files.give_sample(&argument.target(parameter), SAMPLE_PICTURES[sample]),
            Self::Constant => argument.set_fill(Fill::zero()),
            Self::Index => argument.set_fill(Fill::Index),
            Self::Random => argument.set_fill(Fill::Random),
            Self::Binary => argument.set_fill(Fill::Binary),
            Self::Data => {
                let earlier = autosave.arguments.write_value().take_data(&parameter.name);
                argument.set(Spec::Data(earlier.unwrap_or_else(|| vec![0.into()])));
            }
        }
    }
}

#[component]
pub fn BufferFields(argument: Argument, parameter: Parameter) -> impl IntoView {
    let are_whole = !parameter.shown_as().is_float();
    let parameter = StoredValue::new(parameter);
    let contents = move || Contents::of(argument);
    let file = move || argument.spec().file().cloned().unwrap_or_default();
    let on_choose = move |index: usize| contents().choices()[index].give_to(argument, parameter.get_value());
    let label = move |what: &str| format!("{what} of {}", parameter.read_value().name);
    let set_data = move |data| argument.set(Spec::Data(data));
    let set_length = move |length| argument.set(argument.spec().with_length(length));
    let set_fill = move |mut values: Vec<Value>| argument.set_fill(values.remove(0).into());
    let text = move |choice| match choice {
        Contents::Constant => "All the same".into(),
        Contents::Index => "0, 1, 2, …".into(),
        Contents::Random => "Random".into(),
        Contents::Binary => "0 or 1 at random".into(),
        Contents::Data => "Typed data".into(),
        Contents::Sample(sample) => format!("Picture: {}", SAMPLE_PICTURES[sample]),
        Contents::File => file().name,
    };
    let set_layout = move |index: usize| {
        argument.store.data_files.set_layout(&argument.target(parameter.get_value()), PixelLayout::ALL[index]);
    };
    let options = move || Vec::from_iter(contents().choices().into_iter().map(text));
    let chosen = move || index_in(&contents().choices(), &contents());
    view! {
        <Select label=label("Contents") options chosen on_choose />
        <Show when=move || file().layout.is_some()>
            <Select
                label=label("Layout")
                options=Vec::from(PixelLayout::ALL.map(|layout| layout.name().to_owned()))
                chosen=move || file().layout.map_or(0, |layout| index_in(&PixelLayout::ALL, &layout))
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
        <Show when=move || matches!(contents(), Contents::Constant | Contents::Index | Contents::Random | Contents::Binary)>
            "Length"
            <CountField label=label("Length") count=move || argument.spec().length().unwrap_or(0) on_count=set_length />
        </Show>
        <Show when=move || contents() == Contents::Data>
            <NumbersField
                label=label("Data")
                are_whole
                values=move || argument.spec().data().unwrap_or_default().to_vec()
                on_values=set_data
            />
        </Show>
        <FileChoice argument parameter=parameter.get_value() />
    }
}

#[component]
pub fn FileChoice(argument: Argument, parameter: Parameter) -> impl IntoView {
    let data_files = store().data_files;
    let text = format!("Open a file for {}", parameter.name);
    let on_files = move |files: Vec<File>| {
        if let Some(file) = files.into_iter().next() {
            data_files.give_file(argument.target(parameter.clone()), file);
        }
    };
    view! { <FileButton text on_files /> }
}
