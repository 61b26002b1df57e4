//! Tries arguments on a few groups.

use std::ops::ControlFlow;

use ndrange_compiler::ir::{Function, Handle, Program};
use ndrange_experiment::{ImageSpec, Parameter, ParameterKind, Spec};
use ndrange_launch::Range;
use ndrange_simulator::{Budget, Sample, Simulator};
use ndrange_values::Argument;

use super::uses::Uses;
use crate::arguments;

/// Filling more would be felt at each key press. Without its buffers, a trial still sees how far the kernel reaches.
const MOST_FILLED_BYTES: u64 = 8 << 20;
/// About a fifth of a second.
const TRIAL_STEPS: u64 = 1_500_000;

/// A kernel under one launch.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub program: &'a Program,
    pub kernel: Handle<Function>,
    pub parameters: &'a [Parameter],
    pub uses: &'a Uses,
    pub range: &'a Range,
    /// As `Supplied` has them.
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

impl Subject<'_> {
    pub fn bytes(&self, specs: &[Spec]) -> u64 {
        let bytes = |(parameter, spec): (&Parameter, &Spec)| {
            length_of(parameter, spec).saturating_mul(parameter.element_bytes.into())
        };
        self.parameters.iter().zip(specs).map(bytes).fold(0, u64::saturating_add)
    }

    /// `None` if the arguments do not fit the parameters.
    pub fn sample(&self, specs: &[Spec]) -> Option<Sample> {
        let is_large = self.bytes(specs) > MOST_FILLED_BYTES;
        let lightened = |(parameter, spec): (&Parameter, &Spec)| match parameter.kind {
            ParameterKind::Buffer if is_large && spec.value().is_none() => Spec::zeros(0),
            ParameterKind::Image if is_large => {
                spec.image().and_then(ImageSpec::shape).map(ImageSpec::of).map_or(Spec::Empty, Spec::Image)
            }
            _ => spec.clone(),
        };
        let arguments = &arguments::build(
            self.parameters,
            &Vec::from_iter(self.parameters.iter().zip(specs).map(lightened)),
            if is_large { &[] } else { self.held },
        )
        .ok()?;
        let budget = Budget { group_steps: TRIAL_STEPS, launch_steps: TRIAL_STEPS };
        let progress = &|_| ControlFlow::Continue(());
        Some(
            Simulator { program: self.program, kernel: self.kernel, range: self.range, arguments, budget, progress }
                .sample(),
        )
    }
}
