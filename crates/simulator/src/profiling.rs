//! Counts the cost of a launch, from all of its groups or from a sample.

use ndrange_compiler::types::Space;
use ndrange_findings::{CostModel, CostSite, Counters, Profile};
use ndrange_launch::{Ids, Part, Range, unlinear, volume};

use crate::cost::lockstep::Lockstep;
use crate::execution::machine::Machine;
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
/// Steps of this share of a circle leave the most even gaps.
const GOLDEN_SECTION: f64 = 0.618_034;

impl Simulator<'_> {
    /// With `is_whole`, every group is counted however long that takes.
    pub fn profile(&self, model: CostModel, is_whole: bool) -> Result<Profile, Halt> {
        let code = lower(self.program, self.kernel, Purpose::Counting);
        let mut machine = Machine::new(&code, self.range, self.arguments, false)?;
        let objects = machine.objects();
        let local_bytes = objects.iter().filter(|object| object.space == Space::Local).map(|object| object.bytes).sum();
        let items = self.range.item_count();
        let items_with_work = if items <= MAX_ITEMS_WITH_WORK { items } else { 0 };
        let mut registers = machine.start()?;
        machine.lockstep = Some(Lockstep::new(&code.blocks, objects, model, items_with_work));

        let groups = self.range.parts.iter().map(|part| volume(part.groups())).sum();
        let mut counted_groups = 0;
        let mut counted_items = 0;
        for number in spread_out(groups) {
            let instructions = machine.lockstep.as_ref().map_or(0, |lockstep| lockstep.instructions);
            let estimate = instructions / u64::from(counted_groups.max(1)) * u64::from(groups);
            if !is_whole && estimate > WHOLE_INSTRUCTIONS && instructions > SAMPLE_INSTRUCTIONS {
                break;
            }
            let (part, group) = nth_group(self.range, number);
            counted_items += machine.run_group_within(self.budget, &mut registers, part, group)?;
            counted_groups += 1;
        }

        let Some(lockstep) = machine.lockstep else { unreachable!("the machine keeps its observers") };
        let factor = f64::from(items) / f64::from(counted_items.max(1));
        let sites = lockstep.sites();
        let mut totals = Counters::default();
        let mut lines = Vec::new();
        for (line, counters) in lockstep.counters_by_line(&sites) {
            let counters = counters.scaled(factor);
            totals += counters;
            lines.push((line, counters));
        }
        let work = if counted_groups == groups { &lockstep.work[..] } else { &[] };
        Ok(Profile {
            model,
            totals,
            lines,
            sites: sites.into_iter().map(|site| CostSite { counters: site.counters.scaled(factor), ..site }).collect(),
            items,
            groups,
            counted_groups,
            most_item_accesses: lockstep.most_item_accesses,
            local_bytes,
            work: Vec::from_iter(work.iter().flat_map(|instructions| instructions.to_le_bytes())).into(),
        })
    }
}

/// The groups of all enqueues are numbered in one row.
fn nth_group(range: &Range, mut number: u32) -> (&Part, Ids) {
    for part in &range.parts {
        let groups = volume(part.groups());
        if number < groups {
            return (part, unlinear(number, part.groups()));
        }
        number -= groups;
    }
    unreachable!("the number is below the count of all groups")
}

/// Gives every number below `count` once. However early it is stopped, those so far are spread evenly.
fn spread_out(count: u32) -> impl Iterator<Item = u32> {
    let ideal_step = (f64::from(count) * GOLDEN_SECTION) as u32;
    // A step that shared a factor with the count would skip some numbers.
    let step = (ideal_step..count).find(|&step| greatest_common_divisor(step, count) == 1).unwrap_or(1);
    (0..count).map(move |turn| (u64::from(turn) * u64::from(step) % u64::from(count)) as u32)
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
