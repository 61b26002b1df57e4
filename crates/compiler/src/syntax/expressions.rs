//! The grammar of expressions.

use ndrange_text::quoted;

use super::parser::Parser;
use super::tree::{Expression, Form, Measured, Operation, Prefix, Suffix, TypeName};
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
        let mut parts = vec![first];
        while self.take(",") {
            parts.push(self.assignment()?);
        }
        Ok(at(span, Form::Sequence(parts)))
    }

    /// An expression that stops at a comma.
    pub(super) fn assignment(&mut self) -> Result<Expression> {
        let target = self.conditional()?;
        let operator = if self.peek().is("=") {
            None
        } else if let Some(operator) = self.compound_assignment() {
            Some(operator)
        } else {
            return Ok(target);
        };
        let operator_span = self.next().span;
        let value = self.nested(Self::assignment)?;
        Ok(at(target.span, Form::Assignment { target, at: operator_span, operator, value }))
    }

    /// The operator of the next token, if that is one such as `+=`.
    fn compound_assignment(&self) -> Option<Binary> {
        let (operator, _) = Binary::spelled(self.peek().text.strip_suffix('=')?)?;
        Some(operator)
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

    /// It stops at an operator whose binding power is `outer_power` or less.
    fn operations(&mut self, outer_power: u8) -> Result<Expression> {
        let first = self.prefixed()?;
        let mut rest = Vec::new();
        while let Some((operator, power)) = Binary::spelled(&self.peek().text)
            && power > outer_power
            && !(self.is_in_angles && matches!(operator, Binary::Greater | Binary::ShiftRight))
        {
            let span = self.next().span;
            let right = self.nested(|parser| parser.operations(power))?;
            rest.push(Operation { span, operator, right });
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
            "(" if self.starts_c_cast() => return self.cast_or_literal(),
            _ => return self.postfix_expression(),
        };
        Ok(at(self.next().span, Form::Prefixed(prefix, self.nested(Self::prefixed)?)))
    }

    /// Whether the next bracket opens a type, as in `(int)` or `(int (*)[4])`, and not a mistake such as `(int(x))`.
    fn starts_c_cast(&self) -> bool {
        self.starts_type(1) && (!self.ahead(2).is("(") || self.ahead(3).is_one_of(&["*", "("]))
    }

    fn postfix_expression(&mut self) -> Result<Expression> {
        let operand = self.primary()?;
        self.suffixed(operand)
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
            None => self.postfix_expression(),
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
        let is_punctuation = matches!(token.kind, Kind::End | Kind::Punctuator) && !token.is("(");
        if self.starts_type(0) || is_punctuation {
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
        self.expect(")")?;
        Ok(inner)
    }

    fn suffixed(&mut self, operand: Expression) -> Result<Expression> {
        let mut suffixes = Vec::new();
        while self.peek().is_one_of(&["[", ".", "->", "++", "--"]) || (self.is_cpp() && self.peek().is("(")) {
            let span = self.peek().span;
            if self.is_cpp()
                && let Some(suffix) = self.method_suffix()?
            {
                suffixes.push((span, suffix));
                continue;
            }
            let token = self.next();
            let suffix = match &*token.text {
                "[" => {
                    let index = self.expression()?;
                    self.expect("]")?;
                    Suffix::Index(index)
                }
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
