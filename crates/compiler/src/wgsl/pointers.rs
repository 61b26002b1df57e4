//! What each pointer may point into, and how each object in memory is used.
//!
//! WGSL has no pointer arithmetic. So a pointer becomes an index, and if it may point into several objects, a pair of
//! the object's address and an index.

use std::collections::{BTreeMap, BTreeSet};

use ndrange_source::Line;
use ndrange_values::{ImageFormat, ImageShape};

use super::setting::{Result, Setting, obstacle};
use super::steps::{Kind, Routine, Step, flattened};
use crate::dialect::Dialect;
use crate::ir::{Expression, Handle, ImageOperation, Node, Place, Program, Variable};
use crate::types::{Scalar, Space, Type};

/// An object is known by its variable, and a buffer by its parameter. `None` is what a null pointer points into.
pub type Targets = BTreeSet<Option<Handle<Variable>>>;

/// What holds a pointer. All pointers that are kept in memory count as one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holder {
    Variable(Handle<Variable>),
    Memory,
}

pub struct Usage {
    /// Of its first use.
    pub line: Line,
    pub space: Space,
    /// The bytes that an index into it counts: 4, 2 or 1.
    pub grain: u32,
    pub scalars: BTreeSet<Scalar>,
    pub written: bool,
    pub atomic: bool,
}

#[derive(Default)]
pub struct Pointers {
    held: BTreeMap<Holder, Targets>,
    pub objects: BTreeMap<Handle<Variable>, Usage>,
    pub images: BTreeMap<Handle<Variable>, ImageShape>,
}

impl Pointers {
    pub fn new(program: &Program, routines: &[Routine], setting: &Setting) -> Result<Self> {
        let mut pointers = Self::default();
        let kernel = &program.functions[routines[routines.len() - 1].function];
        for (&parameter, argument) in kernel.parameters.iter().zip(setting.arguments) {
            pointers.images.extend(argument.image().map(|shape| (parameter, shape)));
            let variable = &program.variables[parameter];
            if let Some(target) = variable.of.ty.target() {
                if variable.in_memory() {
                    return obstacle(kernel.span.line, "WGSL cannot take the address of a kernel's pointer");
                }
                pointers.held.insert(Holder::Variable(parameter), [Some(parameter)].into());
                pointers.declare(parameter, target.space.of_buffer(), kernel.span.line);
            }
        }
        pointers.held.insert(Holder::Memory, [None].into());
        let mut flows = Vec::new();
        for routine in routines {
            for step in flattened(&routine.body) {
                pointers.meet(program, step)?;
                flows.extend(flows_in(program, routines, routine, step));
            }
        }
        pointers.spread(&flows);
        // A pointer that is never set counts as null.
        let steps = || routines.iter().flat_map(|routine| flattened(&routine.body));
        let reads = steps().flat_map(Step::variables_read).chain(routines.iter().filter_map(|routine| routine.result));
        for variable in reads.filter(|&variable| program.variables[variable].of.ty.target().is_some()) {
            let targets = pointers.held.entry(Holder::Variable(variable)).or_default();
            targets.extend(targets.is_empty().then_some(None));
        }
        pointers.spread(&flows);
        steps().for_each(|step| pointers.note_uses(step));
        pointers.agree_on_grains();
        Ok(pointers)
    }

    pub fn of_variable(&self, variable: Handle<Variable>) -> Targets {
        self.held.get(&Holder::Variable(variable)).cloned().unwrap_or_default()
    }

    pub fn in_memory(&self) -> Targets {
        self.held[&Holder::Memory].clone()
    }

    pub fn targets(&self, pointer: &Expression) -> Targets {
        match *pointer.node {
            Node::Address(variable) => [Some(variable)].into(),
            Node::Read(Place::Variable(variable)) => self.of_variable(variable),
            Node::Read(Place::Behind(_)) => self.in_memory(),
            Node::Offset(ref base, ..) => self.targets(base),
            _ => [None].into(),
        }
    }

    pub fn grain(&self, targets: &Targets) -> u32 {
        targets.iter().flatten().map(|object| self.objects[object].grain).min().unwrap_or(1)
    }

    pub fn is_read_only(&self, pointer: &Expression) -> bool {
        // A private object is in a variable that WGSL could write, unless it is a kernel's argument.
        let is_fixed = |usage: &Usage| !usage.written && matches!(usage.space, Space::Global | Space::Constant);
        self.targets(pointer).iter().flatten().all(|object| is_fixed(&self.objects[object]))
    }

    fn declare(&mut self, object: Handle<Variable>, space: Space, line: Line) {
        let usage = Usage { line, space, grain: 4, scalars: BTreeSet::new(), written: false, atomic: false };
        self.objects.entry(object).or_insert(usage);
    }

    fn meet(&mut self, program: &Program, step: &Step) -> Result<()> {
        for part in step.nodes() {
            match *part.node {
                Node::Address(object) => self.declare(object, program.variables[object].of.space, step.line),
                // One who declares a double means its precision.
                Node::Read(Place::Variable(variable))
                    if program.dialect == Dialect::Cuda
                        && !part.ty.is_integer()
                        && !program.variables[variable].name.is_empty() =>
                {
                    refuse_wide_memory(step.line, &part.ty)?
                }
                Node::Read(Place::Behind(_)) if program.dialect == Dialect::Cuda => {
                    refuse_wide_memory(step.line, &part.ty)?
                }
                Node::Convert(..) if part.ty.target().is_some() => {
                    return obstacle(step.line, "WGSL cannot turn an integer into a pointer");
                }
                _ => {}
            }
        }
        match &step.kind {
            Kind::Clear(object) => self.declare(*object, Space::Private, step.line),
            Kind::Write { value, .. } if program.dialect == Dialect::Cuda => refuse_wide_memory(step.line, &value.ty)?,
            Kind::Atomic { operands, .. } if program.dialect == Dialect::Cuda => {
                refuse_wide_memory(step.line, &operands[0].ty)?
            }
            _ => {}
        }
        Ok(())
    }

    fn spread(&mut self, flows: &[(Holder, Expression)]) {
        let mut growing = true;
        while std::mem::take(&mut growing) {
            for (holder, value) in flows {
                for target in self.targets(value) {
                    growing |= self.held.entry(*holder).or_default().insert(target);
                }
            }
        }
    }

    fn each_target(&mut self, pointer: &Expression, note: impl Fn(&mut Usage)) {
        for object in self.targets(pointer).into_iter().flatten() {
            self.objects.entry(object).and_modify(&note);
        }
    }

    fn note_access(&mut self, pointer: &Expression, ty: &Type, writes: bool) {
        let scalar = ty.number().map_or(Scalar::UInt, |(scalar, _)| scalar);
        self.each_target(pointer, |usage| {
            usage.scalars.insert(scalar);
            usage.grain = usage.grain.min(scalar.size());
            usage.written |= writes;
        });
    }

    fn note_uses(&mut self, step: &Step) {
        for part in step.nodes() {
            match &*part.node {
                Node::Read(Place::Behind(pointer)) => self.note_access(pointer, &part.ty, false),
                Node::Offset(pointer, index, stride) => {
                    let bytes = stride.wrapping_mul(index.constant().map_or(1, |lanes| lanes[0] as i64));
                    let grain = 1 << bytes.trailing_zeros().min(2);
                    self.each_target(pointer, |usage| usage.grain = usage.grain.min(grain));
                }
                _ => {}
            }
        }
        match &step.kind {
            Kind::Write { pointer, value, .. } => self.note_access(pointer, &value.ty, true),
            Kind::Copy { to, from, unit_bytes, .. } => {
                let unit = Type::Number(Scalar::integer(*unit_bytes, false), 1);
                self.note_access(to, &unit, true);
                self.note_access(from, &unit, false);
            }
            Kind::Atomic { pointer, operands, .. } => {
                self.note_access(pointer, &operands[0].ty, true);
                self.each_target(pointer, |usage| usage.atomic = true);
            }
            Kind::Image { operation, image, .. } => {
                let shapes = Vec::from_iter(
                    self.targets(image).iter().flatten().filter_map(|own| self.images.get(own).copied()),
                );
                for shape in shapes {
                    self.note_access(
                        image,
                        &Type::Number(texel_unit(shape.format), 1),
                        matches!(operation, ImageOperation::Write(_)),
                    );
                }
            }
            Kind::Clear(object) => drop(self.objects.entry(*object).and_modify(|usage| usage.written = true)),
            _ => {}
        }
    }

    /// Objects that share a pointer must count in the same unit.
    fn agree_on_grains(&mut self) {
        let mut shrinking = true;
        while std::mem::take(&mut shrinking) {
            for targets in self.held.values() {
                let grain = self.grain(targets);
                for &object in targets.iter().flatten() {
                    self.objects.entry(object).and_modify(|usage| {
                        shrinking |= std::mem::replace(&mut usage.grain, grain) != grain;
                    });
                }
            }
        }
    }
}

/// The pointers that a step gives to variables.
fn flows_in(program: &Program, routines: &[Routine], own: &Routine, step: &Step) -> Vec<(Holder, Expression)> {
    let read = |variable: Handle<Variable>| {
        Expression::new(program.variables[variable].of.ty.clone(), Node::Read(Place::Variable(variable)))
    };
    let mut flows = match &step.kind {
        Kind::Assign { variable, value, .. } => vec![(Holder::Variable(*variable), value.clone())],
        Kind::Write { value, .. } => vec![(Holder::Memory, value.clone())],
        Kind::Return(value) => Vec::from_iter(own.result.map(Holder::Variable).zip(value.clone())),
        Kind::Call { routine, arguments, result } => {
            let callee = &routines[*routine];
            let passed = callee.parameters.iter().copied().zip(arguments.iter().cloned());
            let given = passed.chain(result.zip(callee.result.map(read)));
            given.map(|(variable, value)| (Holder::Variable(variable), value)).collect()
        }
        _ => Vec::new(),
    };
    flows.retain(|(_, value)| value.ty.target().is_some());
    flows
}

/// A texel moves in words, or whole if it is smaller.
pub fn texel_unit(format: ImageFormat) -> Scalar {
    Scalar::integer(format.texel_bytes().min(4), false)
}

pub fn pointer_type(targets: &Targets) -> &'static str {
    if targets.len() > 1 { "vec2i" } else { "i32" }
}

fn refuse_wide_memory(line: Line, ty: &Type) -> Result<()> {
    match ty.number() {
        Some((Scalar::Double, _)) => obstacle(line, "WGSL has no double"),
        Some((Scalar::Long | Scalar::ULong, _)) => obstacle(line, "WGSL cannot keep a 64-bit integer in memory"),
        _ => Ok(()),
    }
}
