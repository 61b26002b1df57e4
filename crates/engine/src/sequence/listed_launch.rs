//! One entry in a sequence's list of launches, and what becomes of it in each round.

use std::rc::Rc;

use ndrange_experiment::{Code, Experiment, Key, Parameter, ParameterKind, Spec, Status, in_round, mentions_round};
use ndrange_gpu_work::ROUND_VALUES;
use ndrange_launch::read_sizes;
use ndrange_protocol::{Given, Report, Request, Source};
use ndrange_values::{Argument, Bytes};
use serde_json::Value;

use super::buffers::Buffers;
use super::rounds::{value_in_round, varies};
use super::schedule::Stage;
use crate::arguments::{self, ArgumentError};
use crate::build::Build;
use crate::guessing::Uses;
use crate::numbers::number;
use crate::parameters::parameters;
use crate::preparation::{PreparedLaunch, prepare_without_buffers};
use crate::refusal::Refusal;

/// The sizes that may depend on the round.
const SIZE_KEYS: [Key; 5] = [Key::Global, Key::Groups, Key::Local, Key::Offset, Key::SharedBytes];

pub struct ListedLaunch<'a> {
    /// Where it stands in the list.
    index: usize,
    /// `None` for a request that is no sequence.
    experiment: Option<&'a Experiment>,
    /// With the sizes of the first round.
    request: Request,
    build: Rc<Build>,
    parameters: Vec<Parameter>,
    /// The arguments that depend on the round, each with the index of its parameter.
    formulas: Vec<(usize, Value)>,
    /// The indices of those that a shader can take anew in each round.
    round_values: Vec<usize>,
    /// The guesses of the first round. It is empty if the sizes change, since each stage then makes its own.
    guesses: Vec<Spec>,
}

/// How a launch depends on the round.
pub struct Variation {
    /// The sizes and values that a shader is made for, as a text that is only ever compared.
    pub fixed_in_a_stage: String,
    pub round_values: [u32; ROUND_VALUES],
}

impl<'a> ListedLaunch<'a> {
    pub fn new(
        index: usize,
        whole_request: &Request,
        experiment: Option<&'a Experiment>,
        build: &mut dyn FnMut(&Source) -> Rc<Build>,
    ) -> Result<Self, Refusal> {
        let request = sized_for_round(whole_request, experiment, 0);
        let build = build(&request.source);
        let program = build.program()?;
        let kernel = build.kernel(request.launch.kernel.as_deref())?;
        let parameters = parameters(program, kernel, &Uses::of(program, kernel));
        let mut formulas = Vec::new();
        let mut round_values = Vec::new();
        for (parameter_index, parameter) in parameters.iter().enumerate() {
            if experiment.is_some()
                && let Some(value) = request.launch.given(parameter_index).and_then(Spec::value)
                && varies(value)
            {
                formulas.push((parameter_index, value.clone()));
                if is_one_word(parameter) && round_values.len() < ROUND_VALUES {
                    round_values.push(parameter_index);
                }
            }
        }
        Ok(Self { index, experiment, request, build, parameters, formulas, round_values, guesses: Vec::new() })
    }

    /// Prepares its first round, and adds its buffers to the shared ones. Gives the buffer that each parameter names.
    pub fn join_buffers(&mut self, buffers: &mut Buffers) -> Result<Vec<Option<usize>>, Refusal> {
        let mut request = self.request_in_round(0)?;
        let names = buffers.resolve_names(&mut request.launch, &self.parameters)?;
        request.launch.data_shape = buffers.data_shape;
        let (report, prepared) = prepare_or_refuse(&request, &self.build)?;
        let named = buffers.add_launch(self.index, &names, &report, &prepared);
        if self.size_formulas().next().is_none() {
            self.guesses = report.specs;
        }
        Ok(named)
    }

    pub fn variation(&self, round: u32) -> Result<Variation, Refusal> {
        let mut variation = Variation { fixed_in_a_stage: String::new(), round_values: [0; ROUND_VALUES] };
        for formula in self.size_formulas() {
            variation.fixed_in_a_stage += &format!("{:?}", read_sizes(&in_round(formula, round), None));
        }
        for (index, formula) in &self.formulas {
            let value = work_out(formula, round)?;
            if let Some(slot) = self.round_values.iter().position(|round_value| round_value == index) {
                let parameter = &self.parameters[*index];
                let bits = number(parameter.scalar, &value)
                    .map_err(|cause| ArgumentError::Unreadable(cause).refusal(parameter))?;
                variation.round_values[slot] = bits as u32;
            } else {
                variation.fixed_in_a_stage += &value.to_string();
            }
        }
        Ok(variation)
    }

    /// `taken` has the shared buffer that each parameter takes in this round.
    pub fn stage(&self, round: u32, buffers: &Buffers, taken: &[Option<usize>]) -> Result<Stage, Refusal> {
        let mut request = self.request_in_round(round)?;
        let mut given = Vec::new();
        for (index, (parameter, buffer)) in self.parameters.iter().zip(taken).enumerate() {
            given.push(if let Some(buffer) = buffer {
                buffers.list[*buffer].given_to(parameter)
            } else {
                let spec = request.launch.given(index).filter(|spec| spec.shared_name().is_none());
                spec.or(self.guesses.get(index)).cloned().map_or(Given::Guess, Given::Spec)
            });
        }
        request.launch.arguments = Ok(Some(given));
        request.launch.data_shape = buffers.data_shape;

        let (report, prepared) = prepare_or_refuse(&request, &self.build)?;
        Ok(Stage {
            launch: self.index,
            request,
            build: self.build.clone(),
            kernel: prepared.kernel,
            arguments: unshared_arguments(&report, taken)?,
            parameters: report.parameters,
            specs: report.specs,
            round_values: self.round_values.clone(),
            writes: prepared.uses.parameters.iter().take(taken.len()).map(|usage| usage.is_written).collect(),
            steps: prepared.sample.and_then(|sample| sample.steps_of_launch(&prepared.job.range)),
            job: prepared.job,
        })
    }

    /// The texts of the sizes that depend on the round.
    fn size_formulas(&self) -> impl Iterator<Item = &str> {
        let sizes = self.experiment.into_iter().flat_map(|experiment| SIZE_KEYS.map(|key| experiment.get(key)));
        sizes.filter(|text| mentions_round(text))
    }

    fn request_in_round(&self, round: u32) -> Result<Request, Refusal> {
        let mut request = sized_for_round(&self.request, self.experiment, round);
        for (index, formula) in &self.formulas {
            if let Ok(Some(given)) = &mut request.launch.arguments
                && let Given::Spec(spec) = &mut given[*index]
            {
                *spec = spec.clone().with_value(work_out(formula, round)?);
            }
        }
        Ok(request)
    }
}

fn is_one_word(parameter: &Parameter) -> bool {
    parameter.kind == ParameterKind::Value
        && !parameter.is_struct
        && parameter.element_bytes == 4
        && parameter.lanes == 1
}

fn work_out(formula: &Value, round: u32) -> Result<Value, Refusal> {
    value_in_round(formula, round).map_err(|message| Refusal::new(Status::Unreadable, Code::Unreadable, message))
}

/// `request` with the launch that `experiment` has in this round.
fn sized_for_round(request: &Request, experiment: Option<&Experiment>, round: u32) -> Request {
    let Some(experiment) = experiment else { return request.clone() };
    let mut sized = experiment.clone();
    for key in SIZE_KEYS {
        if mentions_round(experiment.get(key)) {
            sized.set(key, in_round(experiment.get(key), round));
        }
    }
    request.with_launch(&sized)
}

fn prepare_or_refuse<'a>(request: &Request, build: &'a Build) -> Result<(Report, PreparedLaunch<'a>), Refusal> {
    let (report, prepared) = prepare_without_buffers(request, build);
    if let Some(prepared) = prepared {
        return Ok((report, prepared));
    }
    let mut verdict = report.verdict;
    let problem = verdict.problems.remove(0);
    let fix = verdict.fixes.into_iter().next().map(Box::new);
    Err(Refusal { status: verdict.status, problem, others: verdict.problems, fix })
}

/// Makes the arguments that belong to one stage. An empty buffer stands in for each shared one.
fn unshared_arguments(report: &Report, taken: &[Option<usize>]) -> Result<Vec<Argument>, Refusal> {
    let mut specs = report.specs.clone();
    let mut stand_ins = vec![None; specs.len()];
    for (index, buffer) in taken.iter().enumerate() {
        if buffer.is_some() {
            specs[index] = Spec::Empty;
            stand_ins[index] = Some(Argument::Buffer(Bytes::zeros(0)));
        }
    }
    arguments::build(&report.parameters, &specs, &stand_ins)
}
