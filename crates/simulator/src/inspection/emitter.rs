//! Turns what the machine does into events for an observer.

use ndrange_compiler::types::Space;
use ndrange_findings::Verb;
use ndrange_source::Line;

use super::event::{Event, Observer};
use super::leaves::{Leaf, leaves_of};
use crate::bytecode::{Code, Op, Site, Storage};
use crate::group::Item;
use crate::memory::{Access, Memory, Operation};
use crate::pointer;
use crate::registers::{Register, Registers};
use crate::value::Value;

pub struct EventEmitter<'a> {
    /// `None` once it has broken off.
    observer: Option<&'a mut dyn Observer>,
    code: &'a Code,
    /// By variable.
    variable_leaves: Vec<Vec<Leaf>>,
    /// The leaves of one element, by object.
    element_leaves: Vec<Vec<Leaf>>,
    /// What the leaves of all variables held at the last moment.
    last_values: Vec<Value>,
    /// A further statement on this line is no new moment. After `Line::PRELUDE`, any line of the source is one.
    last_line: Line,
}

impl<'a> EventEmitter<'a> {
    pub fn new(observer: &'a mut dyn Observer, code: &'a Code, memory: &Memory) -> Self {
        let variable_leaves = Vec::from_iter(code.variables.iter().map(|variable| leaves_of(&variable.ty)));
        Self {
            observer: Some(observer),
            code,
            last_values: vec![Value::default(); variable_leaves.iter().map(Vec::len).sum()],
            variable_leaves,
            element_leaves: memory.objects().map(|object| leaves_of(&object.element)).collect(),
            last_line: Line::PRELUDE,
        }
    }

    pub fn has_observer(&self) -> bool {
        self.observer.is_some()
    }

    pub fn follows_item(&self) -> bool {
        self.observer.as_ref().is_some_and(|observer| observer.follows_item())
    }

    pub fn wants_other_groups(&self) -> bool {
        self.observer.as_ref().is_some_and(|observer| observer.wants_other_groups())
    }

    /// Those that hold the source's variables.
    pub fn variable_registers(&self) -> impl Iterator<Item = Register> {
        self.code
            .variables
            .iter()
            .flat_map(|variable| match &variable.storage {
                Storage::Registers(registers) => &registers[..],
                Storage::Memory(_) => &[],
            })
            .copied()
    }

    fn follows_group(&self) -> bool {
        self.observer.as_ref().is_some_and(|observer| observer.follows_group())
    }

    pub fn emit(&mut self, event: Event) {
        if let Some(observer) = &mut self.observer
            && observer.observe(event).is_break()
        {
            self.observer = None;
        }
    }

    /// `next` is the instruction at which the item goes on.
    pub fn item_resumes(&mut self, item: Item, next: Site) {
        self.last_line = if next == self.code.entry { Line::PRELUDE } else { self.code.lines[next - 1] };
        self.emit(Event::Runs(item));
    }

    /// For a write to local memory, it also tells what each element now holds.
    pub fn access(&mut self, access: &Access, memory: &Memory) {
        let Operation { object, space, verb, .. } = access.operation;
        self.emit(Event::Access(*access));
        if space != Space::Local || verb == Verb::Reads || !self.follows_group() {
            return;
        }
        let element_bytes = memory.object(object).element_bytes;
        for index in access.covered(element_bytes) {
            let element = pointer::new(object, (index * element_bytes).into());
            for leaf in 0..self.element_leaves[object].len() {
                let value = self.element_leaves[object][leaf].read(element, memory, 0);
                self.emit(Event::Written(value));
            }
            self.emit(Event::LocalWrite { object, index });
        }
    }

    pub fn branch(&mut self, site: Site, holds: bool) {
        if self.follows_group() {
            self.emit(Event::Branch { site, holds });
        }
    }

    /// The item comes to a statement, the end of a loop's turn, a barrier or its own end.
    pub fn moment(&mut self, site: Site, registers: &Registers, lane: usize, memory: &Memory, slot: usize) {
        if !self.follows_item() {
            return;
        }
        let line = self.code.lines[site];
        match self.code.ops[site] {
            // A loop on one line gets a moment for each turn.
            Op::Line { new_turn: true } => self.last_line = Line::PRELUDE,
            // The statement's accesses are made with the values that it starts with.
            Op::Line { new_turn: false } if line == self.last_line => {
                self.emit_changed_variables(registers, lane, memory, slot);
            }
            _ => {
                self.last_line = line;
                self.emit_changed_variables(registers, lane, memory, slot);
                self.emit(Event::Moment { site });
            }
        }
    }

    fn emit_changed_variables(&mut self, registers: &Registers, lane: usize, memory: &Memory, slot: usize) {
        let mut leaf = 0;
        for (number, variable) in self.code.variables.iter().enumerate() {
            for index in 0..self.variable_leaves[number].len() {
                let value = match &variable.storage {
                    Storage::Registers(components) => registers.get(components[index], lane),
                    Storage::Memory(pointer) => {
                        self.variable_leaves[number][index].read(registers.bits(*pointer, lane), memory, slot)
                    }
                };
                if self.last_values[leaf] != value {
                    self.last_values[leaf] = value;
                    self.emit(Event::Variable { leaf, value });
                }
                leaf += 1;
            }
        }
    }
}
