//! Writes expressions, with OpenCL's meaning where WGSL's operators have another.

use ndrange_findings::Fault;
use ndrange_text::joined;

use super::code::Code;
use super::syntax::{lane_letter, number_type, recast, scalar_type};
use super::writer::{ScalarFunction, Writer};
use crate::arithmetic::Binary;
use crate::ir::{Expression, Handle, Node, Place, Variable, WorkItemQuery};
use crate::types::{Scalar, Type};

impl Writer<'_> {
    pub fn value(&mut self, expression: &Expression) -> Code {
        let (scalar, lanes) = self.number(&expression.ty);
        if self.obstacle.is_some() {
            return Code::Integer(0);
        }
        let ty = number_type(scalar, lanes);
        match &*expression.node {
            Node::Constant(values) => self.literal(scalar, values),
            Node::Read(Place::Variable(variable)) => Code::Primary(self.name_of(*variable)),
            Node::Read(Place::Deref(pointer)) => self.read(pointer, scalar, &Vec::from_iter(0..lanes)),
            Node::Address(_) | Node::Offset(..) => self.pointer(expression),
            Node::Binary(operator, ..) if operator.gives_truth() => Code::call(ty, self.condition(expression)),
            Node::Binary(operator, left, right) => self.arithmetic(*operator, left, right),
            Node::Convert(from, _) if from.ty.target().is_some() => self.address(from),
            Node::Convert(from, _) if scalar == Scalar::Bool => Code::call(ty, self.condition(from)),
            Node::Convert(from, how) => self.conversion(from, scalar, *how),
            Node::Reinterpret(from) => self.reinterpretation(from, scalar, lanes),
            Node::Swizzle(from, _) if from.ty.lanes() == 1 => Code::call(ty, self.value(from)),
            Node::Swizzle(vector, picked) => self.swizzle(vector, scalar, picked),
            Node::Compose(parts) => Code::call(ty, self.value_list(parts)),
            Node::Builtin(builtin, arguments) => self.builtin(builtin, arguments),
            Node::BufferBytes(parameter) => self.buffer_bytes(*parameter),
            Node::WorkItem(query, axis) => self.work_item_query(*query, axis),
        }
    }

    /// With commas between them.
    pub fn value_list(&mut self, values: &[Expression]) -> String {
        joined(values.iter().map(|value| self.value(value)), ", ")
    }

    fn swizzle(&mut self, vector: &Expression, scalar: Scalar, picked: &[u8]) -> Code {
        if let Node::Read(Place::Deref(pointer)) = &*vector.node {
            return self.read(pointer, scalar, picked);
        }
        let letters = joined(picked.iter().map(|&lane| lane_letter(lane)), "");
        Code::Primary(format!("{}.{letters}", self.value(vector).operand()))
    }

    /// It is a call, as a plain number could make a constant expression that WGSL refuses, such as a negative index.
    fn buffer_bytes(&mut self, parameter: Handle<Variable>) -> Code {
        let placement = &self.analysis.storage.placements[&parameter];
        let definition = format!("() -> u32 {{ return {}u; }}", placement.bytes);
        Code::call(self.helper(format!("cl_bytes_of_{}", placement.name), |_| definition), "")
    }

    fn work_item_query(&mut self, query: WorkItemQuery, axis: &Expression) -> Code {
        let (name, takes_axis) = query.function();
        let mut arguments = Vec::new();
        if takes_axis {
            arguments.push(self.value(axis));
        }
        if query == WorkItemQuery::GroupId {
            self.scope.uses_group = true;
            arguments.push("group_id".into());
        }
        Code::call(self.library(name), joined(arguments, ", "))
    }

    /// As WGSL's `bool`, or a vector of them.
    pub fn condition(&mut self, expression: &Expression) -> Code {
        let (scalar, lanes) = self.number(&expression.ty);
        match &*expression.node {
            Node::Binary(operator @ (Binary::And | Binary::Or), left, right) => {
                let for_vectors = if *operator == Binary::And { Binary::BitAnd } else { Binary::BitOr };
                let operator = if lanes > 1 { for_vectors } else { *operator };
                self.condition(left).binary(operator.symbol(), &self.condition(right))
            }
            Node::Binary(operator, left, right) if operator.gives_truth() => self.comparison(*operator, left, right),
            Node::Convert(from, _) if scalar == Scalar::Bool || from.ty == Type::BOOL => self.condition(from),
            _ => self.value(expression).binary("!=", &self.splat(scalar, lanes, 0)),
        }
    }

    fn comparison(&mut self, operator: Binary, left: &Expression, right: &Expression) -> Code {
        let is_float = left.ty == Type::Number(Scalar::Float, 1);
        let left = self.value(left);
        let right = self.value(right);
        // `x != x` is the idiom for NaN, which drivers optimise away.
        if is_float && left == right && matches!(operator, Binary::Equal | Binary::NotEqual) {
            let is_nan = Code::call(self.library("cl_isnan"), &left);
            return if operator == Binary::Equal { Code::unary('!', &is_nan) } else { is_nan };
        }
        left.binary(operator.symbol(), &right)
    }

    fn arithmetic(&mut self, operator: Binary, left: &Expression, right: &Expression) -> Code {
        let (scalar, lanes) = self.number(&left.ty);
        let has_sign = scalar.is_float() || scalar.is_signed();
        let may_be_zero = right.constant().is_none_or(|divisors| divisors.contains(&0));
        let code = if operator == Binary::Subtract && has_sign && is_zero_of_negation(left, scalar) {
            Code::unary('-', &self.value(right))
        } else if matches!(operator, Binary::ShiftLeft | Binary::ShiftRight) {
            self.shift(operator, left, right)
        } else if matches!(operator, Binary::ShiftLeftOut | Binary::ShiftRightOut) {
            let direction = if operator == Binary::ShiftLeftOut { "left" } else { "right" };
            let function = self.library(&format!("cl_shift_{direction}_{}", scalar_type(scalar)));
            Code::call(function, format!("{}, {}", self.value(left), self.value(right)))
        } else if operator.divides() && !scalar.is_float() && may_be_zero {
            self.checked_division(operator, left, right)
        } else {
            self.value(left).binary(operator.symbol(), &self.value(right))
        };
        self.narrowed(code, scalar, lanes)
    }

    /// The count wraps round at the width of the type.
    fn shift(&mut self, operator: Binary, value: &Expression, count: &Expression) -> Code {
        let (scalar, lanes) = self.number(&value.ty);
        let mut shifted = self.value(value);
        // A bare number would take its type from the count.
        if value.constant().is_some() {
            shifted = Code::call(number_type(scalar, lanes), shifted);
        }
        let mask = u64::from(8 * scalar.size() - 1);
        let count = if let Some(counts) = count.constant() {
            self.literal(Scalar::UInt, &Vec::from_iter(counts.iter().map(|count| count & mask)))
        } else {
            let unsigned = recast(self.value(count), scalar, Scalar::UInt, lanes);
            unsigned.binary("&", &self.splat(Scalar::UInt, lanes, mask))
        };
        shifted.binary(operator.symbol(), &count)
    }

    /// An integer division that reports a divisor of zero.
    fn checked_division(&mut self, operator: Binary, dividend: &Expression, divisor: &Expression) -> Code {
        let (scalar, lanes) = self.number(&dividend.ty);
        let dividend = self.value(dividend);
        let verb = if operator == Binary::Divide { "divide" } else { "modulo" };
        let ty = scalar_type(scalar);
        let name = self.helper(format!("cl_{verb}_{ty}"), |writer| {
            let symbol = operator.symbol();
            let report = writer.library("report_fault");
            format!(
                "(a_: {ty}, b_: {ty}, site: u32) -> {ty} {{\n    \
                 if b_ != 0 {{ return a_ {symbol} b_; }}\n    \
                 {report}(site, 0);\n    \
                 return 0;\n}}"
            )
        });
        let division = ScalarFunction { name, input: scalar, input_count: 2, result: scalar, takes_site: true };
        let function = self.lane_by_lane(division, lanes);
        let site = self.fault_site(Fault::DivisionByZero);
        let divisor = self.value(divisor);
        Code::call(function, format!("{dividend}, {divisor}, {site}"))
    }
}

/// The IR has no negation, and subtracts from 0 instead, or from -0.0 for a float.
fn is_zero_of_negation(value: &Expression, scalar: Scalar) -> bool {
    let zero = if scalar.is_float() { 1 << (8 * scalar.size() - 1) } else { 0 };
    value.constant().is_some_and(|lanes| lanes.iter().all(|&bits| bits == zero))
}
