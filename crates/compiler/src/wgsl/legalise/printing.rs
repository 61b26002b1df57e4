//! `printf`, through a buffer. Each call leaves a record there, and the records are put into words afterwards.
//!
//! A record has the number of its call, the work-item's global ID, how many barriers and how many warp operations that
//! has passed, and then the words of the arguments. Those tell the order in which the simulator prints.

use std::rc::Rc;

use ndrange_launch::{Range, linear};
use ndrange_text::sort_by_key;
use ndrange_values::{Bytes, Scalar, wrapped};

use super::rewriter::{Rewriter, uint};
use crate::arithmetic::Binary;
use crate::builders::{applied, converted, node, offset, swizzled};
use crate::ir::{Action, Expression, Handle, Mishap, Node, Variable, WarpOperation, WorkItemQuery};
use crate::printf::{self, Printed};
use crate::types::{Space, Type};

/// That is 4 MiB. A kernel that fills it has printed about as much as is shown at all.
const CAPACITY_WORDS: u32 = 1 << 20;
const HEAD_WORDS: usize = 6;
const WARP_LANES: u32 = 32;

#[derive(Clone)]
pub struct Printing {
    pub buffer: Handle<Variable>,
    calls: Vec<Call>,
    range: Range,
}

#[derive(Clone)]
struct Call {
    format: Rc<[u8]>,
    arguments: Vec<Type>,
}

/// `None` if the kernel prints nothing.
pub fn print_to_a_buffer(rewriter: &mut Rewriter, range: &Range) -> Option<Printing> {
    if !rewriter.has(|action| matches!(action, Action::Print { .. })) {
        return None;
    }
    let buffer = rewriter.words("printed", CAPACITY_WORDS, Space::Global);
    let barriers = rewriter.item_variable("barriers_passed");
    let warp_operations = rewriter.item_variable("warp_operations_passed");
    let mut calls = Vec::new();
    rewriter.rewrite_statements(&mut |rewriter, action| {
        let count = |rewriter: &mut Rewriter, passed| {
            rewriter.assign(passed, applied(Binary::Add, rewriter.read(passed), uint(1)));
        };
        match action {
            Action::Print { format, arguments } => {
                let mut words = vec![uint(calls.len() as u64)];
                words.extend((0..3).map(|axis| node(Type::UINT, Node::WorkItem(WorkItemQuery::GlobalId, uint(axis)))));
                words.extend([rewriter.read(barriers), rewriter.read(warp_operations)]);
                calls.push(Call { format, arguments: arguments.iter().map(|argument| argument.ty.clone()).collect() });
                for argument in arguments {
                    words.extend(words_of_argument(rewriter, argument));
                }
                write_record(rewriter, buffer, words);
                return;
            }
            Action::Barrier { .. } => {
                count(rewriter, barriers);
                rewriter.assign(warp_operations, uint(0));
            }
            Action::Warp { operation, ref operands, .. } if operation != WarpOperation::ActiveMask => {
                // The counts of a warp's lanes would drift apart.
                let is_partial = applied(Binary::NotEqual, operands[0].clone(), uint(u32::MAX.into()));
                rewriter.give_up_if(is_partial, Mishap::PartOfAWarp);
                count(rewriter, warp_operations);
            }
            _ => {}
        }
        rewriter.emit(action);
    });
    Some(Printing { buffer, calls, range: range.clone() })
}

/// A pointer is its address.
fn words_of_argument(rewriter: &mut Rewriter, argument: Expression) -> Vec<Expression> {
    if argument.ty.target().is_some() {
        return vec![rewriter.saved(converted(argument, Scalar::UInt, 1))];
    }
    let value = rewriter.saved(argument);
    let lanes = value.ty.lanes();
    let lane = |lane| if lanes == 1 { value.clone() } else { swizzled(value.clone(), vec![lane]) };
    (0..lanes).flat_map(|index| rewriter.words_of(lane(index))).collect()
}

fn write_record(rewriter: &mut Rewriter, buffer: Handle<Variable>, words: Vec<Expression>) {
    let records = rewriter.address(buffer, Type::UINT);
    let arguments = vec![records.clone(), uint(words.len() as u64), uint(CAPACITY_WORDS.into())];
    let first = rewriter.call_library("room_to_print", arguments, Type::UINT);
    let outer = rewriter.start_block();
    for (index, word) in (0..).zip(words) {
        rewriter.store_at(offset(records.clone(), first.clone(), Type::UINT.size().into()), index, word);
    }
    let stores = rewriter.end_block(outer);
    rewriter.emit_if(first, stores);
}

fn word_count(ty: &Type) -> usize {
    ty.number().map_or(1, |(scalar, lanes)| scalar.size().div_ceil(4) as usize * usize::from(lanes))
}

impl Printing {
    /// `string_at` gives the text at an address. `None` if it does not know one, or if the buffer was too small.
    pub fn text(&self, buffer: &Bytes, string_at: &dyn Fn(u64) -> Option<Vec<u8>>) -> Option<String> {
        let words_in = |bytes: Bytes| Vec::from_iter(Scalar::UInt.values_in(&bytes.to_vec()));
        let used = words_in(buffer.slice(0..4))[0] as usize;
        if used >= CAPACITY_WORDS as usize {
            return None;
        }
        let words = words_in(buffer.slice(4..4 * (1 + used)));
        let mut records = Vec::new();
        let mut rest = &words[..];
        while let Some(&number) = rest.first() {
            let call = self.calls.get(number as usize)?;
            let record = rest.split_off(..HEAD_WORDS + call.arguments.iter().map(word_count).sum::<usize>())?;
            records.push((self.place_in_order(record)?, call, &record[HEAD_WORDS..]));
        }
        // The sort is stable, and one work-item's records are in its order already.
        sort_by_key(&mut records, |&(place, ..)| place);

        let mut printed = String::new();
        for (_, call, mut words) in records {
            let mut arguments = Vec::new();
            for ty in &call.arguments {
                let words = words.split_off(..word_count(ty))?;
                arguments.push(match ty.scalar() {
                    None => Printed::Pointer { address: words[0], string: string_at(words[0]) },
                    Some(scalar) => {
                        let lanes = words.chunks(scalar.size().div_ceil(4) as usize);
                        let bits =
                            |words: &[u64]| wrapped(scalar, words[0] | words.get(1).map_or(0, |high| high << 32));
                        Printed::Numbers(scalar, lanes.map(bits).collect())
                    }
                });
            }
            if !printf::append(&mut printed, &printf::formatted(&call.format, &arguments)?) {
                break;
            }
        }
        Some(printed)
    }

    /// By enqueue, group, barrier, warp, warp operation and lane.
    fn place_in_order(&self, record: &[u64]) -> Option<[u32; 6]> {
        let &[_, x, y, z, barriers, warp_operations, ..] = record else { return None };
        let (index, within) = self.range.locate(self.range.position_of_id([x, y, z])?)?;
        let part = &self.range.parts[index];
        let item = part.item(within);
        let group = linear(item.group, part.groups());
        Some([
            index as u32,
            group,
            barriers as u32,
            item.local_index / WARP_LANES,
            warp_operations as u32,
            item.local_index,
        ])
    }
}
