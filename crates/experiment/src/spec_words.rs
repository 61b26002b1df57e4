//! An argument in a few words, for the form.

use ndrange_text::{Terms, counted, joined};
use serde_json::Value;

use crate::members::numbers_of;
use crate::numbers::write_numbers;
use crate::parameter::Parameter;
use crate::spec::{FileSpec, Fill, Filling, ImageSpec, Spec};

const MOST_NUMBERS_SHOWN: usize = 8;
const MOST_CHARACTERS_OF_MEMBERS: usize = 60;

/// Such as `256 floats, all 0`.
pub fn describe(parameter: &Parameter, spec: &Spec, terms: &Terms) -> String {
    match spec {
        Spec::Empty => describe_filling(parameter, &Filling::default()),
        Spec::Value(value) => describe_members(parameter, value),
        Spec::Bytes(bytes) => counted(bytes.len() as u64, "byte"),
        Spec::Data(data) => {
            let count = counted(data.len() as u64, parameter.scalar.name());
            let first = write_numbers(&data[..data.len().min(MOST_NUMBERS_SHOWN)]);
            format!("{count}: {first}{}", if data.len() > MOST_NUMBERS_SHOWN { ", …" } else { "" })
        }
        Spec::Filled(filling) => describe_filling(parameter, filling),
        Spec::Local(bytes) => format!("{} of {}", counted(*bytes, "byte"), terms.local_memory),
        Spec::Image(image) => {
            // A fill that is a number goes unsaid.
            let fill = image.fill.clone().map(Value::from).unwrap_or_default();
            describe_image(image, fill.as_str())
        }
        Spec::Sampler(flags) => describe_sampler(flags),
        Spec::Shared(name) => name.clone(),
        Spec::File(FileSpec { name, image: Some(image), .. }) => describe_image(image, Some(name)),
        Spec::File(FileSpec { name, layout, length, .. }) => {
            let layout = layout.map(|layout| format!(" as {}", layout.name())).unwrap_or_default();
            format!("{name}{layout}, {}", count_as_shown(parameter, *length))
        }
        // Without a length, the buffer holds its members and nothing more.
        Spec::WithMembers { buffer, members } if matches!(**buffer, Spec::Filled(Filling { length: None, .. })) => {
            describe_members(parameter, members)
        }
        Spec::WithMembers { buffer, .. } => describe(parameter, buffer, terms),
    }
}

/// `length` counts the parameter's scalars, which are bytes for a struct.
fn count_as_shown(parameter: &Parameter, length: Option<u64>) -> String {
    let shown = parameter.shown_as();
    let bytes = length.unwrap_or(0).saturating_mul(parameter.scalar.size().into());
    counted(bytes / u64::from(shown.size()), shown.name())
}

fn describe_filling(parameter: &Parameter, filling: &Filling) -> String {
    let count = count_as_shown(parameter, filling.length);
    match filling.fill.clone().unwrap_or_else(Fill::zero) {
        Fill::Index => format!("{count}: 0, 1, 2, …"),
        Fill::Random => format!("{count}, random"),
        Fill::Binary => format!("{count}, 0 or 1 at random"),
        constant => format!("{count}, all {}", write_numbers(&[constant.into()])),
    }
}

fn describe_members(parameter: &Parameter, value: &Value) -> String {
    let members = parameter.resource.iter().flat_map(|shape| &shape.members);
    let written = members.map(|member| format!("{} {}", member.name, write_numbers(&numbers_of(value, &member.name))));
    let text = joined(written, "; ");
    let text = text.trim_start();
    match text.char_indices().nth(MOST_CHARACTERS_OF_MEMBERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

fn describe_image(image: &ImageSpec, contents: Option<&str>) -> String {
    let contents = contents.map(|name| format!(", {name}")).unwrap_or_default();
    let format = image.format.as_deref().unwrap_or_default();
    format!("{} × {} {format}{contents}", image.width.unwrap_or(0), image.height.unwrap_or(0))
}

fn describe_sampler(flags: &str) -> String {
    let without_prefixes = flags.replace("CLK_ADDRESS_", "").replace("CLK_FILTER_", "").replace("CLK_", "");
    without_prefixes.replace(" |", ",").replace('_', " ").to_lowercase()
}
