//! A GPU in arithmetic, with the browser that it is timed through.

use ndrange_gpu_work::GpuError;
use ndrange_launch::GroupLimits;
use ndrange_measure::{
    Bench, Clock, Job, KernelBench, KernelTimes, Measurement, Output, Speed, Study, TimedLaunch, UnevenSetup, Work,
    measure_on, time_kernels_on,
};
use pollster::block_on;

use crate::speeds::{Governor, Speeds, Trouble};

pub const EXACT: Clock = Clock::Timestamps { step_ms: 0.000_032 };
pub const ROUNDED: Clock = Clock::Timestamps { step_ms: 0.065_536 };
pub const WALL: Clock = Clock::Wall { step_ms: 0.8, fixed_ms: ROUND_TRIP_MS };

/// The GPU stands idle for the answer to each batch, while a launch is encoded, and while a shader is compiled.
const ROUND_TRIP_MS: f64 = 1.6;
const ENCODING_MS: f64 = 0.004;
const COMPILING_MS: f64 = 30.0;
const EMPTY_LAUNCH_MS: f64 = 0.002;

pub struct ModelGpu {
    pub units: u32,
    pub width: u32,
    /// Groups that a unit runs at no extra cost.
    pub free_groups: u32,
    pub is_software: bool,
    pub faulty_split: bool,
    pub clock: Clock,
    /// Some browsers look for finished work only so often.
    pub polls_every_ms: Option<f64>,
    /// For each of the visitor's kernels, the best time of each variant.
    pub kernels: Vec<Vec<f64>>,
    pub speeds: Speeds,
    pub longest_submission_ms: f64,
    pub batches: u32,
    compiled: Vec<u32>,
    random: fastrand::Rng,
}

impl ModelGpu {
    /// With the units and lanes of an H100.
    pub fn idle(governor: Governor, trouble: Trouble, clock: Clock, seed: u64) -> Self {
        Self {
            units: 132,
            width: 32,
            free_groups: 1,
            is_software: false,
            faulty_split: false,
            clock,
            polls_every_ms: None,
            kernels: Vec::new(),
            speeds: Speeds::from_idle(governor, trouble, seed),
            longest_submission_ms: 0.0,
            batches: 0,
            compiled: Vec::new(),
            random: fastrand::Rng::with_seed(seed),
        }
    }

    pub fn steady(units: u32, width: u32) -> Self {
        let mut gpu = Self::idle(Governor::Fixed, Trouble::None, ROUNDED, units.into());
        gpu.units = units;
        gpu.width = width;
        gpu
    }

    pub fn seconds(&self) -> f64 {
        self.speeds.now_ms / 1e3
    }

    pub fn measure_with(
        &mut self,
        study: Study,
        uneven: UnevenSetup,
        observer: &dyn Fn(&Measurement) -> bool,
    ) -> Result<Measurement, GpuError> {
        let report = Measurement { uneven, software: self.is_software, ..Measurement::new(study, self.clock) };
        block_on(measure_on(self, report, GroupLimits::WEBGPU_DEFAULT, observer))
    }

    pub fn measure(&mut self, study: Study) -> Measurement {
        self.measure_with(study, UnevenSetup::default(), &|_| true).unwrap()
    }

    pub fn time_kernels(&mut self, kernels: Vec<Vec<f64>>) -> KernelTimes {
        self.kernels = kernels;
        let report = KernelTimes {
            adapter: String::new(),
            software: self.is_software,
            clock: self.clock,
            points: Vec::new(),
            left_out: Vec::new(),
            speed: Speed::Steady,
        };
        block_on(time_kernels_on(self, report, &|_| true)).unwrap()
    }

    pub fn best_ms(&self, work: &Work) -> f64 {
        let launch_ms = |launch: &TimedLaunch| {
            let waves = launch.groups.div_ceil(self.units).max(self.free_groups);
            EMPTY_LAUNCH_MS + f64::from(waves * launch.local.div_ceil(self.width)) * f64::from(work.rounds) * 2e-5
        };
        work.launches.iter().map(launch_ms).sum()
    }

    fn compile(&mut self, work: &Work) {
        for launch in &work.launches {
            if !self.compiled.contains(&launch.local) {
                self.compiled.push(launch.local);
                self.speeds.idle(COMPILING_MS);
            }
        }
    }
}

impl Bench for ModelGpu {
    fn clock(&self) -> Clock {
        self.clock
    }

    fn now_ms(&self) -> f64 {
        self.speeds.now_ms
    }

    fn round_trip_ms(&self) -> f64 {
        self.polls_every_ms.unwrap_or(ROUND_TRIP_MS)
    }

    async fn time(&mut self, job: &Job, repeats: u32, per_submission: u32) -> Result<f64, GpuError> {
        self.batches += 1;
        let best_ms = match job {
            Job::Work(work) => {
                self.compile(work);
                self.best_ms(work)
            }
            Job::Variant(launch) => {
                let whole_ms = launch.variant.map_or(0.0, |variant| self.kernels[launch.kernel][variant]);
                (whole_ms / f64::from(launch.one_in)).max(EMPTY_LAUNCH_MS)
            }
        };
        self.speeds.idle(ENCODING_MS * f64::from(repeats));
        let submitted = self.now_ms();
        self.speeds.wait_for_turn();
        let start = self.now_ms();
        self.speeds.work(best_ms * f64::from(repeats) * (0.99 + 0.02 * self.random.f64()));
        let end = self.now_ms();
        let submission_ms = (end - start) * f64::from(repeats.min(per_submission)) / f64::from(repeats);
        self.longest_submission_ms = self.longest_submission_ms.max(submission_ms);
        self.speeds.idle(match self.polls_every_ms {
            Some(interval) => interval - end % interval,
            None => ROUND_TRIP_MS * (0.6 + 0.8 * self.random.f64()),
        });
        Ok(match self.clock {
            Clock::Timestamps { step_ms } => ((end / step_ms).floor() - (start / step_ms).floor()) * step_ms,
            Clock::Wall { fixed_ms, .. } => (self.now_ms() - submitted - fixed_ms).max(0.0),
        })
    }

    async fn output(&mut self, work: &Work, wanted: u32) -> Result<Output, GpuError> {
        Ok(Output { hash: u64::from(self.faulty_split && work.launches.len() > 1), written: wanted, written_beyond: 0 })
    }
}

impl KernelBench for ModelGpu {
    fn kernels(&self) -> Vec<(usize, bool)> {
        self.kernels.iter().map(|variants| (variants.len(), false)).collect()
    }

    fn reset(&mut self, _kernel: usize) {}

    async fn agrees(&mut self, kernel: usize, variant: usize) -> Result<bool, GpuError> {
        self.speeds.work(self.kernels[kernel][variant]);
        self.speeds.idle(ROUND_TRIP_MS);
        Ok(true)
    }
}
