//! Runs a kernel under other launches and arguments than those of its run.

use std::cell::Cell;
use std::ops::ControlFlow;

use ndrange_compiler::ir::Program;
use ndrange_experiment::{Experiment, Key, Language, Parameter, ParameterKind, Setting, Spec, Suggestion};
use ndrange_findings::Finding;
use ndrange_launch::{Ids, Range, Sizes, per_axis, write_sizes};
use ndrange_protocol::{Checked, Report};
use ndrange_simulator::{Activity, Budget, Simulator};
use ndrange_text::joined;

use crate::arguments;
use crate::guessing::{
    Guessed, Known, MOST_FILLED_BYTES, Trial, Uses, covered_sizes, first_guess, fit_lengths, length_of, problem_sizes,
    with_length,
};
use crate::host_code::is_stated_launch;
use crate::preparation::{PreparedLaunch, judged_with_group};

/// For all cases together. That is a second or two.
const BENCH_STEPS: u64 = 40_000_000;
/// Of a launch with more steps, only some groups are checked.
const CASE_STEPS: u64 = 3_000_000;
/// What a case costs even if its kernel does nothing.
const LEAST_STEPS: u64 = 100_000;

/// A launch in whole groups, and the problem that it is for.
#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    pub groups: Sizes,
    pub group: Sizes,
    pub sizes: Sizes,
}

#[derive(Clone)]
pub struct Case {
    pub shape: Shape,
    /// It is empty if the launch is the run's.
    pub launch_keys: Vec<(Key, String)>,
    pub range: Range,
    pub specs: Vec<Spec>,
}

/// A case, and what the checks found in it.
pub struct Tried {
    pub case: Case,
    pub findings: Vec<Finding>,
    pub activity: Activity,
    pub has_ended: bool,
    /// Whether every group was checked.
    pub is_whole: bool,
}

/// The sizes that nobody gave, so that others may be tried.
#[derive(Clone, Copy)]
pub struct Ours {
    pub extent: bool,
    pub group: bool,
    /// The size of the problem, with the lengths and the integers that follow from it.
    pub sizes: bool,
}

pub struct Bench<'a> {
    pub checked: &'a Checked,
    pub prepared: &'a PreparedLaunch<'a>,
    /// It describes the kernel.
    pub report: &'a Report,
    pub run: Case,
    pub ours: Ours,
    steps_left: Cell<u64>,
}

impl<'a> Bench<'a> {
    pub fn new(checked: &'a Checked, prepared: &'a PreparedLaunch<'a>, report: &'a Report) -> Self {
        let range = prepared.job.range.clone();
        // A link may spell out its guesses, and the run took them as they were spelled.
        let mut specs = report.specs.clone();
        for (index, spec) in specs.iter_mut().enumerate().filter(|(index, _)| prepared.given[*index].is_none()) {
            *spec = checked.request.launch.given(index).unwrap_or(spec).clone();
        }
        let sizes = problem_sizes(&prepared.uses, &range, &Vec::from_iter(specs.iter().cloned().map(Some)));
        let group = range.group.map(u64::from);
        let groups = per_axis(|axis| u64::from(range.extent[axis]).div_ceil(group[axis]));
        let run = Case { shape: Shape { groups, group, sizes }, launch_keys: Vec::new(), range, specs };
        let ours = Ours::of(checked, prepared, report);
        Self { checked, prepared, report, run, ours, steps_left: Cell::new(BENCH_STEPS) }
    }

    pub fn parameters(&self) -> &'a [Parameter] {
        &self.report.parameters
    }

    pub fn uses(&self) -> &'a Uses {
        &self.prepared.uses
    }

    pub fn dim(&self) -> usize {
        self.run.range.dim()
    }

    pub fn trial<'b>(&'b self, case: &'b Case) -> Trial<'b> {
        Trial { range: &case.range, ..self.prepared.trial(self.parameters()) }
    }

    /// The size of the problem that a case's groups have room for.
    pub fn covered(&self, case: &Case) -> Sizes {
        covered_sizes(self.uses(), &case.range)
    }

    /// With a problem that fills these groups exactly.
    pub fn filled(&self, groups: Sizes, group: Sizes) -> Shape {
        let offset = self.run.range.offset;
        let side = |axis: usize| match self.uses().span(axis) {
            Some(span) => groups[axis].saturating_mul(span),
            None => groups[axis] * group[axis] + u64::from(offset[axis]),
        };
        Shape { groups, group, sizes: per_axis(side) }
    }

    /// `from` in another shape, which its guessed sizes and lengths follow. `None` if the device would refuse it.
    pub fn reshaped(&self, from: &Case, shape: Shape) -> Option<Case> {
        let is_launch_ours = self.ours.extent || shape.group != self.run.shape.group;
        let launch_keys = if is_launch_ours { self.keys_for(shape) } else { Vec::new() };
        let range = if is_launch_ours { self.range_for(&launch_keys)? } else { self.run.range.clone() };
        let mut case = Case { shape, launch_keys, range, specs: from.specs.clone() };
        let old_guess = self.first_specs(from);
        let new_guess = self.first_specs(&case);
        let mut may_grow = self.prepared.guessed.clone();
        for (index, parameter) in self.parameters().iter().enumerate() {
            let guessed = self.prepared.guessed[index];
            let spec = &mut case.specs[index];
            let has_grown = length_of(parameter, spec) > length_of(parameter, &old_guess[index]);
            if guessed != Guessed::Nothing && self.prepared.given[index].is_none() && *spec == old_guess[index] {
                *spec = new_guess[index].clone();
            } else if guessed.has_length() && parameter.kind != ParameterKind::Value {
                *spec = with_length(parameter, spec, length_of(parameter, &new_guess[index]));
            }
            // A buffer that had one element for each of the problem's keeps to that, or it would grow to hide a fault.
            if !has_grown && shape.group == from.shape.group && parameter.kind == ParameterKind::Buffer {
                may_grow[index] = Guessed::Nothing;
            }
        }
        for integer in self.trial(from).guessed_integers(&from.specs, &self.prepared.guessed) {
            let value_in = |specs: &[Spec]| integer.value_in(&specs[integer.parameter]);
            if let Some(value) = value_in(&new_guess).filter(|_| value_in(&from.specs) == value_in(&old_guess)) {
                integer.set_in(&mut case.specs, value);
            }
        }
        self.with_lengths(case, &may_grow)
    }

    /// With its guessed buffers as long as the kernel plainly needs.
    pub fn with_lengths(&self, case: Case, guessed: &[Guessed]) -> Option<Case> {
        self.spend(LEAST_STEPS)?;
        let fit = fit_lengths(self.trial(&case), &case.specs, guessed)?;
        self.spend(fit.sample.steps)?;
        Some(Case { specs: fit.specs, ..case })
    }

    fn first_specs(&self, case: &Case) -> Vec<Spec> {
        let known = Known { shape: self.report.data_shape, sizes: Some(case.shape.sizes), given: &self.prepared.given };
        first_guess(self.report.data(), self.uses(), &case.range, known).specs
    }

    fn keys_for(&self, Shape { groups, group, sizes }: Shape) -> Vec<(Key, String)> {
        let dim = self.dim();
        let extent = per_axis(|axis| groups[axis] * group[axis]);
        // The grid then shows the items past the problem's end as padding.
        let is_padded =
            |axis: usize| self.uses().span(axis).is_none() && sizes[axis].div_ceil(group[axis]) == groups[axis];
        let global = per_axis(|axis| if is_padded(axis) { sizes[axis] } else { extent[axis] });
        let local = if self.prepared.program.semantics().source_fixes_group_size { &[] } else { &group[..dim] };
        let mut keys = vec![(Key::Global, write_sizes(&global[..dim])), (Key::Local, write_sizes(local))];
        if self.report.language == Language::OpenCl {
            keys.push((Key::Fit, if global == extent { "" } else { "pad" }.into()));
        }
        keys
    }

    fn range_for(&self, launch_keys: &[(Key, String)]) -> Option<Range> {
        let mut experiment = self.checked.experiment.clone();
        for (key, text) in launch_keys {
            experiment.set(*key, text);
        }
        let request = self.checked.request.with_launch(&experiment);
        let required = self.prepared.function().required_group;
        let verdict = required.and_then(|group| judged_with_group(&request, self.prepared.program, group));
        Some(verdict.unwrap_or(request.launch.verdict).job?.range)
    }

    fn spend(&self, steps: u64) -> Option<()> {
        let left = self.steps_left.get();
        self.steps_left.set(left.saturating_sub(steps));
        (left > 0).then_some(())
    }

    pub fn is_spent(&self) -> bool {
        self.steps_left.get() == 0
    }

    /// `None` if its buffers are too large to fill in passing, or the bench has no time left.
    pub fn check(&self, case: Case, suspects: &[Ids]) -> Option<Tried> {
        self.check_as(self.prepared.program, case, suspects)
    }

    /// With another program in place of the kernel's own. If only some groups are checked, those of the `suspects` are.
    pub fn check_as(&self, program: &Program, case: Case, suspects: &[Ids]) -> Option<Tried> {
        if self.trial(&case).byte_count(&case.specs) > MOST_FILLED_BYTES {
            return None;
        }
        self.spend(LEAST_STEPS)?;
        let arguments = arguments::build(self.parameters(), &case.specs, &self.prepared.held).ok()?;
        let simulator = Simulator {
            program,
            kernel: self.prepared.kernel,
            range: &case.range,
            arguments: &arguments,
            budget: Budget { group_steps: CASE_STEPS, launch_steps: 2 * CASE_STEPS },
            progress: &|_| ControlFlow::Continue(()),
        };
        let sample = simulator.sample();
        let whole_steps = sample.steps_of_launch(&case.range).map(|steps| steps + u64::from(case.range.item_count()));
        let whole_steps = whole_steps.filter(|&steps| steps <= CASE_STEPS);
        self.spend(sample.steps + whole_steps.unwrap_or(sample.steps));
        let simulation = match whole_steps {
            Some(_) => simulator.run(true, false),
            None => simulator.check_some_groups(suspects).0,
        };
        Some(Tried {
            case,
            findings: simulation.run.findings,
            activity: simulation.activity,
            has_ended: simulation.halt.is_none(),
            is_whole: whole_steps.is_some(),
        })
    }

    /// The keys that run a case. What was a guess stays one.
    pub fn offer(&self, label: String, case: &Case) -> Suggestion {
        let mut entries = self.checked.experiment.typed_arguments();
        entries.resize(case.specs.len(), None);
        let mut guessed = Vec::new();
        for (is_ours, name) in [(self.ours.extent, Key::Global.name()), (self.ours.group, Key::Local.name())] {
            guessed.extend(is_ours.then(|| name.to_string()));
        }
        for (index, entry) in entries.iter_mut().enumerate() {
            if entry.is_none() {
                guessed.push(index.to_string());
            }
            if entry.is_none() || case.specs[index] != self.run.specs[index] {
                *entry = Some(case.specs[index].clone());
            }
        }
        let mut spelled = Experiment::default();
        spelled.set_arguments(&entries);
        let mut changes = case.launch_keys.clone();
        changes.push((Key::Args, spelled.get(Key::Args).into()));
        changes.push((Key::Guessed, joined(guessed, "-")));
        Suggestion { label, changes }
    }
}

impl Ours {
    fn of(checked: &Checked, prepared: &PreparedLaunch, report: &Report) -> Self {
        let function = prepared.function();
        let uses = &prepared.uses;
        let dim = prepared.job.range.dim();
        let is_guessed = |size| {
            checked.experiment.is_guessed(size) && !is_stated_launch(&checked.request, prepared.build, &function.name)
        };
        let has_given_size = (0..dim).flat_map(|axis| uses.sizes_along(axis, dim)).any(|integer| {
            prepared.given[integer.parameter].as_ref().is_some_and(|spec| integer.value_in(spec).is_some())
        });
        let has_given_length = report.parameters.iter().zip(&prepared.guessed).any(|(parameter, guessed)| {
            parameter.kind == ParameterKind::Buffer && parameter.usage.follows_ids && !guessed.has_length()
        });
        Self {
            extent: is_guessed(Setting::Extent),
            group: is_guessed(Setting::Local) && function.required_group.is_none(),
            sizes: report.data_shape.is_none() && !has_given_size && !has_given_length,
        }
    }
}
