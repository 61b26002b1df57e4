//! Finds a kernel's `Uses`, by following which IDs and parameters each value stems from.

use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::ir::{
    Action, Expression, Function, Handle, ImageOperation, Node, Place, Program, Statement, statements_within,
};
use ndrange_compiler::types::{Space, Type};
use ndrange_source::Line;

use super::names::{CHANNEL_NAMES, is_named};
use super::origins::Origins;
use super::uses::{ParameterUse, Uses};

/// A value may pass through so many variables against the order of the code.
const PASSES: usize = 6;
/// A set of parameters is the bits of a `u64`, so any further ones are not followed.
const MOST_PARAMETERS: usize = u64::BITS as usize;

impl Uses {
    pub fn of(program: &Program, kernel: Handle<Function>) -> Self {
        let function = &program.functions[kernel];
        let statements = program.statements_reached_from(kernel);
        let mut finder = UseFinder::new(program, function);
        for _ in 0..PASSES {
            for statement in &statements {
                finder.spread_origins(&statement.action);
            }
        }
        // They are read twice, since a loop's bound must be known before its body is read.
        for statement in statements.iter().chain(&statements) {
            finder.read_statement(statement);
        }
        let mut uses = finder.uses;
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
    parameter_variables: Vec<usize>,
    /// For each variable.
    origins: Vec<Origins>,
    /// For each variable that counts a loop's turns, the parameters that it is compared with.
    loop_bounds: Vec<Option<u64>>,
    uses: Uses,
}

impl<'a> UseFinder<'a> {
    fn new(program: &'a Program, kernel: &Function) -> Self {
        let parameter_variables: Vec<usize> = kernel.parameters.iter().map(|parameter| parameter.index()).collect();
        let mut origins = vec![Origins::default(); program.variables.len()];
        for (index, &variable) in parameter_variables.iter().enumerate().take(MOST_PARAMETERS) {
            origins[variable].parameters = 1 << index;
            origins[variable].counts_channels =
                is_named(&program.variables[kernel.parameters[index]].name, &CHANNEL_NAMES);
        }
        let uses = Uses { parameters: vec![ParameterUse::default(); parameter_variables.len()], ..Uses::default() };
        Self { program, parameter_variables, origins, loop_bounds: vec![None; program.variables.len()], uses }
    }

    fn origins_of(&self, expression: &Expression) -> Origins {
        Origins::of(expression, &self.origins)
    }

    /// Passes origins on to the variables that an action sets, and notes which of them count a loop's turns.
    fn spread_origins(&mut self, action: &Action) {
        let program = self.program;
        match action {
            Action::Store { place: Place::Variable(variable), value, .. } => {
                self.add_origins(variable.index(), self.origins_of(value));
            }
            Action::Call { function, arguments, result } => {
                let callee = &program.functions[*function];
                for (parameter, argument) in callee.parameters.iter().zip(arguments) {
                    self.add_origins(parameter.index(), self.origins_of(argument));
                }
                if let (Some(to), Some(from)) = (result, callee.result) {
                    self.add_origins(to.index(), self.origins[from.index()]);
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
        self.origins[variable] = self.origins[variable].union(origins);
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
        for expression in statement.action.expressions().into_iter().flat_map(Expression::nodes) {
            self.read_expression(expression, statement.line);
        }
    }

    fn read_expression(&mut self, expression: &Expression, line: Line) {
        let program = self.program;
        match &*expression.node {
            Node::Read(Place::Deref(pointer)) => self.mark(pointer, |usage| usage.is_read = true),
            Node::Offset(pointer, index, _) => {
                let index = self.origins_of(index);
                let indexing = index.indexing.union(self.origins_of(pointer).indexing);
                self.mark(pointer, |usage| {
                    usage.is_indexed_across_groups |= index.axes != 0;
                    usage.indexing = usage.indexing.union(indexing);
                });
            }
            Node::Binary(operator, left, right) => {
                self.read_operation(*operator, left, right);
                self.read_operation(*operator, right, left);
            }
            // These are `mul24` and `mad24`.
            Node::Builtin(builtin, parts) if builtin.name.ends_with("24") => {
                self.read_operation(Binary::Multiply, &parts[0], &parts[1]);
                self.read_operation(Binary::Multiply, &parts[1], &parts[0]);
            }
            Node::WorkItem(query, _) => {
                let axes = self.origins_of(expression).all_axes();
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
            ty = element;
        }
    }

    /// Looks for an ID or a loop's counter in `operand`, and for a parameter in `other`.
    fn read_operation(&mut self, operator: Binary, operand: &Expression, other: &Expression) {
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
        if compares && let Some(&[number]) = other.constant() {
            self.read_test_of_sum(operand, number);
        }
        match operator {
            Binary::Less | Binary::Greater | Binary::LessOrEqual | Binary::GreaterOrEqual => {
                // One test of `y * width + x` does not stop x at the end of its row.
                let tests_each_axis = origins.axes.is_power_of_two() || matches!(operand.ty, Type::Number(_, 2..));
                let is_size = other_origins.all_axes() == 0 && is_plain_size(other);
                if tests_each_axis && is_size && !origins.indexing.has_rows {
                    self.uses.guarded_axes |= origins.axes;
                }
                if let Some(counter) = counter {
                    *self.loop_bounds[counter].get_or_insert(0) |= other_origins.parameters;
                } else if other_is_one_parameter {
                    let is_parameter_itself =
                        variable_in(other).is_some_and(|variable| self.parameter_variables.contains(&variable));
                    self.mark(other, |usage| {
                        usage.guarded_axes |= origins.axes;
                        usage.is_a_bound |= is_parameter_itself && origins.axes != 0;
                    });
                }
            }
            Binary::Multiply if other_is_one_parameter => {
                self.mark(other, |usage| usage.multiplied_axes |= origins.axes);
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

/// `x < width - 1` often only sets a border apart, so a sum or a difference does not count.
fn is_plain_size(expression: &Expression) -> bool {
    match &*expression.node {
        Node::Convert(inner, _) => is_plain_size(inner),
        Node::Constant(_) | Node::Binary(Binary::Add | Binary::Subtract, ..) => false,
        _ => true,
    }
}

/// The variable that an expression reads, if it does no more than that and convert it.
fn variable_in(expression: &Expression) -> Option<usize> {
    match &*expression.node {
        Node::Convert(inner, _) => variable_in(inner),
        Node::Read(Place::Variable(variable)) => Some(variable.index()),
        _ => None,
    }
}
