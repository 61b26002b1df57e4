//! The fields for an image and for a sampler.

use leptos::prelude::*;
use ndrange_experiment::{FileSpec, ImageSpec, Parameter, SAMPLE_PICTURES, Spec};
use ndrange_text::joined;
use ndrange_values::{ImageFormat, Sampler};
use serde_json::Value;

use super::argument::Argument;
use super::contents::FileChoice;
use super::number_fields::CountField;
use crate::ui::widgets::{Select, index_in};

/// Each fill's name in `args`, and its text in the menu.
const FILLS: [(&str, &str); 3] = [("0", "All 0"), ("index", "0, 1, 2, …"), ("random", "Random")];

#[component]
pub fn ImageFields(argument: Argument, parameter: Parameter) -> impl IntoView {
    let name = StoredValue::new(parameter.name.clone());
    let image = move || argument.spec().image().cloned().unwrap_or_default();
    let label = move |what: &str| format!("{what} of {}", name.read_value());
    // What was never typed goes on following the launch, and a file keeps its own size.
    let edit = move |edit: &dyn Fn(&mut ImageSpec)| {
        let typed = argument.typed.get().unwrap_or_default();
        let mut edited =
            typed.image().cloned().unwrap_or_else(|| ImageSpec { fill: image().fill, ..ImageSpec::default() });
        edit(&mut edited);
        argument.set(match typed {
            Spec::File(file) if edited.fill.is_none() => {
                Spec::File(FileSpec { name: file.name, image: Some(edited), ..FileSpec::default() })
            }
            _ => Spec::Image(edited),
        });
    };
    let fills = || Vec::from_iter(FILLS.map(|(fill, _)| fill).into_iter().chain(SAMPLE_PICTURES));
    // A file or typed data is the menu's last entry, while the image holds it.
    let other =
        move || argument.spec().file().map(|file| file.name.clone()).or(image().data.map(|_| "Typed data".into()));
    let contents = move || {
        let mut texts = Vec::from(FILLS.map(|(_, text)| text.to_owned()));
        texts.extend(SAMPLE_PICTURES.map(|name| format!("Picture: {name}")));
        if let Some(other) = other() {
            texts.push(other);
        }
        texts
    };
    let chosen = move || {
        if other().is_some() {
            return fills().len();
        }
        fills().iter().position(|&fill| image().fill == Some(Value::from(fill).into())).unwrap_or(0)
    };
    let set_fill = move |index: usize| {
        if let Some(&fill) = fills().get(index) {
            edit(&|image| {
                image.fill = Some(Value::from(fill).into());
                image.data = None;
            });
        }
    };

    let is_allowed = |format: &ImageFormat| {
        parameter.format_given(Some(&format.to_string())).is_ok() && format.texel() == parameter.texel()
    };
    let formats =
        StoredValue::new(Vec::from_iter(ImageFormat::all().filter(is_allowed).map(|format| format.to_string())));
    let set_format = move |index: usize| edit(&|image| image.format = Some(formats.read_value()[index].clone()));
    let chosen_format = move || index_in(&formats.read_value(), &image().format.unwrap_or_default());
    let set_width = move |width: u64| edit(&|image| image.width = Some(width as u32));
    let set_height = move |height: u64| edit(&|image| image.height = Some(height as u32));
    view! {
        <Select label=label("Contents") options=contents chosen on_choose=set_fill />
        <Select label=label("Format") options=formats.get_value() chosen=chosen_format on_choose=set_format />
        <Show when=move || argument.spec().file().is_none()>
            <CountField label=label("Width") count=move || u64::from(image().width.unwrap_or(0)) on_count=set_width />
            "×"
            <CountField
                label=label("Height")
                count=move || u64::from(image().height.unwrap_or(0))
                on_count=set_height
            />
        </Show>
        <FileChoice argument parameter=parameter.clone() />
    }
}

#[component]
pub fn SamplerFields(argument: Argument, parameter: Parameter) -> impl IntoView {
    // For each of a sampler's three settings, the index of its choice.
    let choices = move || match argument.spec() {
        Spec::Sampler(flags) => Sampler::read(&flags).map_or([0; 3], Sampler::places),
        _ => [0; 3],
    };
    let field = |(setting, what): (usize, &str)| {
        let on_choose = move |index: usize| {
            let mut choices = choices();
            choices[setting] = index;
            let flags = [0, 1, 2].map(|setting| Sampler::CHOICES[setting][choices[setting]].0);
            argument.set(Spec::Sampler(joined(flags, " | ")));
        };
        let label = format!("{what} of {}", parameter.name);
        let options = Vec::from_iter(Sampler::CHOICES[setting].iter().map(|(name, _)| String::from(*name)));
        view! { <Select class="code" label options chosen=move || choices()[setting] on_choose /> }
    };
    // WGSL's coordinates are always normalized.
    let first_shown = if parameter.is_webgpu_resource() { 1 } else { 0 };
    ["Coordinates", "Addressing", "Filter"].into_iter().enumerate().skip(first_shown).map(field).collect_view()
}
