//! Shows a sequence's buffers after any number of rounds, without running its checks for each.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_experiment::Key;
use ndrange_gpu::LoadedSequence;
use ndrange_gpu_work::GpuSequence;
use ndrange_protocol::{Call, Reply, Request, places_after};
use ndrange_values::Bytes;

use super::connection::Connection;
use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use super::edits::Edits;
use super::outcome::{Outcome, Shared};
use super::workers::Workers;
use crate::ui::browser::timing::{next_frame, sleep, unless, until};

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
struct Reel {
    request: Request,
    plan: Option<GpuSequence>,
    /// With the rounds that it has done.
    loaded: Option<(LoadedSequence, u32)>,
}

impl Reel {
    async fn new(workers: &'static Workers, run: &'static CurrentRun, output: &Outcome) -> Option<Self> {
        let request = (*untrack(|| run.finished_request())?).clone();
        let plan = match output.report.not_on_gpu {
            None => workers
                .ask(
                    Call::PlanRounds(request.clone()),
                    |reply| {
                        if let Reply::Planned(plan) = reply { plan } else { None }
                    },
                )
                .await
                .ok(),
            Some(_) => None,
        };
        Some(Self { request, plan, loaded: None })
    }

    async fn buffer_after(
        &mut self,
        connection: &'static Connection,
        workers: &'static Workers,
        rounds: u32,
        place: usize,
    ) -> Option<Bytes> {
        let Some((plan, gpu)) = self.plan.as_ref().zip(connection.gpu()) else {
            let call = Call::SimulateRounds(self.request.clone(), rounds);
            return workers
                .ask(call, |reply| if let Reply::Simulated(buffers) = reply { buffers } else { None })
                .await
                .ok()?
                .into_iter()
                .nth(place);
        };
        let mut loaded = match self.loaded.take() {
            Some((loaded, done)) if done <= rounds => loaded,
            _ => LoadedSequence::new(gpu, plan.clone()).await.ok()?,
        };
        loaded.advance_to(rounds as usize * self.request.sequence.as_ref()?.launches.len(), &|_| true).await.ok()?;
        self.loaded.insert((loaded, rounds)).0.read(place).await.ok()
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

    /// The rounds that the picture is after, and all of them. `None` unless there are several.
    pub fn position(&self) -> Option<(u32, u32)> {
        let sequence = self
            .current
            .reading()
            .kernel
            .as_ref()?
            .sequence
            .as_ref()?
            .as_ref()
            .ok()
            .map(|own| (own.rounds, own.repeat))?;
        let shown = if self.is_playing.get() {
            self.frame.get().map(|frame| frame.rounds).or(self.wanted.get())
        } else {
            self.wanted.get()
        };
        (sequence.1 > 1).then(|| (shown.unwrap_or(sequence.0), sequence.1))
    }

    pub fn show(&self, rounds: u32) {
        self.is_playing.set(false);
        self.wanted.set(Some(rounds));
    }

    pub fn play(&self) {
        if let Some((rounds, repeat)) = untrack(|| self.position()) {
            self.wanted.set(Some(if rounds < repeat { rounds } else { 0 }));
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
                if let Some((rounds, (_, repeat))) = rested_at.zip(untrack(|| self.position())) {
                    let text = if rounds < repeat { rounds.max(1).to_string() } else { String::new() };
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
        let mut reel = Reel::new(self.workers, self.run, output).await?;
        let repeat = reel.request.sequence.as_ref()?.repeat;
        let speed = (f64::from(repeat) / SECONDS_TO_WATCH).clamp(2.0, MOST_ROUNDS_A_SECOND) / 1000.0;
        let mut due = 0.0;
        let mut last_time = js_sys::Date::now();
        loop {
            let rounds = self.wanted.get_untracked()?;
            let buffer = self.watched.get_untracked();
            let name = sequence.buffers.iter().position(|own| own.name == buffer).unwrap_or(sequence.leading);
            let place = places_after(sequence.buffers.len(), &sequence.swaps, rounds)[name];
            let is_shown =
                self.frame.get_untracked().is_some_and(|frame| frame.rounds == rounds && frame.buffer == buffer);
            if !is_shown {
                let bytes = reel
                    .buffer_after(self.connection, self.workers, rounds, place)
                    .await?
                    .slice(0..sequence.buffers[place].before.buffer()?.len());
                self.frame.set(Some(Shared::new(Frame { rounds, buffer, bytes })));
            }
            if self.is_playing.get_untracked() && rounds < repeat {
                next_frame().await;
                let now = js_sys::Date::now();
                due = (due + (now - std::mem::replace(&mut last_time, now)) * speed).min(MOST_SKIPPED);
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
