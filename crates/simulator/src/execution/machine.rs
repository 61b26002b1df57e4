//! The state of one simulation: its memory, its budget of steps, its observers and what it has found.

use ndrange_compiler::types::{Space, Type};
use ndrange_findings::KernelRun;
use ndrange_launch::{Range, volume};
use ndrange_values::Argument;

pub use super::batch::Order;
use crate::activity::Activity;
use crate::allocation::Contents;
use crate::bytecode::{Code, Op, Parameter};
use crate::cost::counter::CostCounter;
use crate::group::{Group, group_count};
use crate::inspection::emitter::EventEmitter;
use crate::inspection::survey::Survey;
use crate::lanes::{LANES, Mask, Row, WARP_LANES};
use crate::limits::{Budget, Halt};
use crate::memory::Memory;
use crate::object::Object;
use crate::races::checker::RaceChecker;
use crate::registers::{REGISTER_BYTES, RegisterStart};

/// Fewer work-items run together if their private memory would take more, so that it stays in the processor's cache.
const PRIVATE_BYTES_TOGETHER: u64 = 4 << 20;

const MOST_BYTES_COPIED_FOR_FEW_GROUPS: usize = 1 << 20;

/// For each parameter, the bytes of its buffer or image.
pub type Buffers = Vec<Option<Vec<u8>>>;

pub struct Machine<'a> {
    pub code: &'a Code,
    pub range: &'a Range,
    pub memory: Memory,
    /// For each parameter, whether it has a buffer or an image.
    has_buffer: Vec<bool>,
    pub first_registers: Vec<RegisterStart>,
    /// Whether the whole group is alive at once.
    pub has_barriers: bool,
    pub has_warp_operations: bool,
    /// Whether each warp must come to the barrier before the next starts. What warps print comes in their order.
    /// And shadow memory keeps only the first readers of a word, whose own `__syncwarp` would hide the other warps'.
    pub needs_warps_in_turn: bool,
    /// So many lanes of a batch run up to the next barrier before further ones start. It is a power of two.
    pub together: usize,
    /// A local index under this mask is the work-item's slot, which says where its private memory lies.
    pub slot_mask: usize,
    pub order: Order,
    /// The group that is running. `None` for a launch that has none.
    pub group: Option<Group>,
    /// The local IDs along each axis, by local index, in a group of the shape `ids_of_shape`.
    pub local_ids: [Vec<u32>; 3],
    pub ids_of_shape: [u32; 3],
    /// What the running group may still take.
    pub steps_left: u64,
    /// What the groups before it have taken.
    pub steps_taken: u64,
    pub running: Running,
    pub scratch: Box<Scratch>,
    /// Whether something has happened in lockstep that could have come out otherwise one by one.
    pub order_has_mattered: bool,
    /// Whether writes to buffers can be taken back.
    pub can_undo: bool,
    pub activity: Activity,
    /// Whether it reports values that were never set, and indices that leave a row.
    pub is_checking: bool,
    pub race_checker: Option<RaceChecker<'a>>,
    pub events: Option<EventEmitter<'a>>,
    pub cost_counter: Option<CostCounter<'a>>,
    pub survey: Option<Survey>,
    pub result: KernelRun,
}

/// What is known of the lanes that run together, from one barrier to the next.
#[derive(Default)]
pub struct Running {
    /// Those that touched memory other than their private memory.
    pub busy_lanes: Mask,
    /// The last lane at an atomic that shows its order.
    pub last_ordered_lane: usize,
    /// How many atomics in a row gave the kernel a value and changed nothing.
    pub idle_atomics: u32,
    /// What each lane has printed.
    pub printed: Vec<String>,
}

/// Room for what an access works out for each lane, which would take time to make anew.
pub struct Scratch {
    /// Where its bytes lie in their allocation.
    pub positions: Row<u32>,
    pub changed: Row<bool>,
    pub words: Row<u32>,
}

impl<'a> Machine<'a> {
    /// `buffers` take the place of the arguments' own bytes, where they have any. Without them, the machine is for a
    /// few groups, and leaves no buffers. At least `least_together` lanes run together.
    pub fn new(
        code: &'a Code,
        range: &'a Range,
        arguments: &[Argument],
        mut buffers: Option<&mut Buffers>,
        least_together: usize,
    ) -> Result<Self, Halt> {
        let has_barriers = code.has(|op| matches!(op, Op::Barrier { .. }));
        let has_warp_operations = code.has(|op| matches!(op, Op::Warp(_)));
        let items = volume(range.group) as usize;
        let together = most_together(code).max(least_together).max(if has_warp_operations { WARP_LANES } else { 1 });
        let slots = if has_barriers { items } else { items.min(together) };
        let register_lanes = if has_barriers { items } else { 1 };
        let mut memory = Memory::new(REGISTER_BYTES * code.registers.len() as u64 * register_lanes as u64)?;
        for object in &code.objects {
            memory.add(object.clone(), Contents::Unset, slots)?;
        }
        let mut first_registers = code.registers.clone();
        for (index, (parameter, argument)) in code.parameters.iter().zip(arguments).enumerate() {
            let contents = match (argument, &mut buffers) {
                (Argument::Local(_), _) => Contents::Unset,
                (Argument::Value(bytes), _) => Contents::Whole(bytes.clone()),
                (Argument::Buffer(bytes), None) if bytes.len() > MOST_BYTES_COPIED_FOR_FEW_GROUPS => {
                    Contents::OnDemand(bytes.clone())
                }
                (Argument::Buffer(bytes) | Argument::Image(bytes, _), buffers) => {
                    let held = buffers.as_mut().and_then(|buffers| buffers.get_mut(index)?.take());
                    Contents::Whole(held.unwrap_or_else(|| bytes.to_vec()))
                }
            };
            first_registers[parameter.register as usize].value.bits =
                add_argument(&mut memory, parameter, argument, contents)?;
        }
        Ok(Self {
            code,
            range,
            memory,
            has_buffer: arguments.iter().map(|argument| argument.buffer().is_some()).collect(),
            first_registers,
            has_barriers,
            has_warp_operations,
            needs_warps_in_turn: code.has_warp_barriers()
                || (has_warp_operations && code.has(|op| matches!(op, Op::Print(_)))),
            together,
            slot_mask: if has_barriers { usize::MAX } else { together - 1 },
            order: Order::Lockstep,
            group: (group_count(range) > 0).then(|| Group::nth(range, 0)),
            local_ids: Default::default(),
            ids_of_shape: [0; 3],
            steps_left: Budget::default().group_steps,
            steps_taken: 0,
            running: Running::default(),
            scratch: Box::new(Scratch { positions: [0; LANES], changed: [false; LANES], words: [0; LANES] }),
            order_has_mattered: false,
            can_undo: false,
            activity: Activity::default(),
            is_checking: false,
            race_checker: None,
            events: None,
            cost_counter: None,
            survey: None,
            result: KernelRun::default(),
        })
    }

    pub fn start_checking(&mut self) {
        self.is_checking = true;
        self.race_checker = Some(RaceChecker::new(self.code, self.range, &self.memory, &self.first_registers));
    }

    /// Puts the buffers back as they were at the start, and forgets all that has happened since.
    pub fn undo(&mut self) {
        for allocation in &mut self.memory.allocations {
            allocation.undo();
        }
        self.can_undo = false;
        self.steps_taken = 0;
        self.activity = Activity::default();
        self.result = KernelRun::default();
        if self.is_checking {
            self.start_checking();
        }
    }

    pub fn running_group(&self) -> &Group {
        self.group.as_ref().expect("no instruction runs in an empty launch")
    }

    /// In the order of their numbers.
    pub fn objects(&self) -> Vec<Object> {
        self.memory.objects().cloned().collect()
    }

    /// The numbers of the arguments' objects, which follow the null pointer's and the variables'.
    pub fn argument_objects(&self) -> std::ops::Range<usize> {
        let first = 1 + self.code.objects.len();
        first..first + self.has_buffer.len()
    }

    /// The run has no buffers. They come beside it.
    pub fn finish(mut self) -> (KernelRun, Buffers) {
        self.result.rank_findings();
        let mut buffers = Vec::new();
        for (object, has_buffer) in self.argument_objects().zip(self.has_buffer) {
            buffers.push(has_buffer.then(|| std::mem::take(&mut self.memory.allocations[object].bytes)));
        }
        (self.result, buffers)
    }
}

fn most_together(code: &Code) -> usize {
    let private = code.objects.iter().filter(|object| object.space == Space::Private);
    let private_bytes: u64 = private.map(|object| u64::from(object.bytes)).sum();
    let fitting = (PRIVATE_BYTES_TOGETHER / private_bytes.max(1)).clamp(1, LANES as u64);
    1 << fitting.ilog2()
}

/// Gives the pointer to the argument's bytes.
fn add_argument(
    memory: &mut Memory,
    parameter: &Parameter,
    argument: &Argument,
    contents: Contents,
) -> Result<u64, Halt> {
    let bytes = match argument {
        Argument::Value(bytes) => bytes.len() as u32,
        Argument::Buffer(bytes) | Argument::Image(bytes, _) => bytes.len() as u32,
        Argument::Local(bytes) => *bytes,
    };
    let mut object = parameter.buffer.clone().unwrap_or_else(|| Object::unnamed(Space::Constant, &Type::Void));
    if let Some(shape) = argument.image() {
        object = object.holding_image(shape);
    }
    memory.add(Object { bytes, ..object }, contents, 1)
}
