//! The state of one simulation: its memory, its budget of steps, its observers and what it has found.

use ndrange_compiler::types::{Space, Type};
use ndrange_findings::KernelRun;
use ndrange_launch::{Range, volume};
use ndrange_values::Argument;

use crate::activity::Activity;
use crate::bytecode::{Code, Op, Parameter, Site};
use crate::cost::lockstep::Lockstep;
use crate::inspection::emitter::EventEmitter;
use crate::limits::{Budget, Halt};
use crate::memory::Memory;
use crate::object::Object;
use crate::races::checker::RaceChecker;
use crate::value::Value;

/// Where a work-item that is not running will go on.
#[derive(Clone, Copy, PartialEq)]
pub struct Pause {
    pub next: u32,
    /// A hash of the calls that led here, since one barrier reached through two calls is two barriers.
    pub call_path: u32,
    /// The flags of the barrier that it waits at.
    pub fences: u64,
}

impl Pause {
    pub fn before(first_site: u32) -> Self {
        Self { next: first_site, call_path: 0, fences: 0 }
    }

    /// The barrier or warp operation that it waits at.
    pub fn site(self) -> Site {
        self.next as Site - 1
    }
}

pub struct Machine<'a> {
    pub code: &'a Code,
    pub range: &'a Range,
    pub memory: Memory,
    /// For each parameter, the pointer to its buffer or image.
    buffers: Vec<Option<u64>>,
    /// What one work-item's registers start as.
    pub first_registers: Vec<Value>,
    /// How many work-items are alive at once: a whole group if there are barriers, and otherwise one.
    pub slots: usize,
    /// Whether the lanes of a warp wait for each other between barriers.
    pub has_warp_operations: bool,
    /// What the running group may still take.
    pub steps_left: u64,
    /// What the groups before it have taken.
    pub steps_taken: u64,
    pub activity: Activity,
    /// Whether it reports values that were never set, and indices that leave a row.
    pub is_checking: bool,
    pub race_checker: Option<RaceChecker<'a>>,
    pub events: Option<EventEmitter<'a>>,
    pub lockstep: Option<Lockstep<'a>>,
    pub result: KernelRun,
}

impl<'a> Machine<'a> {
    pub fn new(code: &'a Code, range: &'a Range, arguments: &[Argument], is_checking: bool) -> Result<Self, Halt> {
        let has_warp_operations = code.ops.iter().any(|op| matches!(op, Op::Warp(_)));
        let items_take_turns = has_warp_operations || code.ops.iter().any(|op| matches!(op, Op::Barrier { .. }));
        let slots = if items_take_turns { volume(range.group) as usize } else { 1 };
        let mut memory = Memory::new(size_of_val(&code.registers[..]) as u64 * slots as u64)?;
        for object in &code.objects {
            memory.add(object.clone(), None, slots)?;
        }
        let mut first_registers = code.registers.clone();
        let mut buffers = Vec::new();
        for (parameter, argument) in code.parameters.iter().zip(arguments) {
            let pointer = add_argument(&mut memory, parameter, argument, slots)?;
            first_registers[parameter.register as usize].bits = pointer;
            buffers.push(if argument.buffer().is_some() { Some(pointer) } else { None });
        }
        let race_checker =
            if is_checking { Some(RaceChecker::new(code, range, &memory, items_take_turns)) } else { None };
        Ok(Self {
            code,
            range,
            memory,
            buffers,
            first_registers,
            slots,
            has_warp_operations,
            steps_left: Budget::default().group_steps,
            steps_taken: 0,
            activity: Activity::default(),
            is_checking,
            race_checker,
            events: None,
            lockstep: None,
            result: KernelRun::default(),
        })
    }

    /// In the order of their numbers.
    pub fn objects(&self) -> Vec<Object> {
        self.memory.objects().cloned().collect()
    }

    /// The numbers of the arguments' objects, which follow the null pointer's and the variables'.
    pub fn argument_objects(&self) -> std::ops::Range<usize> {
        let first = 1 + self.code.objects.len();
        first..first + self.buffers.len()
    }

    pub fn finish(mut self) -> KernelRun {
        self.result.rank_findings();
        for pointer in self.buffers {
            self.result.buffers.push(pointer.map(|pointer| self.memory.take(pointer).into()));
        }
        self.result
    }
}

/// Gives the pointer to the argument's bytes.
fn add_argument(memory: &mut Memory, parameter: &Parameter, argument: &Argument, slots: usize) -> Result<u64, Halt> {
    let (bytes, contents) = match argument {
        Argument::Value(bytes) => (bytes.len() as u32, Some(bytes.clone())),
        Argument::Buffer(bytes) | Argument::Image(bytes, _) => (bytes.len() as u32, Some(bytes.to_vec())),
        Argument::Local(bytes) => (*bytes, None),
    };
    let mut object = parameter.buffer.clone().unwrap_or_else(|| Object::unnamed(Space::Constant, &Type::Void));
    if let Some(shape) = argument.image() {
        object = object.holding_image(shape);
    }
    memory.add(Object { bytes, ..object }, contents, slots)
}
