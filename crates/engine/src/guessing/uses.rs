//! What a kernel's code does with its IDs and its parameters, whichever way its branches go.

use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::ir::{
    Action, Expression, Function, Handle, ImageOperation, Node, Place, Program, WorkItemQuery, statements_within,
};
use ndrange_compiler::types::{Scalar, Space, Type};
use ndrange_source::Line;

/// A value may pass through so many variables against the order of the code.
const PASSES: usize = 6;

#[derive(Default)]
pub struct Uses {
    /// The axes up to the last one whose ID it reads, and the line that does.
    pub dim: usize,
    pub dim_line: Line,
    pub queries: Vec<WorkItemQuery>,
    /// Whether it has a barrier or an atomic.
    cooperates: bool,
    /// The lengths of its `__local` arrays, along each of their axes.
    pub tile_sides: Vec<u64>,
    pub parameters: Vec<ParameterUse>,
}

#[derive(Clone, Copy, Default)]
pub struct ParameterUse {
    pub is_read: bool,
    pub is_written: bool,
    /// Whether something is added to one of its elements, as to a sum.
    pub is_added_to: bool,
    /// The axes, as bits, of the IDs that it alone is compared with, as `n` is in `i < n`.
    pub guarded_axes: u8,
    /// Whether it stands in such a comparison itself, and not only a value that was worked out from it.
    pub is_a_bound: bool,
    /// The axes of the IDs that it multiplies, as `width` does in `y * width`.
    pub multiplied_axes: u8,
    /// Whether it bounds a loop over an item's neighbours, as the width of a filter does.
    pub is_window: bool,
    /// Whether an index into it stems from a global ID or a group's.
    pub is_indexed_across_groups: bool,
    /// What it is first read or written as, if it is an image.
    pub texel: Option<Scalar>,
}

/// What a value stems from, as bits.
#[derive(Clone, Copy, Default)]
struct Origins {
    axes: u8,
    local_axes: u8,
    parameters: u64,
}

impl Origins {
    fn with(self, other: Self) -> Self {
        Self {
            axes: self.axes | other.axes,
            local_axes: self.local_axes | other.local_axes,
            parameters: self.parameters | other.parameters,
        }
    }
}

struct Reader {
    parameters: Vec<usize>,
    of_variables: Vec<Origins>,
    /// For each variable that counts a loop's turns, the parameters that it is compared with.
    bounds: Vec<Option<u64>>,
    uses: Uses,
}

fn variable_in(expression: &Expression) -> Option<usize> {
    match &*expression.node {
        Node::Convert(inner, _) => variable_in(inner),
        Node::Read(Place::Variable(variable)) => Some(variable.index()),
        _ => None,
    }
}

impl Uses {
    pub fn of(program: &Program, kernel: Handle<Function>) -> Self {
        let statements = program.statements_reached_from(kernel);
        let parameters = &program.functions[kernel].parameters;
        let mut reader = Reader {
            parameters: parameters.iter().map(|parameter| parameter.index()).collect(),
            of_variables: vec![Origins::default(); program.variables.len()],
            bounds: vec![None; program.variables.len()],
            uses: Self { parameters: vec![ParameterUse::default(); parameters.len()], ..Self::default() },
        };
        for (place, parameter) in parameters.iter().enumerate().take(64) {
            reader.of_variables[parameter.index()].parameters = 1 << place;
        }
        for _ in 0..PASSES {
            statements.iter().for_each(|statement| reader.follow(program, &statement.action));
        }
        // A loop's bound must be known before its body is read.
        for statement in statements.iter().chain(&statements) {
            reader.uses.cooperates |=
                matches!(statement.action, Action::Barrier { .. } | Action::Atomic { .. } | Action::Warp { .. });
            match &statement.action {
                Action::Store { place: Place::Behind(pointer), .. } => {
                    reader.mark(pointer, |own| own.is_written = true)
                }
                &Action::Image {
                    operation: operation @ (ImageOperation::Read(texel) | ImageOperation::Write(texel)),
                    ref image,
                    ..
                } => reader.mark(image, |own| {
                    own.texel.get_or_insert(texel);
                    *if operation == ImageOperation::Read(texel) { &mut own.is_read } else { &mut own.is_written } =
                        true;
                }),
                Action::Atomic { pointer, .. } => {
                    reader.mark(pointer, |own| (own.is_read, own.is_written, own.is_added_to) = (true, true, true))
                }
                _ => {}
            }
            for expression in statement.action.expressions().into_iter().flat_map(Expression::nodes) {
                reader.read(program, expression, statement.line);
            }
        }
        // Where a shader takes an ID as a whole vector, only its workgroup tells which axes it means.
        if let Some([_, height, 1]) =
            program.functions[kernel].required_group.filter(|_| program.is_wgsl() && reader.uses.dim == 3)
        {
            reader.uses.dim = if height > 1 { 2 } else { 1 };
        }
        reader.uses
    }

    pub fn texels(&self) -> Vec<Option<Scalar>> {
        self.parameters.iter().map(|own| own.texel).collect()
    }

    /// Whether it neither asks which work-item it is, nor works with others.
    pub fn is_a_task(&self) -> bool {
        !self.reads_an_id() && !self.cooperates
    }

    pub fn tells_groups_apart(&self) -> bool {
        [WorkItemQuery::GlobalId, WorkItemQuery::GlobalLinearId, WorkItemQuery::GroupId]
            .iter()
            .any(|query| self.queries.contains(query))
    }

    pub fn reads_an_id(&self) -> bool {
        self.dim > 0
    }
}

impl Reader {
    fn origins(&self, expression: &Expression) -> Origins {
        let axis = |axis: &Expression| axis.constant().map_or(1, |axis| if axis[0] < 3 { 1 << axis[0] } else { 0 });
        match &*expression.node {
            Node::Read(Place::Variable(variable)) => self.of_variables[variable.index()],
            Node::Offset(inner, ..) | Node::Convert(inner, _) | Node::Reinterpret(inner) | Node::Swizzle(inner, _) => {
                self.origins(inner)
            }
            Node::Binary(_, left, right) => self.origins(left).with(self.origins(right)),
            Node::Builtin(_, parts) | Node::Compose(parts) => {
                parts.iter().map(|part| self.origins(part)).fold(Origins::default(), Origins::with)
            }
            Node::WorkItem(WorkItemQuery::GlobalId | WorkItemQuery::GlobalLinearId, own) => {
                Origins { axes: axis(own), ..Origins::default() }
            }
            Node::WorkItem(WorkItemQuery::GroupId, own) => Origins { axes: axis(own), ..Origins::default() },
            Node::WorkItem(WorkItemQuery::LocalId | WorkItemQuery::LocalLinearId, own) => {
                Origins { local_axes: axis(own), ..Origins::default() }
            }
            _ => Origins::default(),
        }
    }

    fn follow(&mut self, program: &Program, action: &Action) {
        match action {
            Action::Store { place: Place::Variable(variable), value, .. } => {
                self.add(variable.index(), self.origins(value))
            }
            Action::Call { function, arguments, result } => {
                let callee = &program.functions[*function];
                for (parameter, argument) in callee.parameters.iter().zip(arguments) {
                    self.add(parameter.index(), self.origins(argument));
                }
                if let Some((to, from)) = result.zip(callee.result) {
                    self.add(to.index(), self.of_variables[from.index()]);
                }
            }
            Action::Loop { continuing, .. } => {
                for statement in statements_within(continuing) {
                    if let Action::Store { place: Place::Variable(counter), .. } = &statement.action {
                        self.bounds[counter.index()].get_or_insert(0);
                    }
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, variable: usize, origins: Origins) {
        self.of_variables[variable] = self.of_variables[variable].with(origins);
    }

    fn mark(&mut self, expression: &Expression, change: impl Fn(&mut ParameterUse)) {
        self.mark_all(self.origins(expression).parameters, change);
    }

    fn mark_all(&mut self, parameters: u64, change: impl Fn(&mut ParameterUse)) {
        self.uses
            .parameters
            .iter_mut()
            .take(64)
            .enumerate()
            .filter(|(place, _)| parameters >> place & 1 == 1)
            .for_each(|(_, own)| change(own));
    }

    fn read(&mut self, program: &Program, expression: &Expression, line: Line) {
        match &*expression.node {
            Node::Read(Place::Behind(pointer)) => self.mark(pointer, |own| own.is_read = true),
            Node::Offset(pointer, index, _) if self.origins(index).axes != 0 => {
                self.mark(pointer, |own| own.is_indexed_across_groups = true);
            }
            Node::Binary(operator, left, right) => {
                self.read_operation(*operator, left, right);
                self.read_operation(*operator, right, left);
            }
            Node::Builtin(builtin, parts) if builtin.name.ends_with("24") => {
                self.read_operation(Binary::Multiply, &parts[0], &parts[1]);
                self.read_operation(Binary::Multiply, &parts[1], &parts[0]);
            }
            Node::WorkItem(query, _) => {
                let Origins { axes, local_axes, .. } = self.origins(expression);
                let dim = 8 - (axes | local_axes).leading_zeros() as usize;
                if dim > self.uses.dim {
                    self.uses.dim = dim;
                    self.uses.dim_line = line;
                }
                self.uses.queries.extend(Some(*query).filter(|query| !self.uses.queries.contains(query)));
            }
            Node::Address(variable) if program.variables[*variable].of.space == Space::Local => {
                let mut ty = &program.variables[*variable].of.ty;
                while let Type::Array(element, length) = ty {
                    self.uses
                        .tile_sides
                        .extend(Some(u64::from(*length)).filter(|side| !self.uses.tile_sides.contains(side)));
                    ty = element;
                }
            }
            _ => {}
        }
    }

    /// Looks for a parameter in `other`, with an ID or a loop's counter in `own`.
    fn read_operation(&mut self, operator: Binary, own: &Expression, other: &Expression) {
        if let (Binary::Add, Node::Read(Place::Behind(pointer))) = (operator, &*own.node) {
            self.mark(pointer, |parameter| parameter.is_added_to = true);
        }
        let ours = self.origins(own);
        let theirs = self.origins(other);
        let is_one_parameter = theirs.axes | theirs.local_axes == 0
            && theirs.parameters.is_power_of_two()
            && ours.parameters & theirs.parameters == 0;
        let counter = variable_in(own).filter(|&variable| self.bounds[variable].is_some() && ours.axes == 0);
        match (operator, counter) {
            (Binary::Less | Binary::Greater | Binary::LessOrEqual | Binary::GreaterOrEqual, Some(counter)) => {
                self.bounds[counter] = self.bounds[counter].map(|known| known | theirs.parameters);
            }
            (Binary::Less | Binary::Greater | Binary::LessOrEqual | Binary::GreaterOrEqual, None)
                if is_one_parameter =>
            {
                let is_bound =
                    ours.axes != 0 && variable_in(other).is_some_and(|variable| self.parameters.contains(&variable));
                self.mark(other, |parameter| {
                    parameter.guarded_axes |= ours.axes;
                    parameter.is_a_bound |= is_bound;
                });
            }
            (Binary::Multiply, _) if is_one_parameter => {
                self.mark(other, |parameter| parameter.multiplied_axes |= ours.axes)
            }
            (Binary::Add, Some(counter))
                if theirs.axes != 0 && theirs.parameters == 0 && variable_in(other).is_some() =>
            {
                self.mark_all(self.bounds[counter].unwrap_or(0), |parameter| parameter.is_window = true);
            }
            _ => {}
        }
    }
}
