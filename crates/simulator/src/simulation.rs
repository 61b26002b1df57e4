//! Starts a simulation, with the observers that are wanted.

use std::ops::ControlFlow;

use ndrange_compiler::ir::{Function, Handle, Program};
use ndrange_findings::{Finding, Journal, KernelRun};
use ndrange_launch::{Ids, Range, volume};
use ndrange_text::sort_by_key;
use ndrange_values::{Argument, Bytes};

use crate::activity::Activity;
use crate::bytecode::Code;
use crate::execution::groups::Runner;
use crate::execution::machine::{Buffers, Machine, Order};
use crate::group::{Group, group_count};
use crate::inspection::emitter::EventEmitter;
use crate::inspection::history::{History, HistoryRecorder};
use crate::inspection::journal::JournalWriter;
use crate::limits::{Budget, Halt};
use crate::lowering::kernel::lower;
use crate::lowering::state::Purpose;

/// A sample has the first two groups of each enqueue, and the last.
const SAMPLED_GROUPS: u32 = 3;
/// What the check of some groups may take, in steps and work-items. That is about 10 ms.
const SAMPLE_WORK: u64 = 200_000;
const MOST_SAMPLED_GROUPS: u64 = 63;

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

/// The numbers of the groups of a sample.
fn sampled_groups(range: &Range) -> Vec<u32> {
    let mut numbers = Vec::new();
    let mut first = 0;
    for part in &range.parts {
        let end = first + volume(part.groups());
        numbers.extend((first..end - 1).take(SAMPLED_GROUPS as usize - 1));
        numbers.push(end - 1);
        first = end;
    }
    numbers
}

impl Simulation {
    fn halted(halt: Halt) -> Self {
        Self { halt: Some(halt), ..Self::default() }
    }

    /// The buffers go to `buffers`, and not into its run.
    fn of(machine: Machine, outcome: Result<(), Halt>, buffers: &mut Buffers) -> Self {
        let races_unfinished = machine.race_checker.as_ref().is_some_and(|checker| checker.is_full());
        let mut activity = machine.activity.clone();
        if let Some(checker) = &machine.race_checker {
            let written = |object| checker.written_part(object, machine.memory.object(object));
            activity.written = machine.argument_objects().map(written).collect();
        }
        let run;
        (run, *buffers) = machine.finish();
        Self { halt: outcome.err(), run, races_unfinished, history: None, activity }
    }

    fn holding(mut self, buffers: Buffers) -> Self {
        self.run.buffers = buffers.into_iter().map(|buffer| buffer.map(Bytes::from)).collect();
        self
    }
}

impl<'a> Simulator<'a> {
    pub(crate) fn machine(&self, code: &'a Code) -> Result<Machine<'a>, Halt> {
        Machine::new(code, self.range, self.arguments, None, 1)
    }

    pub(crate) fn machine_for_all_groups(&self, code: &'a Code) -> Result<Machine<'a>, Halt> {
        Machine::new(code, self.range, self.arguments, Some(&mut Vec::new()), 1)
    }

    /// With `check`, it looks for races and for values that were never set. The other faults are always noticed.
    pub fn run(&self, check: bool, keep_history: bool) -> Simulation {
        let mut buffers = Vec::new();
        self.run_on(&mut buffers, check, keep_history).holding(buffers)
    }

    /// As `run`, but it works on `buffers` where they have bytes for a parameter, and leaves all buffers there.
    /// So a launch that touches little takes little time, however large they are.
    pub fn run_on(&self, buffers: &mut Buffers, check: bool, keep_history: bool) -> Simulation {
        let keep_history = keep_history && History::may_fit(self.range);
        let purpose = if keep_history { Purpose::Stepping } else { Purpose::Running };
        let code = lower(self.program, self.kernel, purpose);
        let mut recorder = HistoryRecorder::new(&code);
        let mut machine = match Machine::new(&code, self.range, self.arguments, Some(buffers), 1) {
            Ok(machine) => machine,
            Err(halt) => return Simulation::halted(halt),
        };
        if check {
            machine.start_checking();
        }
        let outcome = Runner::new(&mut machine, self.budget).and_then(|mut runner| {
            if keep_history {
                machine.events = Some(EventEmitter::new(&mut recorder, &code, &machine.memory));
            }
            runner.run_all(&mut machine, self.progress)
        });
        let objects = machine.objects();
        let mut simulation = Simulation::of(machine, outcome, buffers);
        if keep_history && simulation.halt.is_none() {
            simulation.history = recorder.finish(code, objects, self.range);
        }
        simulation
    }

    /// A checked run that keeps to one order, whatever happens. One by one, it is the oracle for the tests of lockstep.
    pub fn run_in(&self, order: Order) -> Simulation {
        let code = lower(self.program, self.kernel, Purpose::Running);
        let mut machine = match self.machine_for_all_groups(&code) {
            Ok(machine) => machine,
            Err(halt) => return Simulation::halted(halt),
        };
        let outcome = self.check_groups(&mut machine, &mut (0..group_count(self.range)), order);
        let mut buffers = Vec::new();
        Simulation::of(machine, outcome, &mut buffers).holding(buffers)
    }

    fn check_groups(
        &self,
        machine: &mut Machine,
        numbers: &mut dyn Iterator<Item = u32>,
        order: Order,
    ) -> Result<(), Halt> {
        machine.start_checking();
        Runner::new(machine, self.budget)?.run_each(machine, numbers, order, self.progress)
    }

    /// Checks the first group, the last, those of the `suspects`, and as many between them as is quick.
    /// It gives their number, and no buffers.
    pub fn check_some_groups(&self, suspects: &[Ids]) -> (Simulation, u32) {
        let code = lower(self.program, self.kernel, Purpose::Running);
        let mut machine = match self.machine(&code) {
            Ok(machine) => machine,
            Err(halt) => return (Simulation::halted(halt), 0),
        };
        machine.start_checking();
        let groups = group_count(self.range);
        let mut checked = 0;
        let outcome = Runner::new(&mut machine, self.budget).and_then(|mut runner| {
            runner.run_each(&mut machine, &mut (0..groups.min(1)), Order::Lockstep, self.progress)?;
            let affordable = (SAMPLE_WORK / runner.work(&machine).max(1)).clamp(2, MOST_SAMPLED_GROUPS) as u32;
            // The second is among them, since neighbours are the likeliest to race.
            let others = affordable.min(groups.saturating_sub(1));
            let spread =
                |index: u32| 1 + (u64::from(index) * u64::from(groups - 2) / u64::from(others - 1).max(1)) as u32;
            let mut numbers = Vec::from_iter((0..others).map(spread));
            numbers.extend(
                suspects
                    .iter()
                    .filter_map(|&id| Group::number_around(self.range, self.range.position_of_id(id.map(u64::from))?)),
            );
            numbers.retain(|&number| number != 0);
            sort_by_key(&mut numbers, |&number| number);
            numbers.dedup();
            checked = groups.min(1 + numbers.len() as u32);
            runner.run_each(&mut machine, &mut numbers.into_iter(), Order::Lockstep, self.progress)
        });
        (Simulation::of(machine, outcome, &mut Vec::new()), checked)
    }

    pub fn sample(&self) -> Sample {
        let code = lower(self.program, self.kernel, Purpose::Running);
        let mut machine = match self.machine(&code) {
            Ok(machine) => machine,
            Err(halt) => return Sample { halt: Some(halt), ..Sample::default() },
        };
        let halt = self.check_groups(&mut machine, &mut sampled_groups(self.range).into_iter(), Order::Lockstep).err();
        let activity = machine.activity.clone();
        let mut needs = Vec::new();
        for object in machine.argument_objects() {
            let element_bytes = u64::from(machine.memory.object(object).element_bytes);
            let elements_to_reach = |offset: Option<u64>| offset.map_or(0, |offset| offset / element_bytes + 1);
            let overrun = activity.overrun_of(object);
            needs.push(NeededLength {
                by_first_item: elements_to_reach(overrun.by_first_item),
                by_any_item: elements_to_reach(overrun.by_any_item),
            });
        }
        let steps = machine.steps_taken;
        let (run, _) = machine.finish();
        Sample { halt, findings: run.findings, activity, steps, needs }
    }

    /// What the groups of the `wanted` items do, or all groups if there are none. `None` if that is too much.
    pub fn journal(&self, wanted: &[Ids]) -> Option<Journal> {
        let code = lower(self.program, self.kernel, Purpose::Stepping);
        let mut machine = self.machine(&code).ok()?;
        let mut writer = JournalWriter::new(&code, self.range, &machine.objects(), wanted);
        let mut runner = Runner::new(&mut machine, self.budget).ok()?;
        machine.events = Some(EventEmitter::new(&mut writer, &code, &machine.memory));
        runner.run_each(&mut machine, &mut (0..group_count(self.range)), Order::OneByOne, self.progress).ok()?;
        writer.finish()
    }
}
