//! The rules that the IR keeps, and on which both back ends rely. Breaking one is a fault of the front end.

use ndrange_source::Line;
use rustc_hash::FxHashSet;

use crate::ir::{
    Action, Expression, Function, Handle, ImageOperation, Label, Node, Place, Program, Statement, Variable,
};
use crate::types::{Scalar, Space, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rule {
    #[error("a handle must belong to the program")]
    Handle,
    #[error("an expression's type must follow from its parts")]
    ExpressionType,
    #[error("only a variable in memory has an address")]
    Address,
    #[error("a stored value must have the type of its place")]
    StoredType,
    #[error("a statement's operands must have the types that it works on")]
    OperandType,
    #[error("a call must match a function that has a body")]
    Call,
    #[error("a break or a continue must have something to leave")]
    Enclosure,
    #[error("a label must be placed once, in the function that jumps to it")]
    Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("On line {}, {rule}.", line.number)]
pub struct Violation {
    pub line: Line,
    pub rule: Rule,
}

pub fn validate(program: &Program) -> Result<(), Violation> {
    Validator::new(program).body(&program.constants)?;
    for function in program.functions.values() {
        let mut validator = Validator::new(program);
        validator.signature(function).map_err(|rule| Violation { line: function.span.line, rule })?;
        validator.body(function.body.as_deref().unwrap_or_default())?;
    }
    Ok(())
}

fn require(holds: bool, rule: Rule) -> Result<(), Rule> {
    if holds { Ok(()) } else { Err(rule) }
}

/// A pointer may be viewed as one to another type, but it changes its address space only to or from the generic one.
fn is_alike(one: &Type, other: &Type) -> bool {
    match (one.target(), other.target()) {
        (Some(one), Some(other)) => one.space == other.space || [one.space, other.space].contains(&Space::Generic),
        _ => one == other,
    }
}

/// `types` are those of the operands, followed by that of the result if there is one.
fn fits_image_operation(operation: ImageOperation, types: &[&Type]) -> bool {
    use Type::Number;
    match (operation, types) {
        (ImageOperation::Size, [Number(Scalar::Int, 2)]) => true,
        (ImageOperation::Read(scalar), [Number(Scalar::UInt, 1), Number(Scalar::Int | Scalar::Float, 2), texel])
        | (ImageOperation::Write(scalar), [Number(Scalar::Int, 2), texel]) => **texel == Number(scalar, 4),
        _ => false,
    }
}

/// What `break` and `continue` may leave.
#[derive(Clone, Copy, Default)]
struct Enclosure {
    in_loop: bool,
    in_switch: bool,
}

/// Checks one function.
struct Validator<'a> {
    program: &'a Program,
    placed_labels: FxHashSet<Handle<Label>>,
    /// Each label that is jumped to, with the line of the jump.
    jumps: Vec<(Handle<Label>, Line)>,
}

impl<'a> Validator<'a> {
    fn new(program: &'a Program) -> Self {
        Self { program, placed_labels: FxHashSet::default(), jumps: Vec::new() }
    }

    fn variable(&self, handle: Handle<Variable>) -> Result<&'a Variable, Rule> {
        self.program.variables.get(handle).ok_or(Rule::Handle)
    }

    fn signature(&self, function: &Function) -> Result<(), Rule> {
        for &parameter in &function.parameters {
            require(self.variable(parameter)?.qualified.space == Space::Private, Rule::Call)?;
        }
        self.takes_result(function.result, &function.returns)
    }

    fn takes_result(&self, result: Option<Handle<Variable>>, returns: &Type) -> Result<(), Rule> {
        match result {
            Some(result) => require(self.variable(result)?.qualified.ty == *returns, Rule::Call),
            None => require(*returns == Type::Void, Rule::Call),
        }
    }

    fn body(&mut self, statements: &[Statement]) -> Result<(), Violation> {
        self.block(statements, Enclosure::default())?;
        match self.jumps.iter().find(|(label, _)| !self.placed_labels.contains(label)) {
            Some(&(_, line)) => Err(Violation { line, rule: Rule::Label }),
            None => Ok(()),
        }
    }

    fn block(&mut self, statements: &[Statement], enclosure: Enclosure) -> Result<(), Violation> {
        for statement in statements {
            self.statement(statement, enclosure).map_err(|rule| Violation { line: statement.line, rule })?;
            match &statement.action {
                Action::If { then, otherwise, .. } => {
                    self.block(then, enclosure)?;
                    self.block(otherwise, enclosure)?;
                }
                Action::Loop { body, continuing } => {
                    let inside = Enclosure { in_loop: true, ..enclosure };
                    self.block(body, inside)?;
                    self.block(continuing, inside)?;
                }
                Action::Switch { body, .. } => self.block(body, Enclosure { in_switch: true, ..enclosure })?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Checks all of it but its blocks.
    fn statement(&mut self, &Statement { line, ref action }: &Statement, enclosure: Enclosure) -> Result<(), Rule> {
        match action {
            Action::Store { place, lanes, value } => {
                self.expression(value)?;
                self.store(place, lanes.as_deref(), &value.ty)
            }
            Action::Clear(variable) => require(self.variable(*variable)?.in_memory(), Rule::Address),
            Action::Declare(variable) => require(self.program.variables.get(*variable).is_some(), Rule::Handle),
            Action::CheckIndex { index: operand, .. } | Action::Barrier { fences: operand } => self.integer(operand),
            Action::Call { function, arguments, result } => {
                let callee = self.program.functions.get(*function).ok_or(Rule::Handle)?;
                require(callee.body.is_some() && callee.parameters.len() == arguments.len(), Rule::Call)?;
                for (argument, &parameter) in arguments.iter().zip(&callee.parameters) {
                    self.expression(argument)?;
                    require(is_alike(&argument.ty, &self.variable(parameter)?.qualified.ty), Rule::Call)?;
                }
                self.takes_result(*result, &callee.returns)
            }
            Action::If { condition, .. } => self.integer(condition),
            Action::Switch { value, cases, .. } => {
                self.jumps.extend(cases.iter().map(|&(_, label)| (label, line)));
                self.integer(value)
            }
            Action::Label(label) => {
                self.program.labels.get(*label).ok_or(Rule::Handle)?;
                require(self.placed_labels.insert(*label), Rule::Label)
            }
            Action::Goto(label) => {
                self.jumps.push((*label, line));
                Ok(())
            }
            Action::Break => require(enclosure.in_loop || enclosure.in_switch, Rule::Enclosure),
            Action::Continue => require(enclosure.in_loop, Rule::Enclosure),
            Action::Atomic { pointer, operands, result, .. } => {
                self.expression(pointer)?;
                self.expressions(operands)?;
                let ty = &self.variable(*result)?.qualified.ty;
                let are_alike = (1..=2).contains(&operands.len()) && operands.iter().all(|operand| operand.ty == *ty);
                require(pointer.ty.target().is_some() && are_alike, Rule::OperandType)
            }
            Action::Image { operation, image, operands, result } => {
                self.expression(image)?;
                self.expressions(operands)?;
                let mut types = Vec::from_iter(operands.iter().map(|operand| &operand.ty));
                if let Some(result) = result {
                    types.push(&self.variable(*result)?.qualified.ty);
                }
                require(fits_image_operation(*operation, &types) && image.ty.target().is_some(), Rule::OperandType)
            }
            Action::Print { arguments, .. } => self.expressions(arguments),
            Action::Warp { operands: [mask, value, selector, width], result, .. } => {
                self.integer(mask)?;
                self.integer(selector)?;
                self.integer(width)?;
                self.expression(value)?;
                let is_scalar = |ty: &Type| matches!(ty, Type::Number(_, 1));
                let result = self.variable(*result)?;
                require(is_scalar(&value.ty) && is_scalar(&result.qualified.ty), Rule::OperandType)
            }
            Action::Loop { .. } | Action::Return | Action::Fence { .. } | Action::Fail | Action::GiveUp(_) => Ok(()),
        }
    }

    fn store(&self, place: &Place, lanes: Option<&[u8]>, value: &Type) -> Result<(), Rule> {
        require(lanes.is_none_or(|lanes| lanes.len() == value.lanes().into()), Rule::StoredType)?;
        let place_type = match place {
            Place::Variable(variable) => &self.variable(*variable)?.qualified.ty,
            Place::Deref(pointer) => {
                self.expression(pointer)?;
                return require(pointer.ty.target().is_some(), Rule::OperandType);
            }
        };
        let fits = match (lanes, place_type.number(), value.number()) {
            (None, ..) => is_alike(place_type, value),
            (Some(lanes), Some((scalar, count)), Some((given, _))) => {
                scalar == given && lanes.iter().all(|&lane| lane < count)
            }
            _ => false,
        };
        require(fits, Rule::StoredType)
    }

    fn integer(&self, operand: &Expression) -> Result<(), Rule> {
        self.expression(operand)?;
        require(operand.ty.is_integer(), Rule::OperandType)
    }

    fn expressions(&self, expressions: &[Expression]) -> Result<(), Rule> {
        for expression in expressions {
            self.expression(expression)?;
        }
        Ok(())
    }

    fn expression(&self, expression: &Expression) -> Result<(), Rule> {
        for part in expression.nodes() {
            self.node(part)?;
        }
        Ok(())
    }

    fn node(&self, Expression { ty, node, .. }: &Expression) -> Result<(), Rule> {
        let is_value = |ty: &Type| ty.number().is_some() || ty.target().is_some();
        let holds = match &**node {
            Node::Constant(lanes) if *ty == Type::Void => lanes.is_empty(),
            Node::Constant(lanes) => is_value(ty) && lanes.len() == ty.lanes().into(),
            Node::Read(Place::Variable(variable)) => is_alike(ty, &self.variable(*variable)?.qualified.ty),
            Node::Read(Place::Deref(pointer)) => pointer.ty.target().is_some(),
            Node::Address(variable) => {
                let variable = self.variable(*variable)?;
                require(variable.in_memory(), Rule::Address)?;
                ty.target().is_some_and(|target| [variable.qualified.space, Space::Generic].contains(&target.space))
            }
            Node::Offset(base, index, _) => ty.target().is_some() && is_alike(ty, &base.ty) && index.ty.is_integer(),
            Node::Binary(operator, left, right) => {
                let result_fits = if operator.gives_truth() { ty.lanes() == left.ty.lanes() } else { *ty == left.ty };
                left.ty == right.ty && left.ty.number().is_some() && result_fits
            }
            Node::Convert(from, _) => is_value(ty) && is_value(&from.ty) && ty.lanes() == from.ty.lanes(),
            Node::Reinterpret(from) => ty.number().is_some() && ty.size() == from.ty.size(),
            Node::Swizzle(from, lanes) => {
                let are_inside = lanes.iter().all(|&lane| lane < from.ty.lanes());
                ty.scalar() == from.ty.scalar() && lanes.len() == ty.lanes().into() && are_inside
            }
            Node::Compose(parts) => {
                let lanes: u32 = parts.iter().map(|part| u32::from(part.ty.lanes())).sum();
                lanes == ty.lanes().into() && parts.iter().all(|part| part.ty.scalar() == ty.scalar())
            }
            Node::Builtin(builtin, arguments) => {
                arguments.len() == builtin.arity && arguments.iter().all(|argument| argument.ty.number().is_some())
            }
            Node::BufferBytes(parameter) => {
                *ty == Type::UINT && self.variable(*parameter)?.qualified.ty.target().is_some()
            }
            Node::WorkItem(_, axis) => *ty == Type::UINT && axis.ty == Type::UINT,
        };
        require(holds, Rule::ExpressionType)
    }
}
