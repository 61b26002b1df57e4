//! Reads the answer to a step's question off what ran.

use ndrange_cost::{Figure, Limit, Occupancy, Sweep, Timing, WaveModel, short};
use ndrange_experiment::{Experiment, Reading, Status, Verdict};
use ndrange_figures::explain::item::{functions, local_size_truth};
use ndrange_findings::{Category, Profile};
use ndrange_launch::{Ids, Sizes, product};
use ndrange_measure::{Comparison, Measurement, Way};
use ndrange_text::{grouped, joined, point, shape};
use ndrange_trace::{Trace, Truth};
use strum::{EnumString, IntoStaticStr};

/// What a step's question asks about.
#[derive(Clone, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
pub enum Probe {
    #[strum(serialize = "verdict")]
    Verdict,
    #[strum(serialize = "items")]
    Items,
    #[strum(serialize = "padding")]
    Padding,
    #[strum(serialize = "items per x")]
    ItemsPerX,
    #[strum(serialize = "global size")]
    GlobalSize,
    #[strum(serialize = "local size")]
    LocalSize,
    #[strum(serialize = "groups")]
    Groups,
    #[strum(serialize = "idle lanes")]
    IdleLanes,
    #[strum(serialize = "first finding")]
    FirstFinding,
    #[strum(serialize = "waves")]
    Waves,
    #[strum(serialize = "busy units in the last wave")]
    BusyUnitsInTheLastWave,
    #[strum(serialize = "shape of the curve")]
    ShapeOfTheCurve,
    #[strum(serialize = "null against pad")]
    NullAgainstPad,
    #[strum(serialize = "groups on a unit")]
    GroupsOnAUnit,
    #[strum(serialize = "occupancy limit")]
    OccupancyLimit,
    #[strum(serialize = "faster kernel")]
    FasterKernel,
    #[strum(serialize = "worst against best")]
    WorstAgainstBest,
    /// Written as `count` and a figure.
    #[strum(disabled)]
    Count { name: String, figure: Figure },
    /// What a buffer holds after the run, such as `out[3]`.
    #[strum(disabled)]
    Element { name: String, buffer: String, index: u32 },
    /// A row of the selected item's table, such as `get_local_id(0)`. With no axis, as in `get_local_id(d)`, all of it.
    #[strum(disabled)]
    Function { call: String, row: usize, axis: Option<usize> },
}

/// Gives what the step's kernel left in a buffer, by its name and an index.
pub type ElementReader<'a> = &'a dyn Fn(&str, u32) -> Option<(String, Truth)>;

pub struct Evidence<'a> {
    pub verdict: &'a Verdict,
    /// What ran, and the selected item.
    pub run: Option<(&'a Trace, Ids)>,
    pub schedule: Option<&'a WaveModel>,
    pub measurement: Option<&'a Measurement>,
    /// Of a checked kernel: its first finding, if it has one.
    pub finding: Option<Option<Category>>,
    pub element: ElementReader<'a>,
    pub cost: CostEvidence<'a>,
}

#[derive(Default)]
pub struct CostEvidence<'a> {
    pub profile: Option<&'a Profile>,
    pub occupancy: Option<Occupancy>,
    pub timing: Option<&'a Timing>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    pub value: String,
    pub truth: Truth,
    /// False if a measurement could not tell, so that no prediction is wrong.
    pub conclusive: bool,
}

impl Probe {
    pub fn named(name: &str) -> Option<Self> {
        let count = || Some(Self::Count { name: name.into(), figure: Figure::named(name.strip_prefix("count ")?)? });
        let element = || {
            let (buffer, index) = name.strip_suffix(']')?.split_once('[')?;
            Some(Self::Element { name: name.into(), buffer: buffer.into(), index: index.parse().ok()? })
        };
        name.parse().ok().or_else(count).or_else(element).or_else(|| Self::function(name))
    }

    /// As a lesson's file has it.
    pub fn name(&self) -> &str {
        match self {
            Self::Function { call: name, .. } | Self::Count { name, .. } | Self::Element { name, .. } => name,
            _ => <&'static str>::from(self),
        }
    }

    fn function(call: &str) -> Option<Self> {
        let (name, argument) = call.strip_suffix(')')?.split_once('(')?;
        // Every launch has the same rows, so any will do.
        let trace = Trace::computed(Verdict::of(&Reading::of(&Experiment::default()).settings, None).job?.range);
        let row = functions(&trace, [0; 3]).iter().position(|row| row.opencl.starts_with(&format!("{name}(")))?;
        let axis = match argument {
            "d" => None,
            "" => Some(0),
            _ => Some(argument.parse().ok().filter(|&axis| axis < 3)?),
        };
        Some(Self::Function { call: call.into(), row, axis })
    }

    /// `None` if the evidence holds no answer, as when the launch was refused.
    pub fn answer(&self, evidence: &Evidence) -> Option<Answer> {
        let plan = || evidence.verdict.plan.as_ref();
        let along_axes = |sizes: Sizes| Some(shape(&sizes[..plan()?.dim()]));
        let (value, truth) = match *self {
            Self::Verdict => (verdict(evidence.verdict)?, Truth::Computed),
            Self::Items => (grouped(plan()?.item_count()), Truth::Computed),
            Self::Padding => (grouped(plan()?.item_count() - product(plan()?.launch().global)), Truth::Computed),
            Self::ItemsPerX => {
                (grouped(plan()?.item_count().checked_div(plan()?.extent()[0].into())?), Truth::Computed)
            }
            Self::GlobalSize => (along_axes(plan()?.extent())?, Truth::Computed),
            Self::LocalSize => (along_axes(plan()?.local())?, local_size_truth(plan()?)),
            Self::Groups => (along_axes(plan()?.groups())?, local_size_truth(plan()?)),
            Self::IdleLanes => evidence.run.map(|(trace, _)| (grouped(trace.idle_lanes()), trace.subgroup_truth()))?,
            Self::Function { row, axis, .. } => function_value(evidence.run?, row, axis)?,
            Self::FirstFinding => (finding(evidence.finding?).into(), Truth::Modelled),
            Self::Element { ref buffer, index, .. } => (evidence.element)(buffer, index)?,
            Self::Waves => (grouped(evidence.schedule?.wave_count()), Truth::Modelled),
            Self::BusyUnitsInTheLastWave => (grouped(evidence.schedule?.last_wave_groups()), Truth::Modelled),
            Self::Count { ref figure, .. } => (short(figure.of(evidence.cost.profile?)?), Truth::Modelled),
            Self::GroupsOnAUnit => (grouped(evidence.cost.occupancy?.groups()), Truth::Modelled),
            Self::OccupancyLimit => (
                joined(evidence.cost.occupancy?.binding_limits().into_iter().map(Limit::name), " and "),
                Truth::Modelled,
            ),
            Self::FasterKernel => return Some(recorded(faster_kernel(evidence.cost.timing?))),
            Self::WorstAgainstBest => return Some(recorded(worst_against_best(evidence.cost.timing?))),
            Self::ShapeOfTheCurve => return measured(evidence.measurement?, curve_shape),
            Self::NullAgainstPad => return measured(evidence.measurement?, null_against_pad),
        };
        Some(Answer { value, truth, conclusive: true })
    }
}

fn verdict(verdict: &Verdict) -> Option<String> {
    let mut numbers: Vec<_> =
        verdict.problems.iter().filter_map(|problem| problem.code.number()).map(i32::abs).collect();
    numbers.sort_unstable();
    numbers.dedup();
    match verdict.status {
        Status::Invalid => Some(joined(numbers.iter().map(|number| format!("−{number}")), " and ")),
        _ => verdict.plan.as_ref().map(|_| "It is valid".into()),
    }
}

fn finding(category: Option<Category>) -> &'static str {
    match category {
        None => "Nothing",
        Some(Category::OutOfBounds) => "An access out of bounds",
        Some(Category::Race | Category::SameValueRace) => "A race",
        Some(Category::BarrierDivergence) => "A barrier that some miss",
        Some(Category::Uninitialized | Category::DivisionByZero | Category::Assertion | Category::ImageMisuse) => {
            "Another bug"
        }
    }
}

fn function_value((trace, position): (&Trace, Ids), row: usize, axis: Option<usize>) -> Option<(String, Truth)> {
    let row = functions(trace, position).into_iter().nth(row)?;
    let value = match axis {
        Some(axis) => row.values.get(axis)?.to_string(),
        None => point(row.values.get(..trace.range.dim())?),
    };
    Some((value, row.truth))
}

/// An answer, or else why the measurement cannot tell.
type Conclusion = Result<&'static str, &'static str>;

fn measured(measurement: &Measurement, conclude: fn(&Measurement) -> Conclusion) -> Option<Answer> {
    measurement.is_finished().then(|| recorded(conclude(measurement)))
}

fn recorded(conclusion: Conclusion) -> Answer {
    let (Ok(text) | Err(text)) = conclusion;
    Answer { value: text.into(), truth: Truth::Recorded, conclusive: conclusion.is_ok() }
}

fn faster_kernel(timing: &Timing) -> Conclusion {
    match timing.against_baseline() {
        _ if timing.is_too_small() => Err("Too small to time"),
        Some(Comparison::Ratio(ratio)) => Ok(if ratio > 1.0 { "This kernel" } else { "The baseline" }),
        Some(Comparison::TooClose) => Err("Too close to call"),
        None => Err("Too slow to time"),
    }
}

fn worst_against_best(timing: &Timing) -> Conclusion {
    let ((_, worst), (_, best)) =
        Sweep::of(timing).and_then(|sweep| sweep.worst().zip(sweep.best())).ok_or("Too slow to time")?;
    Ok(if worst > 3.0 * best { "More than three times" } else { "Three times at most" })
}

fn curve_shape(measurement: &Measurement) -> Conclusion {
    measurement.period().map(|_| "In steps").ok_or("No clear staircase")
}

fn null_against_pad(measurement: &Measurement) -> Conclusion {
    match measurement.compare_ways(Way::Null, Way::Guarded) {
        Some(Comparison::Ratio(ratio)) => Ok(if ratio > 1.0 { "Pad and guard" } else { "NULL" }),
        Some(Comparison::TooClose) if measurement.is_noisy(Way::Null, Way::Guarded) => Err("Too noisy to call"),
        Some(Comparison::TooClose) => Err("Too close to call"),
        None => Err("Too slow to time"),
    }
}
