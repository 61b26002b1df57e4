//! Lowers expressions, and the reads and writes of places.
//!
//! A value is a register for each lane. The value of an array or a struct is its pointer.

use ndrange_compiler::arithmetic::{Binary, Conversion};
use ndrange_compiler::builtins::{Builtin, Formula};
use ndrange_compiler::ir::{Expression, Node, Place};
use ndrange_compiler::types::{Scalar, Space, Type};
use ndrange_findings::Verb;

use super::state::{Lowering, Purpose, scalar_of};
use crate::blocks::{Probe, ProbedAccess};
use crate::bytecode::{Op, Operands, Register, Splice, Storage};

/// No instruction of a GPU moves more bytes for one lane.
const WIDEST_ACCESS: u32 = 16;

impl Lowering<'_> {
    /// Lowers an expression that has one lane.
    pub fn scalar(&mut self, expression: &Expression) -> Register {
        self.lanes(expression)[0]
    }

    pub fn lanes(&mut self, expression: &Expression) -> Vec<Register> {
        let ty = &expression.ty;
        match &*expression.node {
            Node::Constant(lanes) => lanes.iter().map(|&bits| self.constant(bits)).collect(),
            Node::Read(Place::Deref(address))
                if matches!(ty, Type::Number(_, 1)) && self.purpose == Purpose::Running =>
            {
                let pointer = self.scalar(address);
                let to = self.new_register();
                self.emit_fused(address, Op::Load { scalar: scalar_of(ty), to, pointer, displacement: 0 });
                vec![to]
            }
            Node::Read(place) => self.read(place, ty),
            Node::Address(variable) => match self.storage_of_variable(*variable) {
                Storage::Memory(pointer) => vec![pointer],
                Storage::Registers(_) => unreachable!("a variable whose address is taken lives in memory"),
            },
            Node::Offset(pointer, index, stride) => {
                let pointer = self.scalar(pointer);
                let index = self.scalar(index);
                vec![self.compute(|to| Op::Offset { to, pointer, index, stride: *stride as i32 })]
            }
            Node::Binary(operator, left, right) => {
                let scalar = scalar_of(&left.ty);
                let pairs = self.lanes(left).into_iter().zip(self.lanes(right));
                pairs.map(|(left, right)| self.binary(*operator, scalar, left, right)).collect()
            }
            Node::Convert(value, how) => self.convert(value, ty, *how),
            Node::Reinterpret(value) => self.reinterpret(value, ty),
            Node::Swizzle(value, lanes) => self.swizzle(value, lanes),
            Node::Compose(parts) => parts.iter().flat_map(|part| self.lanes(part)).collect(),
            Node::Builtin(builtin, arguments) => self.builtin(builtin, arguments, ty),
            Node::BufferBytes(parameter) => {
                let pointer = self.read(&Place::Variable(*parameter), self.type_of(*parameter))[0];
                vec![self.compute(|to| Op::ObjectSize { to, pointer })]
            }
            Node::WorkItem(query, axis) => {
                let axis = self.scalar(axis);
                vec![self.compute(|to| Op::WorkItem { query: *query, to, axis })]
            }
        }
    }

    pub fn binary(&mut self, operator: Binary, scalar: Scalar, left: Register, right: Register) -> Register {
        self.compute(|to| Op::Binary { operator, scalar, operands: Operands { to, left, right } })
    }

    fn convert(&mut self, value: &Expression, ty: &Type, how: Conversion) -> Vec<Register> {
        let mut results = Vec::new();
        for from in self.lanes(value) {
            let to = self.new_register();
            let op = if value.ty.target().is_some() {
                Op::AddressOf { to, pointer: from }
            } else if ty.target().is_some() {
                Op::PointerTo { to, address: from }
            } else {
                Op::Convert { source: scalar_of(&value.ty), target: scalar_of(ty), how, to, from }
            };
            self.emit(op);
            results.push(to);
        }
        results
    }

    /// Puts each lane of the result together from the lanes of the value that its bytes lie in.
    fn reinterpret(&mut self, value: &Expression, ty: &Type) -> Vec<Register> {
        let source = scalar_of(&value.ty);
        let target = scalar_of(ty);
        let source_lanes = self.lanes(value);
        let zero = self.constant(0);
        let mut results = Vec::new();
        for lane in 0..u32::from(ty.lanes()) {
            let bytes = lane * target.size()..(lane + 1) * target.size();
            let mut onto = zero;
            for byte in bytes.step_by(source.size() as usize) {
                // A vector of three has the bytes of four.
                let from = source_lanes.get((byte / source.size()) as usize).copied().unwrap_or(zero);
                let right_shift = (byte % source.size() * u8::BITS) as u8;
                let left_shift = (byte % target.size() * u8::BITS) as u8;
                onto =
                    self.compute(|to| Op::Splice(Splice { source, target, right_shift, left_shift, to, from, onto }));
            }
            results.push(onto);
        }
        results
    }

    /// Of a vector in memory, only the lanes that are wanted are read.
    fn swizzle(&mut self, value: &Expression, lanes: &[u8]) -> Vec<Register> {
        let vector = match &*value.node {
            Node::Read(place) if value.ty.lanes() > 1 => match self.storage_of(place) {
                Storage::Memory(pointer) => {
                    self.probe_access(place, pointer, Verb::Reads, &value.ty, Some(lanes));
                    return lanes.iter().map(|&lane| self.load_lane(pointer, &value.ty, lane)).collect();
                }
                Storage::Registers(registers) => registers,
            },
            _ => self.lanes(value),
        };
        lanes.iter().map(|&lane| vector[usize::from(lane)]).collect()
    }

    fn builtin(&mut self, builtin: &'static Builtin, arguments: &[Expression], ty: &Type) -> Vec<Register> {
        let scalar = scalar_of(&arguments[0].ty);
        let arguments = Vec::from_iter(arguments.iter().map(|argument| self.lanes(argument)));
        let mut results = Vec::new();
        for lane in 0..ty.lanes() {
            let inputs = match builtin.formula {
                // Each lane of such a result depends on every lane of the arguments.
                Formula::Geometric(_) => arguments.concat().into(),
                _ => arguments.iter().map(|lanes| lanes[usize::from(lane)]).collect(),
            };
            results.push(self.builtin_lane(builtin, scalar, lane, inputs));
        }
        results
    }

    fn builtin_lane(
        &mut self,
        builtin: &'static Builtin,
        scalar: Scalar,
        lane: u8,
        inputs: Box<[Register]>,
    ) -> Register {
        let fits_i64 = !scalar.is_float() && scalar != Scalar::ULong;
        let (least, most) = match builtin.name {
            "clamp" if fits_i64 => (inputs[1], inputs[2]),
            "max" if fits_i64 => (inputs[1], self.constant(i64::MAX as u64)),
            "min" if fits_i64 => (self.constant(i64::MIN as u64), inputs[1]),
            _ => return self.compute(|to| Op::Builtin { builtin, scalar, lane, to, inputs }),
        };
        self.compute(|to| Op::Clamp { to, from: inputs[0], least, most })
    }

    fn storage_of(&mut self, place: &Place) -> Storage {
        match place {
            Place::Deref(pointer) => Storage::Memory(self.scalar(pointer)),
            Place::Variable(variable) => self.storage_of_variable(*variable),
        }
    }

    pub fn read(&mut self, place: &Place, ty: &Type) -> Vec<Register> {
        match self.storage_of(place) {
            Storage::Registers(registers) => registers,
            Storage::Memory(pointer) => {
                self.probe_access(place, pointer, Verb::Reads, ty, None);
                self.load(pointer, ty)
            }
        }
    }

    pub fn load(&mut self, pointer: Register, ty: &Type) -> Vec<Register> {
        if ty.is_aggregate() {
            return vec![pointer];
        }
        (0..ty.lanes()).map(|lane| self.load_lane(pointer, ty, lane)).collect()
    }

    fn load_lane(&mut self, pointer: Register, ty: &Type, lane: u8) -> Register {
        let scalar = scalar_of(ty);
        let displacement = u32::from(lane) * scalar.size();
        let value = self.compute(|to| Op::Load { scalar, to, pointer, displacement });
        // In memory, a pointer is its address.
        if ty.target().is_some() { self.compute(|to| Op::PointerTo { to, address: value }) } else { value }
    }

    /// `lanes` picks the lanes of a vector that take the values. Without it, all do.
    pub fn write(&mut self, place: &Place, ty: &Type, lanes: Option<&[u8]>, values: &[Register]) {
        let lane_of = |index: usize| lanes.map_or(index as u8, |lanes| lanes[index]);
        match self.storage_of(place) {
            Storage::Memory(pointer) => {
                self.probe_access(place, pointer, Verb::Writes, ty, lanes);
                if ty.is_aggregate() {
                    self.emit(Op::Copy { to: pointer, from: values[0], ty: ty.clone() });
                    return;
                }
                for (index, &value) in values.iter().enumerate() {
                    self.store_lane(pointer, ty, lane_of(index), value);
                }
            }
            Storage::Registers(registers) => {
                let mut values = values.to_vec();
                // In `v = v.yx`, a lane must be read before another overwrites it.
                if values.len() > 1 && values.iter().any(|value| registers.contains(value)) {
                    for value in &mut values {
                        *value = self.compute(|to| Op::Move { to, from: *value });
                    }
                }
                for (index, from) in values.into_iter().enumerate() {
                    self.emit(Op::Move { to: registers[usize::from(lane_of(index))], from });
                }
            }
        }
    }

    fn store_lane(&mut self, pointer: Register, ty: &Type, lane: u8, value: Register) {
        let scalar = scalar_of(ty);
        let from = if ty.target().is_some() { self.compute(|to| Op::AddressOf { to, pointer: value }) } else { value };
        self.emit(Op::Store { scalar, from, pointer, displacement: u32::from(lane) * scalar.size() });
    }

    /// A whole value moves in as few requests as its alignment allows, and chosen lanes of a vector one by one.
    fn probe_access(&mut self, place: &Place, pointer: Register, verb: Verb, ty: &Type, lanes: Option<&[u8]>) {
        if !self.may_be_shared(place) {
            return;
        }
        if let Some(lanes) = lanes {
            let bytes = scalar_of(ty).size();
            for &lane in lanes {
                let access = ProbedAccess { verb, first_byte: u32::from(lane) * bytes, bytes, requests: 1 };
                self.emit_probe(pointer, Probe::Access(access));
            }
        } else {
            let bytes = ty.alignment().min(WIDEST_ACCESS);
            let access = ProbedAccess { verb, first_byte: 0, bytes, requests: ty.size() / bytes };
            self.emit_probe(pointer, Probe::Access(access));
        }
    }

    /// Whether the place may lie in global or local memory.
    fn may_be_shared(&self, place: &Place) -> bool {
        let space = match place {
            Place::Deref(pointer) => pointer.ty.target().map(|target| target.space),
            Place::Variable(variable) => Some(self.program.variables[*variable].qualified.space),
        };
        matches!(space, Some(Space::Global | Space::Local | Space::Generic))
    }
}
