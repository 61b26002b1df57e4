//! Counts the cost of a launch, from all of its groups or from a sample.

use ndrange_compiler::types::Space;
use ndrange_findings::{CostModel, CostSite, Counters, Profile};
use ndrange_launch::{unlinear, volume};

use crate::limits::Halt;
use crate::lockstep::Lockstep;
use crate::lowering::{Purpose, lower};
use crate::machine::Machine;
use crate::simulation::Simulator;

/// In instructions of single lanes. A launch that needs no more is counted whole, which is quick enough to follow typing.
const WHOLE_INSTRUCTIONS: u64 = 4_000_000;
/// Of any other, groups are counted until they have taken so many.
const SAMPLE_INSTRUCTIONS: u64 = 1_000_000;
/// Each takes four bytes.
const MOST_ITEMS_WITH_WORK: u32 = 1 << 22;

/// Every number below `count` once, in an order whose every start is spread evenly over them.
fn spread_out(count: u32) -> impl Iterator<Item = u32> {
    let has_common_factor = |step: &u32| {
        let mut a = *step;
        let mut b = count;
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a != 1
    };
    let golden = (f64::from(count) * 0.618_034) as u32;
    let step = (golden..count).find(|step| !has_common_factor(step)).unwrap_or(1);
    (0..count).map(move |turn| (u64::from(turn) * u64::from(step) % u64::from(count)) as u32)
}

impl Simulator<'_> {
    /// With `is_whole`, every group is counted however long that takes.
    pub fn profile(&self, model: CostModel, is_whole: bool) -> Result<Profile, Halt> {
        let code = lower(self.program, self.kernel, Purpose::Counting);
        let range = self.range;
        let mut machine = Machine::new(&code, range, self.arguments, false)?;
        let objects = machine.objects();
        let local_bytes = objects.iter().filter(|object| object.space == Space::Local).map(|object| object.bytes).sum();
        let items = range.item_count();
        let mut registers = machine.start()?;
        machine.lockstep =
            Some(Lockstep::new(&code.blocks, objects, model, if items <= MOST_ITEMS_WITH_WORK { items } else { 0 }));

        let groups = range.parts.iter().map(|part| volume(part.groups())).sum();
        let mut counted_groups = 0;
        let mut counted_items = 0;
        for mut number in spread_out(groups) {
            let instructions = machine.lockstep.as_ref().map_or(0, |lockstep| lockstep.instructions);
            let is_too_large = instructions / u64::from(counted_groups.max(1)) * u64::from(groups) > WHOLE_INSTRUCTIONS;
            if !is_whole && is_too_large && instructions > SAMPLE_INSTRUCTIONS {
                break;
            }
            for part in &range.parts {
                if number < volume(part.groups()) {
                    counted_items +=
                        machine.run_group_within(self.budget, &mut registers, part, unlinear(number, part.groups()))?;
                    break;
                }
                number -= volume(part.groups());
            }
            counted_groups += 1;
        }

        let Some(lockstep) = machine.lockstep else { unreachable!("the machine keeps its observers") };
        let (lines, sites) = lockstep.counts();
        let factor = f64::from(items) / f64::from(counted_items.max(1));
        let lines = Vec::from_iter(lines.into_iter().map(|(line, counters)| (line, counters.scaled(factor))));
        let mut totals = Counters::default();
        lines.iter().for_each(|(_, counters)| totals += *counters);
        let work = lockstep.work.iter().filter(|_| counted_groups == groups).flat_map(|work| work.to_le_bytes());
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
            work: Vec::from_iter(work).into(),
        })
    }
}
