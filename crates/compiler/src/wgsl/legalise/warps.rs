//! Shuffles and votes of 32 lanes. They come down to two operations on words: to read another lane's, and to vote.
//!
//! An adapter whose subgroups have 32 lanes has both. On any other, the lanes trade their words in local memory.

use ndrange_gpu_work::Emulated;
use ndrange_launch::volume;

use super::library::HELPING;
use super::rewriter::{PAIR, Rewriter, bits_as, uint};
use crate::arithmetic::Binary;
use crate::builders::{applied, converted, node};
use crate::ir::{Action, Expression, GLOBAL_FENCE, LOCAL_FENCE, Mishap, Node, WarpOperation};
use crate::types::{Scalar, Space, Type};
use crate::wgsl::setting::{Barriers, Setting};

const WARP_LANES: u32 = 32;

/// Pointers to the local memory through which lanes trade: a word for each lane, and one for each warp.
struct Exchange {
    values: Expression,
    votes: Expression,
}

/// Says what is emulated, if anything is.
pub fn replace_warp_operations(rewriter: &mut Rewriter, setting: &Setting, barriers: Barriers) -> Option<Emulated> {
    if !rewriter.has(|action| matches!(action, Action::Warp { .. })) {
        return None;
    }
    // WGSL's subgroups have no barrier of their own, and no search for equal values.
    let needs_memory = |action: &Action| {
        matches!(action, Action::Warp { operation: WarpOperation::Synchronize | WarpOperation::Match, .. })
    };
    let has_subgroups = setting.limits.has_warps && !rewriter.has(needs_memory);
    let warps = volume(setting.range.group).div_ceil(WARP_LANES);
    let exchange = (!has_subgroups).then(|| {
        let values = rewriter.words("lane_values", warps * WARP_LANES, Space::Local);
        let votes = rewriter.words("warp_votes", warps, Space::Local);
        Exchange { values: rewriter.address(values, Type::UINT), votes: rewriter.address(votes, Type::UINT) }
    });
    // Through memory, a lane can be missing only where work-items sleep.
    let missed = (has_subgroups || barriers == Barriers::ReachedByAll).then(|| {
        let missed = rewriter.words("missed_lanes", warps, Space::Local);
        rewriter.address(missed, Type::UINT)
    });
    rewriter.rewrite_statements(&mut |rewriter, action| {
        let Action::Warp { operation, mut operands, result } = action else { return rewriter.emit(action) };
        let mut warp = Warp { rewriter, exchange: exchange.as_ref() };
        if let Some(missed) = &missed
            && operation != WarpOperation::ActiveMask
        {
            operands[0] = warp.rewriter.saved(operands[0].clone());
            warp.watch_for_missed_lanes(missed, &operands[0]);
        }
        if operation == WarpOperation::Synchronize {
            rewriter.emit(Action::Barrier { fences: uint(HELPING | LOCAL_FENCE | GLOBAL_FENCE) });
        } else {
            let value = warp.result_of(operation, operands);
            rewriter.assign(result, value);
        }
    });
    exchange.map(|_| Emulated::Warps)
}

struct Warp<'a> {
    rewriter: &'a mut Rewriter,
    /// `None` if subgroups stand in for warps.
    exchange: Option<&'a Exchange>,
}

impl Warp<'_> {
    /// In CUDA, an operation waits for the lanes of its mask, which may come to one in another branch or turn.
    /// Here it goes on without them. That gives the same unless such a lane does come to one later.
    fn watch_for_missed_lanes(&mut self, missed: &Expression, mask: &Expression) {
        let arguments = vec![missed.clone(), mask.clone(), self.ballot(uint(1))];
        let was_missed = self.rewriter.call_library("was_missed", arguments, Type::UINT);
        self.rewriter.give_up_if(was_missed, Mishap::MissedLanes);
    }

    fn result_of(&mut self, operation: WarpOperation, [mask, value, selector, width]: [Expression; 4]) -> Expression {
        let source_lane = match operation {
            WarpOperation::Shuffle => "lane_numbered",
            WarpOperation::ShuffleUp => "lane_below",
            WarpOperation::ShuffleDown => "lane_above",
            WarpOperation::ShuffleXor => "lane_across",
            WarpOperation::ActiveMask | WarpOperation::Synchronize => return self.ballot(uint(1)),
            WarpOperation::Ballot => {
                let holds = converted(converted(value, Scalar::Bool, 1), Scalar::UInt, 1);
                return applied(Binary::BitAnd, self.ballot(holds), mask);
            }
            WarpOperation::Match => return self.matching(mask, value),
        };
        let lane = self.rewriter.call_library(source_lane, vec![selector, width], Type::UINT);
        let ty = value.ty.clone();
        let words = self.rewriter.words_of(value);
        let mut words = Vec::from_iter(words.into_iter().map(|word| self.shuffle(word, lane.clone())));
        bits_as(ty, if words.len() == 1 { words.remove(0) } else { node(PAIR, Node::Compose(words)) })
    }

    fn shuffle(&mut self, word: Expression, lane: Expression) -> Expression {
        match self.exchange {
            Some(exchange) => {
                self.rewriter.call_library("warp_shuffle", vec![exchange.values.clone(), word, lane], Type::UINT)
            }
            None => self.of_subgroup(WarpOperation::Shuffle, word, lane),
        }
    }

    fn ballot(&mut self, holds: Expression) -> Expression {
        match self.exchange {
            Some(exchange) => {
                self.rewriter.call_library("warp_ballot", vec![exchange.votes.clone(), holds], Type::UINT)
            }
            None => self.of_subgroup(WarpOperation::Ballot, holds, uint(0)),
        }
    }

    fn matching(&mut self, mask: Expression, value: Expression) -> Expression {
        let values = &self.exchange.expect("a kernel that matches values goes through memory").values;
        let mut lanes = applied(Binary::BitAnd, self.ballot(uint(1)), mask);
        for word in self.rewriter.words_of(value) {
            let alike = self.rewriter.call_library("warp_match", vec![values.clone(), word], Type::UINT);
            lanes = applied(Binary::BitAnd, lanes, alike);
        }
        lanes
    }

    /// These are the only warp operations that are left for the back end.
    fn of_subgroup(&mut self, operation: WarpOperation, word: Expression, lane: Expression) -> Expression {
        let result = self.rewriter.temporary(Type::UINT);
        let operands = [uint(u32::MAX.into()), word, lane, uint(WARP_LANES.into())];
        self.rewriter.emit(Action::Warp { operation, operands, result });
        self.rewriter.read(result)
    }
}
