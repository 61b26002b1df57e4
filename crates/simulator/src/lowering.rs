//! From the IR to the simulator's instructions. A vector becomes one register for each lane.

use ndrange_compiler::arithmetic::{Binary, wrapped};
use ndrange_compiler::builtins::{Builtin, Formula};
use ndrange_compiler::ir::{Action, Block, Expression, Function, Handle, Node, Place, Program, Statement, Variable};
use ndrange_compiler::types::{Qualified, Scalar, Space, Type};
use ndrange_findings::{UnsetSource, Verb};
use ndrange_source::Line;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::blocks::Noted;
use crate::bytecode::{Code, Home, ImageCall, Named, Object, Op, Origin, Parameter, Print, Register, Unset, Value};
use crate::memory::POISON;

struct Lowering<'a> {
    program: &'a Program,
    code: Code,
    homes: Vec<Option<Home>>,
    constants: FxHashMap<u64, Register>,
    /// The label and link register of each function that is called, and those still to lower.
    functions: FxHashMap<Handle<Function>, (u32, Register)>,
    waiting: Vec<Handle<Function>>,
    link: Register,
    breaks: Vec<u32>,
    continues: Vec<u32>,
    line: Line,
    origins: FxHashMap<Handle<Variable>, usize>,
    results: FxHashSet<Handle<Variable>>,
    purpose: Purpose,
    /// Of the function that is being lowered, as `BasicBlock` has it.
    rank: u32,
}

/// Stepping and counting need instructions of their own, which would only slow a plain run.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Running,
    Stepping,
    Counting,
}

/// No instruction of a GPU moves more for one lane.
const WIDEST_ACCESS: u32 = 16;

fn is_shared(place: &Place, program: &Program) -> bool {
    let space = match place {
        Place::Behind(pointer) => pointer.ty.target().map(|target| target.space),
        Place::Variable(variable) => Some(program.variables[*variable].of.space),
    };
    matches!(space, Some(Space::Global | Space::Local | Space::Generic))
}

/// Pointers take the room of a `uint`.
fn scalar_of(ty: &Type) -> Scalar {
    ty.number().map_or(Scalar::UInt, |(scalar, _)| scalar)
}

pub fn lower(program: &Program, kernel: Handle<Function>, purpose: Purpose) -> Code {
    let origins = Vec::from([UnsetSource::Unnamed, UnsetSource::IdleLane].map(|source| Origin {
        source,
        is_array: false,
        is_local: false,
    }));
    let mut lowering = Lowering {
        program,
        code: Code {
            labels: vec![0; program.labels.len()],
            origins,
            dialect: program.dialect,
            zeroes_local: program.is_wgsl(),
            ..Code::default()
        },
        homes: vec![None; program.variables.len()],
        constants: FxHashMap::default(),
        functions: FxHashMap::default(),
        waiting: Vec::new(),
        link: 0,
        breaks: Vec::new(),
        continues: Vec::new(),
        line: program.functions[kernel].span.line,
        origins: FxHashMap::default(),
        results: program.functions.values().filter_map(|function| function.result).collect(),
        purpose,
        rank: u32::MAX,
    };
    lowering.block(&program.constants);
    lowering.emit(Op::End);
    lowering.entry(kernel);
    let ranks: FxHashMap<_, _> = program.callees_first(kernel).into_iter().zip(0..).collect();
    lowering.code.functions = vec![0..0; ranks.len()];
    while let Some(function) = lowering.waiting.pop() {
        let (label, link) = lowering.functions[&function];
        lowering.link = link;
        lowering.rank = ranks[&function];
        let start = lowering.code.ops.len();
        lowering.place(label);
        if let Some(result) = program.functions[function].result {
            lowering.forget(result);
        }
        if let Some(body) = &program.functions[function].body {
            lowering.block(body);
        }
        lowering.emit(Op::Return { link });
        lowering.code.functions[lowering.rank as usize] = start..lowering.code.ops.len();
    }
    lowering.code
}

impl Lowering<'_> {
    /// Each work-item gets its own copy of the arguments, since it may change them.
    fn entry(&mut self, kernel: Handle<Function>) {
        self.code.entry = self.code.ops.len() as u32;
        self.start_block();
        for &variable in &self.program.functions[kernel].parameters {
            let register = self.register();
            let declared = &self.program.variables[variable];
            let buffer = declared.of.ty.target().map(|target| self.object(variable, target));
            let value = if buffer.is_some() { vec![register] } else { self.load(register, &declared.of.ty) };
            self.store(&Place::Variable(variable), &declared.of.ty, None, &value);
            self.code.parameters.push(Parameter { buffer, register });
        }
        self.call(kernel);
        self.emit(Op::End);
    }

    fn emit(&mut self, op: Op) {
        let is_counting = self.purpose == Purpose::Counting;
        let ends_block = is_counting
            && matches!(
                op,
                Op::JumpIfZero { .. } | Op::Call { .. } | Op::Barrier { .. } | Op::Jump { .. } | Op::Return { .. }
            );
        if is_counting {
            self.count(&op);
        }
        self.code.ops.push(op.specialised());
        self.code.lines.push(self.line);
        if ends_block {
            self.start_block();
        }
    }

    /// Emits the last use of the value that `operand` has just been lowered to.
    fn emit_using(&mut self, operand: &Expression, op: Op) {
        let is_computed =
            matches!(*operand.node, Node::Offset(..) | Node::Binary(..)) && self.purpose == Purpose::Running;
        match self.code.ops.last_mut().filter(|_| is_computed).and_then(|last| last.fused_with(&op).zip(Some(last))) {
            Some((fused, last)) => *last = fused,
            None => self.emit(op),
        }
    }

    /// What only the simulator needs, such as a move between registers, is no instruction of a GPU.
    fn count(&mut self, op: &Op) {
        let blocks = &mut self.code.blocks;
        let line = self.line;
        match *op {
            Op::Binary { operator, .. } if operator.gives_truth() => blocks.count(line, |_| {}),

            Op::Builtin { builtin, .. } if ["fma", "mad"].contains(&builtin.name) => {
                blocks.count(line, |work| work.float_operations += 2)
            }
            Op::Binary { scalar, .. } | Op::Builtin { scalar, .. } if scalar.is_float() => {
                blocks.count(line, |work| work.float_operations += 1)
            }
            Op::Binary { .. } | Op::Clamp { .. } | Op::Builtin { .. } => {
                blocks.count(line, |work| work.integer_operations += 1)
            }
            Op::Barrier { .. } => blocks.count(line, |work| work.barriers += 1),
            Op::Load { .. }
            | Op::Store { .. }
            | Op::Copy { .. }
            | Op::Atomic { .. }
            | Op::WorkItem { .. }
            | Op::Warp { .. }
            | Op::Image(_)
            | Op::JumpIfZero { .. } => blocks.count(line, |_| {}),
            _ => {}
        }
    }

    fn start_block(&mut self) {
        if self.purpose == Purpose::Counting {
            let block = self.code.blocks.start(self.rank);
            self.emit(Op::Enter { block });
        }
    }

    fn note(&mut self, value: Register, noted: Noted) {
        if self.purpose == Purpose::Counting {
            self.code.blocks.note(self.line, noted);
            self.emit(Op::Note { value });
        }
    }

    /// A whole value moves in as few requests as its alignment allows, and chosen lanes of a vector one by one.
    fn note_access(&mut self, place: &Place, pointer: Register, verb: Verb, ty: &Type, lanes: Option<&[u8]>) {
        if !is_shared(place, self.program) {
            return;
        }
        let bytes = if lanes.is_some() { scalar_of(ty).size() } else { ty.alignment().min(WIDEST_ACCESS) };
        let parts = if lanes.is_some() { 1 } else { ty.size() / bytes };
        for &lane in lanes.unwrap_or(&[0]) {
            self.note(pointer, Noted::Access { verb, first_byte: u32::from(lane) * bytes, bytes, parts });
        }
    }

    fn register(&mut self) -> Register {
        self.code.registers.push(Value::default());
        self.code.registers.len() as Register - 1
    }

    /// Emits an op that writes a new register.
    fn compute(&mut self, op: impl FnOnce(Register) -> Op) -> Register {
        let to = self.register();
        self.emit(op(to));
        to
    }

    fn constant(&mut self, bits: u64) -> Register {
        *self.constants.entry(bits).or_insert_with(|| {
            self.code.registers.push(Value { bits, unset: Unset::NONE });
            self.code.registers.len() as Register - 1
        })
    }

    fn label(&mut self) -> u32 {
        self.code.labels.push(0);
        self.code.labels.len() as u32 - 1
    }

    fn place(&mut self, label: u32) {
        self.code.labels[label as usize] = self.code.ops.len() as u32;
        self.start_block();
    }

    fn home(&mut self, place: &Place) -> Home {
        let id = match place {
            Place::Behind(pointer) => return Home::Memory(self.lane(pointer)),
            Place::Variable(id) => *id,
        };
        if let Some(home) = &self.homes[id.index()] {
            return home.clone();
        }
        let variable = &self.program.variables[id];
        let home = if variable.in_memory() {
            let object = self.object(id, &variable.of);
            self.code.objects.push(object);
            Home::Memory(self.constant((self.code.objects.len() as u64) << 32))
        } else {
            let first = self.code.registers.len();
            let lanes = usize::from(variable.of.ty.lanes());
            let unset = self.unset_value(id);
            self.code.registers.resize(first + lanes, unset);
            Home::Registers((first as Register..).take(lanes).collect())
        };
        if self.purpose == Purpose::Stepping && !variable.name.is_empty() && variable.of.space == Space::Private {
            let name = variable.name.clone();
            let ty = variable.of.ty.clone();
            let lines = variable.lines;
            let is_parameter = self.program.functions.values().any(|function| function.parameters.contains(&id));
            let first_site = self.code.ops.len();
            self.code.variables.push(Named { name, ty, home: home.clone(), lines, is_parameter, first_site });
        }
        self.homes[id.index()].insert(home).clone()
    }

    /// The number under which findings name this variable.
    fn origin(&mut self, id: Handle<Variable>, is_array: bool, space: Space) -> usize {
        let program = self.program;
        let origins = &mut self.code.origins;
        let source = match program.variables[id].name.clone() {
            name if !name.is_empty() => UnsetSource::Variable(name),
            _ if self.results.contains(&id) => UnsetSource::FunctionResult,
            _ => return 0,
        };
        if origins.len() == Unset::MAX_ORIGINS {
            return 0;
        }
        *self.origins.entry(id).or_insert_with(|| {
            origins.push(Origin { source, is_array, is_local: space == Space::Local });
            origins.len() - 1
        })
    }

    /// For a parameter that points to a buffer, `of` is the buffer's element.
    fn object(&mut self, id: Handle<Variable>, of: &Qualified) -> Object {
        let variable = &self.program.variables[id];
        let plain = Object::plain(of.space.of_buffer(), of.ty.clone());
        let is_array = plain.is_array || variable.of != *of;
        Object {
            name: variable.name.clone(),
            is_array,
            is_const: of.is_const,
            origin: self.origin(id, is_array, of.space),
            ..plain
        }
    }

    /// An integer is kept small, so that a loop that starts from it ends and the mistake can be reported.
    fn unset_value(&mut self, id: Handle<Variable>) -> Value {
        let scalar = scalar_of(&self.program.variables[id].of.ty);
        let bits = if scalar.is_float() { u64::from_le_bytes([POISON; 8]) } else { POISON.into() };
        Value { bits: wrapped(scalar, bits), unset: Unset::new(self.origin(id, false, Space::Private), 0) }
    }

    fn forget(&mut self, id: Handle<Variable>) {
        match self.home(&Place::Variable(id)) {
            Home::Memory(pointer) => self.emit(Op::Reset { pointer, zeros: false }),
            Home::Registers(registers) => {
                let from = self.register();
                self.code.registers[from as usize] = self.unset_value(id);
                registers.into_iter().for_each(|to| self.emit(Op::Move { to, from }));
            }
        }
    }

    /// An aggregate's value is its pointer.
    fn load(&mut self, pointer: Register, ty: &Type) -> Vec<Register> {
        if ty.is_aggregate() {
            return vec![pointer];
        }
        let scalar = scalar_of(ty);
        let load = |lane: u8| {
            let value = self.compute(|to| Op::Load { scalar, to, pointer, extra: u32::from(lane) * scalar.size() });
            if ty.target().is_some() { self.compute(|to| Op::PointerTo { to, address: value }) } else { value }
        };
        (0..ty.lanes()).map(load).collect()
    }

    fn read(&mut self, place: &Place, ty: &Type) -> Vec<Register> {
        match self.home(place) {
            Home::Registers(registers) => registers,
            Home::Memory(pointer) => {
                self.note_access(place, pointer, Verb::Reads, ty, None);
                self.load(pointer, ty)
            }
        }
    }

    fn store(&mut self, place: &Place, ty: &Type, lanes: Option<&[u8]>, values: &[Register]) {
        let lane = |index: usize| lanes.map_or(index, |lanes| lanes[index].into());
        let home = self.home(place);
        if let Home::Memory(pointer) = home {
            self.note_access(place, pointer, Verb::Writes, ty, lanes);
        }
        match home {
            Home::Memory(to) if ty.is_aggregate() => self.emit(Op::Copy { to, from: values[0], ty: ty.clone() }),
            Home::Memory(pointer) => {
                for (index, &value) in values.iter().enumerate() {
                    let from = if ty.target().is_some() {
                        self.compute(|to| Op::AddressOf { to, pointer: value })
                    } else {
                        value
                    };
                    let scalar = scalar_of(ty);
                    self.emit(Op::Store { scalar, from, pointer, extra: lane(index) as u32 * scalar.size() });
                }
            }
            Home::Registers(registers) => {
                // In `v = v.yx`, a lane must be read before another overwrites it.
                let overlaps = values.len() > 1 && values.iter().any(|value| registers.contains(value));
                let saved = |&from: &Register| if overlaps { self.compute(|to| Op::Move { to, from }) } else { from };
                for (index, from) in values.iter().map(saved).collect::<Vec<_>>().into_iter().enumerate() {
                    self.emit(Op::Move { to: registers[lane(index)], from });
                }
            }
        }
    }

    /// Saves a move, if the last instruction computed `value` and can leave it in the variable instead.
    fn redirect(&mut self, value: Register, place: &Place) -> bool {
        let Place::Variable(_) = place else { return false };
        let Home::Registers(registers) = self.home(place) else { return false };
        let result = self.code.ops.last_mut().and_then(Op::result_mut).filter(|result| **result == value);
        result.map(|result| *result = registers[0]).is_some()
    }

    fn copy_variable(&mut self, to: Handle<Variable>, from: Handle<Variable>) {
        let ty = &self.program.variables[to].of.ty;
        let value = self.read(&Place::Variable(from), ty);
        self.store(&Place::Variable(to), ty, None, &value);
    }

    fn lane(&mut self, expression: &Expression) -> Register {
        self.lanes(expression)[0]
    }

    fn lanes(&mut self, expression: &Expression) -> Vec<Register> {
        let scalar = scalar_of(&expression.ty);
        match &*expression.node {
            Node::Constant(lanes) => lanes.iter().map(|&bits| self.constant(bits)).collect(),
            Node::Read(Place::Behind(address))
                if matches!(expression.ty, Type::Number(_, 1)) && self.purpose == Purpose::Running =>
            {
                let pointer = self.lane(address);
                let to = self.register();
                self.emit_using(address, Op::Load { scalar, to, pointer, extra: 0 });
                vec![to]
            }
            Node::Read(place) => self.read(place, &expression.ty),
            Node::Address(variable) => match self.home(&Place::Variable(*variable)) {
                Home::Memory(pointer) => vec![pointer],
                Home::Registers(_) => unreachable!("a variable whose address is taken lives in memory"),
            },
            Node::Offset(pointer, index, stride) => {
                let pointer = self.lane(pointer);
                let index = self.lane(index);
                vec![self.compute(|to| Op::Offset { to, pointer, index, stride: *stride as i32 })]
            }
            &Node::Binary(operator, ref left, ref right) => {
                let scalar = scalar_of(&left.ty);
                let pairs = self.lanes(left).into_iter().zip(self.lanes(right));
                pairs.map(|(left, right)| self.compute(|to| Op::Binary { operator, scalar, to, left, right })).collect()
            }
            &Node::Convert(ref value, how) => {
                let types = [scalar_of(&value.ty), scalar];
                let from_lanes = self.lanes(value);
                let op = |to, from| match (value.ty.target(), expression.ty.target()) {
                    (Some(_), _) => Op::AddressOf { to, pointer: from },
                    (_, Some(_)) => Op::PointerTo { to, address: from },
                    _ => Op::Convert { types, how, to, from },
                };
                from_lanes.into_iter().map(|from| self.compute(|to| op(to, from))).collect()
            }
            Node::Reinterpret(value) => self.reinterpret(value, scalar, expression.ty.lanes()),
            Node::Swizzle(value, lanes) => self.swizzle(value, lanes),
            Node::Compose(parts) => parts.iter().flat_map(|part| self.lanes(part)).collect(),
            &Node::Builtin(builtin, ref arguments) => {
                let scalar = scalar_of(&arguments[0].ty);
                let values = arguments.iter().map(|argument| self.lanes(argument)).collect::<Vec<_>>();
                let apply = |lane: u8| {
                    let inputs = match builtin.formula {
                        Formula::Geometric(_) => values.concat().into(),
                        _ => values.iter().map(|lanes| lanes[usize::from(lane)]).collect(),
                    };
                    self.builtin(builtin, scalar, lane, inputs)
                };
                (0..expression.ty.lanes()).map(apply).collect()
            }
            &Node::BufferBytes(parameter) => {
                let pointer = self.read(&Place::Variable(parameter), &self.program.variables[parameter].of.ty)[0];
                vec![self.compute(|to| Op::Bytes { to, pointer })]
            }
            &Node::WorkItem(query, ref axis) => {
                let axis = self.lane(axis);
                vec![self.compute(|to| Op::WorkItem { query, to, axis })]
            }
        }
    }

    fn builtin(&mut self, builtin: &'static Builtin, scalar: Scalar, lane: u8, inputs: Box<[Register]>) -> Register {
        let is_small_integer = !scalar.is_float() && scalar != Scalar::ULong;
        let bounds = match builtin.name {
            "clamp" if is_small_integer => [inputs[1], inputs[2]],
            "max" if is_small_integer => [inputs[1], self.constant(i64::MAX as u64)],
            "min" if is_small_integer => [self.constant(i64::MIN as u64), inputs[1]],
            _ => return self.compute(|to| Op::Builtin { builtin, scalar, lane, to, inputs }),
        };
        self.compute(|to| Op::Clamp { to, from: inputs[0], bounds })
    }

    /// Of a vector in memory, only the lanes that are wanted are read.
    fn swizzle(&mut self, value: &Expression, lanes: &[u8]) -> Vec<Register> {
        let scalar = scalar_of(&value.ty);
        let all = match &*value.node {
            Node::Read(place) if value.ty.lanes() > 1 => match self.home(place) {
                Home::Memory(pointer) => {
                    self.note_access(place, pointer, Verb::Reads, &value.ty, Some(lanes));
                    let load = |&lane: &u8| {
                        self.compute(|to| Op::Load { scalar, to, pointer, extra: u32::from(lane) * scalar.size() })
                    };
                    return lanes.iter().map(load).collect();
                }
                Home::Registers(registers) => registers,
            },
            _ => self.lanes(value),
        };
        lanes.iter().map(|&lane| all[usize::from(lane)]).collect()
    }

    fn reinterpret(&mut self, value: &Expression, scalar: Scalar, lanes: u8) -> Vec<Register> {
        let types = [scalar_of(&value.ty), scalar];
        let sources = self.lanes(value);
        let zero = self.constant(0);
        let [from_size, size] = types.map(Scalar::size);
        let gather = |lane: u32| {
            (lane * size..(lane + 1) * size).step_by(from_size as usize).fold(zero, |onto, byte| {
                let from = sources.get((byte / from_size) as usize).copied().unwrap_or(zero);
                let [right, left] = [from_size, size].map(|size| (byte % size * 8) as u8);
                self.compute(|to| Op::Splice { types, right, left, to, from, onto })
            })
        };
        (0..lanes.into()).map(gather).collect()
    }

    fn call(&mut self, function: Handle<Function>) {
        if !self.functions.contains_key(&function) {
            let entry = (self.label(), self.register());
            self.functions.insert(function, entry);
            self.waiting.push(function);
        }
        let (label, link) = self.functions[&function];
        self.emit(Op::Call { label, link });
    }

    fn block(&mut self, block: &Block) {
        for statement in block {
            self.line = statement.line;
            if self.purpose == Purpose::Stepping && !matches!(statement.action, Action::Loop { .. } | Action::Label(_))
            {
                self.emit(Op::Line { new_turn: false });
            }
            self.action(&statement.action);
        }
    }

    fn action(&mut self, action: &Action) {
        match action {
            Action::Store { place, lanes, value } => {
                let first_new = self.code.registers.len() as Register;
                let values = self.lanes(value);
                let is_new = matches!(values[..], [only] if only >= first_new);
                if !(is_new && lanes.is_none() && self.redirect(values[0], place)) {
                    self.store(place, &value.ty, lanes.as_deref(), &values);
                }
            }
            // This is how a loop tests its condition.
            Action::If { condition, then, otherwise }
                if then.is_empty()
                    && matches!(otherwise[..], [Statement { action: Action::Break, .. }])
                    && self.purpose == Purpose::Running =>
            {
                let test =
                    Op::JumpIfZero { condition: self.lane(condition), label: self.breaks[self.breaks.len() - 1] };
                self.emit_using(condition, test);
            }
            &Action::Clear(variable) => {
                if let Home::Memory(pointer) = self.home(&Place::Variable(variable)) {
                    self.emit(Op::Reset { pointer, zeros: true });
                }
            }
            Action::Call { function, arguments, result } => {
                let callee = &self.program.functions[*function];
                for (argument, &parameter) in arguments.iter().zip(&callee.parameters) {
                    let value = self.lanes(argument);
                    self.store(&Place::Variable(parameter), &argument.ty, None, &value);
                }
                self.call(*function);
                if let Some((to, from)) = result.zip(callee.result) {
                    self.copy_variable(to, from);
                }
            }
            Action::If { condition, then, otherwise } => {
                let truth = self.lane(condition);
                let other = self.label();
                let end = self.label();
                self.note(truth, Noted::Branch);
                self.emit_using(condition, Op::JumpIfZero { condition: truth, label: other });
                self.block(then);
                if !otherwise.is_empty() {
                    self.emit(Op::Jump { label: end });
                }
                self.place(other);
                self.block(otherwise);
                self.place(end);
            }
            Action::Loop { body, continuing } => {
                let line = self.line;
                let [start, next, end] = [(); 3].map(|()| self.label());
                self.breaks.push(end);
                self.continues.push(next);
                self.place(start);
                self.block(body);
                self.place(next);
                if self.purpose == Purpose::Stepping {
                    self.emit(Op::Line { new_turn: true });
                }
                self.block(continuing);
                self.line = line;
                self.emit(Op::Jump { label: start });
                self.place(end);
                self.breaks.pop();
                self.continues.pop();
            }
            Action::Switch { value, cases, body } => {
                let left = self.lane(value);
                let end = self.label();
                for (case, label) in cases.iter().filter_map(|&(case, label)| Some((case?, label.index() as u32))) {
                    let right = self.constant(case);
                    let condition = self.compute(|to| Op::Binary {
                        operator: Binary::NotEqual,
                        scalar: Scalar::Long,
                        to,
                        left,
                        right,
                    });
                    self.note(condition, Noted::Branch);
                    self.emit(Op::JumpIfZero { condition, label });
                }
                self.emit(Op::Jump {
                    label: cases
                        .iter()
                        .find(|(case, _)| case.is_none())
                        .map_or(end, |&(_, label)| label.index() as u32),
                });
                self.breaks.push(end);
                self.block(body);
                self.breaks.pop();
                self.place(end);
            }
            &Action::Label(label) => self.place(label.index() as u32),
            &Action::Goto(label) => self.emit(Op::Jump { label: label.index() as u32 }),
            Action::Break => self.emit(Op::Jump { label: self.breaks[self.breaks.len() - 1] }),
            Action::Continue => self.emit(Op::Jump { label: self.continues[self.continues.len() - 1] }),
            Action::Return => self.emit(Op::Return { link: self.link }),
            &Action::CheckIndex { ref array, ref index, length } => {
                let index = self.lane(index);
                self.emit(Op::CheckIndex { array: array.clone(), index, length });
            }
            &Action::Declare(variable) => self.forget(variable),
            Action::Barrier { fences } => {
                let fences = self.lane(fences);
                self.emit(Op::Barrier { fences });
            }
            &Action::Atomic { operation, ref pointer, ref operands, result } => {
                let pointer = self.lane(pointer);
                let ty = &operands[0].ty;
                let [operand, replacement] = [0, operands.len() - 1].map(|index| self.lane(&operands[index]));
                self.note(pointer, Noted::Access { verb: Verb::Updates, first_byte: 0, bytes: ty.size(), parts: 1 });
                let old = self.compute(|to| Op::Atomic {
                    operation,
                    scalar: scalar_of(ty),
                    to,
                    pointer,
                    operand,
                    replacement,
                });
                self.store(&Place::Variable(result), ty, None, &[old]);
            }
            &Action::Warp { operation, ref operands, result } => {
                let operands = operands.each_ref().map(|operand| self.lane(operand));
                let value = self.compute(|to| Op::Warp { operation, to, operands });
                self.store(&Place::Variable(result), &self.program.variables[result].of.ty, None, &[value]);
            }
            &Action::Image { operation, ref image, ref operands, result } => {
                let image = self.lane(image);
                let inputs = operands.iter().flat_map(|operand| self.lanes(operand)).collect();
                let ty = result.map(|result| &self.program.variables[result].of.ty);
                let outputs = Vec::from_iter((0..ty.map_or(0, Type::lanes)).map(|_| self.register()));
                let has_whole_coordinates = operands.iter().any(|operand| operand.ty == Type::Number(Scalar::Int, 2));
                self.emit(Op::Image(Box::new(ImageCall {
                    operation,
                    image,
                    inputs,
                    outputs: outputs.clone(),
                    has_whole_coordinates,
                })));
                if let Some((result, ty)) = result.zip(ty) {
                    self.store(&Place::Variable(result), ty, None, &outputs);
                }
            }
            Action::Fail => self.emit(Op::Fail),
            Action::Print { format, arguments } => {
                let arguments = arguments.iter().map(|argument| (argument.ty.clone(), self.lanes(argument))).collect();
                self.emit(Op::Print(Box::new(Print { format: format.clone(), arguments })));
            }
        }
    }
}
