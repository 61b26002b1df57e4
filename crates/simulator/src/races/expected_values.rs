//! Finds the plain reads that give a compare-and-swap its expected value.
//!
//! The search starts at the expected operand and goes backwards through the code. It follows the value through
//! variables, unions, casts and calls, and gives up where the value was computed.

use std::rc::Rc;

use ndrange_text::sort_by;
use rustc_hash::{FxHashMap, FxHashSet};

use super::value_flow::{ValueFlow, private_variable_in};
use crate::bytecode::{AtomicCall, Code, Formula, Op, Place, Site};
use crate::registers::Register;

/// The search may take so many steps for each instruction, so that its time grows no faster than the kernel.
const STEPS_PER_INSTRUCTION: usize = 32;

/// What holds the value that is followed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Register(Register),
    /// A private variable in memory, such as a union, by the number of its object.
    Variable(usize),
}

/// The question of where the value came from that `holder` has just before `site` runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Query {
    site: Site,
    holder: Holder,
    /// The call through which the search entered this function. Without one, it goes on in every caller.
    call: Option<Site>,
}

/// What the search needs to go through the code backwards.
struct Links {
    /// The jumps and calls that lead to each instruction.
    jumps_to: Vec<Vec<Site>>,
    /// The returns of each function, by its link register.
    returns: Vec<Vec<Site>>,
}

struct Search<'a> {
    code: &'a Code,
    links: &'a Links,
    asked: FxHashSet<Query>,
    pending: Vec<Query>,
    flow: &'a ValueFlow,
    /// The answers of `variables_behind` so far.
    variables: FxHashMap<Register, Rc<[usize]>>,
    steps: usize,
    reads: Vec<Site>,
}

/// The instructions that read what one of `swaps` expects.
pub fn reads_of_expected_values(code: &Code, flow: &ValueFlow, swaps: &[Site]) -> Vec<Site> {
    let links = &Links::new(code);
    let mut search = Search {
        code,
        links,
        asked: FxHashSet::default(),
        pending: Vec::new(),
        flow,
        variables: FxHashMap::default(),
        steps: 0,
        reads: Vec::new(),
    };
    let mut expected_values = Vec::new();
    for &site in swaps {
        if let Op::Atomic(AtomicCall { operand: expected, .. }) = code.ops[site] {
            expected_values.push(expected);
            search.ask(Query { site, holder: Holder::Register(expected), call: None });
        }
    }
    while let Some(query) = search.pending.pop() {
        if search.steps > STEPS_PER_INSTRUCTION * code.ops.len() {
            return reads_that_may_affect(code, flow, expected_values);
        }
        search.step_back(query);
    }
    search.reads
}

/// A coarser answer than the search gives, for code in which that would take too long.
fn reads_that_may_affect(code: &Code, flow: &ValueFlow, values: Vec<Register>) -> Vec<Site> {
    let is_affecting = flow.affecting(values.into_iter());
    let mut reads = Vec::new();
    for (site, op) in code.ops.iter().enumerate() {
        match *op {
            Op::Load { to, .. } if is_affecting[to as usize] => reads.push(site),
            _ => {}
        }
    }
    reads
}

impl Links {
    fn new(code: &Code) -> Self {
        let mut links =
            Self { jumps_to: vec![Vec::new(); code.ops.len()], returns: vec![Vec::new(); code.registers.len()] };
        for (site, op) in code.ops.iter().enumerate() {
            match *op {
                Op::Jump { label } | Op::JumpIfZero { label, .. } | Op::Call { label, .. } => {
                    links.jumps_to[code.site_of(label)].push(site);
                }
                Op::Return { link } => links.returns[link as usize].push(site),
                _ => {}
            }
        }
        links
    }
}

impl Search<'_> {
    fn ask(&mut self, query: Query) {
        self.steps += 1;
        if self.asked.insert(query) {
            self.pending.push(query);
        }
    }

    /// Passes the query to each instruction that can run just before its own.
    fn step_back(&mut self, query: Query) {
        let links = self.links;
        self.steps += links.jumps_to[query.site].len();
        for &site in &links.jumps_to[query.site] {
            if !matches!(self.code.ops[site], Op::Call { .. }) {
                self.ask(Query { site, ..query });
            } else if query.call.is_none_or(|call| call == site) {
                self.ask(Query { site, call: None, ..query });
            }
        }
        let Some(previous) = query.site.checked_sub(1) else { return };
        match self.code.ops[previous] {
            Op::Jump { .. } | Op::Return { .. } | Op::End => {}
            Op::Call { link, .. } => {
                for &site in &links.returns[link as usize] {
                    self.ask(Query { site, call: Some(previous), ..query });
                }
            }
            _ => match query.holder {
                Holder::Register(register) => self.follow_register(register, Query { site: previous, ..query }),
                Holder::Variable(object) => self.follow_variable(object, Query { site: previous, ..query }),
            },
        }
    }

    /// Takes the query back across the instruction at its site.
    fn follow_register(&mut self, register: Register, query: Query) {
        let op = &self.code.ops[query.site];
        if op.result() != Some(register) {
            self.ask(query);
            return;
        }
        match *op {
            Op::Move { from, .. } => self.ask_of_register(from, query),
            // The third input of `?:` is its condition.
            Op::Compute { formula, ref operands, .. }
                if formula.is_pick() || matches!(formula, Formula::Convert { .. } | Formula::Splice { .. }) =>
            {
                for &input in operands.inputs.iter().take(2) {
                    self.ask_of_register(input, query);
                }
            }
            Op::Load { from, .. } => self.follow_read(from.pointer, query),
            _ => {}
        }
    }

    /// Takes the query back across the instruction at its site.
    fn follow_variable(&mut self, object: usize, query: Query) {
        let code = self.code;
        let written_bytes = match code.ops[query.site] {
            Op::Store { to: Place { scalar, pointer, .. }, from } if self.may_point_into(pointer, object) => {
                self.ask_of_register(from, query);
                scalar.size()
            }
            Op::Copy { to, from, ref ty, .. } if self.may_point_into(to, object) => {
                self.follow_read(from, query);
                ty.size()
            }
            Op::Reset { pointer, .. } if self.may_point_into(pointer, object) => return,
            _ => 0,
        };
        // The value may lie in a part that this instruction leaves as it was.
        if written_bytes < self.code.objects[object - 1].bytes {
            self.ask(query);
        }
    }

    fn ask_of_register(&mut self, register: Register, query: Query) {
        self.ask(Query { holder: Holder::Register(register), ..query });
    }

    fn follow_read(&mut self, pointer: Register, query: Query) {
        self.reads.push(query.site);
        for &object in self.variables_behind(pointer).iter() {
            self.ask(Query { holder: Holder::Variable(object), ..query });
        }
    }

    fn may_point_into(&mut self, pointer: Register, variable: usize) -> bool {
        self.variables_behind(pointer).binary_search(&variable).is_ok()
    }

    /// The private variables that a register may point into, in order.
    fn variables_behind(&mut self, pointer: Register) -> Rc<[usize]> {
        if let Some(variables) = self.variables.get(&pointer) {
            return variables.clone();
        }
        let mut variables = Vec::new();
        let mut visited = FxHashSet::default();
        let mut pending = vec![pointer];
        while let Some(register) = pending.pop() {
            self.steps += 1;
            if visited.insert(register) {
                variables.extend(private_variable_in(self.code, register));
                pending.extend(&self.flow.pointer_sources[register as usize]);
            }
        }
        sort_by(&mut variables, Ord::cmp);
        self.variables.entry(pointer).or_insert(variables.into()).clone()
    }
}
