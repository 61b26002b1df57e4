//! Starts a simulation, with the observers that are wanted.

use std::ops::ControlFlow;

use ndrange_compiler::ir::{Function, Handle, Program};
use ndrange_findings::{Finding, Focus, Inspection, Journal, KernelRun};
use ndrange_launch::{Ids, Range, volume};
use ndrange_values::Argument;

use crate::activity::Activity;
use crate::execution::groups::{Groups, SAMPLED_GROUPS};
use crate::execution::machine::Machine;
use crate::inspection::event::Observer;
use crate::inspection::history::{History, HistoryRecorder};
use crate::inspection::inspector::Inspector;
use crate::inspection::journal::JournalWriter;
use crate::limits::{Budget, Halt};
use crate::lowering::kernel::lower;
use crate::lowering::state::Purpose;

/// A kernel with its launch and its arguments.
pub struct Simulator<'a> {
    pub program: &'a Program,
    pub kernel: Handle<Function>,
    pub range: &'a Range,
    /// One for each parameter.
    pub arguments: &'a [Argument],
    pub budget: Budget,
    /// It is told now and then how many items are done, and can cancel the simulation.
    pub progress: &'a dyn Fn(u32) -> ControlFlow<()>,
}

#[derive(Default)]
pub struct Simulation {
    /// If it was halted, the run holds what had happened by then.
    pub halt: Option<Halt>,
    pub run: KernelRun,
    /// Whether the race checker ran out of memory, and so saw only a part.
    pub races_unfinished: bool,
    /// It is present if it was asked for, the launch ran to its end, and its events fit in memory.
    pub history: Option<History>,
    pub activity: Activity,
}

/// A checked run of a few groups: the first two and the last of each enqueue.
#[derive(Clone, Default)]
pub struct Sample {
    pub halt: Option<Halt>,
    pub findings: Vec<Finding>,
    pub activity: Activity,
    pub steps: u64,
    /// One for each parameter.
    pub needs: Vec<NeededLength>,
}

/// The elements that a buffer would need, or 0 where the accesses stay within it.
#[derive(Clone, Copy)]
pub struct NeededLength {
    pub by_first_item: u64,
    pub by_any_item: u64,
}

impl Sample {
    /// An estimate. `None` if even the sample did not end.
    pub fn steps_of_launch(&self, range: &Range) -> Option<u64> {
        if self.halt.is_some() {
            return None;
        }
        let groups = u64::from(range.item_count() / volume(range.group));
        Some(self.steps * groups / groups.clamp(1, SAMPLED_GROUPS.into()))
    }
}

impl Simulator<'_> {
    /// With `check`, it looks for races and for values that were never set. The other faults are always noticed.
    pub fn run(&self, check: bool, keep_history: bool) -> Simulation {
        let keep_history = keep_history && History::may_fit(self.range);
        let purpose = if keep_history { Purpose::Stepping } else { Purpose::Running };
        let code = lower(self.program, self.kernel, purpose);
        let mut recorder = HistoryRecorder::new(&code);
        let mut machine = match Machine::new(&code, self.range, self.arguments, check) {
            Ok(machine) => machine,
            Err(halt) => return Simulation { halt: Some(halt), ..Simulation::default() },
        };
        let observer: Option<&mut dyn Observer> = if keep_history { Some(&mut recorder) } else { None };
        let halt = machine.run(Groups::All, self.budget, self.progress, observer).err();
        let objects = machine.objects();
        let races_unfinished = machine.race_checker.as_ref().is_some_and(|checker| checker.is_full());
        let activity = machine.activity.clone();
        let run = machine.finish();
        let history = if keep_history && halt.is_none() { recorder.finish(code, objects, self.range) } else { None };
        Simulation { halt, run, races_unfinished, history, activity }
    }

    pub fn sample(&self) -> Sample {
        let code = lower(self.program, self.kernel, Purpose::Running);
        let mut machine = match Machine::new(&code, self.range, self.arguments, true) {
            Ok(machine) => machine,
            Err(halt) => return Sample { halt: Some(halt), ..Sample::default() },
        };
        let halt = machine.run(Groups::Sample, self.budget, self.progress, None).err();
        let objects = machine.objects();
        let activity = machine.activity.clone();
        let mut needs = Vec::new();
        for object in machine.argument_objects() {
            let element_bytes = u64::from(objects[object].element_bytes);
            let elements_to_reach = |offset: Option<u64>| offset.map_or(0, |offset| offset / element_bytes + 1);
            let overrun = activity.overrun_of(object);
            needs.push(NeededLength {
                by_first_item: elements_to_reach(overrun.by_first_item),
                by_any_item: elements_to_reach(overrun.by_any_item),
            });
        }
        let steps = machine.steps_taken;
        Sample { halt, findings: machine.finish().findings, activity, steps, needs }
    }

    /// Simulates the launch for the sake of one selection, where its history was too large to keep.
    pub fn inspect(&self, focus: &Focus) -> Option<Inspection> {
        let code = lower(self.program, self.kernel, Purpose::Stepping);
        let mut machine = Machine::new(&code, self.range, self.arguments, false).ok()?;
        let mut inspector = Inspector::new(focus, self.range, &code, machine.objects())?;
        // What was seen before a halt is still true.
        let _ = machine.run(Groups::All, self.budget, self.progress, Some(&mut inspector));
        Some(inspector.finish())
    }

    /// What the groups of the `wanted` items do, or all groups if there are none. `None` if that is too much.
    pub fn journal(&self, wanted: &[Ids]) -> Option<Journal> {
        let code = lower(self.program, self.kernel, Purpose::Stepping);
        let mut machine = Machine::new(&code, self.range, self.arguments, false).ok()?;
        let mut writer = JournalWriter::new(&code, self.range, &machine.objects(), wanted);
        machine.run(Groups::All, self.budget, self.progress, Some(&mut writer)).ok()?;
        writer.finish()
    }
}
