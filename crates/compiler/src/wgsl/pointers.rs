//! What each pointer may point into, and how each object in memory is used.
//!
//! WGSL has no pointer arithmetic. So a pointer becomes an index, and if it may point into several objects, a pair of
//! the object's address and an index.

use std::collections::{BTreeMap, BTreeSet};

use ndrange_source::Line;
use ndrange_values::{ImageFormat, ImageShape};

use super::setting::{Result, Setting, obstacle};
use super::steps::{Kind, Routine, Step, flattened};
use super::syntax::WORD_BYTES;
use crate::ir::{Expression, Handle, ImageOperation, Node, Place, Program, Variable};
use crate::types::{Scalar, Space, Type};

/// An object is known by its variable, and a buffer by its parameter. `None` is what a null pointer points into.
pub type Target = Option<Handle<Variable>>;
pub type Targets = BTreeSet<Target>;

/// `None` if there are several.
pub fn only_target(targets: &Targets) -> Option<Target> {
    if targets.len() == 1 { targets.first().copied() } else { None }
}

/// What holds a pointer. All pointers that are kept in memory count as one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holder {
    Variable(Handle<Variable>),
    Memory,
}

/// A pointer that is assigned, passed or returned. Its holder gains all of its targets.
struct Flow {
    holder: Holder,
    pointer: Expression,
}

/// How a kernel uses one object.
pub struct Usage {
    /// The line of its first use.
    pub line: Line,
    pub space: Space,
    /// The bytes that one step of an index into it stands for: 4, 2 or 1.
    pub granularity: u32,
    /// The types as which it is read or written.
    pub scalars: BTreeSet<Scalar>,
    pub written: bool,
    pub atomic: bool,
}

#[derive(Default)]
pub struct Pointers {
    targets_by_holder: BTreeMap<Holder, Targets>,
    pub objects: BTreeMap<Handle<Variable>, Usage>,
    pub images: BTreeMap<Handle<Variable>, ImageShape>,
}

impl Pointers {
    pub fn new(program: &Program, routines: &[Routine], setting: &Setting) -> Result<Self> {
        let mut pointers = Self::default();
        pointers.add_parameters(program, setting)?;
        pointers.targets_by_holder.insert(Holder::Memory, [None].into());

        let mut flows = Vec::new();
        for routine in routines {
            for step in flattened(&routine.body) {
                pointers.add_objects_in(program, step)?;
                flows.extend(flows_in(program, routines, routine, step));
            }
        }
        pointers.propagate(&flows);
        pointers.treat_unset_as_null(program, routines);
        pointers.propagate(&flows);

        for routine in routines {
            for step in flattened(&routine.body) {
                pointers.note_uses(step);
            }
        }
        pointers.unify_granularities();
        Ok(pointers)
    }

    pub fn of_variable(&self, variable: Handle<Variable>) -> Targets {
        self.targets_by_holder.get(&Holder::Variable(variable)).cloned().unwrap_or_default()
    }

    /// The targets of any pointer that is loaded from memory.
    pub fn in_memory(&self) -> Targets {
        self.targets_by_holder[&Holder::Memory].clone()
    }

    pub fn targets(&self, pointer: &Expression) -> Targets {
        match *pointer.node {
            Node::Address(variable) => [Some(variable)].into(),
            Node::Read(Place::Variable(variable)) => self.of_variable(variable),
            Node::Read(Place::Deref(_)) => self.in_memory(),
            Node::Offset(ref base, ..) => self.targets(base),
            _ => [None].into(),
        }
    }

    pub fn granularity(&self, targets: &Targets) -> u32 {
        targets.iter().flatten().map(|object| self.objects[object].granularity).min().unwrap_or(1)
    }

    pub fn is_read_only(&self, pointer: &Expression) -> bool {
        // A private object is in a variable that WGSL could write, unless it is a kernel's argument.
        let is_read_only = |usage: &Usage| !usage.written && matches!(usage.space, Space::Global | Space::Constant);
        self.targets(pointer).iter().flatten().all(|object| is_read_only(&self.objects[object]))
    }

    fn add_object(&mut self, object: Handle<Variable>, space: Space, line: Line) {
        let usage =
            Usage { line, space, granularity: WORD_BYTES, scalars: BTreeSet::new(), written: false, atomic: false };
        self.objects.entry(object).or_insert(usage);
    }

    fn add_parameters(&mut self, program: &Program, setting: &Setting) -> Result<()> {
        let kernel = &program.functions[setting.kernel];
        for (&parameter, argument) in kernel.parameters.iter().zip(setting.arguments) {
            if let Some(shape) = argument.image() {
                self.images.insert(parameter, shape);
            }
            let variable = &program.variables[parameter];
            let Some(pointee) = variable.qualified.ty.target() else { continue };
            if variable.in_memory() {
                return obstacle(kernel.span.line, "WGSL cannot take the address of a kernel's pointer");
            }
            self.targets_by_holder.insert(Holder::Variable(parameter), [Some(parameter)].into());
            self.add_object(parameter, pointee.space.of_buffer(), kernel.span.line);
        }
        Ok(())
    }

    /// It also refuses the uses of memory that WGSL cannot express.
    fn add_objects_in(&mut self, program: &Program, step: &Step) -> Result<()> {
        for part in step.nodes() {
            match *part.node {
                Node::Address(object) => self.add_object(object, program.variables[object].qualified.space, step.line),
                Node::Convert(..) if part.ty.target().is_some() => {
                    return obstacle(step.line, "WGSL cannot turn an integer into a pointer");
                }
                _ => {}
            }
        }
        if let Kind::Clear(object) = step.kind {
            self.add_object(object, Space::Private, step.line);
        }
        Ok(())
    }

    /// Passes targets along the flows until no holder gains another.
    fn propagate(&mut self, flows: &[Flow]) {
        let mut has_changed = true;
        while has_changed {
            has_changed = false;
            for flow in flows {
                for target in self.targets(&flow.pointer) {
                    has_changed |= self.targets_by_holder.entry(flow.holder).or_default().insert(target);
                }
            }
        }
    }

    fn treat_unset_as_null(&mut self, program: &Program, routines: &[Routine]) {
        for routine in routines {
            let reads = flattened(&routine.body).into_iter().flat_map(Step::variables_read);
            for variable in reads.chain(routine.result) {
                if program.variables[variable].qualified.ty.target().is_none() {
                    continue;
                }
                let targets = self.targets_by_holder.entry(Holder::Variable(variable)).or_default();
                if targets.is_empty() {
                    targets.insert(None);
                }
            }
        }
    }

    fn update_targets(&mut self, pointer: &Expression, update: impl Fn(&mut Usage)) {
        for object in self.targets(pointer).into_iter().flatten() {
            if let Some(usage) = self.objects.get_mut(&object) {
                update(usage);
            }
        }
    }

    fn note_access(&mut self, pointer: &Expression, ty: &Type, writes: bool) {
        // A pointer is kept in memory as a `uint`.
        let scalar = ty.number().map_or(Scalar::UInt, |(scalar, _)| scalar);
        self.update_targets(pointer, |usage| {
            usage.scalars.insert(scalar);
            usage.granularity = usage.granularity.min(scalar.size());
            usage.written |= writes;
        });
    }

    fn note_uses(&mut self, step: &Step) {
        for part in step.nodes() {
            match &*part.node {
                Node::Read(Place::Deref(pointer)) => self.note_access(pointer, &part.ty, false),
                Node::Offset(pointer, index, stride) => {
                    let bytes = stride.wrapping_mul(index.constant().map_or(1, |lanes| lanes[0] as i64));
                    let alignment = 1 << bytes.trailing_zeros().min(WORD_BYTES.ilog2());
                    self.update_targets(pointer, |usage| usage.granularity = usage.granularity.min(alignment));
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
                self.update_targets(pointer, |usage| usage.atomic = true);
            }
            Kind::Image { operation, image, .. } => {
                let writes = matches!(operation, ImageOperation::Write(_));
                for object in self.targets(image).into_iter().flatten() {
                    if let Some(shape) = self.images.get(&object) {
                        self.note_access(image, &Type::Number(texel_unit(shape.format), 1), writes);
                    }
                }
            }
            Kind::Clear(object) => {
                if let Some(usage) = self.objects.get_mut(object) {
                    usage.written = true;
                }
            }
            _ => {}
        }
    }

    /// Objects that share a pointer must count in the same unit.
    fn unify_granularities(&mut self) {
        let mut has_changed = true;
        while has_changed {
            has_changed = false;
            for targets in self.targets_by_holder.values() {
                let finest = self.granularity(targets);
                for object in targets.iter().flatten() {
                    if let Some(usage) = self.objects.get_mut(object) {
                        has_changed |= usage.granularity != finest;
                        usage.granularity = finest;
                    }
                }
            }
        }
    }
}

/// The flows of one step of `routine`.
fn flows_in(program: &Program, routines: &[Routine], routine: &Routine, step: &Step) -> Vec<Flow> {
    let mut flows = Vec::new();
    let mut add = |holder: Holder, value: &Expression| {
        if value.ty.target().is_some() {
            flows.push(Flow { holder, pointer: value.clone() });
        }
    };
    match &step.kind {
        Kind::Assign { variable, value, .. } => add(Holder::Variable(*variable), value),
        Kind::Write { value, .. } => add(Holder::Memory, value),
        Kind::Return(Some(value)) => {
            if let Some(result) = routine.result {
                add(Holder::Variable(result), value);
            }
        }
        Kind::Call { routine: callee, arguments, result } => {
            let callee = &routines[*callee];
            for (&parameter, argument) in callee.parameters.iter().zip(arguments) {
                add(Holder::Variable(parameter), argument);
            }
            if let Some(result) = *result
                && let Some(returned) = callee.result
            {
                let ty = program.variables[returned].qualified.ty.clone();
                add(Holder::Variable(result), &Expression::new(ty, Node::Read(Place::Variable(returned))));
            }
        }
        _ => {}
    }
    flows
}

/// A texel moves in words, or whole if it is smaller.
pub fn texel_unit(format: ImageFormat) -> Scalar {
    Scalar::integer(format.texel_bytes().min(WORD_BYTES), false)
}
