//! What the engine does with a request: run it, count its cost, or answer a selection in it.

use std::ops::ControlFlow;

use futures::FutureExt;
use ndrange_experiment::{Problem, Sequence};
use ndrange_findings::{CostModel, Focus, Inspection, KernelRun, Profile};
use ndrange_protocol::{NoteKind, Report, Request};
use ndrange_values::Argument;

use super::decisions::{Outcome, check_beside_gpu, execute, simulate};
use super::notes::notes;
use super::sequence_report::FinishedSequence;
use super::sequence_run::{SequenceResults, run_schedule};
use super::single_launch::{Observed, SingleLaunch};
use crate::engine::Engine;
use crate::environment::{Budgets, Environment, NoGpu};
use crate::preparation::{prepare, prepare_without_buffers, refused};
use crate::refusal::Refusal;
use crate::sequence::Schedule;

/// How much of the path in `decisions.rs` a single launch takes.
enum Mode {
    Whole,
    /// It gets no WGSL and no notes.
    SimulatorOnly,
    /// It gets only the checks that it would get beside the GPU, and no buffers.
    ChecksOnly,
    /// It has run within a sequence. It is only checked again, for its notes and for its history if that is small.
    ShownInSequence {
        not_on_gpu: Option<Problem>,
    },
}

impl Engine {
    pub async fn run(&mut self, request: &Request, environment: &impl Environment) -> Report {
        self.history = None;
        self.end_other_playback(request);
        match &request.sequence {
            Some(sequence) => self.run_sequence(request, sequence, self.budgets, environment).await,
            None => self.run_launch(request, Mode::Whole, self.budgets, environment).await,
        }
    }

    /// Describes a single launch and checks as much of it as is quick, without running all of it.
    pub async fn check_quickly(&mut self, request: &Request) -> Report {
        self.run_launch(request, Mode::ChecksOnly, self.budgets, &NoGpu).await
    }

    /// Runs it on the simulator alone. A single launch gets no WGSL and no notes.
    pub fn simulate(&mut self, request: &Request, budgets: Budgets) -> Report {
        self.history = None;
        let report = match &request.sequence {
            Some(sequence) => {
                let without_gpu = Request { adapter: None, ..request.clone() };
                self.run_sequence(&without_gpu, sequence, budgets, &NoGpu).now_or_never()
            }
            None => self.run_launch(request, Mode::SimulatorOnly, budgets, &NoGpu).now_or_never(),
        };
        report.expect("only a GPU is waited for")
    }

    /// Answers a selection. Without the request's history, it surveys the launch once, and then simulates
    /// only the groups that each selection concerns.
    ///
    /// `None` if the request is refused, or its launch has no such item.
    pub fn inspect(&mut self, request: &Request, focus: &Focus, environment: &impl Environment) -> Option<Inspection> {
        if let Some((last_request, history)) = &self.history
            && last_request == request
        {
            return history.inspect(focus);
        }
        let build = self.build(&request.source);
        let (report, prepared) = prepare(request, &build);
        let prepared = prepared?;
        let progress = |done| environment.progress(done);
        let simulator = prepared.simulator(&report.arguments, self.budgets.simulator, &progress);
        if self.survey.as_ref().is_none_or(|(surveyed, _)| surveyed != request) {
            self.survey = None;
            self.effort.simulations += 1;
            self.survey = Some((request.clone(), simulator.survey()?));
        }
        let (_, survey) = self.survey.as_ref()?;
        let (inspection, groups) = simulator.inspect(focus, survey)?;
        self.effort.inspected_groups += groups;
        Some(inspection)
    }

    /// With `is_whole`, every group is counted however long that takes. The error is a sentence for the visitor.
    pub fn profile(&mut self, request: &Request, model: CostModel, is_whole: bool) -> Result<Profile, String> {
        let budget = self.budgets.simulator;
        let profile = if request.sequence.is_some() {
            let (schedule, first_contents) = self.schedule(request).map_err(|refusal| refusal.problem.message)?;
            schedule.profile(first_contents, model, is_whole, budget)
        } else {
            let build = self.build(&request.source);
            let (report, prepared) = prepare(request, &build);
            let Some(prepared) = prepared else { return Err(report.verdict.reasons()) };
            self.effort.simulations += 1;
            prepared.simulator(&report.arguments, budget, &|_| ControlFlow::Continue(())).profile(model, is_whole)
        };
        profile.map_err(|halt| halt.message(&request.source.headers))
    }

    /// Each launch of the last round as a request of its own, with the buffers that it meets.
    pub(crate) async fn last_round(
        &mut self,
        request: &Request,
        environment: &impl Environment,
    ) -> Result<Vec<Request>, Refusal> {
        if request.sequence.is_none() {
            return Ok(vec![request.clone()]);
        }
        let (schedule, first_contents) = self.schedule(request)?;
        let turns = schedule.last_round();
        let stops: Vec<usize> = (turns.start..=turns.end).collect();
        let results = run_schedule(request, &schedule, &first_contents, &stops, self.budgets, environment).await;
        if let Some(refusal) = results.outcome.refusal {
            return Err(refusal);
        }
        Ok(turns.zip(&results.snapshots).map(|(turn, contents)| schedule.request_for(turn, contents)).collect())
    }

    /// With the shared buffers that it starts from.
    pub(crate) fn schedule(&mut self, request: &Request) -> Result<(Schedule, Vec<Argument>), Refusal> {
        let schedule = Schedule::new(request, &mut |source| self.build(source))?;
        let first_contents = schedule.buffers.first_contents()?;
        Ok((schedule, first_contents))
    }

    async fn run_launch(
        &mut self,
        request: &Request,
        mode: Mode,
        budgets: Budgets,
        environment: &impl Environment,
    ) -> Report {
        let build = self.build(&request.source);
        let (mut report, prepared) = prepare(request, &build);
        let Some(prepared) = &prepared else { return report };
        let gets_notes = !matches!(mode, Mode::SimulatorOnly);
        let check = request.observers.check;
        let mut launch = SingleLaunch { request, prepared, report: &mut report, budgets, environment, observed: None };
        let outcome = match mode {
            Mode::Whole => {
                launch.warn_of_slow_loop();
                execute(&mut launch, check, budgets.simulator).await
            }
            Mode::SimulatorOnly => simulate(&mut launch, check, budgets.simulator),
            Mode::ChecksOnly => check_beside_gpu(&mut launch, check, budgets.simulator),
            Mode::ShownInSequence { not_on_gpu } => {
                // The sequence has its results, whatever becomes of this translation and this check.
                let _ = launch.translate();
                check_beside_gpu(&mut launch, check, budgets.simulator);
                Outcome { not_on_gpu, ..Outcome::default() }
            }
        };
        if launch.observed.is_some() {
            self.effort.simulations += 1;
        }
        let Observed { activity, history } = launch.observed.unwrap_or_default();

        report.not_on_gpu = outcome.not_on_gpu;
        report.unchecked = outcome.unchecked;
        report.disagreement = outcome.disagreement;
        if gets_notes {
            report.notes = notes(request, prepared, &report, activity.as_ref());
        }
        if let Some(refusal) = outcome.refusal {
            return refused(report, refusal);
        }
        report.has_history = history.is_some();
        self.history = history.map(|history| (request.clone(), history));
        report
    }

    /// The report describes the shown launch, with the findings and the checks of all.
    async fn run_sequence(
        &mut self,
        request: &Request,
        sequence: &Sequence,
        budgets: Budgets,
        environment: &impl Environment,
    ) -> Report {
        let (schedule, first_contents) = match self.schedule(request) {
            Ok(scheduled) => scheduled,
            Err(refusal) => return self.refused_sequence(request, refusal),
        };
        let shown_turn = schedule.last_round().start + sequence.shown;
        let stops = [shown_turn, shown_turn + 1, schedule.turns.len()];
        let SequenceResults { outcome, snapshots, tally, checkpoints } =
            run_schedule(request, &schedule, &first_contents, &stops, budgets, environment).await;
        if let Some(checkpoints) = checkpoints {
            self.keep_for_playback(request, checkpoints);
        }
        let (run, origins) = tally.finish();
        if let Some(refusal) = outcome.refusal {
            return Report { run, ..self.refused_sequence(request, refusal) };
        }
        let [before_shown, after_shown, last_contents] = &snapshots[..] else { unreachable!("each stop has one") };

        let shown = schedule.request_for(shown_turn, before_shown);
        let mode = Mode::ShownInSequence { not_on_gpu: outcome.not_on_gpu.clone() };
        let mut report = self.run_launch(&shown, mode, budgets, environment).await;
        let mut buffers = Vec::new();
        for (taken, argument) in schedule.turns[shown_turn].buffers.iter().zip(&report.arguments) {
            buffers.push(taken.map_or(argument, |buffer| &after_shown[buffer]).buffer().cloned());
        }
        report.run = KernelRun { buffers, ..run };
        report.not_on_gpu = outcome.not_on_gpu;
        report.unchecked = outcome.unchecked;
        report.disagreement = outcome.disagreement;
        // A launch of one item is a usual way to finish a sequence.
        report.notes.retain(|note| note.kind != NoteKind::OnlyOneItem);
        // Its other launches may write the rest.
        report.notes.retain(|note| !matches!(note.kind, NoteKind::FurtherLaunches(_) | NoteKind::Unwritten { .. }));
        report.has_guesses = schedule.buffers.list.iter().any(|buffer| buffer.may_grow);

        let finished = FinishedSequence {
            sequence,
            schedule: &schedule,
            shown_turn,
            first_contents: &first_contents,
            last_contents,
            checked_rounds: outcome.checked_rounds,
        };
        report.sequence = Some(finished.report(shown, &report.parameters, origins));
        report
    }

    /// It still describes the shown launch's kernel, for the sake of the form.
    fn refused_sequence(&mut self, request: &Request, refusal: Refusal) -> Report {
        let mut guessed = request.clone();
        guessed.launch.arguments = Ok(None);
        let report = prepare_without_buffers(&guessed, &self.build(&request.source)).0;
        if request.launch.verdict.job.is_none() { report } else { refused(report, refusal) }
    }
}
