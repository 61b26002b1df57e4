//! What the engine does with a request that is a sequence.

use std::ops::ControlFlow;

use ndrange_experiment::{Check, Sequence};
use ndrange_findings::KernelRun;
use ndrange_gpu_work::GpuSequence;
use ndrange_protocol::{NoteKind, Report, Request, SequenceReport, SharedBuffer, Unchecked, places_after};
use ndrange_values::{Argument, Bytes};

use crate::engine::Engine;
use crate::environment::{Budgets, Environment};
use crate::preparation::{prepare_without_buffers, refused};
use crate::refusal::Refusal;
use crate::sequence::{NamedBuffer, Outcome, Progress, Schedule, play};

fn with_all_rounds(request: &Request) -> Request {
    Request { sequence: request.sequence.clone().map(|own| Sequence { rounds: own.repeat, ..own }), ..request.clone() }
}

impl Engine {
    /// With the buffers that it starts from.
    pub(crate) fn schedule(&mut self, request: &Request) -> Result<(Schedule, Vec<Argument>), Refusal> {
        let schedule = Schedule::new(request, &mut |source| self.build(source))?;
        schedule.buffers.first_contents().map(|first| (schedule, first))
    }

    pub(crate) async fn run_sequence(
        &mut self,
        request: &Request,
        sequence: &Sequence,
        budgets: Budgets,
        environment: &impl Environment,
    ) -> Report {
        let (schedule, first) = match self.schedule(request) {
            Ok(ready) => ready,
            Err(refusal) => return self.refused_sequence(request, refusal),
        };
        let end = schedule.turns.len();
        let rounds = sequence.rounds;
        let shown_turn = end - schedule.launch_count() + sequence.shown;
        let outcome = play(request, &schedule, &first, &[shown_turn, shown_turn + 1, end], budgets, environment).await;
        let Outcome { stops, tally, not_on_gpu, checked_rounds, races_unfinished, disagreement, refusal } = outcome;
        let (run, origins) = tally.finish();
        if let Some(refusal) = refusal {
            return Report { run, ..self.refused_sequence(request, refusal) };
        }
        let shown = schedule.request_for(shown_turn, &stops[0]);
        let taken = &schedule.turns[shown_turn].buffers;
        let report = self.look_at(&shown, not_on_gpu.clone(), budgets, environment);
        let places = places_after(first.len(), &schedule.swaps, rounds);
        let shared = |(name, (own, &place)): (usize, (&NamedBuffer, &usize))| SharedBuffer {
            name: own.name.clone(),
            parameter: own.parameter.clone(),
            spec: own.spec.clone(),
            before: first[name].clone(),
            after: stops[2][place].buffer().cloned().unwrap_or_else(|| Bytes::zeros(0)),
            passed_as: taken
                .iter()
                .position(|&own| own == Some(place))
                .map(|parameter| report.parameters[parameter].name.clone()),
        };
        let last_written = schedule.turns[end - 1]
            .buffers
            .iter()
            .zip(&schedule.stage_of(end - 1).writes)
            .filter_map(|(buffer, &writes)| buffer.filter(|_| writes))
            .next_back();
        let kernel = |turn| schedule.stage_of(turn).function().name.to_string();
        let whole = SequenceReport {
            buffers: schedule.buffers.list.iter().zip(&places).enumerate().map(shared).collect(),
            leading: places.iter().position(|&place| Some(place) == last_written).unwrap_or(0),
            swaps: schedule.swaps.clone(),
            kernels: (0..schedule.launch_count()).map(kernel).collect(),
            named: schedule.named[sequence.shown].clone(),
            origins,
            rounds,
            checked_rounds: checked_rounds as u32,
            shown,
            shown_place: sequence.shown,
        };
        let unchecked = match request.observers.check {
            Check::Never => Some(Unchecked::SwitchedOff),
            _ if races_unfinished => Some(Unchecked::RaceCheckerFull),
            _ if whole.checked_rounds == rounds => None,
            Check::Auto => Some(Unchecked::TooLarge),
            Check::Always => Some(Unchecked::PastLimits),
        };
        let after = |(buffer, own): (&Option<usize>, &Argument)| {
            buffer.map_or(own, |buffer| &stops[1][buffer]).buffer().cloned()
        };
        let run = KernelRun { buffers: taken.iter().zip(&report.arguments).map(after).collect(), ..run };
        // A launch of one item is a usual way to finish a sequence.
        let mut notes = report.notes;
        notes.retain(|note| note.kind != NoteKind::OnlyOneItem);
        Report { run, notes, not_on_gpu, unchecked, disagreement, sequence: Some(whole), ..report }
    }

    /// It still describes the shown launch's kernel, for the sake of the form.
    fn refused_sequence(&mut self, request: &Request, refusal: Refusal) -> Report {
        let mut guessed = request.clone();
        guessed.launch.arguments = Ok(None);
        let report = prepare_without_buffers(&guessed, &self.build(&request.source)).0;
        if request.launch.verdict.job.is_none() { report } else { refused(report, refusal) }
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
        let (schedule, first) = self.schedule(request)?;
        let stops = Vec::from_iter(schedule.turns.len() - schedule.launch_count()..=schedule.turns.len());
        let outcome = play(request, &schedule, &first, &stops, self.budgets, environment).await;
        let turns = stops.iter().zip(&outcome.stops).take(schedule.launch_count());
        outcome
            .refusal
            .map_or_else(|| Ok(turns.map(|(&turn, contents)| schedule.request_for(turn, contents)).collect()), Err)
    }

    /// `None` unless the GPU can run all of its rounds.
    pub fn plan_rounds(&mut self, request: &Request) -> Option<GpuSequence> {
        let (schedule, first) = self.schedule(&with_all_rounds(request)).ok()?;
        Some(schedule.for_gpu(&first, self.budgets).ok()?.0)
    }

    /// Gives the shared buffers in the order of their first contents. `None` if the rounds cannot run.
    pub fn simulate_rounds(&mut self, request: &Request, rounds: u32) -> Option<Vec<Bytes>> {
        let request = with_all_rounds(request);
        let turns = |schedule: &Schedule| (rounds as usize * schedule.launch_count()).min(schedule.turns.len());
        let (schedule, mut own) = match self.playing.take() {
            Some((known, schedule, own)) if known == request && own.turns <= turns(&schedule) => (schedule, own),
            _ => self.schedule(&request).ok().map(|(schedule, first)| (schedule, Progress::new(first)))?,
        };
        while own.turns < turns(&schedule) {
            schedule.simulate_turn(&mut own, false, self.budgets.simulator, &|_| ControlFlow::Continue(())).ok()?;
        }
        let buffers = own.contents.iter().filter_map(Argument::buffer).cloned().collect();
        self.playing = Some((request, schedule, own));
        Some(buffers)
    }
}
