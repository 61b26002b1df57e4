//! Writes expressions, with OpenCL's meaning where WGSL's operators have another.

use ndrange_text::joined;
use ndrange_trace::Fault;

use super::report::Site;
use super::syntax::{LANES, literal, narrowed, number_type, operand, recast, scalar_type};
use super::writer::Writer;
use crate::arithmetic::{Binary, Conversion, Rounding, saturated};
use crate::ir::{Expression, Node, Place, WorkItemQuery};
use crate::types::{Scalar, Type};

impl Writer<'_> {
    pub fn value(&mut self, expression: &Expression) -> String {
        let (scalar, lanes) = self.number(&expression.ty);
        if self.obstacle.is_some() {
            return String::new();
        }
        let ty = number_type(scalar, lanes);
        match &*expression.node {
            Node::Constant(values) => literal(scalar, values),
            Node::Read(Place::Variable(variable)) => self.name_of(*variable),
            Node::Read(Place::Behind(pointer)) => self.read(pointer, scalar, &Vec::from_iter(0..lanes)),
            Node::Address(_) | Node::Offset(..) => self.pointer(expression),
            Node::Binary(operator, ..) if operator.gives_truth() => format!("{ty}({})", self.condition(expression)),
            Node::Binary(operator, left, right) => self.binary(*operator, left, right),
            Node::Convert(from, _) if from.ty.target().is_some() => self.address(from),
            Node::Convert(from, _) if scalar == Scalar::Bool => format!("{ty}({})", self.condition(from)),
            Node::Convert(from, how) => self.conversion(from, scalar, *how),
            Node::Reinterpret(from) => self.reinterpretation(from, scalar, lanes),
            Node::Swizzle(from, picked) => match &*from.node {
                _ if from.ty.lanes() == 1 => format!("{ty}({})", self.value(from)),
                Node::Read(Place::Behind(pointer)) => self.read(pointer, scalar, picked),
                _ => {
                    let letters = picked.iter().map(|&lane| LANES[usize::from(lane) % 4]);
                    format!("{}.{}", operand(&self.value(from)), joined(letters, ""))
                }
            },
            Node::Compose(parts) => format!("{ty}({})", self.list(parts)),
            Node::Builtin(builtin, arguments) => self.builtin(builtin, arguments),
            Node::WorkItem(query, axis) => {
                let (name, takes_axis) = query.function();
                let takes_group = *query == WorkItemQuery::GroupId;
                self.scope.uses_group |= takes_group;
                let arguments = [takes_axis.then(|| self.value(axis)), takes_group.then(|| "group_id".into())];
                format!("{name}({})", joined(arguments.into_iter().flatten(), ", "))
            }
        }
    }

    pub fn list(&mut self, values: &[Expression]) -> String {
        joined(values.iter().map(|value| self.value(value)), ", ")
    }

    /// As WGSL's `bool`, or a vector of them.
    pub fn condition(&mut self, expression: &Expression) -> String {
        let (scalar, lanes) = self.number(&expression.ty);
        match &*expression.node {
            Node::Binary(operator @ (Binary::And | Binary::Or), left, right) => {
                let symbol = &operator.symbol()[usize::from(lanes > 1)..];
                format!("{} {symbol} {}", operand(&self.condition(left)), operand(&self.condition(right)))
            }
            Node::Binary(operator, left, right) if operator.gives_truth() => {
                let [first, second] = [left, right].map(|side| operand(&self.value(side)));
                match operator {
                    // The idiom for NaN, which drivers optimise away.
                    Binary::Equal | Binary::NotEqual
                        if first == second && left.ty == Type::Number(Scalar::Float, 1) =>
                    {
                        format!("{}cl_isnan({first})", if *operator == Binary::Equal { "!" } else { "" })
                    }
                    _ => format!("{first} {} {second}", operator.symbol()),
                }
            }
            Node::Convert(from, _) if scalar == Scalar::Bool || from.ty == Type::BOOL => self.condition(from),
            _ => format!("{} != {}", operand(&self.value(expression)), literal(scalar, &vec![0; lanes.into()])),
        }
    }

    fn binary(&mut self, operator: Binary, left: &Expression, right: &Expression) -> String {
        let (scalar, lanes) = self.number(&left.ty);
        let (first, symbol) = (self.value(left), operator.symbol());
        let zero = if scalar.is_float() { 0x8000_0000 } else { 0 };
        let negates =
            operator == Binary::Subtract && left.constant().is_some_and(|all| all.iter().all(|&bits| bits == zero));
        let code = match operator {
            _ if negates && (scalar.is_float() || scalar.is_signed()) => format!("-{}", operand(&self.value(right))),
            Binary::ShiftLeft | Binary::ShiftRight => {
                let mask = u64::from(8 * scalar.size() - 1);
                let count = match right.constant() {
                    Some(counts) => literal(Scalar::UInt, &Vec::from_iter(counts.iter().map(|count| count & mask))),
                    None => {
                        let count = recast(self.value(right), scalar, Scalar::UInt, lanes);
                        format!("({} & {})", operand(&count), literal(Scalar::UInt, &vec![mask; lanes.into()]))
                    }
                };
                // A bare number would take its type from the count.
                let first =
                    if left.constant().is_some() { format!("{}({first})", number_type(scalar, lanes)) } else { first };
                format!("{} {symbol} {count}", operand(&first))
            }
            _ if operator.divides() && !scalar.is_float() && right.constant().is_none_or(|all| all.contains(&0)) => {
                let (verb, ty) = (if operator == Binary::Divide { "divide" } else { "modulo" }, scalar_type(scalar));
                let function = self.helper(format!("cl_{verb}_{ty}"), |_| {
                    format!(
                        "(a_: {ty}, b_: {ty}, site: u32) -> {ty} {{\n    if b_ != 0 {{ return a_ {symbol} b_; }}\n    \
                         report_fault(site, 0);\n    return 0;\n}}"
                    )
                });
                let function = self.lane_by_lane(function, &[scalar; 2], (scalar, lanes), true);
                let site = self.site(vec![Site::plain(self.line, Fault::DivisionByZero)]);
                format!("{function}({first}, {}, {site})", self.value(right))
            }
            _ => format!("{} {symbol} {}", operand(&first), operand(&self.value(right))),
        };
        self.narrowed(code, scalar, lanes)
    }

    fn conversion(&mut self, value: &Expression, to: Scalar, Conversion { saturate, rounding }: Conversion) -> String {
        let ((from, lanes), code) = (self.number(&value.ty), self.value(value));
        let ty = number_type(to, lanes);
        let [least, most] = [i128::MIN, i128::MAX].map(|end| saturated(to, end));
        match (from.is_float(), to.is_float()) {
            (true, true) => code,
            (false, true) if from.size() == 4 && !matches!(rounding, Rounding::Usual | Rounding::Nearest) => {
                self.refuse("WGSL cannot choose how an integer is rounded to a float")
            }
            (false, true) => format!("{ty}({code})"),
            (true, false) => {
                let rounded = match rounding {
                    Rounding::Usual | Rounding::Zero => code,
                    Rounding::Nearest => format!("round({code})"),
                    Rounding::Up => format!("ceil({code})"),
                    Rounding::Down => format!("floor({code})"),
                };
                if !saturate && to.size() == 4 {
                    return format!("{ty}({rounded})");
                }
                let function = self.helper(format!("cl_convert_{}_sat", to.name()), |_| {
                    let ty = scalar_type(to);
                    format!(
                        "(a_: f32) -> {ty} {{\n    if cl_isnan(a_) {{ return 0; }}\n    \
                         return select({ty}(max(a_, {least}.0f)), {most}, a_ >= {most}.0f);\n}}"
                    )
                });
                format!("{}({rounded})", self.lane_by_lane(function, &[from], (to, lanes), false))
            }
            (false, false) if saturate => {
                let [low, high] =
                    [least, most].map(|end| literal(from, &vec![saturated(from, end) as u64; lanes.into()]));
                recast(format!("clamp({code}, {low}, {high})"), from, to, lanes)
            }
            (false, false) => self.narrowed(recast(code, from, to, lanes), to, lanes),
        }
    }

    fn reinterpretation(&mut self, value: &Expression, to: Scalar, lanes: u8) -> String {
        let ((from, from_lanes), code) = (self.number(&value.ty), self.value(value));
        if from.size() == to.size() && from_lanes == lanes {
            return self.narrowed(recast(code, from, to, lanes), to, lanes);
        }
        let name = format!("cl_{}{from_lanes}_as_{}{lanes}", from.name(), to.name());
        let function = self.helper(name, |_| {
            let piece = from.size().min(to.size());
            let lane = |lane: u8| {
                let bytes = (0..to.size()).step_by(piece as usize);
                let pieces = bytes.map(|within| {
                    let byte = u32::from(lane) * to.size() + within;
                    let source = LANES[(byte / from.size()).min(u32::from(from_lanes) - 1) as usize];
                    let source = if from_lanes == 1 { "a_".into() } else { format!("a_.{source}") };
                    let (source, start) = (recast(source, from, Scalar::UInt, 1), byte % from.size() * 8);
                    format!("(extractBits({source}, {start}u, {}u) << {}u)", 8 * piece, 8 * within)
                });
                narrowed(recast(joined(pieces, " | "), Scalar::UInt, to, 1), to)
            };
            let (taken, ty) = (number_type(from, from_lanes), number_type(to, lanes));
            format!("(a_: {taken}) -> {ty} {{\n    return {ty}({});\n}}", joined((0..lanes).map(lane), ",\n        "))
        });
        format!("{function}({code})")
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
                let ((a, b), (c, d)) = (self.bounds(left)?, self.bounds(right)?);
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
