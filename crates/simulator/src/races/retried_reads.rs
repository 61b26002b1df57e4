//! Finds the plain reads that give a compare-and-swap loop its expected value.
//!
//! Such a read may be out of date, since the loop then tries again. So it does not race with atomics.
//!
//! The search starts at the expected operand and goes backwards through the code. It follows the value through
//! variables, unions, casts and calls, and gives up where the value was computed.

use ndrange_compiler::builtins::PICK;
use ndrange_compiler::ir::Atomic;
use ndrange_compiler::types::Space;
use rustc_hash::FxHashSet;

use super::loops::Loops;
use crate::bytecode::{AtomicCall, Code, Op, Register, Site, Splice};
use crate::pointer;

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
    /// The registers that each register is copied or offset from, anywhere in the code.
    pointer_sources: Vec<Vec<Register>>,
}

struct Search<'a> {
    code: &'a Code,
    links: &'a Links,
    asked: FxHashSet<Query>,
    pending: Vec<Query>,
    is_retried: Vec<bool>,
}

/// Says for each instruction whether it reads a value that a compare-and-swap loop expects.
pub fn retried_reads(code: &Code, loops: &Loops) -> Vec<bool> {
    let is_retried = vec![false; code.ops.len()];
    if !code.ops.iter().any(|op| matches!(op, Op::Atomic(_))) {
        return is_retried;
    }
    let links = Links::new(code);
    let mut search = Search { code, links: &links, asked: FxHashSet::default(), pending: Vec::new(), is_retried };
    for (site, op) in code.ops.iter().enumerate() {
        if let Op::Atomic(AtomicCall { operation: Atomic::CompareExchange, operand: expected, .. }) = *op
            && loops.is_in_a_loop(site)
        {
            search.ask(Query { site, holder: Holder::Register(expected), call: None });
        }
    }
    while let Some(query) = search.pending.pop() {
        search.step_back(query);
    }
    search.is_retried
}

impl Links {
    fn new(code: &Code) -> Self {
        let mut links = Self {
            jumps_to: vec![Vec::new(); code.ops.len()],
            returns: vec![Vec::new(); code.registers.len()],
            pointer_sources: vec![Vec::new(); code.registers.len()],
        };
        for (site, op) in code.ops.iter().enumerate() {
            match *op {
                Op::Jump { label }
                | Op::JumpIfZero { label, .. }
                | Op::JumpUnlessLess { label, .. }
                | Op::Call { label, .. } => links.jumps_to[code.site_of(label)].push(site),
                Op::Return { link } => links.returns[link as usize].push(site),
                Op::Move { to, from } | Op::Offset { to, pointer: from, .. } => {
                    links.pointer_sources[to as usize].push(from);
                }
                _ => {}
            }
        }
        links
    }
}

impl Search<'_> {
    fn ask(&mut self, query: Query) {
        if self.asked.insert(query) {
            self.pending.push(query);
        }
    }

    /// Passes the query to each instruction that can run just before its own.
    fn step_back(&mut self, query: Query) {
        let links = self.links;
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
            Op::Move { from, .. } | Op::Convert { from, .. } => self.ask_of_register(from, query),
            Op::Splice(Splice { from, onto, .. }) => {
                self.ask_of_register(from, query);
                self.ask_of_register(onto, query);
            }
            // This is `?:`, whose third input is its condition.
            Op::Builtin { builtin, ref inputs, .. } if std::ptr::eq(builtin, &PICK) => {
                self.ask_of_register(inputs[0], query);
                self.ask_of_register(inputs[1], query);
            }
            Op::Load { pointer, .. } | Op::LoadElement { pointer, .. } => self.follow_read(pointer, query),
            _ => {}
        }
    }

    /// Takes the query back across the instruction at its site.
    fn follow_variable(&mut self, object: usize, query: Query) {
        let written_bytes = match self.code.ops[query.site] {
            Op::Store { scalar, from, pointer, .. } if self.variables_behind(pointer).contains(&object) => {
                self.ask_of_register(from, query);
                scalar.size()
            }
            Op::Copy { to, from, ref ty } if self.variables_behind(to).contains(&object) => {
                self.follow_read(from, query);
                ty.size()
            }
            Op::Reset { pointer, .. } if self.variables_behind(pointer).contains(&object) => return,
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
        self.is_retried[query.site] = true;
        for object in self.variables_behind(pointer) {
            self.ask(Query { holder: Holder::Variable(object), ..query });
        }
    }

    /// The private variables that a register may point into.
    fn variables_behind(&self, pointer: Register) -> Vec<usize> {
        let mut variables = Vec::new();
        let mut sources = vec![pointer];
        let mut next = 0;
        while let Some(&register) = sources.get(next) {
            next += 1;
            // The pointer to a variable is a constant, so a register holds it from the start.
            let number = pointer::object_of(self.code.registers[register as usize].bits);
            let object = number.checked_sub(1).and_then(|index| self.code.objects.get(index));
            if object.is_some_and(|object| object.space == Space::Private) {
                variables.push(number);
            }
            for &source in &self.links.pointer_sources[register as usize] {
                if !sources.contains(&source) {
                    sources.push(source);
                }
            }
        }
        variables
    }
}
