//! Every launch of every round, made ready to run.

use std::collections::BTreeMap;
use std::rc::Rc;

use ndrange_compiler::ir::{Function, Handle, Program};
use ndrange_experiment::{
    Code, Experiment, Job, Key, Parameter, ParameterKind, Problem, Spec, Status, Suggestion, in_round, mentions_round,
};
use ndrange_gpu_work::ROUND_VALUES;
use ndrange_launch::read_sizes;
use ndrange_protocol::{Given, Report, Request, Source, read_specs};
use ndrange_values::{Argument, Bytes, Number};
use serde_json::Value;

use super::buffers::Buffers;
use super::rounds::{value_in_round, varies};
use crate::arguments;
use crate::build::Build;
use crate::guessing::Uses;
use crate::numbers::number;
use crate::preparation::{PreparedLaunch, prepare_without_buffers};
use crate::refusal::Refusal;

const MAX_STAGES: usize = 1000;
const SIZES: [Key; 5] = [Key::Global, Key::Groups, Key::Local, Key::Offset, Key::SharedBytes];

/// One launch with one set of sizes. Rounds that differ only in their buffers and in `round_values` share it.
pub struct Stage {
    pub launch: usize,
    pub request: Request,
    pub build: Rc<Build>,
    pub kernel: Handle<Function>,
    pub job: Job,
    pub parameters: Vec<Parameter>,
    pub specs: Vec<Spec>,
    /// Those for shared buffers are empty.
    pub arguments: Vec<Argument>,
    /// The places of the 32-bit values that depend on the round.
    pub round_values: Vec<usize>,
    pub writes: Vec<bool>,
    /// An estimate. `None` if a trial did not end.
    pub steps: Option<u64>,
}

/// One launch in one round.
pub struct Turn {
    pub stage: usize,
    /// For each parameter, the buffer whose first contents it takes.
    pub buffers: Vec<Option<usize>>,
    pub values: [u32; ROUND_VALUES],
}

pub struct Schedule {
    pub buffers: Buffers,
    pub swaps: Vec<[usize; 2]>,
    /// For each parameter of each launch, the buffer that it names.
    pub named: Vec<Vec<Option<usize>>>,
    pub stages: Vec<Stage>,
    /// Round by round.
    pub turns: Vec<Turn>,
}

/// One entry of the list, with what is the same in every round.
struct Listed<'a> {
    /// `None` for a request that is no sequence.
    experiment: Option<&'a Experiment>,
    request: Request,
    build: Rc<Build>,
    parameters: Vec<Parameter>,
    round_values: Vec<usize>,
    /// The guesses of the first round, if its sizes are those of all.
    guesses: Vec<Spec>,
}

fn unreadable(message: String) -> Refusal {
    Refusal::new(Status::Unreadable, Code::Unreadable, message)
}

fn sized_for(experiment: &Experiment, round: u32) -> Experiment {
    let mut own = experiment.clone();
    for key in SIZES.into_iter().filter(|&key| mentions_round(experiment.get(key))) {
        own.set(key, in_round(experiment.get(key), round));
    }
    own
}

fn prepared<'a>(request: &Request, build: &'a Build) -> Result<(Report, PreparedLaunch<'a>), Refusal> {
    match prepare_without_buffers(request, build) {
        (report, Some(ready)) => Ok((report, ready)),
        (Report { mut verdict, .. }, None) => {
            let first = verdict.problems.remove(0);
            Err(Refusal {
                others: verdict.problems,
                fix: verdict.fixes.into_iter().next().map(Box::new),
                ..Refusal::of(verdict.status, first)
            })
        }
    }
}

impl<'a> Listed<'a> {
    fn new(
        whole: &Request,
        experiment: Option<&'a Experiment>,
        build: &mut dyn FnMut(&Source) -> Rc<Build>,
    ) -> Result<Self, Refusal> {
        let request = experiment.map_or_else(|| whole.clone(), |own| whole.with_launch(&sized_for(own, 0)));
        let build = build(&request.source);
        let program = build.program()?;
        let kernel = build.kernel(request.launch.kernel.as_deref())?;
        let parameters = arguments::parameters(program, kernel, &Uses::of(program, kernel).texels());
        let is_word = |own: &Parameter| {
            own.kind == ParameterKind::Value && !own.is_struct && own.element_bytes == 4 && own.lanes == 1
        };
        let mut listed = Self { experiment, request, build, parameters, round_values: Vec::new(), guesses: Vec::new() };
        listed.round_values = listed
            .formulas()
            .map(|own| own.0)
            .filter(|&place| is_word(&listed.parameters[place]))
            .take(ROUND_VALUES)
            .collect();
        Ok(listed)
    }

    /// Each value that depends on the round, with its place.
    fn formulas(&self) -> impl Iterator<Item = (usize, &Value)> {
        let places = (0..self.parameters.len()).filter(|_| self.experiment.is_some());
        places
            .filter_map(|place| Some((place, self.request.launch.given(place)?.value().filter(|value| varies(value))?)))
    }

    fn in_round(&self, round: u32) -> Result<Request, Refusal> {
        let mut request = self
            .experiment
            .map_or_else(|| self.request.clone(), |own| self.request.with_launch(&sized_for(own, round)));
        for (place, formula) in self.formulas() {
            if let Ok(Some(given)) = &mut request.launch.arguments
                && let Given::Spec(spec) = &mut given[place]
            {
                *spec = spec.clone().with_value(value_in_round(formula, round).map_err(unreadable)?);
            }
        }
        Ok(request)
    }

    /// All that calls for a stage of its own, and the values that do not.
    fn variation(&self, round: u32) -> Result<(String, [u32; ROUND_VALUES]), Refusal> {
        let sizes =
            self.experiment.iter().flat_map(|own| SIZES.map(|key| own.get(key))).filter(|text| mentions_round(text));
        let read = |text| format!("{:?}", read_sizes(&in_round(text, round), None));
        let mut text = String::from_iter(sizes.map(read));
        let mut values = [0; ROUND_VALUES];
        for (place, formula) in self.formulas() {
            let value = value_in_round(formula, round).map_err(unreadable)?;
            let parameter = &self.parameters[place];
            match self.round_values.iter().position(|&own| own == place) {
                Some(slot) => {
                    values[slot] = number(parameter.scalar, &value)
                        .map_err(|cause| arguments::ArgumentError::Unreadable(cause).refusal(parameter))?
                        as u32
                }
                None => text += &value.to_string(),
            }
        }
        Ok((text, values))
    }

    fn stage(&self, launch: usize, round: u32, buffers: &Buffers, taken: &[Option<usize>]) -> Result<Stage, Refusal> {
        let mut request = self.in_round(round)?;
        let given =
            |(place, (taken, parameter)): (usize, (&Option<usize>, _))| match (taken, request.launch.given(place)) {
                (Some(buffer), _) => buffers.list[*buffer].given_to(parameter),
                (None, own) => own
                    .filter(|own| own.shared_name().is_none())
                    .or(self.guesses.get(place))
                    .cloned()
                    .map_or(Given::Guess, Given::Spec),
            };
        request.launch.arguments = Ok(Some(taken.iter().zip(&self.parameters).enumerate().map(given).collect()));
        request.launch.data_shape = buffers.data_shape;
        let (Report { parameters, specs, .. }, PreparedLaunch { kernel, job, uses, sample, .. }) =
            prepared(&request, &self.build)?;
        let empty = Vec::from_iter(taken.iter().map(|own| own.map(|_| Argument::Buffer(Bytes::zeros(0)))));
        let unshared = Vec::from_iter(
            specs.iter().zip(taken).map(|(spec, taken)| if taken.is_some() { Spec::Empty } else { spec.clone() }),
        );
        Ok(Stage {
            launch,
            build: self.build.clone(),
            kernel,
            arguments: arguments::build(&parameters, &unshared, &empty)?,
            round_values: self.round_values.clone(),
            writes: uses.parameters.iter().map(|own| own.is_written).collect(),
            steps: sample.and_then(|sample| sample.steps_of_launch(&job.range)),
            request,
            job,
            parameters,
            specs,
        })
    }
}

impl Schedule {
    pub fn new(request: &Request, build: &mut dyn FnMut(&Source) -> Rc<Build>) -> Result<Self, Refusal> {
        let sequence = request.sequence.as_ref();
        let experiments = sequence.map_or(vec![None], |sequence| sequence.launches.iter().map(Some).collect());
        let entries = read_specs(Key::Buffers, sequence.map_or("", |own| &own.buffers))
            .map_err(|problem| Refusal::of(Status::Unreadable, problem))?;
        let mut buffers = Buffers { entries: entries.unwrap_or_default(), ..Buffers::default() };
        let mut listed = Vec::new();
        let mut named = Vec::new();
        for (launch, experiment) in experiments.into_iter().enumerate() {
            let mut take_in = || {
                let mut own = Listed::new(request, experiment, build)?;
                let mut first = own.in_round(0)?;
                let names = buffers.look_up(&mut first, &own.parameters)?;
                first.launch.data_shape = buffers.data_shape;
                let (report, ready) = prepared(&first, &own.build)?;
                named.push(buffers.take_in(&names, launch, &report, &ready));
                if !experiment.is_some_and(|own| SIZES.iter().any(|&key| mentions_round(own.get(key)))) {
                    own.guesses = report.specs;
                }
                Ok(own)
            };
            listed.push(take_in().map_err(|refusal| blame_launch(refusal, request, launch, 0))?);
        }
        let swaps = sequence
            .iter()
            .flat_map(|own| &own.swaps)
            .map(|names| buffers.pair(names, &request.data))
            .collect::<Result<_, _>>()?;
        let mut schedule = Self { buffers, swaps, named, stages: Vec::new(), turns: Vec::new() };
        schedule.add_rounds(request, &listed)?;
        Ok(schedule)
    }

    fn add_rounds(&mut self, request: &Request, listed: &[Listed]) -> Result<(), Refusal> {
        let all = &self.buffers.list;
        // A shader is made for its buffers' lengths, so only buffers that are alike can take each other's place in a stage.
        let form = |place: usize| (all[place].byte_count(), all[place].spec.image().and_then(|image| image.shape()));
        let first_alike =
            Vec::from_iter((0..list.len()).map(|own| (0..own).find(|&other| form(other) == form(own)).unwrap_or(own)));
        let mut places = Vec::from_iter(0..list.len());
        let mut known = BTreeMap::new();
        for round in 0..request.sequence.as_ref().map_or(1, |sequence| sequence.rounds) {
            for (launch, own) in listed.iter().enumerate() {
                let at_fault = |refusal| blame_launch(refusal, request, launch, round);
                let (variation, values) = own.variation(round).map_err(at_fault)?;
                let buffers = Vec::from_iter(self.named[launch].iter().map(|name| name.map(|name| places[name])));
                let forms = Vec::from_iter(buffers.iter().flatten().map(|&buffer| first_alike[buffer]));
                let stage = *known.entry((launch, variation, forms)).or_insert(self.stages.len());
                if stage == MAX_STAGES {
                    return Err(Refusal::new(
                        Status::Unsupported,
                        Code::TooLarge,
                        "These rounds need more than NDRange Lab's limit of 1,000 different launches.",
                    ));
                } else if stage == self.stages.len() {
                    self.stages.push(own.stage(launch, round, &self.buffers, &buffers).map_err(at_fault)?);
                }
                self.turns.push(Turn { stage, buffers, values });
            }
            self.swaps.iter().for_each(|&[one, other]| places.swap(one, other));
        }
        Ok(())
    }

    /// The launches in one round.
    pub fn launch_count(&self) -> usize {
        self.named.len()
    }

    pub fn round_count(&self) -> usize {
        self.turns.len() / self.launch_count()
    }

    pub fn last_round(&self) -> std::ops::Range<usize> {
        self.turns.len() - self.launch_count()..self.turns.len()
    }

    pub fn items_in(&self, turn: usize) -> u32 {
        self.stage_of(turn).job.range.item_count()
    }

    /// One launch's turn in each round.
    pub fn turns_of(&self, launch: usize) -> impl Iterator<Item = &Turn> {
        self.turns.iter().skip(launch).step_by(self.launch_count())
    }

    pub fn stage_of(&self, turn: usize) -> &Stage {
        &self.stages[self.turns[turn].stage]
    }

    /// `contents` are those of the shared buffers.
    pub fn arguments_of(&self, turn: usize, contents: &[Argument]) -> Vec<Argument> {
        let Turn { buffers, values, .. } = &self.turns[turn];
        let stage = self.stage_of(turn);
        let mut arguments = Vec::from_iter(
            stage
                .arguments
                .iter()
                .zip(buffers)
                .map(|(own, buffer)| buffer.map_or(own, |buffer| &contents[buffer]).clone()),
        );
        for (&place, value) in stage.round_values.iter().zip(values) {
            arguments[place] = Argument::Value(value.to_le_bytes().into());
        }
        arguments
    }

    /// One turn as a request of its own.
    pub fn request_for(&self, turn: usize, contents: &[Argument]) -> Request {
        let stage = self.stage_of(turn);
        let buffers = &self.turns[turn].buffers;
        let given = |(place, argument): (usize, Argument)| match (&argument, &stage.specs[place]) {
            (_, spec) if buffers[place].is_some() => Given::Held(spec.clone(), argument),
            (Argument::Value(bytes), _) if stage.round_values.contains(&place) => {
                let scalar = stage.parameters[place].scalar;
                let value = scalar.values_in(bytes).next().map(|bits| Number::of(scalar, bits).to_string().into());
                Given::Spec(value.map_or(Spec::Empty, Spec::Value))
            }
            (_, spec) => Given::Spec(spec.clone()),
        };
        let mut request = Request { data: "".into(), ..stage.request.clone() };
        request.launch.arguments =
            Ok(Some(self.arguments_of(turn, contents).into_iter().enumerate().map(given).collect()));
        request
    }
}

impl Stage {
    pub fn function(&self) -> &Function {
        &self.program().functions[self.kernel]
    }

    pub fn program(&self) -> &Program {
        self.build.program().ok().expect("a stage is made only of a source that compiles")
    }
}

/// Says which launch is at fault. A fix changes the launch that is shown, so another one is offered to be shown instead.
pub fn blame_launch(mut refusal: Refusal, request: &Request, launch: usize, round: u32) -> Refusal {
    let is_of_source = matches!(
        refusal.problem.code,
        Code::ClBuildProgramFailure | Code::UnsupportedSource | Code::ClInvalidBuildOptions | Code::Cancelled
    );
    let Some(sequence) = request.sequence.as_ref().filter(|_| !is_of_source) else { return refusal };
    let when = if sequence.rounds > 1 { format!(", where round is {round}") } else { String::new() };
    refusal.problem =
        Problem { message: format!("In launch {}{when}: {}", launch + 1, refusal.problem.message), ..refusal.problem };
    if launch != sequence.shown {
        refusal.fix =
            Some(Suggestion::one(format!("Show launch {}", launch + 1), Key::Launch, launch.to_string()).into());
    }
    refusal
}
