//! Four ways to launch a size that the local size does not divide.

use super::Point;
use super::sampler::{SUBMISSION_MS, Sampler};
use crate::gpu::{Bench, GpuError, TimedLaunch, Work};
use crate::launch::{Driver, GroupLimits, Launch, read_sizes};
use crate::text::{grouped, quoted};

pub const MAX_UNEVEN_ITEMS: u32 = 1 << 22;
const HEAVY_ROUNDS: u32 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnevenSetup {
    pub items: u32,
    pub heavy: bool,
    pub driver: Driver,
}

impl Default for UnevenSetup {
    /// The largest prime below 2¹⁶.
    fn default() -> Self {
        Self { items: 65_521, heavy: false, driver: Driver::Nvidia }
    }
}

impl UnevenSetup {
    /// With no size typed, takes the explorer's if that is a 1D size that 256 does not divide.
    pub fn read(size: &str, kernel: &str, explorer: Option<&Launch>) -> Result<Self, String> {
        let default = Self::default();
        let own = explorer.filter(|launch| launch.dim == 1).map(|launch| launch.global[0]);
        let own = own.filter(|&items| items % 256 != 0 && items <= MAX_UNEVEN_ITEMS.into());
        let items = match read_sizes(size, Some(1)).map_err(|cause| cause.to_string())?.axes[..] {
            [] => own.unwrap_or(default.items.into()),
            [items] if (1..=MAX_UNEVEN_ITEMS.into()).contains(&items) => items,
            _ => return Err(format!("Type one number from 1 to {}.", grouped(MAX_UNEVEN_ITEMS))),
        };
        let heavy = match kernel.trim().to_ascii_lowercase().as_str() {
            "heavy" => true,
            "light" | "" => false,
            _ => return Err(format!("The kernel is light or heavy, not {}.", quoted(kernel))),
        };
        Ok(Self { items: items as u32, heavy, driver: explorer.map_or(default.driver, |launch| launch.driver) })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Null,
    Guarded,
    Split,
    Unguarded,
}

impl Way {
    pub const ALL: [Self; 4] = [Self::Null, Self::Guarded, Self::Split, Self::Unguarded];

    pub fn name(self) -> &'static str {
        match self {
            Self::Null => "NULL",
            Self::Guarded => "Pad and guard",
            Self::Split => "Two launches",
            Self::Unguarded => "Padded, no guard",
        }
    }

    fn launches(self, items: u32, local: u32, null_local: u32) -> Vec<TimedLaunch> {
        let covering =
            |items: u32, local: u32| TimedLaunch { local, groups: items.div_ceil(local), offset: 0, guard: None };
        let rest = items % local;
        let launches = match self {
            Self::Null => vec![covering(items, null_local)],
            Self::Guarded => vec![TimedLaunch { guard: Some(items), ..covering(items, local) }],
            Self::Split => {
                vec![covering(items - rest, local), TimedLaunch { offset: items - rest, ..covering(rest, rest.max(1)) }]
            }
            Self::Unguarded => vec![covering(items, local)],
        };
        launches.into_iter().filter(|launch| launch.groups > 0).collect()
    }
}

pub(super) async fn run<B: Bench>(sampler: &mut Sampler<'_, B>, limits: &GroupLimits) -> Result<(), GpuError> {
    let UnevenSetup { items, heavy, driver } = sampler.report.uneven;
    let local = limits.along(0).min(256) as u32;
    let null_local = driver.choose([items.into(), 1, 1], limits, false)[0] as u32;
    let rounds = if heavy { HEAVY_ROUNDS } else { 1 };
    (sampler.report.held, sampler.report.null_local) = (local, null_local);
    sampler.calibrate(sampler.sample_ms().min(6.0), &|rounds| Work::plain(64, local, rounds)).await?;

    let mut works = Vec::new();
    let mut first_hash = None;
    for way in Way::ALL {
        let work = Work { launches: way.launches(items, local, null_local), rounds };
        if !is_short_enough(sampler, &work).await? {
            continue;
        }
        let output = sampler.bench.output(&work, items).await?;
        let overran = output.written_beyond > 0 && way != Way::Unguarded;
        if output.written != items || overran || *first_hash.get_or_insert(output.hash) != output.hash {
            return Err(GpuError::WrongOutput(way.name()));
        }
        sampler.report.written_beyond = output.written_beyond;
        works.push((way as u32, work));
        sampler.advance(0.05 * f64::from(way as u32 + 1))?;
    }
    sampler.interleave(works, 21).await?;
    let untimed = Way::ALL.into_iter().filter(|&way| sampler.report.spread_at(way as u32).is_none());
    let untimed: Vec<_> = untimed.map(|way| Point { x: way as u32, samples: Vec::new() }).collect();
    sampler.report.points.extend(untimed);
    Ok(())
}

/// Times ever more of the groups, and gives up before a single launch would stall the screen.
async fn is_short_enough<B: Bench>(sampler: &mut Sampler<'_, B>, work: &Work) -> Result<bool, GpuError> {
    let whole = work.launches[0];
    let mut groups = 1;
    while groups < whole.groups {
        let part = Work { launches: vec![TimedLaunch { groups, ..whole }], rounds: work.rounds };
        let next = whole.groups.min(4 * groups);
        let too_long = |launch_ms: f64| launch_ms * f64::from(next) / f64::from(groups) > 1.5 * SUBMISSION_MS;
        // A second look, since one hiccup should not rule a way out.
        if too_long(sampler.trial(part.clone()).await?.launch_ms) && too_long(sampler.trial(part).await?.launch_ms) {
            return Ok(false);
        }
        groups = next;
    }
    Ok(true)
}
