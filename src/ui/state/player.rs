//! Shows a sequence's buffers after any number of rounds, without running its checks for each.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_experiment::Key;
use ndrange_gpu::LoadedSequence;
use ndrange_gpu_work::GpuSequence;
use ndrange_protocol::{Call, Reply, Request, indices_after_swaps};
use ndrange_values::Bytes;

use super::connection::Connection;
use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use super::edits::Edits;
use super::outcome::{Outcome, Shared};
use super::workers::Workers;
use crate::ui::browser::timing::{next_frame, sleep, unless, until};

const FEWEST_ROUNDS_A_SECOND: f64 = 2.0;
const MOST_ROUNDS_A_SECOND: f64 = 60.0;
/// A short sequence is slowed down to last about so long.
const SECONDS_TO_WATCH: f64 = 4.0;
/// If the device cannot keep up, it plays more slowly, and skips no more than so many rounds at a time.
const MOST_SKIPPED: f64 = 4.0;
/// The experiment takes over the slider's round once that has rested for so long.
const REST_MS: u64 = 300;

/// One buffer after so many rounds.
pub struct Frame {
    pub rounds: u32,
    pub buffer: String,
    pub bytes: Bytes,
}

/// How far through its rounds a sequence is shown.
#[derive(Clone, Copy, PartialEq)]
pub struct Position {
    pub done: u32,
    pub total: u32,
}

pub struct Player {
    current: &'static CurrentExperiment,
    connection: &'static Connection,
    workers: &'static Workers,
    run: &'static CurrentRun,
    edits: &'static Edits,
    pub is_playing: RwSignal<bool>,
    /// The rounds that are to be shown, until the experiment has taken them over.
    wanted: RwSignal<Option<u32>>,
    /// The name of the buffer in view.
    pub watched: RwSignal<String>,
    pub frame: RwSignal<Option<Shared<Frame>>>,
}

/// Where frames come from. Without a plan for the GPU, that is the simulator.
struct FrameSource {
    request: Request,
    plan: Option<GpuSequence>,
    /// With the rounds that it has done.
    loaded: Option<(LoadedSequence, u32)>,
}

impl FrameSource {
    async fn new(workers: &'static Workers, run: &'static CurrentRun, output: &Outcome) -> Option<Self> {
        let request = (*untrack(|| run.finished_request())?).clone();
        let mut plan = None;
        if output.report.not_on_gpu.is_none() {
            let plan_in = |reply| if let Reply::Planned(plan) = reply { plan } else { None };
            plan = workers.ask(Call::PlanRounds(request.clone()), plan_in).await.ok();
        }
        Some(Self { request, plan, loaded: None })
    }

    async fn buffer_after(
        &mut self,
        connection: &'static Connection,
        workers: &'static Workers,
        rounds: u32,
        index: usize,
    ) -> Option<Bytes> {
        let (Some(plan), Some(gpu)) = (&self.plan, connection.gpu()) else {
            // The worker that ran the sequence has checkpoints along its way.
            let reply = workers.runs.call_quietly(Call::SimulateRounds(self.request.clone(), rounds)).await;
            let Ok(Reply::Simulated(buffers)) = reply else { return None };
            return buffers?.into_iter().nth(index);
        };
        // A sequence cannot run backwards, so an earlier round starts it again.
        let mut loaded = match self.loaded.take() {
            Some((loaded, done)) if done <= rounds => loaded,
            _ => LoadedSequence::new(gpu, plan.clone()).await.ok()?,
        };
        let launches = rounds as usize * self.request.sequence.as_ref()?.launches.len();
        loaded.advance_to(launches, &|_| true).await.ok()?;
        let (loaded, _) = self.loaded.insert((loaded, rounds));
        loaded.read(index).await.ok()
    }
}

impl Player {
    pub fn new(
        current: &'static CurrentExperiment,
        connection: &'static Connection,
        workers: &'static Workers,
        run: &'static CurrentRun,
        edits: &'static Edits,
    ) -> Self {
        Self {
            current,
            connection,
            workers,
            run,
            edits,
            is_playing: RwSignal::new(false),
            wanted: RwSignal::new(None),
            watched: RwSignal::default(),
            frame: RwSignal::new(None),
        }
    }

    /// `None` unless there are several rounds.
    pub fn position(&self) -> Option<Position> {
        let asked = {
            let reading = self.current.reading();
            let sequence = reading.kernel.as_ref()?.sequence.as_ref()?.as_ref().ok()?;
            Position { done: if sequence.stops_at_start { 0 } else { sequence.rounds }, total: sequence.repeat }
        };
        let shown = if self.is_playing.get() {
            self.frame.get().map(|frame| frame.rounds).or(self.wanted.get())
        } else {
            self.wanted.get()
        };
        (asked.total > 1 || asked.done == 0).then_some(Position { done: shown.unwrap_or(asked.done), ..asked })
    }

    pub fn show(&self, rounds: u32) {
        self.is_playing.set(false);
        self.wanted.set(Some(rounds));
    }

    pub fn play(&self) {
        if let Some(Position { done, total }) = untrack(|| self.position()) {
            self.wanted.set(Some(if done < total { done } else { 0 }));
            self.is_playing.set(true);
        }
    }

    pub fn start(&'static self) {
        let Self { run, edits, .. } = *self;
        Effect::new(move || {
            run.output.track();
            self.frame.set(None);
        });
        spawn_local(async move {
            loop {
                until(move || self.wanted.get().is_some() && run.is_settled()).await;
                let Some(output) = untrack(|| run.fresh_output()) else {
                    self.stop();
                    continue;
                };
                let rested_at = unless(until(move || !run.fresh.get()), self.follow(&output)).await.flatten();
                if let Some(rounds) = rested_at
                    && let Some(position) = untrack(|| self.position())
                {
                    let text = if rounds < position.total { rounds.to_string() } else { String::new() };
                    edits.change(false, |experiment| experiment.set(Key::StopAfter, text));
                }
                if untrack(|| run.fresh.get()) {
                    self.frame.set(None);
                }
                self.stop();
            }
        });
    }

    fn stop(&self) {
        self.is_playing.set(false);
        self.wanted.set(None);
    }

    /// Shows frames until the visitor rests, and gives the rounds at which they did.
    async fn follow(&'static self, output: &Outcome) -> Option<u32> {
        let sequence = output.report.sequence.as_ref()?;
        let mut source = FrameSource::new(self.workers, self.run, output).await?;
        let repeat = source.request.sequence.as_ref()?.repeat;
        let rounds_a_second =
            (f64::from(repeat) / SECONDS_TO_WATCH).clamp(FEWEST_ROUNDS_A_SECOND, MOST_ROUNDS_A_SECOND);
        let rounds_a_ms = rounds_a_second / 1000.0;
        // The rounds that are due and not yet shown.
        let mut due = 0.0;
        let mut last_time = js_sys::Date::now();
        loop {
            let rounds = self.wanted.get_untracked()?;
            let buffer = self.watched.get_untracked();
            let named = sequence.buffers.iter().position(|shared| shared.name == buffer).unwrap_or(sequence.leading);
            // Swaps move a name from one buffer to another.
            let index = indices_after_swaps(sequence.buffers.len(), &sequence.swaps, rounds)[named];
            let is_shown =
                self.frame.get_untracked().is_some_and(|frame| frame.rounds == rounds && frame.buffer == buffer);
            if !is_shown {
                let bytes = source.buffer_after(self.connection, self.workers, rounds, index).await?;
                let bytes = bytes.slice(0..sequence.buffers[index].before.buffer()?.len());
                self.frame.set(Some(Shared::new(Frame { rounds, buffer, bytes })));
            }
            if self.is_playing.get_untracked() && rounds < repeat {
                next_frame().await;
                let now = js_sys::Date::now();
                due = (due + (now - last_time) * rounds_a_ms).min(MOST_SKIPPED);
                last_time = now;
                if self.is_playing.get_untracked() {
                    self.wanted.update(|wanted| *wanted = wanted.map(|rounds| (rounds + due as u32).min(repeat)));
                }
                due = due.fract();
            } else {
                self.is_playing.set(false);
                let moves = until(move || self.is_playing.get() || self.wanted.get() != Some(rounds));
                if unless(moves, sleep(REST_MS)).await.is_some() {
                    return Some(rounds);
                }
            }
        }
    }
}
