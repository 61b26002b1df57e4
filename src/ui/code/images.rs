//! The fields for an image and for a sampler.

use leptos::prelude::*;
use ndrange_experiment::{FileSpec, ImageSpec, Parameter, SAMPLES, Spec};
use ndrange_text::joined;
use ndrange_values::{ImageFormat, Sampler};
use serde_json::Value;

use super::argument::Argument;
use super::contents::FileChoice;
use super::number_fields::CountField;
use crate::ui::widgets::{Select, place_in};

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
    let fills = || Vec::from_iter(FILLS.map(|(fill, _)| fill).into_iter().chain(SAMPLES));
    let other =
        move || argument.spec().file().map(|file| file.name.clone()).or(image().data.map(|_| "Typed data".into()));
    let contents = move || {
        Vec::from_iter(
            FILLS
                .map(|(_, text)| text.to_owned())
                .into_iter()
                .chain(SAMPLES.map(|name| format!("Picture: {name}")))
                .chain(other()),
        )
    };
    let chosen = move || {
        if other().is_some() {
            fills().len()
        } else {
            fills().iter().position(|&fill| image().fill == Some(Value::from(fill).into())).unwrap_or(0)
        }
    };
    let set_fill = move |place: usize| {
        fills()
            .get(place)
            .iter()
            .for_each(|&&fill| edit(&|own| (own.fill, own.data) = (Some(Value::from(fill).into()), None)))
    };

    let is_allowed = |format: &ImageFormat| {
        parameter.format_given(Some(&format.to_string())).is_ok() && format.texel() == parameter.texel()
    };
    let formats =
        StoredValue::new(Vec::from_iter(ImageFormat::all().filter(is_allowed).map(|format| format.to_string())));
    let set_format = move |place: usize| edit(&|own| own.format = Some(formats.read_value()[place].clone()));
    let set_side =
        move |axis: usize, side: u64| edit(&|own| *[&mut own.width, &mut own.height][axis] = Some(side as u32));
    view! {
        <Select label=label("Contents") options=contents chosen on_choose=set_fill />
        <Select label=label("Format") options=formats.get_value() chosen=move || place_in(&formats.read_value(), &image().format.unwrap_or_default()) on_choose=set_format />
        <Show when=move || argument.spec().file().is_none()>
            <CountField label=label("Width") count=move || u64::from(image().width.unwrap_or(0)) on_count=move |side: u64| set_side(0, side) />
            "×"
            <CountField label=label("Height") count=move || u64::from(image().height.unwrap_or(0)) on_count=move |side: u64| set_side(1, side) />
        </Show>
        <FileChoice argument parameter=parameter.clone() />
    }
}

#[component]
pub fn SamplerFields(argument: Argument, parameter: Parameter) -> impl IntoView {
    let places = move || match argument.spec() {
        Spec::Sampler(flags) => Sampler::read(&flags).map_or([0; 3], Sampler::places),
        _ => [0; 3],
    };
    let field = |(list, what): (usize, &str)| {
        let on_choose = move |place: usize| {
            let flag = |own: usize| Sampler::CHOICES[own][if own == list { place } else { places()[own] }].0;
            argument.set(Spec::Sampler(joined([0, 1, 2].map(flag), " | ")));
        };
        let options = Vec::from_iter(Sampler::CHOICES[list].iter().map(|(name, _)| String::from(*name)));
        view! { <Select class="code" label=format!("{what} of {}", parameter.name) options chosen=move || places()[list] on_choose /> }
    };
    // WGSL's coordinates are always normalized.
    ["Coordinates", "Addressing", "Filter"]
        .into_iter()
        .enumerate()
        .skip(parameter.resource.is_some().into())
        .map(field)
        .collect_view()
}
