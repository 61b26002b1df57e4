//! What the request and the source give for a kernel's parameters, and how that replaces the guesses.

use std::cell::LazyCell;

use ndrange_compiler::ir::{Function, Implicit};
use ndrange_experiment::{DataShape, FileSpec, Parameter, Spec};
use ndrange_import::data::{Files, filled_from, shape_in};
use ndrange_protocol::Given;
use ndrange_values::{Argument, Number};
use serde_json::Value;

use super::error::{ArgumentError, invalid_value, no_such_buffer};
use super::images;
use crate::refusal::Refusal;

/// What a request gives for a kernel's parameters, with its files read.
#[derive(Default)]
pub struct Supplied {
    /// `None` for a guess.
    pub specs: Vec<Option<Spec>>,
    /// For each parameter, its contents if they come from a file or from an earlier launch.
    pub held: Vec<Option<Argument>>,
    /// For each parameter, the shape of its file or image.
    pub shapes: Vec<Option<DataShape>>,
}

impl Supplied {
    fn add(&mut self, spec: Option<Spec>, held: Option<Argument>) {
        let image = spec.as_ref().and_then(Spec::image);
        self.shapes.push(image.and_then(|image| Some(DataShape::flat([image.width?, image.height?]))));
        self.specs.push(spec);
        self.held.push(held);
    }

    fn add_file(&mut self, parameter: &Parameter, file: &FileSpec, files: &Files) -> Result<(), Refusal> {
        let array = files.array(&file.name).map_err(invalid_value)?;
        let (file, argument) = filled_from(&array, parameter, file)
            .map_err(|cause| ArgumentError::Unreadable(cause).refusal(parameter))?;
        self.shapes.push(Some(shape_in(&array, parameter, &file)));
        self.specs.push(Some(Spec::File(file)));
        self.held.push(Some(argument));
        Ok(())
    }
}

/// `data` is the text that holds the request's files.
pub fn supplied(given: &[Given], parameters: &[Parameter], data: &str) -> Result<Supplied, Refusal> {
    let mut supplied = Supplied::default();
    let files = LazyCell::new(|| Files::new(data));
    for (parameter, given) in parameters.iter().zip(given) {
        match given {
            Given::Guess => supplied.add(None, None),
            Given::Held(spec, argument) => supplied.add(Some(spec.clone()), Some(argument.clone())),
            Given::Spec(spec) => match spec.without_members() {
                // A sequence replaces each name that it knows before its launches get here.
                Spec::Shared(name) => return Err(invalid_value(no_such_buffer(name))),
                Spec::File(file) => supplied.add_file(parameter, file, &files)?,
                _ => supplied.add(Some(spec.clone()), None),
            },
        }
    }
    Ok(supplied)
}

/// Puts what is given in place of the guesses in `specs`. What it leaves open is taken from the guess.
pub fn apply(given: &[Option<Spec>], specs: &mut [Spec]) {
    for (spec, given) in specs.iter_mut().zip(given) {
        let Some(given) = given else { continue };
        *spec = if let Spec::Image(image) = given {
            Spec::Image(images::completed(image, &spec.image().cloned().unwrap_or_default()))
        } else if given.leaves_length_open()
            && let Some(guessed_length) = spec.length()
        {
            given.with_length(guessed_length)
        } else {
            given.clone()
        };
    }
}

/// Puts in `specs` what the source and the launch say of the memory that CUDA declares outside a kernel's brackets.
///
/// Returns the indices of the parameters that are then no guess.
pub fn settle_implicit(
    function: &Function,
    parameters: &[Parameter],
    shared_bytes: Option<u32>,
    specs: &mut [Spec],
) -> Vec<usize> {
    let first_implicit = specs.len() - function.implicit.len();
    let mut settled = Vec::new();
    for (index, implicit) in (first_implicit..).zip(&function.implicit) {
        let scalar = parameters[index].scalar;
        specs[index] = match implicit {
            Implicit::DynamicShared => {
                let Some(bytes) = shared_bytes else { continue };
                Spec::Local(bytes)
            }
            Implicit::Variable { contents: Some(bytes), .. } => {
                let numbers = scalar.values_in(bytes).map(|bits| Value::from(Number::of(scalar, bits).to_string()));
                Spec::Data(numbers.collect())
            }
            Implicit::Variable { bytes, .. } => specs[index].with_length((bytes / scalar.size()).into()),
        };
        settled.push(index);
    }
    settled
}
