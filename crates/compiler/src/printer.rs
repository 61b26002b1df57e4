//! The IR as text, for snapshots and for reading. Nothing parses it.

use std::fmt::{self, Display, Formatter};

use ndrange_source::Line;
use ndrange_text::joined;

use crate::arithmetic::{Conversion, Rounding, real, whole};
use crate::ir::{Action, Expression, Function, Handle, Node, Place, Program, Statement, Variable};
use crate::types::{Space, Type};

impl Display for Program {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        let mut printer = Printer { program: self, formatter, depth: 0 };
        for (handle, Variable { qualified, .. }) in self.variables.iter() {
            let space =
                if qualified.space == Space::Private { String::new() } else { format!("{} ", qualified.space.name()) };
            writeln!(printer.formatter, "{}: {space}{}", printer.name(handle), qualified.ty)?;
        }
        if !self.constants.is_empty() {
            writeln!(printer.formatter, "\nconstants")?;
            printer.block(&self.constants)?;
        }
        for function in self.functions.values() {
            printer.function(function)?;
        }
        Ok(())
    }
}

struct Printer<'a, 'b> {
    program: &'a Program,
    formatter: &'a mut Formatter<'b>,
    depth: usize,
}

fn lane_list(lanes: &[u8]) -> String {
    format!(".s{}", joined(lanes.iter().map(|lane| format!("{lane:x}")), ""))
}

fn constant(ty: &Type, lanes: &[u64]) -> String {
    let Some((scalar, _)) = ty.number() else { return if lanes.is_empty() { "void" } else { "null" }.into() };
    let lane = |&bits: &u64| {
        if scalar.is_float() { format!("{:?}", real(scalar, bits)) } else { whole(scalar, bits).to_string() }
    };
    let values = joined(lanes.iter().map(lane), ", ");
    if *ty == Type::INT { values } else { format!("{ty}({values})") }
}

fn conversion_options(Conversion { saturate, rounding }: Conversion) -> String {
    let rounding = if rounding == Rounding::Usual { String::new() } else { format!(", {rounding:?}") };
    format!("{}{rounding}", if saturate { ", saturating" } else { "" })
}

impl Printer<'_, '_> {
    /// The number tells apart variables of one name, and temporaries.
    fn name(&self, variable: Handle<Variable>) -> String {
        format!("{}{variable:?}", self.program.variables[variable].name)
    }

    fn function(&mut self, function: &Function) -> fmt::Result {
        let kind = if function.is_kernel { "kernel" } else { "function" };
        let parameters = joined(function.parameters.iter().map(|&parameter| self.name(parameter)), ", ");
        let result = function.result.map_or_else(String::new, |result| format!(" -> {}", self.name(result)));
        writeln!(self.formatter, "\n{kind} {}({parameters}){result}", function.name)?;
        self.block(function.body.as_deref().unwrap_or_default())
    }

    fn line(&mut self, source_line: Line, text: &str) -> fmt::Result {
        writeln!(self.formatter, "{:>4} |{}{text}", source_line.number, "  ".repeat(self.depth))
    }

    fn block(&mut self, statements: &[Statement]) -> fmt::Result {
        self.depth += 1;
        for Statement { line, action } in statements {
            self.line(*line, &self.action(action))?;
            match action {
                Action::If { then, otherwise, .. } => {
                    self.block(then)?;
                    self.second_block(*line, "else", otherwise)?;
                }
                Action::Loop { body, continuing } => {
                    self.block(body)?;
                    self.second_block(*line, "continuing", continuing)?;
                }
                Action::Switch { body, .. } => self.block(body)?,
                _ => {}
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// An empty one is left out, with its heading.
    fn second_block(&mut self, line: Line, heading: &str, statements: &[Statement]) -> fmt::Result {
        if statements.is_empty() {
            return Ok(());
        }
        self.line(line, heading)?;
        self.block(statements)
    }

    /// A statement's own line, without its blocks.
    fn action(&self, action: &Action) -> String {
        match action {
            Action::Store { place, lanes, value } => {
                let lanes = lanes.as_deref().map(lane_list).unwrap_or_default();
                format!("{}{lanes} = {}", self.place(place), self.expression(value))
            }
            Action::Clear(variable) => format!("clear {}", self.name(*variable)),
            Action::Declare(variable) => format!("declare {}", self.name(*variable)),
            Action::CheckIndex { array, index, length } => {
                format!("check {} < {length} in {array}", self.expression(index))
            }
            Action::Call { function, arguments, result } => {
                let result = result.map_or_else(String::new, |result| format!("{} = ", self.name(result)));
                format!("{result}call {}({})", self.program.functions[*function].name, self.list(arguments))
            }
            Action::If { condition, .. } => format!("if {}", self.expression(condition)),
            Action::Loop { .. } => "loop".into(),
            Action::Switch { value, cases, .. } => {
                let cases = cases.iter().map(|(case, label)| match case {
                    Some(bits) => format!("{} to {label:?}", constant(&value.ty, &[*bits])),
                    None => format!("default to {label:?}"),
                });
                format!("switch {}: {}", self.expression(value), joined(cases, ", "))
            }
            Action::Label(label) => format!("label {label:?}"),
            Action::Goto(label) => format!("goto {label:?}"),
            Action::Break => "break".into(),
            Action::Continue => "continue".into(),
            Action::Return => "return".into(),
            Action::Barrier { fences } => format!("barrier {}", self.expression(fences)),
            Action::Atomic { operation, pointer, operands, result } => {
                let pointer = self.expression(pointer);
                let operands = self.list(operands);
                format!("{} = atomic {operation:?}({pointer}, {operands})", self.name(*result))
            }
            Action::Warp { operation, operands, result } => {
                format!("{} = warp {operation:?}({})", self.name(*result), self.list(operands))
            }
            Action::Image { operation, image, operands, result } => {
                let result = result.map_or_else(String::new, |result| format!("{} = ", self.name(result)));
                format!("{result}image {operation:?} of {}({})", self.expression(image), self.list(operands))
            }
            Action::Fence(fence) if fence.other_groups => "fence".into(),
            Action::Fence(_) => "fence within the group".into(),
            Action::Fail => "fail".into(),
            Action::GiveUp(_) => "give up".into(),
            Action::Print { format, arguments } => {
                format!("print \"{}\" ({})", format.escape_ascii(), self.list(arguments))
            }
        }
    }

    fn place(&self, place: &Place) -> String {
        match place {
            Place::Variable(variable) => self.name(*variable),
            Place::Deref(pointer) => format!("*{}", self.expression(pointer)),
        }
    }

    fn list(&self, expressions: &[Expression]) -> String {
        joined(expressions.iter().map(|expression| self.expression(expression)), ", ")
    }

    fn expression(&self, Expression { ty, node, .. }: &Expression) -> String {
        match &**node {
            Node::Constant(lanes) => constant(ty, lanes),
            Node::Read(place) => self.place(place),
            Node::Address(variable) => format!("&{}", self.name(*variable)),
            Node::Offset(base, index, stride) => {
                format!("({} + {} * {stride} bytes)", self.expression(base), self.expression(index))
            }
            Node::Binary(operator, left, right) => {
                format!("({} {} {})", self.expression(left), operator.symbol(), self.expression(right))
            }
            Node::Convert(from, conversion) => {
                format!("convert<{ty}{}>({})", conversion_options(*conversion), self.expression(from))
            }
            Node::Reinterpret(from) => format!("as<{ty}>({})", self.expression(from)),
            Node::Swizzle(from, lanes) => self.expression(from) + &lane_list(lanes),
            Node::Compose(parts) => format!("{ty}({})", self.list(parts)),
            Node::Builtin(builtin, arguments) => format!("{}({})", builtin.name, self.list(arguments)),
            Node::BufferBytes(parameter) => format!("bytes({})", self.program.variables[*parameter].name),
            Node::WorkItem(query, axis) => format!("{}({})", query.name(), self.expression(axis)),
        }
    }
}
