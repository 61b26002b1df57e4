//! The grammar of expressions. Their side effects come out as statements.

use ndrange_text::quoted;

use super::builders::{constant, converted, nothing, offset, swizzled};
use super::state::{Parser, Symbol};
use super::values::{Object, Operand};
use crate::arithmetic::{Binary, whole};
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result, Severity};
use crate::ir::{Action, Block, Expression, Node, Place, Statement};
use crate::lexer::{Kind, unescaped};
use crate::types::{Member, Qualified, Record, Scalar, Type};

const CUDA_NAMES: [(&str, &str); 5] = [
    ("threadIdx", "get_local_id(0)"),
    ("blockIdx", "get_group_id(0)"),
    ("blockDim", "get_local_size(0)"),
    ("gridDim", "get_num_groups(0)"),
    ("__syncthreads", "barrier(CLK_LOCAL_MEM_FENCE)"),
];

impl Parser {
    pub(super) fn expression(&mut self) -> Result<Operand> {
        let mut operand = self.assignment()?;
        while self.take(",") {
            operand = Operand::Value(self.value()?);
        }
        Ok(operand)
    }

    pub(super) fn full_value(&mut self) -> Result<Expression> {
        self.expression().map(|operand| self.read(operand))
    }

    /// One that stops at a comma.
    pub(super) fn value(&mut self) -> Result<Expression> {
        self.assignment().map(|operand| self.read(operand))
    }

    pub(super) fn condition(&mut self) -> Result<Expression> {
        self.full_value().and_then(|value| self.truth(value))
    }

    /// Up to and with the closing bracket.
    pub(super) fn arguments(&mut self) -> Result<Vec<Expression>> {
        let mut arguments = Vec::new();
        while !self.peek().is(")") && (arguments.is_empty() || self.take(",")) {
            arguments.push(self.value()?);
        }
        self.expect(")").map(|()| arguments)
    }

    pub(super) fn integer_constant(&mut self, what: &str) -> Result<i128> {
        let (_, value) = self.apart(|parser| parser.nested(Self::conditional).map(|operand| parser.read(operand)))?;
        match (value.ty.number(), value.constant()) {
            (Some((scalar, 1)), Some(&[bits])) if !scalar.is_float() => Ok(whole(scalar, bits)),
            _ => self
                .span()
                .invalid(format!("{what} must be a whole number that is known before the kernel runs. Use a #define.")),
        }
    }

    fn assignment(&mut self) -> Result<Operand> {
        let left = self.nested(Self::conditional)?;
        let operator = match self.peek().text.strip_suffix('=') {
            Some("") => None,
            Some(before) if self.peek().kind == Kind::Punctuator && Binary::spelled(before).is_some() => {
                Binary::spelled(before)
            }
            _ => return Ok(left),
        };
        self.next();
        let (object, right) = (self.writable(left)?, self.nested(Self::value)?);
        Ok(Operand::Value(match operator {
            Some((operator, _)) => self.update(object, operator, right, false)?,
            None => self.store(object, right)?,
        }))
    }

    /// `object = object operator right`, giving the old value or the new.
    fn update(
        &mut self,
        mut object: Object,
        operator: Binary,
        right: Expression,
        gives_old: bool,
    ) -> Result<Expression> {
        if let Place::Behind(pointer) = object.place {
            object.place = Place::Behind(self.kept(pointer));
        }
        let old = self.read(Operand::Object(object.clone()));
        let old = if gives_old { self.kept(old) } else { old };
        let new = self.operation(operator, old.clone(), right)?;
        let new = self.store(object, new)?;
        Ok(if gives_old { old } else { new })
    }

    fn step(&mut self, operand: Operand, spelling: &str, gives_old: bool) -> Result<Operand> {
        let operator = if spelling == "++" { Binary::Add } else { Binary::Subtract };
        let object = self.writable(operand)?;
        if matches!(object.ty(), Type::Number(scalar, 2..) if scalar.is_float()) {
            return self.span().invalid(format!("{spelling} does not work on a vector of floats. Use += or -=."));
        }
        Ok(Operand::Value(self.update(object, operator, constant(Scalar::Int, 1), gives_old)?))
    }

    fn conditional(&mut self) -> Result<Operand> {
        let operand = self.binary(0)?;
        if !self.take("?") {
            return Ok(operand);
        }
        let condition = self.read(operand);
        let (then, yes) = self.apart(Self::full_value)?;
        self.expect(":")?;
        let (otherwise, no) =
            self.apart(|parser| parser.nested(Self::conditional).map(|operand| parser.read(operand)))?;
        if let lanes @ 2.. = condition.ty.lanes() {
            self.block.extend(then.into_iter().chain(otherwise));
            return self
                .selection(no.clone(), yes.clone(), condition, (self.common_type(&yes, &no)?.0, lanes))
                .map(Operand::Value);
        }
        let ty = match (&yes.ty, &no.ty) {
            (Type::Number(..), Type::Number(..)) => {
                self.common_type(&yes, &no).map(|(scalar, lanes)| Type::Number(scalar, lanes))?
            }
            (_, Type::Pointer(_)) if yes.constant().is_some() => no.ty.clone(),
            _ => yes.ty.clone(),
        };
        self.choose(condition, ty, [(then, yes), (otherwise, no)]).map(Operand::Value)
    }

    /// Runs one of two blocks, and gives its value as a `ty`.
    fn choose(&mut self, condition: Expression, ty: Type, branches: [(Block, Expression); 2]) -> Result<Expression> {
        let condition = self.truth(condition)?;
        let [then, otherwise] = branches
            .map(|(block, value)| Ok((block, if ty == Type::Void { nothing() } else { self.assignable(value, &ty)? })));
        let branches = [then?, otherwise?];
        if let Some(&[known]) = condition.constant() {
            let [then, otherwise] = branches;
            let (block, value) = if known != 0 { then } else { otherwise };
            self.block.extend(block);
            return Ok(value);
        }
        let (result, line) = ((ty != Type::Void).then(|| self.temporary(ty)), self.span().line);
        let [then, otherwise] = branches.map(|(mut block, value)| {
            block.extend(result.map(|result| Statement {
                line,
                action: Action::Store { place: Place::Variable(result), lanes: None, value },
            }));
            block
        });
        self.emit(Action::If { condition, then, otherwise });
        Ok(result.map_or_else(nothing, |result| self.read_variable(result)))
    }

    fn binary(&mut self, weaker_than: u8) -> Result<Operand> {
        let mut operand = self.unary()?;
        while let Some((operator, power)) = Binary::spelled(&self.peek().text)
            && power > weaker_than
        {
            self.next();
            let left = self.read(operand);
            let (block, right) =
                self.apart(|parser| parser.nested(|parser| parser.binary(power)).map(|operand| parser.read(operand)))?;
            let short_circuits =
                matches!(operator, Binary::And | Binary::Or) && left.ty.lanes() == 1 && right.ty.lanes() == 1;
            operand = Operand::Value(if short_circuits {
                let second = (block, converted(self.truth(right)?, Scalar::Bool, 1));
                let decided = (Vec::new(), constant(Scalar::Int, (operator == Binary::Or).into()));
                self.choose(
                    left,
                    Type::INT,
                    if operator == Binary::And { [second, decided] } else { [decided, second] },
                )?
            } else {
                self.block.extend(block);
                self.operation(operator, left, right)?
            });
        }
        Ok(operand)
    }

    fn inner_value(&mut self) -> Result<Expression> {
        self.nested(Self::unary).map(|operand| self.read(operand))
    }

    fn unary(&mut self) -> Result<Operand> {
        let (start, token) = (self.at, self.next());
        let value = match &*token.text {
            "++" | "--" => return self.nested(Self::unary).and_then(|operand| self.step(operand, &token.text, false)),
            "+" | "-" | "!" | "~" => self.inner_value().and_then(|value| self.unary_operation(&token.text, value))?,
            "*" => return self.inner_value().and_then(|pointer| self.behind(pointer)).map(Operand::Object),
            "&" => match self.operand_of_address()? {
                Operand::Object(object) if object.lanes.is_none() => self.address(&object, object.ty()),
                _ => {
                    return token
                        .span
                        .invalid("Only a variable or an element has an address; a vector's lane has none.");
                }
            },
            "sizeof" | "vec_step" => self.size_of(token.is("vec_step"))?,
            "(" if self.starts_type(0) => return self.cast_or_literal(),
            _ => {
                self.at = start;
                return self.primary().and_then(|operand| self.postfix(operand));
            }
        };
        Ok(Operand::Value(value))
    }

    /// Its indices are not checked, as an address may lie just past the end.
    fn operand_of_address(&mut self) -> Result<Operand> {
        let outer = std::mem::replace(&mut self.takes_address, true);
        let operand = self.nested(Self::unary);
        self.takes_address = outer;
        operand
    }

    fn size_of(&mut self, counts_lanes: bool) -> Result<Expression> {
        let ty = if self.peek().is("(") && self.starts_type(1) {
            self.next();
            self.type_name()?
        } else {
            match self.apart(|parser| parser.nested(Self::unary))?.1 {
                Operand::Value(value) => value.ty,
                Operand::Object(object) => object.ty(),
            }
        };
        let lanes = constant(Scalar::Int, ty.lanes().next_power_of_two().into());
        Ok(if counts_lanes { lanes } else { constant(Scalar::UInt, self.require_size(&ty)?.into()) })
    }

    fn cast_or_literal(&mut self) -> Result<Operand> {
        let ty = self.type_name()?;
        let literal = match ty {
            _ if self.peek().is("{") && ty != Type::Void => {
                let temporary = self.temporary(ty);
                self.nested(|parser| parser.initialize(temporary))?;
                Operand::Object(self.object_of(temporary))
            }
            Type::Number(scalar, lanes @ 2..) if self.peek().is("(") && !self.starts_type(1) => {
                self.next();
                Operand::Value(self.vector_literal(scalar, lanes)?)
            }
            _ => return self.inner_value().and_then(|value| self.cast(value, &ty)).map(Operand::Value),
        };
        self.postfix(literal)
    }

    fn primary(&mut self) -> Result<Operand> {
        if self.peek().kind == Kind::Text {
            return self.string_literal();
        }
        if self.starts_type(0) || matches!(self.peek().kind, Kind::End | Kind::Punctuator) && !self.peek().is("(") {
            return self.peek().span.invalid(format!("A value is missing {}.", self.before()));
        }
        let token = self.next();
        let value = match (token.kind, self.look_up(&token.text).cloned()) {
            (Kind::Number, _) => self.number_literal(&token.text)?,
            (Kind::Character, _) => match unescaped(&token.text)[..] {
                [byte] => constant(Scalar::Int, byte as i8 as u64),
                _ => return token.span.invalid("Single quotes hold one character. A string takes double quotes."),
            },
            (Kind::Punctuator, _) => return self.expression().and_then(|operand| self.expect(")").map(|()| operand)),
            (_, Some(Symbol::Variable(variable, known))) => {
                return Ok(Operand::Object(Object { known, ..self.object_of(variable) }));
            }
            (_, Some(Symbol::Enumerator(value))) => value,
            (_, Some(Symbol::Function(function))) => self.expect("(").and_then(|()| self.call(function))?,
            _ if token.is("true") || token.is("false") => constant(Scalar::Bool, token.is("true").into()),
            _ => match CUDA_NAMES.iter().find(|(name, _)| token.is(name)) {
                Some((name, opencl)) => return token.span.invalid(format!("{name} is CUDA. In OpenCL, use {opencl}.")),
                None if self.take("(") => self.builtin_call(&token.text)?,
                None => {
                    let advice = "Check its spelling, declare it, or define it with -D.";
                    return Err(Diagnostic {
                        severity: Severity::Invalid,
                        span: token.span,
                        kind: DiagnosticKind::Undeclared(token.text.to_string()),
                        message: format!("{} is not declared. {advice}", quoted(&token.text)),
                    });
                }
            },
        };
        Ok(Operand::Value(value))
    }

    fn postfix(&mut self, mut operand: Operand) -> Result<Operand> {
        loop {
            let (start, token) = (self.at, self.next());
            operand = match &*token.text {
                "[" => self.subscript(operand)?,
                "." => self.member(operand)?,
                "->" => {
                    let pointer = self.read(operand);
                    self.member(Operand::Object(self.behind(pointer)?))?
                }
                "++" | "--" => self.step(operand, &token.text, true)?,
                _ => {
                    self.at = start;
                    return Ok(operand);
                }
            };
        }
    }

    fn subscript(&mut self, operand: Operand) -> Result<Operand> {
        // A member of one element is the old idiom for an array of any length.
        let inner_length = match &operand {
            Operand::Object(Object {
                place: Place::Behind(_),
                of: Qualified { ty: Type::Array(_, length @ 2..), .. },
                ..
            }) if !self.takes_address => Some(*length),
            _ => None,
        };
        // Not in the specification, but every compiler built on Clang lets a vector be indexed.
        let base = match &operand {
            Operand::Object(
                object @ Object { lanes: None, of: Qualified { ty: Type::Number(scalar, 2..), .. }, .. },
            ) => self.address(object, Type::Number(*scalar, 1)),
            _ => self.read(operand),
        };
        let bracket = self.at - 1;
        let mut index = self.full_value()?;
        if base.ty.target().is_some() && !index.ty.is_integer() {
            return self.span().invalid(format!("An index must be an integer, not {}.", index.ty.with_article()));
        }
        self.expect("]")?;
        if let Some(length) =
            inner_length.filter(|&length| index.constant().is_none_or(|known| known[0] >= length.into()))
        {
            if index.nodes().iter().any(|part| {
                matches!(
                    *part.node,
                    Node::Read(Place::Behind(_)) | Node::Binary(Binary::Divide | Binary::Remainder, ..)
                )
            }) {
                index = self.kept(index);
            }
            self.emit(Action::CheckIndex { array: self.name_before(bracket), index: index.clone(), length });
        }
        let pointer = if base.ty.target().or(index.ty.target()).is_some() {
            self.operation(Binary::Add, base, index)?
        } else {
            base
        };
        self.behind(pointer).map(Operand::Object)
    }

    fn member(&mut self, operand: Operand) -> Result<Operand> {
        let name = self.next().text;
        let object = match operand {
            Operand::Value(value) if value.ty.lanes() > 1 => {
                let (lanes, value) = (self.lanes(&name, &value.ty)?, self.read(Operand::Value(value)));
                return Ok(Operand::Value(swizzled(value, lanes)));
            }
            Operand::Value(value) => {
                let temporary = self.temporary(value.ty.clone());
                self.emit(Action::Store { place: Place::Variable(temporary), lanes: None, value });
                self.object_of(temporary)
            }
            Operand::Object(object) => object,
        };
        let ty = object.ty();
        if ty.lanes() > 1 {
            let lanes = self.lanes(&name, &ty)?.into_iter();
            let lanes =
                lanes.map(|lane| object.lanes.as_ref().map_or(lane, |outer| outer[usize::from(lane)])).collect();
            return Ok(Operand::Object(Object { lanes: Some(lanes), ..object }));
        }
        let Some(member) = (if let Type::Record(record) = &ty { find_member(record, &name) } else { None }) else {
            let remedy = if ty.target().is_some() { " Through a pointer, use ->." } else { "" };
            return self.span().invalid(format!("{ty} has no member {}.{remedy}", quoted(&name)));
        };
        let start = self.address(&object, member.ty);
        self.behind(offset(start, constant(Scalar::Int, 1), member.offset.into())).map(Operand::Object)
    }

    fn lanes(&self, name: &str, ty: &Type) -> Result<Vec<u8>> {
        let (count, padded) = (ty.lanes(), ty.lanes().next_power_of_two());
        let letters = |alphabet: &str, text: &str| {
            text.chars().map(|letter| alphabet.find(letter).map(|lane| lane as u8)).collect::<Option<Vec<_>>>()
        };
        // The missing fourth lane of a 3-vector is undefined, so the third stands in for it.
        let halves = |lanes: &mut dyn Iterator<Item = u8>| Some(lanes.map(|lane| lane.min(count - 1)).collect());
        let lanes = match name {
            "lo" => halves(&mut (0..padded / 2)),
            "hi" => halves(&mut (padded / 2..padded)),
            "even" => halves(&mut (0..padded).step_by(2)),
            "odd" => halves(&mut (1..padded).step_by(2)),
            _ if name.starts_with(['s', 'S']) => letters("0123456789abcdef", &name[1..].to_lowercase()),
            _ => letters("xyzw", name).or_else(|| letters("rgba", name)),
        };
        match lanes {
            Some(lanes) if [1, 2, 3, 4, 8, 16].contains(&lanes.len()) && lanes.iter().all(|&lane| lane < count) => {
                Ok(lanes)
            }
            _ => self.span().invalid(format!("A {ty} has no lanes called {}.", quoted(name))),
        }
    }
}

fn find_member(record: &Record, name: &str) -> Option<Member> {
    record.members().iter().find_map(|member| match &member.ty {
        Type::Record(inner) if member.name.is_empty() && inner.name == "(unnamed)" => {
            find_member(inner, name).map(|found| Member { offset: member.offset + found.offset, ..found })
        }
        _ => (*member.name == *name && !name.is_empty()).then(|| member.clone()),
    })
}
