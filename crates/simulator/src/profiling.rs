//! Counts the cost of a launch, from all of its groups or from a sample.

use ndrange_compiler::types::Space;
use ndrange_findings::{CostModel, CostSite, Counters, Profile};

use crate::cost::counter::CostCounter;
use crate::execution::groups::Runner;
use crate::execution::machine::{Buffers, Machine, Order};
use crate::group::{group_count, spread_out};
use crate::lanes::WARP_LANES;
use crate::limits::Halt;
use crate::lowering::kernel::lower;
use crate::lowering::state::Purpose;
use crate::simulation::Simulator;

/// A launch whose lanes run no more instructions than this is counted whole, which is quick enough to follow typing.
const WHOLE_INSTRUCTIONS: u64 = 4_000_000;
/// Of a larger launch, groups are counted until they have run this many.
const SAMPLE_INSTRUCTIONS: u64 = 1_000_000;
/// A larger launch gets no count for each item, since each count takes four bytes.
const MAX_ITEMS_WITH_WORK: u32 = 1 << 22;

impl Simulator<'_> {
    /// With `is_whole`, every group is counted however long that takes.
    pub fn profile(&self, model: CostModel, is_whole: bool) -> Result<Profile, Halt> {
        self.profile_on(None, model, is_whole)
    }

    /// It borrows `buffers` as `run_on` does. Unless it halts, it leaves them as they were.
    pub fn profile_on(
        &self,
        mut buffers: Option<&mut Buffers>,
        model: CostModel,
        is_whole: bool,
    ) -> Result<Profile, Halt> {
        let code = lower(self.program, self.kernel, Purpose::Counting);
        let width = model.width as usize;
        let mut machine = Machine::new(&code, self.range, self.arguments, buffers.as_deref_mut(), width)?;
        // A site shows the first of its costliest requests, so each subgroup runs before the next.
        machine.together = if machine.has_warp_operations { width.max(WARP_LANES) } else { width };
        let objects = machine.objects();
        let local_bytes = objects.iter().filter(|object| object.space == Space::Local).map(|object| object.bytes).sum();
        let items = self.range.item_count();
        let items_with_work = if items <= MAX_ITEMS_WITH_WORK { items } else { 0 };
        let mut runner = Runner::new(&mut machine, self.budget)?;
        machine.can_undo = buffers.is_some();
        let mut counter = CostCounter::new(&code.blocks, objects, model, items_with_work);

        let groups = group_count(self.range);
        let mut counted_groups = 0;
        // A group may wait for a signal from those before it.
        let is_in_order = code.has_signals();
        for (turn, spread) in (0..).zip(spread_out(groups)) {
            let number = if is_in_order { turn } else { spread };
            let estimate = counter.instructions / u64::from(counted_groups.max(1)) * u64::from(groups);
            if !is_whole && estimate > WHOLE_INSTRUCTIONS && counter.instructions > SAMPLE_INSTRUCTIONS {
                break;
            }
            machine.cost_counter = Some(counter);
            runner.run(&mut machine, number, Order::Lockstep)?;
            counter = machine.cost_counter.take().expect("the machine keeps its observers");
            counter.end_group();
            counted_groups += 1;
        }

        if let Some(buffers) = buffers {
            machine.undo();
            (_, *buffers) = machine.finish();
        }

        let factor = f64::from(items) / f64::from(runner.items_done().max(1));
        let sites = counter.sites();
        let mut totals = Counters::default();
        let mut lines = Vec::new();
        for (line, counters) in counter.counters_by_line(&sites) {
            let counters = counters.scaled(factor);
            totals += counters;
            lines.push((line, counters));
        }
        let work = if counted_groups == groups { &counter.work[..] } else { &[] };
        Ok(Profile {
            model,
            totals,
            lines,
            sites: sites.into_iter().map(|site| CostSite { counters: site.counters.scaled(factor), ..site }).collect(),
            items,
            groups,
            counted_groups,
            most_item_accesses: counter.most_item_accesses,
            most_item_global_accesses: counter.most_item_global_accesses,
            local_bytes,
            work: Vec::from_iter(work.iter().flat_map(|instructions| instructions.to_le_bytes())).into(),
        })
    }
}
