//! Reads the answer to a step's question off what ran.

use ndrange_cost::{Figure, Occupancy, Sweep, Timing, WaveModel, short};
use ndrange_experiment::{Experiment, Reading, Status, Verdict};
use ndrange_figures::explain::item::{functions, local_size_provenance};
use ndrange_figures::sketch::count_sharing_x;
use ndrange_findings::{Category, Profile};
use ndrange_launch::{Ids, Sizes, product};
use ndrange_measure::{Comparison, Measurement, Way};
use ndrange_protocol::CheckResult;
use ndrange_text::{Terms, grouped, joined, point, shape, sort_by};
use ndrange_trace::{Provenance, Trace};
use strum::{EnumString, IntoStaticStr};

/// The answer to `Probe::Verdict` for a launch that is not refused.
pub const VALID_LAUNCH: &str = "It is valid";
/// The same for a refusal that has no number, as in CUDA and WebGPU.
const REFUSED_LAUNCH: &str = "It is refused";
const TOO_CLOSE: &str = "Too close to call";
const TOO_SLOW: &str = "Too slow to time";

/// What a step's question asks about.
#[derive(Clone, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
pub enum Probe {
    #[strum(serialize = "verdict")]
    Verdict,
    #[strum(serialize = "items")]
    Items,
    #[strum(serialize = "padding")]
    Padding,
    /// With the x of the step's item. Without one, it is about the launch's first x.
    #[strum(serialize = "items per x")]
    ItemsPerX(Option<u64>),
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
pub type ElementReader<'a> = &'a dyn Fn(&str, u32) -> Option<(String, Provenance)>;

/// All that a probe may read its answer from.
pub struct Evidence<'a> {
    pub verdict: &'a Verdict,
    /// What ran, and the selected item.
    pub run: Option<(&'a Trace, Ids)>,
    pub wave_model: Option<&'a WaveModel>,
    pub measurement: Option<&'a Measurement>,
    pub checks: CheckResult,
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
    pub provenance: Provenance,
    /// False if a measurement could not tell, so that no prediction is wrong.
    pub conclusive: bool,
}

impl Probe {
    pub fn named(name: &str) -> Option<Self> {
        name.parse().ok().or_else(|| Self::count(name)).or_else(|| Self::element(name)).or_else(|| Self::function(name))
    }

    /// As a lesson's file has it.
    pub fn name(&self) -> &str {
        match self {
            Self::Function { call: name, .. } | Self::Count { name, .. } | Self::Element { name, .. } => name,
            _ => <&'static str>::from(self),
        }
    }

    fn count(name: &str) -> Option<Self> {
        let figure = Figure::named(name.strip_prefix("count ")?)?;
        Some(Self::Count { name: name.into(), figure })
    }

    fn element(name: &str) -> Option<Self> {
        let (buffer, index) = name.strip_suffix(']')?.split_once('[')?;
        Some(Self::Element { name: name.into(), buffer: buffer.into(), index: index.parse().ok()? })
    }

    fn function(call: &str) -> Option<Self> {
        let (name, argument) = call.strip_suffix(')')?.split_once('(')?;
        // Every launch has the same rows, so the default one will do.
        let job = Verdict::of(&Reading::of(&Experiment::default()).settings, None).job?;
        let rows = functions(&Trace::computed(job.range), [0; 3]);
        let row = rows.iter().position(|row| row.opencl.starts_with(&format!("{name}(")))?;
        let axis = match argument {
            "d" => None,
            "" => Some(0),
            _ => Some(argument.parse().ok().filter(|&axis| axis < 3)?),
        };
        Some(Self::Function { call: call.into(), row, axis })
    }

    /// What the call gives in the item at `position`. `None` unless it asks about a work-item function.
    pub fn function_value(&self, trace: &Trace, position: Ids) -> Option<String> {
        Some(self.function_answer((trace, position))?.value)
    }

    fn function_answer(&self, (trace, position): (&Trace, Ids)) -> Option<Answer> {
        let Self::Function { row, axis, .. } = self else { return None };
        let rows = if self.is_about_subgroups() {
            functions(&without_recording(trace), position)
        } else {
            functions(trace, position)
        };
        let row = rows.get(*row)?;
        let value = match axis {
            Some(axis) => row.values.get(*axis)?.to_string(),
            None => point(row.values.get(..trace.range.dim())?),
        };
        Some(conclusive(value, row.provenance))
    }

    /// Whether its answer is read off the lanes of the trace.
    pub fn is_about_subgroups(&self) -> bool {
        matches!(self, Self::IdleLanes) || matches!(self, Self::Function { call, .. } if call.contains("sub_group"))
    }

    /// `None` if the evidence holds no answer, as when the launch was refused.
    pub fn answer(&self, evidence: &Evidence) -> Option<Answer> {
        let plan = evidence.verdict.plan.as_ref();
        let cost = &evidence.cost;
        let along_axes = |sizes: Sizes| Some(shape(&sizes[..plan?.dim()]));
        Some(match self {
            Self::Verdict => computed(verdict_answer(evidence.verdict)?),
            Self::Items => computed(grouped(plan?.item_count())),
            Self::Padding => computed(grouped(plan?.item_count() - product(plan?.launch().global))),
            Self::ItemsPerX(x) => computed(grouped(count_sharing_x(plan?, x.unwrap_or(plan?.launch().offset[0])))),
            Self::GlobalSize => computed(along_axes(plan?.extent())?),
            Self::LocalSize => conclusive(along_axes(plan?.local())?, local_size_provenance(plan?)),
            Self::Groups => conclusive(along_axes(plan?.groups())?, local_size_provenance(plan?)),
            Self::IdleLanes => {
                let (trace, _) = evidence.run?;
                modelled(grouped(without_recording(trace).idle_lanes()))
            }
            Self::Function { .. } => self.function_answer(evidence.run?)?,
            Self::FirstFinding => match evidence.checks {
                CheckResult::Unchecked => return None,
                CheckResult::Clean => modelled(finding_answer(None).into()),
                CheckResult::Found(category) => modelled(finding_answer(Some(category)).into()),
            },
            Self::Element { buffer, index, .. } => {
                let (value, provenance) = (evidence.element)(buffer, *index)?;
                conclusive(value, provenance)
            }
            Self::Waves => modelled(grouped(evidence.wave_model?.wave_count())),
            Self::BusyUnitsInTheLastWave => modelled(grouped(evidence.wave_model?.last_wave_groups())),
            Self::Count { figure, .. } => modelled(short(figure.of(cost.profile?)?)),
            Self::GroupsOnAUnit => modelled(grouped(cost.occupancy?.groups())),
            Self::OccupancyLimit => {
                let limits = cost.occupancy?.binding_limits();
                modelled(joined(limits.into_iter().map(|limit| limit.name(&Terms::OPENCL)), " and "))
            }
            Self::FasterKernel => recorded(faster_kernel(cost.timing?)),
            Self::WorstAgainstBest => recorded(worst_against_best(cost.timing?)),
            Self::ShapeOfTheCurve => recorded(curve_shape(finished_measurement(evidence)?)),
            Self::NullAgainstPad => recorded(null_against_pad(finished_measurement(evidence)?)),
        })
    }
}

fn conclusive(value: String, provenance: Provenance) -> Answer {
    Answer { value, provenance, conclusive: true }
}

fn computed(value: String) -> Answer {
    conclusive(value, Provenance::Computed)
}

fn modelled(value: String) -> Answer {
    conclusive(value, Provenance::Modelled)
}

/// The numbers of OpenCL's errors, or else whether the launch is valid.
fn verdict_answer(verdict: &Verdict) -> Option<String> {
    if verdict.status != Status::Invalid {
        return verdict.plan.is_some().then(|| VALID_LAUNCH.into());
    }
    let mut numbers: Vec<_> =
        verdict.problems.iter().filter_map(|problem| problem.code.number()).map(i32::abs).collect();
    if numbers.is_empty() {
        return Some(REFUSED_LAUNCH.into());
    }
    sort_by(&mut numbers, Ord::cmp);
    numbers.dedup();
    Some(joined(numbers.iter().map(|number| format!("−{number}")), " and "))
}

/// The answer to `Probe::FirstFinding`, as a step's choices must spell it.
pub fn finding_answer(category: Option<Category>) -> &'static str {
    match category {
        None => "Nothing",
        Some(Category::OutOfBounds) => "An access out of bounds",
        Some(Category::Race | Category::SameValueRace) => "A race",
        Some(Category::BarrierDivergence) => "A barrier that some miss",
        Some(
            Category::Misaligned
            | Category::InvalidAtomic
            | Category::Uninitialized
            | Category::DivisionByZero
            | Category::ConversionOverflow
            | Category::Assertion
            | Category::ImageMisuse,
        ) => "Another bug",
    }
}

/// Recorded subgroups are those of the student's adapter, and a step is about the device that it names.
fn without_recording(trace: &Trace) -> Trace {
    Trace::computed(trace.range.clone())
}

/// An answer, or else why the measurement cannot tell.
type Conclusion = Result<&'static str, &'static str>;

fn finished_measurement<'a>(evidence: &Evidence<'a>) -> Option<&'a Measurement> {
    evidence.measurement.filter(|measurement| measurement.is_finished())
}

fn recorded(conclusion: Conclusion) -> Answer {
    let (Ok(text) | Err(text)) = conclusion;
    Answer { value: text.into(), provenance: Provenance::Recorded, conclusive: conclusion.is_ok() }
}

fn faster_kernel(timing: &Timing) -> Conclusion {
    if timing.is_too_small() {
        return Err("Too small to time");
    }
    match timing.against_baseline() {
        Some(Comparison::Ratio(ratio)) => Ok(if ratio > 1.0 { "This kernel" } else { "The baseline" }),
        Some(Comparison::TooClose) => Err(TOO_CLOSE),
        None => Err(TOO_SLOW),
    }
}

fn worst_against_best(timing: &Timing) -> Conclusion {
    let sweep = Sweep::of(timing).ok_or(TOO_SLOW)?;
    let (_, worst) = sweep.worst().ok_or(TOO_SLOW)?;
    let (_, best) = sweep.best().ok_or(TOO_SLOW)?;
    Ok(if worst > 3.0 * best { "More than three times" } else { "Three times at most" })
}

fn curve_shape(measurement: &Measurement) -> Conclusion {
    if measurement.period().is_some() { Ok("In steps") } else { Err("No clear staircase") }
}

fn null_against_pad(measurement: &Measurement) -> Conclusion {
    match measurement.compare_ways(Way::Null, Way::Guarded) {
        Some(Comparison::Ratio(ratio)) => Ok(if ratio > 1.0 { "Pad and guard" } else { "NULL" }),
        Some(Comparison::TooClose) if measurement.is_noisy(Way::Null, Way::Guarded) => Err("Too noisy to call"),
        Some(Comparison::TooClose) => Err(TOO_CLOSE),
        None => Err(TOO_SLOW),
    }
}
