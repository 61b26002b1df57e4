//! Writes expressions, with OpenCL's meaning where WGSL's operators have another.

use ndrange_findings::Fault;
use ndrange_text::joined;

use super::code::Code;
use super::report::Site;
use super::syntax::{LANES, narrowed, number_type, recast, scalar_type};
use super::writer::Writer;
use crate::arithmetic::{Binary, Conversion, Rounding, saturated};
use crate::ir::{Expression, Node, Place, WorkItemQuery};
use crate::types::{Scalar, Type};

impl Writer<'_> {
    pub fn value(&mut self, expression: &Expression) -> Code {
        let (scalar, lanes) = self.number(&expression.ty);
        if self.obstacle.is_some() {
            return Code::Integer(0);
        }
        if let Some(code) = self.long_value(expression) {
            return code;
        }
        let ty = number_type(scalar, lanes);
        match &*expression.node {
            Node::Constant(values) => self.literal_of(&expression.ty, values),
            Node::Read(Place::Variable(variable)) => Code::Primary(self.name_of(*variable)),
            Node::Read(Place::Behind(pointer)) => self.read(pointer, scalar, &Vec::from_iter(0..lanes)),
            Node::Address(_) | Node::Offset(..) => self.pointer(expression),
            Node::Binary(operator, ..) if operator.gives_truth() => Code::call(ty, self.condition(expression)),
            Node::Binary(operator, left, right) => self.binary(*operator, left, right),
            Node::Convert(from, _) if from.ty.target().is_some() => self.address(from),
            Node::Convert(from, _) if scalar == Scalar::Bool => Code::call(ty, self.condition(from)),
            Node::Convert(from, how) => self.conversion(from, scalar, *how),
            Node::Reinterpret(from) => self.reinterpretation(from, scalar, lanes),
            Node::Swizzle(from, picked) => match &*from.node {
                _ if from.ty.lanes() == 1 => Code::call(ty, self.value(from)),
                Node::Read(Place::Behind(pointer)) => self.read(pointer, scalar, picked),
                _ => {
                    let letters = picked.iter().map(|&lane| LANES[usize::from(lane) % 4]);
                    Code::Primary(format!("{}.{}", self.value(from).operand(), joined(letters, "")))
                }
            },
            Node::Compose(parts) => Code::call(ty, self.list(parts)),
            Node::Builtin(builtin, arguments) => self.builtin(builtin, arguments),
            // A plain number could make a constant expression that WGSL refuses, such as a negative index.
            Node::BufferBytes(parameter) => {
                let home = &self.facts.storage.homes[parameter];
                let rest = format!("() -> u32 {{ return {}u; }}", home.bytes);
                Code::call(self.helper(format!("cl_bytes_of_{}", home.name), |_| rest), "")
            }
            Node::WorkItem(query, axis) => {
                let (name, takes_axis) = query.function();
                let takes_group = *query == WorkItemQuery::GroupId;
                self.scope.uses_group |= takes_group;
                let arguments = [takes_axis.then(|| self.value(axis)), takes_group.then(|| "group_id".into())];
                Code::call(self.library(name), joined(arguments.into_iter().flatten(), ", "))
            }
        }
    }

    pub fn list(&mut self, values: &[Expression]) -> String {
        joined(values.iter().map(|value| self.value(value)), ", ")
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
            Node::Binary(operator, left, right) if operator.gives_truth() => {
                let [first, second] = [left, right].map(|side| self.comparable(side));
                // This is the idiom for NaN, which drivers optimise away.
                let tests_for_nan = first == second && left.ty == Type::Number(Scalar::Float, 1);
                let is_nan = || Code::call(self.library("cl_isnan"), &first);
                match operator {
                    Binary::NotEqual if tests_for_nan => is_nan(),
                    Binary::Equal if tests_for_nan => Code::unary('!', &is_nan()),
                    _ => first.binary(operator.symbol(), &second),
                }
            }
            Node::Convert(from, _) if scalar == Scalar::Bool || from.ty == Type::BOOL => self.condition(from),
            _ => self.value(expression).binary("!=", &self.literal(scalar, &vec![0; lanes.into()])),
        }
    }

    fn binary(&mut self, operator: Binary, left: &Expression, right: &Expression) -> Code {
        let (scalar, lanes) = self.number(&left.ty);
        let symbol = operator.symbol();
        let zero = if scalar.is_float() { 1 << (8 * left.ty.number().map_or(4, |(own, _)| own.size()) - 1) } else { 0 };
        let negates =
            operator == Binary::Subtract && left.constant().is_some_and(|all| all.iter().all(|&bits| bits == zero));
        let code = match operator {
            _ if negates && (scalar.is_float() || scalar.is_signed()) => Code::unary('-', &self.value(right)),
            Binary::ShiftLeft | Binary::ShiftRight => {
                let first = self.value(left);
                let mask = u64::from(8 * scalar.size() - 1);
                let count = match right.constant() {
                    Some(counts) => {
                        self.literal(Scalar::UInt, &Vec::from_iter(counts.iter().map(|count| count & mask)))
                    }
                    None => recast(self.value(right), scalar, Scalar::UInt, lanes)
                        .binary("&", &self.literal(Scalar::UInt, &vec![mask; lanes.into()])),
                };
                // A bare number would take its type from the count.
                let first =
                    if left.constant().is_some() { Code::call(number_type(scalar, lanes), first) } else { first };
                first.binary(symbol, &count)
            }
            _ if operator.divides() && !scalar.is_float() && right.constant().is_none_or(|all| all.contains(&0)) => {
                let first = self.value(left);
                let verb = if operator == Binary::Divide { "divide" } else { "modulo" };
                let ty = scalar_type(scalar);
                let function = self.helper(format!("cl_{verb}_{ty}"), |writer| {
                    format!(
                        "(a_: {ty}, b_: {ty}, site: u32) -> {ty} {{\n    if b_ != 0 {{ return a_ {symbol} b_; }}\n    \
                         {}(site, 0);\n    return 0;\n}}",
                        writer.library("report_fault")
                    )
                });
                let function = self.lane_by_lane(function, &[scalar; 2], (scalar, lanes), true);
                let site = self.site(vec![Site::plain(self.line, Fault::DivisionByZero)]);
                Code::call(function, format!("{first}, {}, {site}", self.value(right)))
            }
            _ => self.value(left).binary(symbol, &self.value(right)),
        };
        self.narrowed(code, scalar, lanes)
    }

    fn conversion(&mut self, value: &Expression, to: Scalar, Conversion { saturate, rounding }: Conversion) -> Code {
        let (from, lanes) = self.number(&value.ty);
        let code = self.value(value);
        let ty = number_type(to, lanes);
        let [least, most] = [i128::MIN, i128::MAX].map(|end| saturated(to, end));
        match (from.is_float(), to.is_float()) {
            (true, true) => code,
            (false, true) if from.size() == 4 && !matches!(rounding, Rounding::Usual | Rounding::Nearest) => {
                self.refuse("WGSL cannot choose how an integer is rounded to a float")
            }
            (false, true) => Code::call(ty, code),
            (true, false) => {
                let rounded = match rounding {
                    Rounding::Usual | Rounding::Zero => code,
                    Rounding::Nearest => Code::call("round", code),
                    Rounding::Up => Code::call("ceil", code),
                    Rounding::Down => Code::call("floor", code),
                };
                if !saturate && to.size() == 4 {
                    return Code::call(ty, rounded);
                }
                let function = self.helper(format!("cl_convert_{}_sat", to.name()), |writer| {
                    let ty = scalar_type(to);
                    let is_nan = writer.library("cl_isnan");
                    format!(
                        "(a_: f32) -> {ty} {{\n    if {is_nan}(a_) {{ return 0; }}\n    \
                         return select({ty}(max(a_, {least}.0f)), {most}, a_ >= {most}.0f);\n}}"
                    )
                });
                Code::call(self.lane_by_lane(function, &[from], (to, lanes), false), rounded)
            }
            (false, false) if saturate => {
                let [low, high] =
                    [least, most].map(|end| self.literal(from, &vec![saturated(from, end) as u64; lanes.into()]));
                recast(Code::call("clamp", format!("{code}, {low}, {high}")), from, to, lanes)
            }
            (false, false) => self.narrowed(recast(code, from, to, lanes), to, lanes),
        }
    }

    fn reinterpretation(&mut self, value: &Expression, to: Scalar, lanes: u8) -> Code {
        let (from, from_lanes) = self.number(&value.ty);
        let code = self.value(value);
        if from.size() == to.size() && from_lanes == lanes {
            return self.narrowed(recast(code, from, to, lanes), to, lanes);
        }
        let name = format!("cl_{}{from_lanes}_as_{}{lanes}", from.name(), to.name());
        let function = self.helper(name, |writer| {
            let piece = from.size().min(to.size());
            let lane = |lane: u8| {
                let bytes = (0..to.size()).step_by(piece as usize);
                let pieces = bytes.map(|within| {
                    let byte = u32::from(lane) * to.size() + within;
                    let source = LANES[(byte / from.size()).min(u32::from(from_lanes) - 1) as usize];
                    let source = if from_lanes == 1 { "a_".into() } else { format!("a_.{source}") };
                    let source = recast(Code::Primary(source), from, Scalar::UInt, 1);
                    let start = byte % from.size() * 8;
                    Code::call("extractBits", format!("{source}, {start}u, {}u", 8 * piece))
                        .binary("<<", &Code::Primary(format!("{}u", 8 * within)))
                });
                let bits = pieces.reduce(|low, high| low.binary("|", &high)).unwrap_or(Code::Integer(0));
                narrowed(&writer.facts.library, recast(bits, Scalar::UInt, to, 1), to)
            };
            let taken = number_type(from, from_lanes);
            let ty = number_type(to, lanes);
            format!("(a_: {taken}) -> {ty} {{\n    return {ty}({});\n}}", joined((0..lanes).map(lane), ",\n        "))
        });
        Code::call(function, code)
    }

    /// The least and the greatest value of an integer, where a quick look can tell.
    pub fn bounds(&self, expression: &Expression) -> Option<(i64, i64)> {
        let (scalar, _) = expression.ty.number().filter(|_| expression.ty.is_integer())?;
        let (least, most) = match &*expression.node {
            Node::Constant(lanes) => (lanes[0] as i64, lanes[0] as i64),
            Node::Read(Place::Variable(variable)) => *self.scope.bounds.get(variable)?,
            Node::Convert(from, _) if scalar != Scalar::Bool => self.bounds(from)?,
            Node::WorkItem(WorkItemQuery::LocalId, axis) => {
                (0, i64::from(*self.facts.largest_group.get(axis.constant()?[0] as usize)?) - 1)
            }
            Node::Binary(operator, left, right) => {
                let (a, b) = self.bounds(left)?;
                let (c, d) = self.bounds(right)?;
                match operator {
                    Binary::Add => (a + c, b + d),
                    Binary::Subtract => (a - d, b - c),
                    Binary::Multiply if a >= 0 && c >= 0 => (a * c, b * d),
                    _ => return None,
                }
            }
            _ => return None,
        };
        let fits = |end: i64| end.unsigned_abs() < 1 << 24 && saturated(scalar, end.into()) == end.into();
        (fits(least) && fits(most)).then_some((least, most))
    }
}
