//! Lowers expressions, and the reads and writes of places.
//!
//! A value is a register for each lane of its vector. The value of an array or a struct is its pointer.

use ndrange_compiler::arithmetic::Conversion;
use ndrange_compiler::builtins::{self, Builtin};
use ndrange_compiler::ir::{Expression, Node, Place};
use ndrange_compiler::types::{Scalar, Space, Type};
use ndrange_findings::Verb;

use super::state::{Lowering, scalar_of};
use crate::blocks::{Probe, ProbedAccess};
use crate::bytecode::{self, Formula, Op, Storage};
use crate::registers::{Register, Width};

/// No instruction of a GPU moves more bytes for one lane.
const WIDEST_ACCESS: u32 = 16;

impl Lowering<'_> {
    /// Lowers an expression that has one lane.
    pub fn scalar(&mut self, expression: &Expression) -> Register {
        self.lanes(expression)[0]
    }

    pub fn lanes(&mut self, expression: &Expression) -> Vec<Register> {
        let ty = &expression.ty;
        let width = Width::of(ty);
        match &*expression.node {
            Node::Constant(lanes) => lanes.iter().map(|&bits| self.constant(width, bits)).collect(),
            Node::Read(place) => self.read(place, ty),
            Node::Address(variable) => match self.storage_of_variable(*variable) {
                Storage::Memory(pointer) => vec![pointer],
                Storage::Registers(_) => unreachable!("a variable whose address is taken lives in memory"),
            },
            Node::Offset(pointer, index, stride) => vec![self.offset(pointer, index, *stride)],
            Node::Binary(operator, left, right) => {
                let formula = Formula::Binary(*operator, scalar_of(&left.ty));
                let pairs = self.lanes(left).into_iter().zip(self.lanes(right));
                pairs.map(|(left, right)| self.compute(width, formula, &[left, right])).collect()
            }
            Node::Convert(value, how) => self.convert(value, ty, *how),
            Node::Reinterpret(value) => self.reinterpret(value, ty),
            Node::Swizzle(value, lanes) => self.swizzle(value, lanes),
            Node::Compose(parts) => parts.iter().flat_map(|part| self.lanes(part)).collect(),
            Node::Builtin(builtin, arguments) => self.builtin(builtin, arguments, ty),
            Node::BufferBytes(parameter) => {
                let pointer = self.read(&Place::Variable(*parameter), self.type_of(*parameter))[0];
                vec![self.result_of(width, |to| Op::ObjectSize { to, pointer })]
            }
            Node::WorkItem(query, axis) => {
                let axis = self.scalar(axis);
                vec![self.result_of(width, |to| Op::WorkItem { query: *query, to, axis })]
            }
        }
    }

    fn offset(&mut self, pointer: &Expression, index: &Expression, stride: i64) -> Register {
        let pointer = self.scalar(pointer);
        let mut index_register = self.scalar(index);
        let mut index_type = scalar_of(&index.ty);
        // An index wraps round where a pointer does.
        if self.program.semantics().pointer_bits == u32::BITS {
            if index_type.size() == 8 {
                let narrowing =
                    Formula::Convert { source: index_type, target: Scalar::Int, how: Conversion::default() };
                index_register = self.compute(Width::SignedWord, narrowing, &[index_register]);
            }
            index_type = Scalar::Int;
        }
        let formula = Formula::Offset { index: index_type };
        // The place of a member of a variable is known before the kernel runs.
        if let Some(pointer) = self.known_bits(pointer)
            && let Some(index) = self.known_bits(index_register)
        {
            return self.constant(Width::Long, formula.value(&[pointer, index, stride as u64]));
        }
        let stride = self.constant(Width::SignedWord, stride as u64);
        self.compute(Width::Long, formula, &[pointer, index_register, stride])
    }

    fn convert(&mut self, value: &Expression, ty: &Type, mut how: Conversion) -> Vec<Register> {
        let is_from_float = value.ty.scalar().is_some_and(Scalar::is_float) && !scalar_of(ty).is_float();
        how.saturate |= is_from_float && self.program.semantics().conversions_saturate;
        let width = Width::of(ty);
        let mut results = Vec::new();
        for from in self.lanes(value) {
            results.push(if value.ty.target().is_some() {
                self.result_of(width, |to| Op::AddressOf { to, pointer: from, is_stored: false })
            } else if ty.target().is_some() {
                self.result_of(width, |to| Op::PointerTo { to, address: from })
            } else {
                self.compute(
                    width,
                    Formula::Convert { source: scalar_of(&value.ty), target: scalar_of(ty), how },
                    &[from],
                )
            });
        }
        results
    }

    /// Puts each lane of the result together from the lanes of the value that its bytes lie in.
    fn reinterpret(&mut self, value: &Expression, ty: &Type) -> Vec<Register> {
        let source = scalar_of(&value.ty);
        let target = scalar_of(ty);
        let source_lanes = self.lanes(value);
        let zero = self.constant(Width::Word, 0);
        let mut results = Vec::new();
        for lane in 0..u32::from(ty.lanes()) {
            let bytes = lane * target.size()..(lane + 1) * target.size();
            let mut onto = zero;
            for byte in bytes.step_by(source.size() as usize) {
                // A vector of three has the bytes of four.
                let from = source_lanes.get((byte / source.size()) as usize).copied().unwrap_or(zero);
                let right_shift = (byte % source.size() * u8::BITS) as u8;
                let left_shift = (byte % target.size() * u8::BITS) as u8;
                onto = self.compute(
                    Width::of(ty),
                    Formula::Splice { source, target, right_shift, left_shift },
                    &[onto, from],
                );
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
        for component in 0..ty.lanes() {
            let inputs = match builtin.formula {
                // Each lane of such a result depends on every lane of the arguments.
                builtins::Formula::Geometric(_) => arguments.concat(),
                _ => arguments.iter().map(|lanes| lanes[usize::from(component)]).collect(),
            };
            results.push(self.compute(Width::of(ty), Formula::Builtin { builtin, scalar, component }, &inputs));
        }
        results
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

    /// What an access of this type must start at a multiple of.
    pub fn alignment_of(&self, ty: &Type) -> u32 {
        // WGSL has no casts of pointers, so its accesses cannot be misaligned.
        let is_checked = !self.program.has_packed_members && !self.program.semantics().runs_untranslated;
        if is_checked { ty.alignment().min(WIDEST_ACCESS) } else { 1 }
    }

    /// The first lane of a vector answers for the alignment of all.
    fn place_of_lane(&self, pointer: Register, ty: &Type, lane: u8) -> bytecode::Place {
        let scalar = ty.scalar().unwrap_or(Scalar::integer(ty.size(), false));
        let alignment = if lane == 0 { self.alignment_of(ty) } else { 1 };
        bytecode::Place { scalar, pointer, displacement: u32::from(lane) * scalar.size(), alignment }
    }

    fn load_lane(&mut self, pointer: Register, ty: &Type, lane: u8) -> Register {
        let from = self.place_of_lane(pointer, ty, lane);
        let value = self.result_of(Width::of_scalar(from.scalar), |to| Op::Load { to, from });
        // In memory, a pointer is its address.
        if ty.target().is_some() {
            self.result_of(Width::Long, |to| Op::PointerTo { to, address: value })
        } else {
            value
        }
    }

    /// `lanes` picks the lanes of a vector that take the values. Without it, all do.
    pub fn write(&mut self, place: &Place, ty: &Type, lanes: Option<&[u8]>, values: &[Register]) {
        let lane_of = |index: usize| lanes.map_or(index as u8, |lanes| lanes[index]);
        match self.storage_of(place) {
            Storage::Memory(pointer) => {
                self.probe_access(place, pointer, Verb::Writes, ty, lanes);
                if ty.is_aggregate() {
                    self.emit(Op::Copy {
                        to: pointer,
                        from: values[0],
                        ty: ty.clone(),
                        alignment: self.alignment_of(ty),
                    });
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
                        *value = self.result_of(Width::of(ty), |to| Op::Move { to, from: *value });
                    }
                }
                for (index, from) in values.into_iter().enumerate() {
                    self.emit(Op::Move { to: registers[usize::from(lane_of(index))], from });
                }
            }
        }
    }

    fn store_lane(&mut self, pointer: Register, ty: &Type, lane: u8, mut from: Register) {
        let place = self.place_of_lane(pointer, ty, lane);
        if ty.target().is_some() {
            from = self.result_of(Width::of_scalar(place.scalar), |to| Op::AddressOf {
                to,
                pointer: from,
                is_stored: true,
            });
        }
        self.emit(Op::Store { to: place, from });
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
