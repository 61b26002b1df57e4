//! Judges an experiment, and decides where it runs.

use ndrange_gpu_work::AdapterLimits;
use ndrange_launch::{
    Device, Fix, GroupLimits, Launch, MAX_ITEMS, MAX_KERNEL_ITEMS, OutOfReach, Plan, Range, Sizes, fixes, write_sizes,
};
use ndrange_text::{grouped, joined, quoted, shape};
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::api_fixes::{advice_for_shader, api_fixes};
use crate::api_rules::api_refusal;
use crate::key::Key;
use crate::problem::{Code, Problem};
use crate::settings::{EngineChoice, Settings};
use crate::values::Suggestion;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Ran,
    Unreadable,
    Invalid,
    Unsupported,
    Stopped,
}

impl Status {
    pub const ALL: [Self; 5] = [Self::Ran, Self::Unreadable, Self::Invalid, Self::Unsupported, Self::Stopped];

    pub fn key(self) -> &'static str {
        self.into()
    }
}

/// Why a valid launch is computed instead of recorded.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum NotOnGpu {
    Chosen,
    NoGpu,
    /// The visitor's kernel ran on the simulator, for a reason that the workbench gives.
    KernelSimulated,
    /// The visitor's kernel ran on more items than are recorded.
    TooManyToRecord,
    /// The group shape that the adapter cannot take.
    BeyondAdapter(String),
    /// What the GPU answered.
    Failed(String),
}

impl NotOnGpu {
    /// A kernel can still run there in smaller groups, if its work-items share nothing. The recorder cannot.
    pub fn is_only_for_its_groups(&self) -> bool {
        matches!(self, Self::BeyondAdapter(_))
    }

    pub fn problem(&self) -> Problem {
        match self {
            Self::Chosen => Problem::new(Code::SimulatorChosen, "The engine is set to the simulator."),
            Self::NoGpu => Problem::new(Code::NoGpu, "No WebGPU device is available."),
            Self::KernelSimulated => Problem::new(Code::BeyondWgsl, "Your kernel ran on the simulator."),
            Self::TooManyToRecord => {
                Problem::new(Code::TooLarge, format!("The page records the IDs of up to {} items.", grouped(MAX_ITEMS)))
            }
            Self::BeyondAdapter(group) => Problem::new(
                Code::BeyondAdapter,
                format!("Groups of {group} are valid on the chosen device, but beyond this adapter's WebGPU limits."),
            ),
            Self::Failed(cause) => Problem::new(Code::GpuFailed, cause),
        }
    }
}

/// A launch to record or compute.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Job {
    pub range: Range,
    pub arrival: bool,
    pub engine: EngineChoice,
    pub not_on_gpu: Option<NotOnGpu>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Verdict {
    /// `Ran` means that there is a job to run.
    pub status: Status,
    pub problems: Vec<Problem>,
    pub fixes: Vec<Suggestion>,
    /// Present whenever OpenCL accepts the launch.
    pub plan: Option<Plan>,
    pub job: Option<Job>,
}

impl Verdict {
    /// For a launch with no kernel, which is run only to record its IDs.
    pub fn of(settings: &Result<Settings, Vec<Problem>>, adapter: Option<&AdapterLimits>) -> Self {
        Self::up_to(MAX_ITEMS, settings, adapter)
    }

    /// A kernel also runs on a launch that is too large to record.
    pub fn with_kernel(settings: &Result<Settings, Vec<Problem>>, adapter: Option<&AdapterLimits>) -> Self {
        Self::up_to(MAX_KERNEL_ITEMS, settings, adapter)
    }

    fn up_to(most_items: u32, settings: &Result<Settings, Vec<Problem>>, adapter: Option<&AdapterLimits>) -> Self {
        let settings = match settings {
            Ok(settings) => settings,
            Err(problems) => return Self::refusal(Status::Unreadable, problems.clone(), Vec::new()),
        };
        let limits = settings.limits(adapter.map(|adapter| adapter.group));
        if let Some(mut problem) = api_refusal(settings.language, &settings.launch, &limits) {
            problem.message += &advice_for_shader(settings).unwrap_or_default();
            let fixes =
                if settings.launch.offset == [0; 3] { api_fixes(settings, &limits) } else { vec![drop_the_offset()] };
            return Self::refusal(Status::Invalid, vec![problem], fixes);
        }
        let plan = match Plan::new(&settings.launch, &limits) {
            Ok(plan) => plan,
            Err(broken) => {
                let on_device = match (settings.has_typed_limits(), settings.device_name.as_str()) {
                    (false, _) => settings.device.place(adapter.is_some()).into(),
                    (true, "") => "on a device with the typed limits".into(),
                    (true, name) => format!("on {}", quoted(name)),
                };
                let problems =
                    broken.iter().map(|rule| Problem::new(Code::Launch(rule.code), rule.message(&on_device)));
                return Self::refusal(Status::Invalid, problems.collect(), suggestions(settings, &limits));
            }
        };
        match job(settings, &plan, most_items, adapter) {
            Ok(job) => {
                Self { status: Status::Ran, problems: Vec::new(), fixes: Vec::new(), plan: Some(plan), job: Some(job) }
            }
            Err((problem, fix)) => {
                Self { plan: Some(plan), ..Self::refusal(Status::Unsupported, vec![problem], Vec::from_iter(fix)) }
            }
        }
    }

    pub fn refusal(status: Status, problems: Vec<Problem>, fixes: Vec<Suggestion>) -> Self {
        Self { status, problems, fixes, plan: None, job: None }
    }

    /// The messages of all its problems.
    pub fn reasons(&self) -> String {
        let mut messages = Vec::from_iter(self.problems.iter().map(|problem| &problem.message));
        messages.dedup();
        joined(messages, " ")
    }

    /// This verdict, after the visitor's kernel was refused or stopped.
    pub fn overruled(self, status: Status, problem: Problem, fix: Option<Suggestion>) -> Self {
        Self { plan: self.plan, ..Self::refusal(status, vec![problem], Vec::from_iter(fix)) }
    }

    /// This verdict, after the engine that it insisted on failed.
    pub fn unsupported(self, reason: &NotOnGpu) -> Self {
        self.overruled(Status::Unsupported, reason.problem(), Some(compute_instead()))
    }
}

pub fn compute_instead() -> Suggestion {
    Suggestion::one("Do without the GPU", Key::Engine, EngineChoice::Auto.key())
}

fn drop_the_offset() -> Suggestion {
    Suggestion::one("Drop the offset", Key::Offset, "")
}

/// The error comes with a fix, if there is one.
fn job(
    settings: &Settings,
    plan: &Plan,
    most_items: u32,
    adapter: Option<&AdapterLimits>,
) -> Result<Job, (Problem, Option<Suggestion>)> {
    let range = Range::of_at_most(most_items, plan).map_err(|reason| match reason {
        OutOfReach::TooManyItems(items) => {
            let api = settings.language.api();
            let item = settings.language.terms().work_item;
            let (verb, limit) =
                if most_items == MAX_ITEMS { ("draw", "the page records") } else { ("run", "a kernel runs on") };
            let message = format!(
                "This launch is valid {api}, but too large to {verb}: it has {} {item}s, and {limit} up to {}.",
                grouped(items),
                grouped(most_items)
            );
            (Problem::new(Code::TooLarge, message), None)
        }
        OutOfReach::IdsPast32Bits(_) => {
            (Problem::new(Code::IdsPast32Bits, reason.to_string()), Some(drop_the_offset()))
        }
    })?;
    let not_on_gpu = why_not_on_gpu(settings, plan, adapter);
    let has_kernel = most_items != MAX_ITEMS;
    match not_on_gpu {
        Some(reason) if settings.engine == EngineChoice::Gpu && !(has_kernel && reason.is_only_for_its_groups()) => {
            Err((reason.problem(), Some(compute_instead())))
        }
        _ => Ok(Job { range, arrival: settings.arrival, engine: settings.engine, not_on_gpu }),
    }
}

fn why_not_on_gpu(settings: &Settings, plan: &Plan, adapter: Option<&AdapterLimits>) -> Option<NotOnGpu> {
    if settings.engine == EngineChoice::Simulator {
        return Some(NotOnGpu::Chosen);
    }
    let Some(adapter) = adapter else { return Some(NotOnGpu::NoGpu) };
    let group = plan.largest_group();
    (!adapter.can_record(group)).then(|| NotOnGpu::BeyondAdapter(shape(&group[..plan.dim()])))
}

fn suggestions(settings: &Settings, limits: &GroupLimits) -> Vec<Suggestion> {
    let refused = &settings.launch;
    let mut suggestions: Vec<_> = fixes(refused, limits).into_iter().map(|fix| suggestion(refused, fix)).collect();
    if !settings.has_typed_limits() && Plan::new(refused, &Device::H100.limits(None)).is_ok() {
        suggestions.push(Suggestion::one("Judge it on an H100", Key::Device, Device::H100.key()));
    }
    suggestions
}

fn suggestion(refused: &Launch, Fix { label, launch }: Fix) -> Suggestion {
    let written = |sizes: Sizes| write_sizes(&sizes[..launch.axes()]);
    // A new work_dim could change how the sizes are read, so they are then spelled out too.
    let new_dim = launch.dim != refused.dim;
    let mut changes = Vec::new();
    if new_dim {
        changes.push((Key::Dim, launch.dim.to_string()));
        changes.push((Key::Global, written(launch.global)));
    }
    if new_dim || launch.local != refused.local {
        changes.push((Key::Local, launch.local.map_or_else(|| write_sizes(&[]), written)));
    }
    if new_dim || launch.offset != refused.offset {
        changes.push((Key::Offset, if launch.offset == [0; 3] { String::new() } else { written(launch.offset) }));
    }
    if launch.fit != refused.fit {
        changes.push((Key::Fit, launch.fit.key().into()));
    }
    if launch.non_uniform != refused.non_uniform {
        changes.push((Key::NonUniform, launch.non_uniform.to_string()));
    }
    Suggestion { label, changes }
}
