//! The engine, and what it remembers from one request to the next.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::rc::Rc;

use futures::FutureExt;
use ndrange_experiment::{Problem, Suggestion};
use ndrange_findings::{CostModel, Focus, Inspection, Profile};
use ndrange_protocol::{Expectation, Report, Request, Source};
use ndrange_simulator::History;
use ndrange_source::Diagnostic;

use crate::arguments;
use crate::build::{Build, WgslReader};
use crate::environment::{Budgets, Environment, NoGpu};
use crate::execution::Execution;
use crate::guessing::{Trial, Uses, suited_launch};
use crate::notes::notes;
use crate::preparation::{prepare, refused};
use crate::sequence::{Progress, Schedule};

/// Enough for an answer, its reference, and an edit that is taken back.
const KEPT_BUILDS: usize = 4;

#[derive(Default)]
pub struct Engine {
    pub(crate) budgets: Budgets,
    read_wgsl: Option<WgslReader>,
    /// The one that was used last comes first.
    builds: VecDeque<Rc<Build>>,
    /// Of the last request that ran.
    history: Option<(Request, History)>,
    /// The sequence that is being played, and how far it has come.
    pub(crate) playing: Option<(Request, Schedule, Progress)>,
    /// What references have given, with the one that was run last first.
    pub(crate) expectations: VecDeque<(Request, Rc<Expectation>)>,
    effort: Effort,
}

/// The costly steps that an engine has taken so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    pub builds: u32,
    pub simulations: u32,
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

    pub async fn run(&mut self, request: &Request, environment: &impl Environment) -> Report {
        self.history = None;
        self.playing = None;
        if let Some(sequence) = &request.sequence {
            return self.run_sequence(request, sequence, self.budgets, environment).await;
        }
        let build = self.build(&request.source);
        let (mut report, ready) = prepare(request, &build);
        let Some(ready) = &ready else { return report };
        let mut execution = Execution {
            request,
            ready,
            budgets: self.budgets,
            environment,
            simulations: &mut self.effort.simulations,
            activity: None,
        };
        let outcome = execution.run(&mut report).await;
        report.notes = notes(request, ready, &report, execution.activity.as_ref());
        match outcome {
            Ok(history) => self.keep(request, report, history),
            Err(refusal) => refused(report, refusal),
        }
    }

    /// Runs it on the simulator alone, and makes no WGSL.
    pub fn simulate(&mut self, request: &Request, budgets: Budgets) -> Report {
        self.history = None;
        if let Some(sequence) = &request.sequence {
            let request = Request { adapter: None, ..request.clone() };
            return self
                .run_sequence(&request, sequence, budgets, &NoGpu)
                .now_or_never()
                .expect("only a GPU is waited for");
        }
        let build = self.build(&request.source);
        let (mut report, ready) = prepare(request, &build);
        let Some(ready) = &ready else { return report };
        let mut execution = Execution {
            request,
            ready,
            budgets,
            environment: &NoGpu,
            simulations: &mut self.effort.simulations,
            activity: None,
        };
        match execution.on_simulator(&mut report) {
            Ok(history) => self.keep(request, report, history),
            Err(refusal) => refused(report, refusal),
        }
    }

    /// Describes a launch that has run within a sequence, and keeps its history if it is small.
    pub(crate) fn look_at(
        &mut self,
        request: &Request,
        not_on_gpu: Option<Problem>,
        budgets: Budgets,
        environment: &impl Environment,
    ) -> Report {
        let build = self.build(&request.source);
        let (report, ready) = prepare(request, &build);
        let Some(ready) = &ready else { return report };
        let mut report = Report { not_on_gpu, ..report };
        let mut execution = Execution {
            request,
            ready,
            budgets,
            environment,
            simulations: &mut self.effort.simulations,
            activity: None,
        };
        let _ = execution.translate(&mut report);
        let history = execution.check_beside_gpu(&mut report).ok().flatten();
        report.notes = notes(request, ready, &report, execution.activity.as_ref());
        self.keep(request, report, history)
    }

    /// What the compiler says of a source, without a run.
    pub fn diagnose(&mut self, source: &Source) -> Vec<Diagnostic> {
        self.build(source).diagnostics()
    }

    /// `None` if the source does not compile, or the request's own launch is refused.
    pub fn suit_launch(&mut self, request: &Request) -> Option<Suggestion> {
        let build = self.build(&request.source);
        let launch = &request.launch;
        let program = build.program().ok()?;
        let kernel = build.kernel(launch.kernel.as_deref()).ok()?;
        let uses = &Uses::of(program, kernel);
        let parameters = &arguments::parameters(program, kernel, &uses.texels());
        Some(suited_launch(Trial {
            program,
            kernel,
            parameters,
            uses,
            held: &[],
            range: &launch.verdict.job.as_ref()?.range,
        }))
    }

    /// Answers a selection. It simulates only if it does not have the request's history.
    ///
    /// `None` if the request is refused, or its launch has no such item.
    pub fn inspect(&mut self, request: &Request, focus: &Focus, environment: &impl Environment) -> Option<Inspection> {
        if let Some((_, history)) = self.history.as_ref().filter(|(known, _)| known == request) {
            return history.inspect(focus);
        }
        let build = self.build(&request.source);
        let (report, ready) = prepare(request, &build);
        let ready = ready?;
        let progress = |done| environment.progress(done);
        self.effort.simulations += 1;
        ready.simulator(&report.arguments, self.budgets.simulator, &progress).inspect(focus)
    }

    /// With `is_whole`, every group is counted however long that takes. The error is a sentence for the visitor.
    pub fn profile(&mut self, request: &Request, model: CostModel, is_whole: bool) -> Result<Profile, String> {
        if request.sequence.is_some() {
            let (schedule, first) = self.schedule(request).map_err(|refusal| refusal.problem.message)?;
            return schedule
                .profile(first, model, is_whole, self.budgets.simulator)
                .map_err(|halt| halt.message(&request.source.headers));
        }
        let build = self.build(&request.source);
        let (report, ready) = prepare(request, &build);
        let ready = ready.ok_or_else(|| report.verdict.reasons())?;
        let progress = |_| ControlFlow::Continue(());
        self.effort.simulations += 1;
        let profile = ready.simulator(&report.arguments, self.budgets.simulator, &progress).profile(model, is_whole);
        profile.map_err(|halt| halt.message(&request.source.headers))
    }

    pub(crate) fn build(&mut self, source: &Source) -> Rc<Build> {
        let known =
            self.builds.iter().position(|build| build.source == *source).and_then(|place| self.builds.remove(place));
        let build = known.unwrap_or_else(|| {
            self.effort.builds += 1;
            Rc::new(Build::new(source, self.read_wgsl))
        });
        self.builds.truncate(KEPT_BUILDS - 1);
        self.builds.push_front(build.clone());
        build
    }

    fn keep(&mut self, request: &Request, report: Report, history: Option<History>) -> Report {
        self.history = history.map(|history| (request.clone(), history));
        Report { has_history: self.history.is_some(), ..report }
    }
}
