//! The engine, and what it remembers from one request to the next.

use std::collections::VecDeque;
use std::rc::Rc;

use ndrange_experiment::{Experiment, Suggestion};
use ndrange_protocol::{Expectation, Request, Source};
use ndrange_simulator::{History, Survey};
use ndrange_source::Diagnostic;

use crate::build::{Build, WgslReader};
use crate::environment::Budgets;
use crate::guessing::{Trial, Uses, guessed_launch};
use crate::host_code::{stated_arguments, stated_launch};
use crate::parameters::parameters;
use crate::preparation::given_specs;
use crate::sequence::{Checkpoints, Schedule, SimulationState};

/// Enough for an answer, its reference, and an edit that is taken back.
const KEPT_BUILDS: usize = 4;

/// The folders for running, grading, timing and exporting each add their own methods.
#[derive(Default)]
pub struct Engine {
    pub(crate) budgets: Budgets,
    read_wgsl: Option<WgslReader>,
    /// The one that was used last comes first.
    builds: VecDeque<Rc<Build>>,
    /// Of the last request that ran.
    pub(crate) history: Option<(Request, History)>,
    /// Of the last request that had a selection and no history.
    pub(crate) survey: Option<(Request, Survey)>,
    pub(crate) playback: Option<Playback>,
    /// What references have given, with the one that was run last first.
    pub(crate) expectations: VecDeque<(Request, Rc<Expectation>)>,
    pub(crate) effort: Effort,
}

/// A sequence that the page plays round by round, and how far it has come.
pub struct Playback {
    pub request: Request,
    pub checkpoints: Checkpoints,
    /// `None` until a round is asked for.
    pub position: Option<(Schedule, SimulationState)>,
}

/// The costly steps that an engine has taken so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    pub builds: u32,
    /// Of whole launches.
    pub simulations: u32,
    /// The groups that were simulated for selections.
    pub inspected_groups: u32,
    /// The launches that were simulated to play a sequence.
    pub played_turns: u32,
}

impl Engine {
    pub fn with_budgets(budgets: Budgets) -> Self {
        Self { budgets, ..Self::default() }
    }

    pub fn reading_wgsl(self, reader: WgslReader) -> Self {
        Self { read_wgsl: Some(reader), ..self }
    }

    pub fn effort(&self) -> Effort {
        self.effort
    }

    /// What the compiler says of a source, without a run.
    pub fn diagnose(&mut self, source: &Source) -> Vec<Diagnostic> {
        self.build(source).diagnostics()
    }

    /// `None` if the source does not compile, or the request's own launch is refused.
    pub fn guess_launch(&mut self, request: &Request) -> Option<Suggestion> {
        let build = self.build(&request.source);
        let program = build.program().ok()?;
        let kernel = build.kernel(request.launch.kernel.as_deref()).ok()?;
        let uses = &Uses::of(program, kernel);
        let parameters = &parameters(program, kernel, uses);
        let range = &request.launch.verdict.job.as_ref()?.range;
        let stated = stated_arguments(request, &build, &program.functions[kernel].name, parameters);
        let given = given_specs(request, &stated, parameters.len());
        Some(guessed_launch(Trial { program, kernel, parameters, uses, range, held: &[] }, &given))
    }

    /// The keys of the launch that the source's host code makes of the request's kernel. `None` if it makes none at all.
    pub fn read_launch(&mut self, request: &Request) -> Option<Experiment> {
        let build = self.build(&request.source);
        let program = build.program().ok()?;
        let kernel = build.kernel(request.launch.kernel.as_deref()).ok()?;
        let parameters = parameters(program, kernel, &Uses::of(program, kernel));
        stated_launch(request, &build, &program.functions[kernel].name, &parameters)
    }

    /// Compiles a source, unless it is one of the last few.
    pub(crate) fn build(&mut self, source: &Source) -> Rc<Build> {
        let index = self.builds.iter().position(|build| build.source == *source);
        let kept = index.and_then(|index| self.builds.remove(index));
        let build = kept.unwrap_or_else(|| {
            self.effort.builds += 1;
            Rc::new(Build::new(source, self.read_wgsl))
        });
        self.builds.truncate(KEPT_BUILDS - 1);
        self.builds.push_front(build.clone());
        build
    }
}
