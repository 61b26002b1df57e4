//! Tells an observer what the machine does.

use ndrange_compiler::types::Space;
use ndrange_findings::Verb;
use ndrange_source::Line;

use crate::bytecode::{Code, Home, Op, Value};
use crate::describe::{Leaf, leaves};
use crate::event::{Event, Item, Observer};
use crate::memory::{Access, Memory};
use crate::runner::Runner;

pub struct Narrator<'a> {
    /// `None` once it has broken off.
    observer: Option<&'a mut dyn Observer>,
    code: &'a Code,
    /// The numbers within each variable, and within an element of each object.
    of_variables: Vec<Vec<Leaf>>,
    of_elements: Vec<Vec<Leaf>>,
    /// The variables' numbers at the last moment.
    told: Vec<Value>,
    last_line: Line,
}

impl<'a> Narrator<'a> {
    pub fn new(observer: &'a mut dyn Observer, code: &'a Code, memory: &Memory) -> Self {
        let of_variables = Vec::from_iter(code.variables.iter().map(|variable| leaves(&variable.ty)));
        Self {
            observer: Some(observer),
            code,
            told: vec![Value::default(); of_variables.iter().map(Vec::len).sum()],
            of_variables,
            of_elements: memory.objects().map(|object| leaves(&object.element)).collect(),
            last_line: Line::PRELUDE,
        }
    }

    pub fn is_heard(&self) -> bool {
        self.observer.is_some()
    }

    pub fn follows_item(&self) -> bool {
        self.observer.as_ref().is_some_and(|observer| observer.follows_item())
    }

    fn follows_group(&self) -> bool {
        self.observer.as_ref().is_some_and(|observer| observer.follows_group())
    }

    pub fn tell(&mut self, event: Event) {
        self.observer.take_if(|observer| observer.observe(event).is_break());
    }

    /// `next` is the instruction at which the item goes on.
    pub fn resume(&mut self, runner: &Runner, next: u32) {
        self.last_line = if next == self.code.entry { Line::PRELUDE } else { self.code.lines[next as usize - 1] };
        self.tell(Event::Runs(Item {
            index: runner.index,
            local_index: runner.ids.local_index,
            global_id: runner.global_id,
        }));
    }

    pub fn access(&mut self, access: &Access, memory: &Memory) {
        self.tell(Event::Access(*access));
        if access.space != Space::Local || access.verb == Verb::Reads || !self.follows_group() {
            return;
        }
        let object = access.object;
        let element_bytes = memory.object(access).element_bytes;
        for index in access.covered(element_bytes) {
            let pointer = (object as u64) << 32 | u64::from(index * element_bytes);
            for place in 0..self.of_elements[object].len() {
                self.tell(Event::Written(self.of_elements[object][place].read(pointer, memory)));
            }
            self.tell(Event::LocalWrite { object, index });
        }
    }

    pub fn branch(&mut self, site: usize, holds: bool) {
        if self.follows_group() {
            self.tell(Event::Branch { site, holds });
        }
    }

    pub fn moment(&mut self, site: usize, registers: &[Value], memory: &Memory) {
        let code = self.code;
        match code.ops[site] {
            _ if !self.follows_item() => return,
            Op::Line { new_turn: true } => return self.last_line = Line::PRELUDE,
            Op::Line { .. } if code.lines[site] == self.last_line => return,
            _ => self.last_line = code.lines[site],
        }
        let mut slot = 0;
        for (number, variable) in code.variables.iter().enumerate() {
            for place in 0..self.of_variables[number].len() {
                let value = match &variable.home {
                    Home::Registers(lanes) => registers[lanes[place] as usize],
                    Home::Memory(pointer) => {
                        self.of_variables[number][place].read(registers[*pointer as usize].bits, memory)
                    }
                };
                if std::mem::replace(&mut self.told[slot], value) != value {
                    self.tell(Event::Variable { slot, value });
                }
                slot += 1;
            }
        }
        self.tell(Event::Moment { site });
    }
}
