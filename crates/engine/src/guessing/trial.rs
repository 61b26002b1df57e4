//! Tries arguments on a few groups.

use std::ops::ControlFlow;

use ndrange_compiler::ir::{Function, Handle, Program};
use ndrange_experiment::{ImageSpec, Parameter, ParameterKind, Spec};
use ndrange_launch::Range;
use ndrange_simulator::{Budget, Sample, Simulator};
use ndrange_values::Argument;

use super::guessed::Guessed;
use super::integers::Integer;
use super::uses::Uses;
use crate::arguments;

/// Filling more would be felt at each key press. Without its buffers, a trial still sees how far the kernel reaches.
pub const MOST_FILLED_BYTES: u64 = 8 << 20;
/// About a fifth of a second.
const TRIAL_STEPS: u64 = 1_500_000;

/// A kernel under one launch, on which arguments can be tried.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub program: &'a Program,
    pub kernel: Handle<Function>,
    pub parameters: &'a [Parameter],
    pub uses: &'a Uses,
    pub range: &'a Range,
    /// For each parameter, its contents if they come from a file or from an earlier launch. It may be empty.
    pub held: &'a [Option<Argument>],
}

/// In elements. It is 0 for a value.
pub fn length_of(parameter: &Parameter, spec: &Spec) -> u64 {
    arguments::byte_count(parameter, spec) / u64::from(parameter.element_bytes)
}

pub fn with_length(parameter: &Parameter, spec: &Spec, elements: u64) -> Spec {
    match parameter.kind {
        ParameterKind::Local => {
            u32::try_from(elements * u64::from(parameter.element_bytes)).map_or(Spec::Empty, Spec::Local)
        }
        _ => spec.with_length(elements * u64::from(parameter.scalars_per_element())),
    }
}

impl<'a> Trial<'a> {
    /// The integers that are guesses, and that the kernel reads from what `specs` give.
    pub fn guessed_integers(&self, specs: &[Spec], guessed: &[Guessed]) -> Vec<&'a Integer> {
        let is_guessed = |integer: &&Integer| {
            guessed[integer.parameter].has_contents() && integer.value_in(&specs[integer.parameter]).is_some()
        };
        self.uses.integers.iter().filter(is_guessed).collect()
    }

    /// The memory that these arguments take, in whole elements.
    pub fn byte_count(&self, specs: &[Spec]) -> u64 {
        let mut total = 0_u64;
        for (parameter, spec) in self.parameters.iter().zip(specs) {
            total = total.saturating_add(length_of(parameter, spec).saturating_mul(parameter.element_bytes.into()));
        }
        total
    }

    /// `None` if the arguments do not fit the parameters.
    pub fn sample(&self, specs: &[Spec]) -> Option<Sample> {
        let arguments = if self.byte_count(specs) > MOST_FILLED_BYTES {
            let pairs = self.parameters.iter().zip(specs);
            let emptied: Vec<Spec> = pairs.map(|(parameter, spec)| without_contents(parameter, spec)).collect();
            arguments::build(self.parameters, &emptied, &[])
        } else {
            arguments::build(self.parameters, specs, self.held)
        };
        let simulator = Simulator {
            program: self.program,
            kernel: self.kernel,
            range: self.range,
            arguments: &arguments.ok()?,
            budget: Budget { group_steps: TRIAL_STEPS, launch_steps: TRIAL_STEPS },
            progress: &|_| ControlFlow::Continue(()),
        };
        Some(simulator.sample())
    }
}

/// A buffer becomes empty unless it holds a shader's values, and an image keeps only its shape.
fn without_contents(parameter: &Parameter, spec: &Spec) -> Spec {
    match parameter.kind {
        ParameterKind::Buffer if spec.value().is_none() => Spec::zeros(0),
        ParameterKind::Image => match spec.image().and_then(ImageSpec::shape) {
            Some(shape) => Spec::Image(ImageSpec::of(shape)),
            None => Spec::Empty,
        },
        _ => spec.clone(),
    }
}
