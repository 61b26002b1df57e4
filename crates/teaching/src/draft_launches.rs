//! Chooses the launches of a drafted exercise, by trying them on its reference.

use ndrange_experiment::{Check, Experiment, Fill, Key, Parameter, Spec};
use ndrange_findings::Counter;
use ndrange_launch::write_sizes;
use ndrange_protocol::{Ask, Report, buffers_of, results_of};
use serde_json::Value;

/// A larger launch is made smaller, so that an answer is checked at once.
const MOST_ITEMS: u32 = 16_384;

/// A launch on which the reference has run, with all its arguments spelled out.
pub struct Trial {
    pub launch: Experiment,
    pub report: Box<Report>,
}

impl Trial {
    pub async fn of(mut launch: Experiment, source: &str, engine: &impl Ask) -> Result<Self, String> {
        launch.set(Key::Source, source);
        let report = engine.simulate(&launch, Check::Always).await?;
        // Guesses go by what a kernel does, so the starter would get other ones.
        match &report.sequence {
            Some(sequence) => {
                sequence.buffers.iter().for_each(|own| launch.set_buffer(&own.name, Some(own.spec.clone())))
            }
            None => {
                let listed = report.parameters.iter().zip(&report.specs).filter(|(own, _)| !own.is_implicit);
                launch.set_arguments(&Vec::from_iter(listed.map(|(_, spec)| Some(spec.clone()))));
            }
        }
        Ok(Self { launch, report })
    }

    async fn if_clean(launch: Experiment, source: &str, engine: &impl Ask) -> Option<Self> {
        Self::of(launch, source, engine).await.ok().filter(Self::is_clean)
    }

    /// Its launch with `change` applied to each argument that was not `typed`. `None` if that changes nothing.
    fn with_guesses(&self, typed: &Experiment, change: impl Fn(usize, &Parameter, Spec) -> Spec) -> Option<Experiment> {
        let typed = typed.typed_arguments();
        let before = self.launch.typed_arguments();
        let argument = |(place, (spec, parameter)): (usize, (&Option<Spec>, &Parameter))| match typed.get(place) {
            Some(Some(_)) => spec.clone(),
            _ => spec.clone().map(|spec| change(place, parameter, spec)),
        };
        let after = Vec::from_iter(before.iter().zip(&self.report.parameters).enumerate().map(argument));
        let mut launch = self.launch.clone();
        launch.set_arguments(&after);
        (after != before && !launch.is_sequence()).then_some(launch)
    }

    fn is_clean(&self) -> bool {
        self.report.has_run()
            && self.report.run.findings.is_empty()
            && results_of(&self.report).iter().any(|own| own.has_changed)
    }
}

/// With `resize` applied to the number of groups along each axis. A padded launch stays as far short of its last group.
fn resized(launch: &Experiment, report: &Report, resize: impl Fn(u64) -> u64) -> Option<Experiment> {
    let plan = report.verdict.plan.as_ref().filter(|_| !launch.is_sequence())?;
    let mut launch = launch.clone();
    let groups = plan.groups();
    let axes = 0..plan.dim();
    let global = |axis: usize| {
        let shortfall = (groups[axis] * plan.local()[axis]).saturating_sub(plan.launch().global[axis]);
        (resize(groups[axis]) * plan.local()[axis]).saturating_sub(shortfall)
    };
    if launch.extent_key() == Key::Groups {
        launch.set(Key::Groups, write_sizes(&Vec::from_iter(axes.map(|axis| resize(groups[axis])))));
    } else {
        launch.set(Key::Global, write_sizes(&Vec::from_iter(axes.map(global))));
    }
    Some(launch)
}

/// The typed arguments are kept if the reference is still clean with them.
async fn clean_trial(launch: Option<Experiment>, source: &str, engine: &impl Ask) -> Option<Trial> {
    for launch in launch.into_iter().flat_map(|launch| [launch.clone(), launch.without(&[Key::Args])]) {
        if let Some(trial) = Trial::if_clean(launch, source, engine).await {
            return Some(trial);
        }
    }
    None
}

/// The same launch with its last groups half empty, and with buffers that end where the work does. The reference is
/// clean on it only if it has a guard, and then an answer needs one too.
async fn needing_a_guard(whole: &Trial, typed: &Experiment, source: &str, engine: &impl Ask) -> Option<Trial> {
    let plan = whole.report.verdict.plan.as_ref().filter(|_| !typed.is_sequence())?;
    let extent = &plan.extent()[..plan.dim()];
    let local = &plan.local()[..plan.dim()];
    let global = Vec::from_iter(extent.iter().zip(local).map(|(extent, local)| extent.saturating_sub(local / 2)));
    let mut launch = typed.clone();
    launch.set(Key::Global, write_sizes(&global));
    launch.set(Key::Local, write_sizes(local));
    launch.set(Key::Fit, "pad");
    let launched = extent.iter().product::<u64>();
    let wanted = global.iter().product::<u64>();
    let shortened = |length: u64| if length.is_multiple_of(launched) { length / launched * wanted } else { length };
    let padded = Trial::if_clean(launch, source, engine).await?;
    let launch = padded.with_guesses(typed, |_, _, spec| match spec.length() {
        Some(length) => spec.with_length(shortened(length)),
        None => spec,
    })?;
    Trial::if_clean(launch, source, engine).await
}

/// Zeros would hide whether an answer uses a buffer's old values, as `y[i] += a * x[i]` does. A sum that is read many
/// times, or by atomics, keeps them, since a right answer may as well store it once.
async fn with_old_values(trial: &Trial, typed: &Experiment, source: &str, engine: &impl Ask) -> Option<Trial> {
    let profile = engine.count(&trial.launch).await.ok()?;
    let buffers = buffers_of(&trial.report);
    let is_changed_in_place = |name: &str| {
        let sites = profile.sites.iter().filter(|site| site.access.as_ref().is_some_and(|own| own.buffer == name));
        let loads: u64 = sites.map(|site| site.counters[Counter::GlobalLoads]).sum();
        buffers.iter().any(|own| own.name == name && (1..=own.after.element_count().into()).contains(&loads))
    };
    let filled = trial.with_guesses(typed, |place, parameter, spec| {
        if spec.fill() == Some(&Fill::zero()) && !parameter.is_struct && is_changed_in_place(&parameter.name) {
            return spec.with_random_fill(place as u32);
        }
        spec
    })?;
    Trial::if_clean(filled, source, engine).await
}

/// The same launch with other data, so that an answer cannot pass by knowing the results. What the teacher has `typed`
/// may matter to the task, as a sorted input does, so there only the random numbers change.
fn with_other_data(Trial { launch, report }: &Trial, typed: &Experiment) -> Experiment {
    let other_spec = |place: usize, spec: Spec, was_typed: bool| {
        let may_change = match spec.fill() {
            Some(Fill::Random) => true,
            Some(Fill::Index) => !was_typed,
            _ => false,
        };
        let seed = spec.filling().and_then(|filling| filling.seed).unwrap_or(0);
        if may_change { spec.with_random_fill(seed.wrapping_add(100 + place as u32)) } else { spec }
    };
    let mut other = launch.clone();
    if launch.is_sequence() {
        let typed = typed.typed_buffers();
        for (place, (name, spec)) in launch.typed_buffers().into_iter().enumerate() {
            let was_typed = typed.get(&name).is_some_and(Option::is_some);
            other.set_buffer(&name, spec.map(|spec| other_spec(place, spec, was_typed)));
        }
        return other;
    }
    let typed = typed.typed_arguments();
    let argument = |(place, (spec, parameter)): (usize, (Option<Spec>, &Parameter))| {
        let was_typed = typed.get(place).is_some_and(Option::is_some);
        let spec = other_spec(place, spec?, was_typed);
        let factor = spec.value().and_then(Value::as_f64).filter(|_| !was_typed && parameter.scalar.is_float());
        Some(match factor {
            Some(factor) => spec.with_value((factor + 1.0).into()),
            None => spec,
        })
    };
    other.set_arguments(&Vec::from_iter(
        launch.typed_arguments().into_iter().zip(&report.parameters).enumerate().map(argument),
    ));
    other
}

/// The launches that students see, and those for marking.
pub async fn launches_like(own: Trial, typed: &Experiment, source: &str, engine: &impl Ask) -> [Vec<Trial>; 2] {
    let items = own.report.range.as_ref().map_or(0, |range| range.item_count());
    let shrinking = (f64::from(items) / f64::from(MOST_ITEMS))
        .powf(1.0 / own.report.range.as_ref().map_or(1, |range| range.dim()) as f64);
    let smaller = resized(typed, &own.report, |groups| ((groups as f64 / shrinking) as u64).max(1))
        .filter(|_| items > MOST_ITEMS);
    let first = clean_trial(smaller, source, engine).await.unwrap_or(own);
    let second = clean_trial(resized(typed, &first.report, |groups| groups.div_ceil(2)), source, engine).await;
    let second = needing_a_guard(second.as_ref().unwrap_or(&first), typed, source, engine).await.or(second);
    let third = clean_trial(resized(typed, &first.report, |groups| groups + 1), source, engine).await;
    let other_data = with_other_data(third.as_ref().unwrap_or(&first), typed);
    let hidden = Trial::if_clean(other_data, source, engine).await.or(third);
    let [second, hidden] = [second, hidden].map(|other| other.filter(|other| other.launch != first.launch));
    let mut trials = [[first].into_iter().chain(second).collect(), Vec::from_iter(hidden)];
    for trial in trials.iter_mut().flatten() {
        if let Some(filled) = with_old_values(trial, typed, source, engine).await {
            *trial = filled;
        }
    }
    trials
}
