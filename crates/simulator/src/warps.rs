//! What the lanes of a warp do together: shuffles, votes and `__syncwarp`.

use ndrange_compiler::ir::WarpOperation;
use ndrange_findings::Fault;

use crate::bytecode::{Op, Register, Unset, Value};
use crate::machine::{Machine, Pause};
use crate::runner::{Runner, WARP};

/// A lane that waits for others.
#[derive(Clone, Copy)]
struct Waiting {
    site: usize,
    operation: WarpOperation,
    to: Register,
    mask: u32,
    value: Value,
    selector: Value,
    width: u32,
}

fn lanes_of(mask: u32) -> impl Iterator<Item = usize> {
    (0..WARP).filter(move |lane| mask >> lane & 1 == 1)
}

fn mask_of(holds: impl Fn(usize) -> bool) -> u32 {
    (0..WARP).filter(|&lane| holds(lane)).fold(0, |mask, lane| mask | 1 << lane)
}

/// The lane that a shuffle reads. Past the edge of its part of the warp, a lane reads its own value.
fn source(lane: usize, Waiting { operation, selector, width, .. }: Waiting) -> usize {
    let selector = selector.bits as usize % WARP;
    let width = (width as usize).clamp(1, WARP);
    let first = lane / width * width;
    let wanted = match operation {
        WarpOperation::ShuffleUp => lane.checked_sub(selector).filter(|&other| other >= first),
        WarpOperation::ShuffleDown => Some(lane + selector),
        WarpOperation::ShuffleXor => Some(lane ^ selector),
        _ => Some(first + selector % width),
    };
    wanted.filter(|&other| other < first + width).unwrap_or(lane)
}

impl Machine<'_> {
    fn waiting(&self, registers: &[Value], pause: Option<Pause>) -> Option<Waiting> {
        let site = pause?.next as usize - 1;
        let Op::Warp { operation, to, operands } = self.code.ops[site] else { return None };
        let [mask, value, selector, width] = operands.map(|operand| registers[operand as usize]);
        Some(Waiting { site, operation, to, mask: mask.bits as u32, value, selector, width: width.bits as u32 })
    }

    /// Serves some lanes that wait for each other, and gives their mask. It is 0 once no lane waits for its warp.
    pub(crate) fn serve_warp(&mut self, registers: &mut [Value], runners: &[Runner], pauses: &[Option<Pause>]) -> u32 {
        let width = self.code.registers.len();
        let start = |lane: usize| runners[lane].ids.local_index as usize * width;
        let lanes: [_; WARP] = std::array::from_fn(|lane| {
            self.waiting(&registers[start(lane.min(runners.len() - 1))..], *pauses.get(lane)?)
        });
        let alive = mask_of(|lane| pauses.get(lane).is_some_and(Option::is_some));
        let partners = |own: &Waiting| {
            let is_partner = |other: Waiting| match own.operation {
                WarpOperation::ActiveMask => other.site == own.site,
                operation => (other.operation, other.mask) == (operation, own.mask),
            };
            mask_of(|lane| lanes[lane].is_some_and(is_partner))
        };
        // A lane that has ended is not waited for.
        let absent = |own: &Waiting| {
            if own.operation == WarpOperation::ActiveMask { 0 } else { own.mask & alive & !partners(own) }
        };
        let Some(chosen) = lanes.iter().flatten().min_by_key(|own| (absent(own) != 0, own.site)) else { return 0 };
        let group = partners(chosen);
        let line = self.code.lines[chosen.site];
        for (lane, own) in lanes_of(group).filter_map(|lane| Some((lane, lanes[lane]?))) {
            let value_of =
                |other: usize| lanes[other].filter(|_| (group & own.mask) >> other & 1 == 1).map(|other| other.value);
            let vote = |holds: &dyn Fn(Value) -> bool| {
                let unset = lanes_of(group).filter_map(value_of).map(|value| value.unset).max().unwrap_or_default();
                Value { bits: mask_of(|other| value_of(other).is_some_and(holds)).into(), unset }
            };
            registers[start(lane) + own.to as usize] = match own.operation {
                WarpOperation::Synchronize | WarpOperation::ActiveMask => {
                    Value { bits: group.into(), unset: Unset::NONE }
                }
                WarpOperation::Ballot => vote(&|value| value.bits != 0),
                WarpOperation::Match => vote(&|value| value.bits == own.value.bits),
                _ => value_of(source(lane, own)).map_or(Value { bits: 0, unset: Unset::OF_IDLE_LANE }, |value| {
                    value.with(own.selector, value.bits)
                }),
            };
            let absent = lanes_of(absent(chosen)).next().map(|other| runners[other].global_id);
            if absent.is_some() || own.mask >> lane & 1 == 0 {
                self.result.report(line, Fault::WarpMask { absent }, 1, &[runners[lane].global_id]);
            }
        }
        if let Some(races) = self.races.as_mut().filter(|_| chosen.operation == WarpOperation::Synchronize) {
            races.pass_warp_barrier(runners, group);
        }
        group
    }
}
