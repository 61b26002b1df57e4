//! The grammar of expressions.

use ndrange_text::quoted;

use super::parser::Parser;
use super::tree::{Expression, Form, Measured, Prefix, Suffix, TypeName};
use crate::arithmetic::Binary;
use crate::diagnostic::{Result, Span};
use crate::lexer::Kind;
use crate::literals::unescaped;

fn at(span: Span, form: Form) -> Expression {
    Expression { span, form: Box::new(form) }
}

impl Parser {
    pub(super) fn expression(&mut self) -> Result<Expression> {
        let first = self.assignment()?;
        if !self.peek().is(",") {
            return Ok(first);
        }
        let span = first.span;
        let mut all = vec![first];
        while self.take(",") {
            all.push(self.assignment()?);
        }
        Ok(at(span, Form::Sequence(all)))
    }

    /// One that stops at a comma.
    pub(super) fn assignment(&mut self) -> Result<Expression> {
        let target = self.conditional()?;
        let operator = match self.peek().text.strip_suffix('=').map(|before| (before, Binary::spelled(before))) {
            Some(("", _)) => None,
            Some((_, Some((operator, _)))) if self.peek().kind == Kind::Punctuator => Some(operator),
            _ => return Ok(target),
        };
        Ok(at(
            target.span,
            Form::Assignment { target, at: self.next().span, operator, value: self.nested(Self::assignment)? },
        ))
    }

    pub(super) fn conditional(&mut self) -> Result<Expression> {
        self.nested(|parser| {
            let condition = parser.operations(0)?;
            if !parser.take("?") {
                return Ok(condition);
            }
            let then = parser.expression()?;
            parser.expect(":")?;
            Ok(at(condition.span, Form::Conditional { condition, then, otherwise: parser.conditional()? }))
        })
    }

    fn operations(&mut self, weaker_than: u8) -> Result<Expression> {
        let first = self.prefixed()?;
        let mut rest = Vec::new();
        while let Some((operator, power)) = Binary::spelled(&self.peek().text)
            && power > weaker_than
            && !(self.is_in_angles && matches!(operator, Binary::Greater | Binary::ShiftRight))
        {
            rest.push((self.next().span, operator, self.nested(|parser| parser.operations(power))?));
        }
        Ok(if rest.is_empty() { first } else { at(first.span, Form::Operations(first, rest)) })
    }

    fn prefixed(&mut self) -> Result<Expression> {
        let prefix = match &*self.peek().text {
            "++" => Prefix::Step(Binary::Add),
            "--" => Prefix::Step(Binary::Subtract),
            "+" => Prefix::Plus,
            "-" => Prefix::Minus,
            "!" => Prefix::Not,
            "~" => Prefix::Complement,
            "*" => Prefix::Dereference,
            "&" => Prefix::Address,
            "sizeof" | "vec_step" => return self.size_of(),
            "(" if self.starts_type(1) && self.is_cpp() => return self.cast_or_bracket(),
            "(" if self.starts_type(1) && !self.ahead(2).is("(") => return self.cast_or_literal(),
            "(" if self.starts_type(1) && (self.ahead(3).is("*") || self.ahead(3).is("(")) => {
                return self.cast_or_literal();
            }
            _ => return self.primary().and_then(|operand| self.suffixed(operand)),
        };
        Ok(at(self.next().span, Form::Prefixed(prefix, self.nested(Self::prefixed)?)))
    }

    fn size_of(&mut self) -> Result<Expression> {
        let word = self.next();
        let operand = if self.starts_type(1) && self.take("(") {
            Measured::Type(self.type_name()?.into())
        } else {
            Measured::Value(self.nested(Self::prefixed)?)
        };
        Ok(at(word.span, Form::SizeOf { counts_lanes: word.is("vec_step"), operand }))
    }

    /// In C++, a value can start with a type too, as `(float(i) + 1)` does.
    fn cast_or_bracket(&mut self) -> Result<Expression> {
        match self.attempt(|parser| Ok((parser.next().span, parser.type_name()?))) {
            Some((span, ty)) => self.after_cast(span, ty),
            None => self.primary().and_then(|operand| self.suffixed(operand)),
        }
    }

    fn cast_or_literal(&mut self) -> Result<Expression> {
        let span = self.next().span;
        let ty = self.type_name()?;
        self.after_cast(span, ty)
    }

    fn after_cast(&mut self, span: Span, ty: TypeName) -> Result<Expression> {
        let is_vector = ty.declarator.derivations.is_empty() && self.is_vector(&ty.specifiers.base);
        let literal = if self.peek().is("{") {
            Form::CompoundLiteral(ty, self.nested(Self::initializer)?)
        } else if is_vector && (!self.starts_type(1) || self.ahead(2).is("(")) && self.take("(") {
            Form::VectorLiteral(ty, self.list(Self::assignment)?)
        } else {
            return Ok(at(span, Form::Cast(ty, self.nested(Self::prefixed)?)));
        };
        self.suffixed(at(span, literal))
    }

    fn primary(&mut self) -> Result<Expression> {
        let token = self.peek().clone();
        if self.is_cpp()
            && let Some(form) = self.cuda_primary()?
        {
            return Ok(at(token.span, form));
        }
        if self.starts_type(0) && self.ahead(1).is("(") {
            let advice = format!("In OpenCL C, the type goes in brackets too: ({})(…).", token.text);
            return token.span.invalid(format!("{} is a type, not a function. {advice}", quoted(&token.text)));
        }
        if self.starts_type(0) || matches!(token.kind, Kind::End | Kind::Punctuator) && !token.is("(") {
            return token.span.invalid(format!("A value is missing {}.", self.before()));
        }
        self.next();
        let form = match token.kind {
            Kind::Number => Form::Number(token.text),
            Kind::Character => Form::Character(unescaped(&token.text)),
            Kind::Text => {
                let mut bytes = unescaped(&token.text);
                while self.peek().kind == Kind::Text {
                    bytes.extend(unescaped(&self.next().text));
                }
                Form::Text(bytes)
            }
            Kind::Name if self.take("(") => Form::Call(token.text, self.list(Self::assignment)?),
            Kind::Name => Form::Name(token.text),
            _ => Form::Bracketed(self.bracketed()?),
        };
        Ok(at(token.span, form))
    }

    /// Reads on from an opening bracket, up to and with the closing one.
    pub(super) fn bracketed(&mut self) -> Result<Expression> {
        let inner = self.with_angles(false, Self::expression)?;
        self.expect(")").map(|()| inner)
    }

    fn suffixed(&mut self, operand: Expression) -> Result<Expression> {
        let mut suffixes = Vec::new();
        while ["[", ".", "->", "++", "--"].contains(&&*self.peek().text) || (self.is_cpp() && self.peek().is("(")) {
            let span = self.peek().span;
            if self.is_cpp()
                && let Some(suffix) = self.method_suffix()?
            {
                suffixes.push((span, suffix));
                continue;
            }
            let token = self.next();
            let suffix = match &*token.text {
                "[" => Suffix::Index(self.expression().and_then(|index| self.expect("]").map(|()| index))?),
                "." => Suffix::Member(self.name()?.text),
                "->" => Suffix::Arrow(self.name()?.text),
                "++" => Suffix::Step(Binary::Add),
                _ => Suffix::Step(Binary::Subtract),
            };
            suffixes.push((token.span, suffix));
        }
        Ok(if suffixes.is_empty() { operand } else { at(operand.span, Form::Suffixed(operand, suffixes)) })
    }
}
