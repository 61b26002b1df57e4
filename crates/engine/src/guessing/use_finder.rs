//! Finds a kernel's `Uses`, by following which IDs and parameters each value stems from.

use std::collections::BTreeSet;

use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::ir::{
    Action, Expression, Function, Handle, ImageOperation, Node, Place, Program, Statement, Variable, statements_within,
};
use ndrange_compiler::types::{Space, Type};
use ndrange_source::Line;

use super::integers::{Integer, MOST_PARAMETERS};
use super::names::{CHANNEL_NAMES, coordinate_axis, is_named, named_axis, names_a_size};
use super::origins::{Origins, Places};
use super::uses::{ParameterUse, Uses};

/// A value may pass through so many variables against the order of the code.
const PASSES: usize = 6;

impl Uses {
    pub fn of(program: &Program, kernel: Handle<Function>) -> Self {
        let function = &program.functions[kernel];
        let statements = program.statements_reached_from(kernel);
        let mut finder = UseFinder::new(program, function);
        for _ in 0..PASSES {
            for statement in &statements {
                finder.spread_origins(&statement.action);
                finder.spread_bounds(statement);
            }
        }
        // They are read twice, since a loop's bound must be known before its body is read.
        for statement in statements.iter().chain(&statements) {
            finder.read_statement(statement);
        }
        let mut uses = finder.finish();
        // Where a shader takes an ID as a whole vector, only its workgroup tells which axes it means.
        if program.semantics().ids_are_vectors
            && uses.dim == 3
            && let Some([_, height, 1]) = function.required_group
        {
            uses.dim = if height > 1 { 2 } else { 1 };
        }
        uses
    }
}

/// Variables go by their indices in the program.
struct UseFinder<'a> {
    program: &'a Program,
    places: Places,
    /// For each variable that counts a loop's turns, the parameters that it is compared with.
    loop_bounds: Vec<Option<u64>>,
    /// The lines with an `if` that only leaves.
    exits: BTreeSet<Line>,
    /// The parameters that IDs are tested for staying below, as bits.
    ends: u64,
    uses: Uses,
}

impl<'a> UseFinder<'a> {
    fn new(program: &'a Program, kernel: &Function) -> Self {
        let mut places = Places { variables: vec![Origins::default(); program.variables.len()], members: Vec::new() };
        for (index, &variable) in kernel.parameters.iter().enumerate().take(MOST_PARAMETERS) {
            let counts_channels = is_named(&program.variables[variable].name, &CHANNEL_NAMES);
            places.variables[variable.index()] = Origins::of_parameter(index, counts_channels);
        }
        let integers = Integer::all_of(program, kernel);
        for integer in &integers {
            if let Some((_, offset)) = integer.member {
                let origins = Origins::of_parameter(integer.slot, is_named(&integer.name, &CHANNEL_NAMES));
                places.members.push((kernel.parameters[integer.parameter].index(), offset.into(), origins));
            }
        }
        let parameters = vec![ParameterUse::default(); kernel.parameters.len() + places.members.len()];
        let uses = Uses { parameters, integers, ..Uses::default() };
        Self {
            program,
            places,
            loop_bounds: vec![None; program.variables.len()],
            exits: BTreeSet::new(),
            ends: 0,
            uses,
        }
    }

    fn finish(mut self) -> Uses {
        for (slot, usage) in self.uses.parameters.iter_mut().enumerate().take(MOST_PARAMETERS) {
            usage.is_a_start &= self.ends & 1 << slot == 0;
            usage.bounds_a_loop = self.loop_bounds.iter().flatten().any(|bounds| bounds & 1 << slot != 0);
        }
        self.uses
    }

    fn origins_of(&self, expression: &Expression) -> Origins {
        Origins::of(expression, &self.places)
    }

    /// The name of the one integer among these parameters.
    fn name_of(&self, parameters: u64) -> &str {
        self.uses.integers.iter().find(|integer| 1 << integer.slot == parameters).map_or("", |integer| &integer.name)
    }

    /// How far a loop's counter goes depends on what it is compared with.
    fn spread_bounds(&mut self, statement: &Statement) {
        if let Action::If { then, .. } = &statement.action
            && let Some(Action::Return | Action::Break | Action::Continue | Action::Goto(_)) =
                then.last().map(|last| &last.action)
        {
            self.exits.insert(statement.line);
        }
        for expression in statement.action.expressions().into_iter().flat_map(Expression::nodes) {
            let Node::Binary(operator, left, right) = &*expression.node else { continue };
            for (counter, bound) in [(left, right), (right, left)] {
                if is_ordering(*operator)
                    && let Some(counter) = variable_in(counter).filter(|&variable| self.loop_bounds[variable].is_some())
                {
                    let inputs = self.places.variables[counter].inputs.union(self.origins_of(bound).inputs);
                    self.places.variables[counter].inputs = inputs;
                }
            }
        }
    }

    /// Passes origins on to the variables that an action sets, and notes which of them count a loop's turns.
    fn spread_origins(&mut self, action: &Action) {
        let program = self.program;
        match action {
            Action::Store { place: Place::Variable(variable), value, .. } => {
                self.add_origins(variable.index(), self.origins_of(value));
            }
            Action::Atomic { pointer, result, .. } => {
                let mut origins = Origins::default();
                origins.inputs.data = self.origins_of(pointer).parameters;
                self.add_origins(result.index(), origins);
            }
            Action::Call { function, arguments, result } => {
                let callee = &program.functions[*function];
                for (parameter, argument) in callee.parameters.iter().zip(arguments) {
                    self.add_origins(parameter.index(), self.origins_of(argument));
                }
                if let (Some(to), Some(from)) = (result, callee.result) {
                    self.add_origins(to.index(), self.places.variables[from.index()]);
                }
            }
            Action::Loop { continuing, .. } => {
                for statement in statements_within(continuing) {
                    if let Action::Store { place: Place::Variable(counter), .. } = &statement.action {
                        self.loop_bounds[counter.index()].get_or_insert(0);
                    }
                }
            }
            _ => {}
        }
    }

    fn add_origins(&mut self, variable: usize, origins: Origins) {
        self.places.variables[variable] = self.places.variables[variable].union(origins);
    }

    /// Changes the use of each parameter that `expression` stems from.
    fn mark(&mut self, expression: &Expression, change: impl Fn(&mut ParameterUse)) {
        self.mark_parameters(self.origins_of(expression).parameters, change);
    }

    fn mark_parameters(&mut self, parameters: u64, change: impl Fn(&mut ParameterUse)) {
        for (index, usage) in self.uses.parameters.iter_mut().enumerate().take(MOST_PARAMETERS) {
            if parameters & (1 << index) != 0 {
                change(usage);
            }
        }
    }

    fn read_statement(&mut self, statement: &Statement) {
        match &statement.action {
            Action::Store { place: Place::Deref(pointer), .. } => self.mark(pointer, |usage| usage.is_written = true),
            Action::Image { operation: ImageOperation::Read(texel), image, .. } => self.mark(image, |usage| {
                usage.texel.get_or_insert(*texel);
                usage.is_read = true;
            }),
            Action::Image { operation: ImageOperation::Write(texel), image, .. } => self.mark(image, |usage| {
                usage.texel.get_or_insert(*texel);
                usage.is_written = true;
            }),
            Action::Atomic { pointer, .. } => {
                self.uses.cooperates = true;
                self.mark(pointer, |usage| {
                    usage.is_read = true;
                    usage.is_written = true;
                    usage.is_added_to = true;
                });
            }
            Action::Switch { value, cases, .. } => {
                for number in cases.iter().filter_map(|(number, _)| *number) {
                    self.read_test_of_sum(value, number);
                }
            }
            Action::Barrier { .. } | Action::Warp { .. } => self.uses.cooperates = true,
            _ => {}
        }
        for whole in statement.action.expressions() {
            let inputs = self.origins_of(whole).inputs;
            let line = self.uses.lines.entry(statement.line).or_default();
            line.values = line.values.union(inputs);
            // These take an address or a coordinate as it is, with no index.
            if matches!(whole.ty, Type::Pointer(_)) || matches!(statement.action, Action::Image { .. }) {
                line.addresses = line.addresses.union(inputs);
            }
            for expression in whole.nodes() {
                self.read_expression(expression, statement.line);
            }
        }
    }

    fn read_expression(&mut self, expression: &Expression, line: Line) {
        let program = self.program;
        match &*expression.node {
            Node::Read(Place::Deref(pointer)) => self.mark(pointer, |usage| usage.is_read = true),
            Node::Offset(pointer, index, _) => {
                let index = self.origins_of(index);
                let base = self.origins_of(pointer);
                let indexing = index.indexing.union(base.indexing);
                let on_line = self.uses.lines.entry(line).or_default();
                on_line.addresses = on_line.addresses.union(index.inputs).union(base.inputs);
                if index.inputs.data != u64::MAX {
                    self.mark_parameters(index.inputs.data, |usage| usage.holds_indices = true);
                }
                self.uses.doubles_local_id |= index.local_axes != 0 && index.axes == 0 && index.step == Some(2);
                self.mark(pointer, |usage| {
                    usage.addressed_by = usage.addressed_by.union(index.inputs).union(base.inputs);
                    usage.is_indexed_across_groups |= index.axes != 0;
                    usage.is_indexed_by_global_id |=
                        index.global_axes != 0 || (index.axes != 0 && index.local_axes != 0);
                    usage.indexing = usage.indexing.union(indexing);
                });
            }
            Node::Binary(operator, left, right) => {
                self.read_operation(*operator, left, right, line);
                self.read_operation(mirrored(*operator), right, left, line);
            }
            // These are `mul24` and `mad24`.
            Node::Builtin(builtin, parts) if builtin.name.ends_with("24") => {
                self.read_operation(Binary::Multiply, &parts[0], &parts[1], line);
                self.read_operation(Binary::Multiply, &parts[1], &parts[0], line);
            }
            Node::WorkItem(query, _) => {
                let origins = self.origins_of(expression);
                self.uses.item_axes |= origins.local_axes | origins.global_axes;
                self.uses.global_axes |= origins.global_axes;
                self.uses.group_axes |= origins.axes;
                let axes = origins.all_axes();
                let dim = (u8::BITS - axes.leading_zeros()) as usize;
                if dim > self.uses.dim {
                    self.uses.dim = dim;
                    self.uses.dim_line = line;
                }
                if !self.uses.queries.contains(query) {
                    self.uses.queries.push(*query);
                }
            }
            Node::Address(variable) if program.variables[*variable].qualified.space == Space::Local => {
                self.add_tile_sides(&program.variables[*variable].qualified.ty);
            }
            _ => {}
        }
    }

    fn read_test_of_sum(&mut self, tested: &Expression, number: u64) {
        let origins = self.origins_of(tested);
        let is_count = variable_in(tested).is_some_and(|variable| self.loop_bounds[variable].is_none());
        if is_count && origins.is_sum && origins.all_axes() == 0 && origins.parameters == 0 && number < u8::BITS.into()
        {
            self.uses.sums_tested |= 1 << number;
        }
    }

    fn add_tile_sides(&mut self, mut ty: &Type) {
        while let Type::Array(element, length) = ty {
            let side = u64::from(*length);
            if !self.uses.tile_sides.contains(&side) {
                self.uses.tile_sides.push(side);
            }
            self.uses.has_tile_with_rows |= matches!(**element, Type::Array(..));
            ty = element;
        }
    }

    /// Looks for the constants with which a kernel that does not ask for its group's size assumes one.
    fn read_group_shape(&mut self, operator: Binary, origins: Origins, other: &Expression, line: Line) {
        let other_origins = self.origins_of(other);
        let axis = origins.all_axes().trailing_zeros() as usize;
        let is_group_id = origins.axes.is_power_of_two() && origins.global_axes == 0 && origins.local_axes == 0;
        let adds_local_id = other_origins.is_plain_id() && other_origins.local_axes == origins.axes;
        let uses = &mut self.uses;
        match (operator, other.constant()) {
            (Binary::Multiply, _) if is_group_id && other_origins.has_group_size => uses.global_axes |= origins.axes,
            (Binary::Multiply, Some(&[factor])) if is_group_id && (origins.is_plain_id() || origins.step.is_some()) => {
                // A further factor may be a row's length, so the least one counts.
                let step = factor.saturating_mul(origins.step.unwrap_or(1));
                uses.group_steps[axis] = Some(uses.group_steps[axis].map_or(step, |least| least.min(step)));
            }
            (Binary::Add, _) if adds_local_id && is_group_id => {
                uses.stated_group[axis] = uses.stated_group[axis].into_iter().chain(origins.step).min();
            }
            (Binary::Add, _) if adds_local_id && origins.global_axes != 0 => {
                uses.global_id_as_group_id = uses.global_id_as_group_id.or(origins.step.map(|step| (line, step)));
            }
            (Binary::Remainder, Some(&[length])) if origins.is_plain_id() && origins.local_axes == 1 => {
                uses.local_row_length.get_or_insert(length);
            }
            _ => {}
        }
    }

    /// Looks for an ID or a loop's counter in `operand`, and for a parameter in `other`.
    fn read_operation(&mut self, operator: Binary, operand: &Expression, other: &Expression, line: Line) {
        let origins = self.origins_of(operand);
        let other_origins = self.origins_of(other);
        let other_is_one_parameter = other_origins.all_axes() == 0
            && other_origins.parameters.is_power_of_two()
            && origins.parameters & other_origins.parameters == 0;
        let counter =
            variable_in(operand).filter(|&variable| self.loop_bounds[variable].is_some() && origins.axes == 0);
        let compares = matches!(
            operator,
            Binary::Equal
                | Binary::NotEqual
                | Binary::Less
                | Binary::Greater
                | Binary::LessOrEqual
                | Binary::GreaterOrEqual
        );
        self.read_group_shape(operator, origins, other, line);
        if compares && let Some(&[number]) = other.constant() {
            self.read_test_of_sum(operand, number);
        }
        match operator {
            Binary::Less | Binary::Greater | Binary::LessOrEqual | Binary::GreaterOrEqual => {
                // `if (i >= n) return` stops the IDs at `n`, but `if (i >= first)` lets those past it through.
                let is_an_end = matches!(operator, Binary::Less | Binary::LessOrEqual)
                    || self.exits.contains(&line)
                    || !other_is_one_parameter
                    || names_a_size(self.name_of(other_origins.parameters));
                // One test of `y * width + x` does not stop x at the end of its row.
                let tests_each_axis = origins.axes.is_power_of_two() || matches!(operand.ty, Type::Number(_, 2..));
                let is_size = other_origins.all_axes() == 0 && is_plain_size(other) && is_an_end;
                if tests_each_axis && is_size && !origins.indexing.has_rows {
                    self.uses.guarded_axes |= origins.axes;
                    let is_integer = matches!(operand.ty, Type::Number(scalar, _) if !scalar.is_float());
                    if is_integer && !is_shifted(operand) && !other_origins.is_worked_out {
                        self.uses.promised_axes |= origins.axes;
                    }
                }
                if let Some(counter) = counter {
                    *self.loop_bounds[counter].get_or_insert(0) |= other_origins.parameters;
                } else if other_is_one_parameter && origins.axes != 0 && !is_an_end {
                    self.mark(other, |usage| usage.is_a_start = true);
                } else if other_is_one_parameter && origins.axes != 0 {
                    self.ends |= other_origins.parameters;
                    self.mark(other, |usage| {
                        usage.guarded_axes |= origins.axes;
                        usage.is_a_bound |= !other_origins.is_worked_out;
                    });
                }
            }
            Binary::Multiply if other_is_one_parameter => {
                let coordinate = handle_in(operand).map(|variable| &*self.program.variables[variable].name);
                let named = named_axis(self.name_of(other_origins.parameters));
                let is_swapped = named.is_some() && coordinate.and_then(coordinate_axis) == named;
                let swapped_axis = (0..3).find(|axis| is_swapped && origins.axes == 1 << axis);
                self.mark(other, |usage| {
                    usage.multiplied_axes |= origins.axes;
                    usage.swapped_axis = usage.swapped_axis.or(swapped_axis);
                });
            }
            Binary::Add => {
                if let Node::Read(Place::Deref(pointer)) = &*operand.node {
                    self.mark(pointer, |usage| usage.is_added_to = true);
                }
                // A counter that is added to a plain ID walks over an item's neighbours.
                let other_is_an_id =
                    other_origins.axes != 0 && other_origins.parameters == 0 && variable_in(other).is_some();
                if other_is_an_id && let Some(counter) = counter {
                    self.mark_parameters(self.loop_bounds[counter].unwrap_or(0), |usage| usage.is_window = true);
                }
            }
            _ => {}
        }
    }
}

fn is_ordering(operator: Binary) -> bool {
    matches!(operator, Binary::Less | Binary::Greater | Binary::LessOrEqual | Binary::GreaterOrEqual)
}

/// The operator that means the same with its operands exchanged. Only one that orders them is changed.
fn mirrored(operator: Binary) -> Binary {
    match operator {
        Binary::Less => Binary::Greater,
        Binary::Greater => Binary::Less,
        Binary::LessOrEqual => Binary::GreaterOrEqual,
        Binary::GreaterOrEqual => Binary::LessOrEqual,
        other => other,
    }
}

/// `x < width - 1` often only sets a border apart, so a sum or a difference does not count.
pub fn is_plain_size(expression: &Expression) -> bool {
    match &*expression.node {
        Node::Convert(inner, _) => is_plain_size(inner),
        Node::Constant(_) | Node::Binary(Binary::Add | Binary::Subtract, ..) => false,
        _ => true,
    }
}

/// `i + 1 < n` is about an item's neighbour.
fn is_shifted(expression: &Expression) -> bool {
    match &*expression.node {
        Node::Convert(inner, _) => is_shifted(inner),
        Node::Binary(Binary::Add | Binary::Subtract, left, right) => left.constant().or(right.constant()).is_some(),
        _ => false,
    }
}

/// The variable that an expression reads, if it does no more than that and convert it.
fn handle_in(expression: &Expression) -> Option<Handle<Variable>> {
    match &*expression.node {
        Node::Convert(inner, _) => handle_in(inner),
        Node::Read(Place::Variable(variable)) => Some(*variable),
        _ => None,
    }
}

fn variable_in(expression: &Expression) -> Option<usize> {
    handle_in(expression).map(Handle::index)
}
