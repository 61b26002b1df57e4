//! The grammar of expressions.

use std::rc::Rc;

use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::lexer::Kind;

use super::lexer::{HostLanguage, text_of};
use super::parser::Parser;
use super::syntax::{Expression, Function, Node, Statement, Type};

/// Python binds its comparisons more loosely than its bitwise operators, and C more tightly.
fn binding_power(operator: &str, language: HostLanguage) -> Option<u8> {
    match operator {
        "**" => Some(12),
        "//" => Some(10),
        "===" | "!==" => Some(6),
        "&" | "^" | "|" if language == HostLanguage::Python => Some(8),
        "and" => Some(2),
        "or" => Some(1),
        _ => Binary::spelled(operator).map(|(_, power)| power),
    }
}

impl Parser<'_> {
    /// All the tokens up to `end`, with their commas.
    pub fn expression_up_to(&mut self, end: usize) -> Expression {
        let start = self.at;
        match self.expression() {
            Some(expression) if self.at == end => expression,
            _ => self.pass_over(start..end),
        }
    }

    pub fn expression(&mut self) -> Option<Expression> {
        let start = self.at;
        if self.language == HostLanguage::Python {
            return self.nested(|parser| parser.assigned(Self::tuple, Self::expression));
        }
        let mut parts = vec![self.value()?];
        while self.take(",") {
            parts.push(self.value()?);
        }
        let last = parts.pop()?;
        let before = self.since(start, Node::List(parts));
        Some(if last.tokens.start == start {
            last
        } else {
            self.since(start, Node::Binary(",".into(), [before, last].into()))
        })
    }

    fn tuple(&mut self) -> Option<Expression> {
        let start = self.at;
        let first = self.choice()?;
        if self.peek() != "," {
            return Some(first);
        }
        let mut parts = vec![first];
        while self.take(",") && !["", ")", "]", ";", "="].contains(&self.peek()) {
            parts.push(self.choice()?);
        }
        Some(self.since(start, Node::List(parts)))
    }

    /// One that stops at a comma.
    pub fn value(&mut self) -> Option<Expression> {
        self.nested(|parser| parser.assigned(Self::choice, Self::value))
    }

    fn assigned(
        &mut self,
        left: fn(&mut Self) -> Option<Expression>,
        right: fn(&mut Self) -> Option<Expression>,
    ) -> Option<Expression> {
        let start = self.at;
        let target = left(self)?;
        let Some(operator) = self.peek().strip_suffix('=') else { return Some(target) };
        self.at += 1;
        let sides = [target, right(self)?].into();
        Some(self.since(start, Node::Assign { operator: operator.into(), sides, gives_old: false }))
    }

    fn choice(&mut self) -> Option<Expression> {
        let start = self.at;
        let first = self.binary(0)?;
        let parts = if self.take("?") {
            let yes = self.value()?;
            self.take(":").then_some(())?;
            [first, yes, self.value()?]
        } else if self.language == HostLanguage::Python && self.take("if") {
            let condition = self.binary(0)?;
            self.take("else").then_some(())?;
            [condition, first, self.nested(Self::choice)?]
        } else {
            return Some(first);
        };
        Some(self.since(start, Node::Choice(parts.into())))
    }

    fn binary(&mut self, weaker_than: u8) -> Option<Expression> {
        self.nested(|parser| {
            let start = parser.at;
            let mut left = parser.unary()?;
            while let Some(power) = binding_power(parser.peek(), parser.language).filter(|&power| power > weaker_than) {
                let operator = parser.peek();
                // Python reads `a < b < c` as two comparisons.
                let is_comparison = |operator| matches!(binding_power(operator, parser.language), Some(6 | 7));
                if parser.language == HostLanguage::Python
                    && is_comparison(operator)
                    && matches!(&left.node, Node::Binary(own, _) if is_comparison(own))
                {
                    return None;
                }
                parser.at += 1;
                parser.deepen()?;
                let right = parser.binary(power - u8::from(operator == "**"))?;
                left = parser.since(start, Node::Binary(operator.into(), [left, right].into()));
            }
            Some(left)
        })
    }

    fn unary(&mut self) -> Option<Expression> {
        let start = self.at;
        let word = self.peek();
        let node = match word {
            "await" | "new" => {
                self.at += 1;
                return self.nested(Self::unary);
            }
            "++" | "--" | "+" | "-" | "!" | "~" | "*" | "&" | "not" | "@" => {
                self.at += 1;
                let operand = self.binary(if word == "not" { 2 } else { 11 })?;
                if word.len() == 2 {
                    self.stepped(operand, word, false)
                } else {
                    Node::Unary(word.into(), operand.into())
                }
            }
            "(" => {
                let Some(ty) = self.cast_type() else { return self.postfix() };
                self.at = self.closer(start) + 1;
                Node::Cast(ty, self.nested(Self::unary)?.into())
            }
            _ => return self.postfix(),
        };
        Some(self.since(start, node))
    }

    fn stepped(&self, target: Expression, spelling: &str, gives_old: bool) -> Node {
        let one = self.since(self.at, Node::Number("1".into()));
        Node::Assign { operator: spelling[..1].into(), sides: [target, one].into(), gives_old }
    }

    /// A name in brackets is taken for a type if it is a known one, or if an operand follows it.
    fn cast_type(&self) -> Option<Type> {
        let inside = self.at + 1..self.closer(self.at);
        let after = self.closer(self.at) + 1;
        let names = inside.clone().take_while(|&place| self.is_name(place) || self.word(place) == "::").count();
        let is_suffix = |place| ["*", "[", "]"].contains(&self.word(place)) || self.word(place - 1) == "[";
        if self.language != HostLanguage::C || names == 0 || !inside.clone().skip(names).all(is_suffix) {
            return None;
        }
        let ty = Type::named(inside.clone().map(|place| self.word(place)));
        let operand_follows =
            self.tokens.get(after).is_some_and(|next| next.kind != Kind::Punctuator || next.is("(") || next.is("{"));
        let is_pointer = self.word(inside.end - 1) == "*";
        // A variable may well be called `size`.
        let is_known = ty != Type::Other
            && self.word(inside.end - 1) != "size"
            && ["-", "*", "&", "~"].contains(&self.word(after));
        (operand_follows || is_pointer || is_known).then_some(if is_pointer { Type::Inferred } else { ty })
    }

    fn postfix(&mut self) -> Option<Expression> {
        let start = self.at;
        let mut operand = self.primary()?;
        loop {
            let word = self.peek();
            let is_braced_call = word == "{"
                && matches!(&operand.node, Node::Name(name) if Type::named([&**name].into_iter()) != Type::Other);
            let node = match word {
                _ if word == "(" || is_braced_call => Node::Call(operand.into(), self.list()),
                "<<<" => {
                    operand = self.lone_call()?;
                    continue;
                }
                // Java's `new long[]{n}`.
                "[" if self.word(self.at + 1) == "]" && self.word(self.at + 2) == "{" => {
                    self.at += 2;
                    Node::List(self.list())
                }
                "[" => Node::Index([operand, self.bracketed()].into()),
                "." | "->" => {
                    self.at += 1;
                    Node::Member(operand.into(), self.path()?)
                }
                "++" | "--" => {
                    self.at += 1;
                    self.stepped(operand, word, true)
                }
                "as" if self.language == HostLanguage::C => {
                    self.at += 2;
                    Node::Cast(Type::named([self.word(self.at - 1)].into_iter()), operand.into())
                }
                _ => return Some(operand),
            };
            self.deepen()?;
            operand = self.since(start, node);
        }
    }

    /// A function's name with its arguments, or else CUDA's chevrons.
    pub fn lone_call(&mut self) -> Option<Expression> {
        let start = self.at;
        let node = match self.name() {
            Some(name) if self.peek() == "(" => Node::Call(self.since(start, Node::Name(name)).into(), self.list()),
            None => Node::Chevrons(self.list()),
            _ => return None,
        };
        Some(self.since(start, node))
    }

    /// The last name of `a::b<int>::c`.
    fn path(&mut self) -> Option<Rc<str>> {
        loop {
            let name = self.name()?;
            let goes_on = |&after: &usize| {
                ["(", "{", "::", "<<<"].contains(&self.word(after)) && self.language == HostLanguage::C
            };
            self.at = self.after_template(self.at).filter(goes_on).unwrap_or(self.at);
            if !self.take("::") {
                return Some(name);
            }
        }
    }

    fn primary(&mut self) -> Option<Expression> {
        self.take("::");
        self.take("async");
        let start = self.at;
        let token = self.tokens.get(self.at)?;
        let after = self.word(self.closer(start) + 1);
        let node = match (token.kind, &*token.text) {
            _ if after == "=>" || token.is("function") => self.closure()?,
            (Kind::Number, _) => {
                self.at += 1;
                Node::Number(token.text.clone())
            }
            (Kind::Text, _) => {
                let pieces = Vec::from_iter(self.tokens[start..].iter().map_while(text_of));
                self.at += pieces.len();
                Node::Text(pieces.concat().into())
            }
            (Kind::Name, name) if name.ends_with("_cast") => {
                self.at = self.after_template(start + 1)?;
                Node::Cast(Type::named((start + 2..self.at).map(|place| self.word(place))), self.bracketed().into())
            }
            (Kind::Name, _) => Node::Name(self.path()?),
            (_, "[") if self.language == HostLanguage::C && ["(", "{"].contains(&after) => self.closure()?,
            (_, "(") => Node::Unary("(".into(), self.bracketed().into()),
            (_, "[" | "{") => Node::List(self.list()),
            _ => return None,
        };
        Some(self.since(start, node))
    }

    fn closure(&mut self) -> Option<Node> {
        if self.peek() == "[" {
            self.at = self.closer(self.at) + 1;
        } else if self.take("function") {
            self.name();
        }
        let parameters =
            if self.peek() == "(" { self.parameters() } else { Vec::from_iter(self.parameter(self.at + 1)) };
        let is_bare = self.take("=>") && self.peek() != "{";
        let body = if is_bare {
            Statement::Expression(self.value()?)
        } else {
            self.at = self.find(&["{", ";"], self.tokens.len());
            self.statement()
        };
        Some(Node::Closure(Rc::new(Function { name: "".into(), returns: Type::Other, parameters, body })))
    }

    /// The one expression within the brackets that start here.
    pub fn bracketed(&mut self) -> Expression {
        let end = self.closer(self.at).max(self.at + 1);
        self.at += 1;
        let inside = self.expression_up_to(end);
        self.at = end + 1;
        inside
    }

    /// The expressions within the brackets that start here. One that cannot be read costs only itself.
    pub fn list(&mut self) -> Vec<Expression> {
        let end = self.closer(self.at);
        let mut parts = Vec::new();
        self.at += 1;
        while self.at < end {
            let start = self.at;
            let is_named = self.word(start + 1) == if self.language == HostLanguage::Python { "=" } else { ":" };
            let keyword = if is_named { self.name().inspect(|_| self.at += 1) } else { None };
            let value_start = self.at;
            let part =
                self.value().filter(|_| self.at == end || (self.at < end && self.peek() == ",")).unwrap_or_else(|| {
                    self.at = value_start;
                    self.pass_over(value_start..self.find(&[","], end))
                });
            parts.push(match keyword {
                Some(name) => self.since(start, Node::Keyword(name, part.into())),
                None => part,
            });
            self.at += 1;
        }
        self.at = end + 1;
        parts
    }
}
