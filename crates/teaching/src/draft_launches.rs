//! Chooses the launches of a drafted exercise, by trying them on its reference.
//!
//! Throughout, `typed` is the launch as its teacher gave it, without guesses, and `source` is the reference.

use ndrange_experiment::{Experiment, Fill, Key, Spec};
use ndrange_findings::{Counter, Profile};
use ndrange_launch::write_sizes;
use ndrange_protocol::{Ask, Buffer, Report, buffers_of};
use serde_json::Value;

use crate::trial::Trial;

/// A larger launch is made smaller, so that an answer is checked at once.
const MOST_ITEMS: u32 = 16_384;
/// The seeds of a launch for marking lie so far from those that students see.
const MARKING_SEED_OFFSET: u32 = 100;

pub struct DraftLaunches {
    /// Those that students see. There is at least one.
    pub shown: Vec<Trial>,
    pub for_marking: Option<Trial>,
}

impl DraftLaunches {
    pub fn all(&self) -> impl Iterator<Item = &Trial> {
        self.shown.iter().chain(&self.for_marking)
    }
}

/// Students get the teacher's launch and one of half its size. The one for marking is larger, and has other data.
pub async fn launches_like(original: Trial, typed: &Experiment, source: &str, engine: &impl Ask) -> DraftLaunches {
    let first = clean_trial(shrunk(typed, &original.report), source, engine).await.unwrap_or(original);

    let halved = clean_trial(resized(typed, &first.report, |groups| groups.div_ceil(2)), source, engine).await;
    let second = needing_a_guard(halved.as_ref().unwrap_or(&first), typed, source, engine).await.or(halved);

    let larger = clean_trial(resized(typed, &first.report, |groups| groups + 1), source, engine).await;
    let other_data = with_other_data(larger.as_ref().unwrap_or(&first), typed);
    let for_marking = Trial::if_clean(other_data, source, engine).await.or(larger);

    let second = second.filter(|trial| trial.launch != first.launch);
    let mut for_marking = for_marking.filter(|trial| trial.launch != first.launch);
    let mut shown = vec![first];
    shown.extend(second);
    for trial in shown.iter_mut().chain(&mut for_marking) {
        if let Some(filled) = with_old_values(trial, typed, source, engine).await {
            *trial = filled;
        }
    }
    DraftLaunches { shown, for_marking }
}

/// The launch with about `MOST_ITEMS` items, and with sides in the same proportion. `None` if it has no more than that.
fn shrunk(launch: &Experiment, report: &Report) -> Option<Experiment> {
    let range = report.range.as_ref()?;
    if range.item_count() <= MOST_ITEMS {
        return None;
    }
    let divisor = (f64::from(range.item_count()) / f64::from(MOST_ITEMS)).powf(1.0 / range.dim() as f64);
    resized(launch, report, |groups| ((groups as f64 / divisor) as u64).max(1))
}

/// With `resize` applied to the number of groups along each axis. A padded launch stays as far short of its last group.
fn resized(launch: &Experiment, report: &Report, resize: impl Fn(u64) -> u64) -> Option<Experiment> {
    if launch.is_sequence() {
        return None;
    }
    let plan = report.verdict.plan.as_ref()?;
    let counts_groups = launch.extent_key() == Key::Groups;
    let mut sizes = Vec::new();
    for axis in 0..plan.dim() {
        let groups = plan.groups()[axis];
        let local = plan.local()[axis];
        if counts_groups {
            sizes.push(resize(groups));
        } else {
            let shortfall = (groups * local).saturating_sub(plan.launch().global[axis]);
            sizes.push((resize(groups) * local).saturating_sub(shortfall));
        }
    }
    let mut launch = launch.clone();
    launch.set(if counts_groups { Key::Groups } else { Key::Global }, write_sizes(&sizes));
    Some(launch)
}

/// The typed arguments are kept if the reference is still clean with them. Otherwise they are guessed anew.
async fn clean_trial(launch: Option<Experiment>, source: &str, engine: &impl Ask) -> Option<Trial> {
    let launch = launch?;
    if let Some(trial) = Trial::if_clean(launch.clone(), source, engine).await {
        return Some(trial);
    }
    Trial::if_clean(launch.without(&[Key::Args]), source, engine).await
}

/// The same launch with its last groups half empty, and with buffers that end where the work does. The reference is
/// clean on it only if it has a guard, and then an answer needs one too.
async fn needing_a_guard(whole: &Trial, typed: &Experiment, source: &str, engine: &impl Ask) -> Option<Trial> {
    if typed.is_sequence() {
        return None;
    }
    let plan = whole.report.verdict.plan.as_ref()?;
    let extent = &plan.extent()[..plan.dim()];
    let local = &plan.local()[..plan.dim()];
    let global = Vec::from_iter(extent.iter().zip(local).map(|(extent, local)| extent.saturating_sub(local / 2)));
    let mut launch = typed.clone();
    launch.set(Key::Global, write_sizes(&global));
    launch.set(Key::Local, write_sizes(local));
    launch.set(Key::Fit, "pad");
    let padded = Trial::if_clean(launch, source, engine).await?;

    let launched = extent.iter().product::<u64>();
    let wanted = global.iter().product::<u64>();
    let shortened = |length: u64| if length.is_multiple_of(launched) { length / launched * wanted } else { length };
    let launch = padded.with_guesses_changed(typed, |_, _, spec| match spec.length() {
        Some(length) => spec.with_length(shortened(length)),
        None => spec,
    })?;
    Trial::if_clean(launch, source, engine).await
}

/// The same launch with random numbers in each buffer that is changed in place. Zeros would hide whether an answer
/// uses a buffer's old values, as `y[i] += a * x[i]` does.
async fn with_old_values(trial: &Trial, typed: &Experiment, source: &str, engine: &impl Ask) -> Option<Trial> {
    let profile = engine.count(&trial.launch).await.ok()?;
    let buffers = buffers_of(&trial.report);
    let filled = trial.with_guesses_changed(typed, |index, parameter, spec| {
        let has_zeros = spec.fill() == Some(&Fill::zero()) && !parameter.is_struct;
        if has_zeros && is_changed_in_place(&parameter.name, &buffers, &profile) {
            return spec.refilled(Fill::Random, index as u32);
        }
        spec
    })?;
    Trial::if_clean(filled, source, engine).await
}

/// Whether the buffer is read, but no more often than it has elements. A sum that is read many times, or by atomics,
/// does not count, since a right answer may as well store it once.
fn is_changed_in_place(name: &str, buffers: &[Buffer], profile: &Profile) -> bool {
    let sites = profile.sites.iter().filter(|site| site.access.as_ref().is_some_and(|access| access.buffer == name));
    let loads: u64 = sites.map(|site| site.counters[Counter::GlobalLoads]).sum();
    loads > 0 && buffers.iter().any(|buffer| buffer.name == name && loads <= buffer.after.element_count().into())
}

/// The same launch with other data, so that an answer cannot pass by knowing the results.
fn with_other_data(Trial { launch, report }: &Trial, typed: &Experiment) -> Experiment {
    let mut other = launch.clone();
    if launch.is_sequence() {
        let typed = typed.typed_buffers();
        for (index, (name, spec)) in launch.typed_buffers().into_iter().enumerate() {
            let was_typed = typed.get(&name).is_some_and(Option::is_some);
            other.set_buffer(&name, spec.map(|spec| with_other_fill(spec, index, was_typed)));
        }
        return other;
    }
    let typed = typed.typed_arguments();
    let mut arguments = Vec::new();
    for (index, (spec, parameter)) in launch.typed_arguments().into_iter().zip(&report.parameters).enumerate() {
        let was_typed = typed.get(index).is_some_and(Option::is_some);
        let spec = spec.map(|spec| with_other_fill(spec, index, was_typed));
        let is_guessed_float = !was_typed && parameter.scalar.is_float();
        arguments.push(if is_guessed_float { spec.map(with_other_value) } else { spec });
    }
    other.set_arguments(&arguments);
    other
}

/// What the teacher has typed may matter to the task, as a sorted input does, so there only random numbers change.
fn with_other_fill(spec: Spec, index: usize, was_typed: bool) -> Spec {
    let may_change = match spec.fill() {
        Some(Fill::Random | Fill::Binary) => true,
        Some(Fill::Index) => !was_typed,
        _ => false,
    };
    if !may_change {
        return spec;
    }
    let seed = spec.filling().and_then(|filling| filling.seed).unwrap_or(0);
    let fill = if spec.fill() == Some(&Fill::Binary) { Fill::Binary } else { Fill::Random };
    spec.refilled(fill, seed.wrapping_add(MARKING_SEED_OFFSET + index as u32))
}

/// A single number, such as a factor, grows by 1. A buffer stays as it is.
fn with_other_value(spec: Spec) -> Spec {
    match spec.value().and_then(Value::as_f64) {
        Some(number) => spec.with_value((number + 1.0).into()),
        None => spec,
    }
}
