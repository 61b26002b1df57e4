//! The grammar of expressions.

use std::ops::Range;
use std::rc::Rc;

use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::lexer::Kind;

use super::language::HostLanguage;
use super::lexer::text_of;
use super::parser::Parser;
use super::syntax::{Assignment, Conditional, Expression, Function, Name, Node, Statement, Type};

// Binding powers, on the scale of the compiler's `Binary::spelled`. A higher one binds more tightly.
const OR: u8 = 1;
const AND: u8 = 2;
const EQUALITY: u8 = 6;
const ORDERING: u8 = 7;
const SHIFT: u8 = 8;
const PRODUCT: u8 = 10;
const PREFIX: u8 = 11;
const POWER: u8 = 12;

fn binding_power(operator: &str, language: HostLanguage) -> Option<u8> {
    match operator {
        "**" => Some(POWER),
        "//" => Some(PRODUCT),
        "===" | "!==" => Some(EQUALITY),
        // Python binds its comparisons more loosely than its bitwise operators, and C more tightly.
        "&" | "^" | "|" if language == HostLanguage::Python => Some(SHIFT),
        "and" => Some(AND),
        "or" => Some(OR),
        _ => Binary::spelled(operator).map(|(_, power)| power),
    }
}

/// Python reads `a < b < c` as two comparisons, which the interpreter does not follow.
fn chains_comparisons(left: &Expression, operator: &str, language: HostLanguage) -> bool {
    let is_comparison = |operator| matches!(binding_power(operator, language), Some(EQUALITY | ORDERING));
    let Node::Binary { operator: earlier, .. } = &left.node else { return false };
    language == HostLanguage::Python && is_comparison(earlier) && is_comparison(operator)
}

fn names_type(expression: &Expression) -> bool {
    matches!(&expression.node, Node::Name(name) if Type::named(&[name]) != Type::Other)
}

impl Parser<'_> {
    /// All the tokens up to `end` as one expression, which is unread if they are none.
    pub fn expression_up_to(&mut self, end: usize) -> Expression {
        let start = self.position;
        match self.expression() {
            Some(expression) if self.position == end => expression,
            _ => self.skip(start..end),
        }
    }

    pub fn expression(&mut self) -> Option<Expression> {
        let start = self.position;
        if self.language == HostLanguage::Python {
            return self.nested(|parser| parser.assignment(Self::tuple, Self::expression));
        }
        let mut parts = vec![self.value()?];
        while self.take(",") {
            parts.push(self.value()?);
        }
        let last = parts.pop()?;
        if last.tokens.start == start {
            return Some(last);
        }
        // All but the last are one list, so that many commas do not make a deep tree.
        let earlier = self.spanning(start, Node::List(parts));
        Some(self.spanning(start, Node::Binary { operator: ",".into(), left: earlier.into(), right: last.into() }))
    }

    fn tuple(&mut self) -> Option<Expression> {
        let start = self.position;
        let first = self.conditional()?;
        if self.peek() != "," {
            return Some(first);
        }
        let mut parts = vec![first];
        while self.take(",") && !["", ")", "]", ";", "="].contains(&self.peek()) {
            parts.push(self.conditional()?);
        }
        Some(self.spanning(start, Node::List(parts)))
    }

    /// An expression that stops at a comma.
    pub fn value(&mut self) -> Option<Expression> {
        self.nested(|parser| parser.assignment(Self::conditional, Self::value))
    }

    /// What the rule `left` reads, and then perhaps an assignment to it of what `right` reads.
    fn assignment(
        &mut self,
        left: fn(&mut Self) -> Option<Expression>,
        right: fn(&mut Self) -> Option<Expression>,
    ) -> Option<Expression> {
        let start = self.position;
        let target = left(self)?;
        let Some(operator) = self.peek().strip_suffix('=') else { return Some(target) };
        self.position += 1;
        let operator = (!operator.is_empty()).then(|| operator.into());
        let assignment = Assignment { operator, target, value: right(self)?, gives_old_value: false };
        Some(self.spanning(start, Node::Assign(assignment.into())))
    }

    fn conditional(&mut self) -> Option<Expression> {
        let start = self.position;
        let first = self.binary(0)?;
        let conditional = if self.take("?") {
            let then = self.value()?;
            self.expect(":")?;
            Conditional { condition: first, then, otherwise: self.value()? }
        } else if self.language == HostLanguage::Python && self.take("if") {
            let condition = self.binary(0)?;
            self.expect("else")?;
            Conditional { condition, then: first, otherwise: self.nested(Self::conditional)? }
        } else {
            return Some(first);
        };
        Some(self.spanning(start, Node::Conditional(conditional.into())))
    }

    /// It takes only operators that bind more tightly than `outer_power`.
    fn binary(&mut self, outer_power: u8) -> Option<Expression> {
        self.nested(|parser| {
            let start = parser.position;
            let mut left = parser.unary()?;
            while let Some(power) = binding_power(parser.peek(), parser.language)
                && power > outer_power
            {
                let operator = parser.peek();
                if chains_comparisons(&left, operator, parser.language) {
                    return None;
                }
                parser.position += 1;
                parser.deepen()?;
                // Powers group from the right.
                let right = parser.binary(if power == POWER { power - 1 } else { power })?;
                let node = Node::Binary { operator: operator.into(), left: left.into(), right: right.into() };
                left = parser.spanning(start, node);
            }
            Some(left)
        })
    }

    fn unary(&mut self) -> Option<Expression> {
        let start = self.position;
        let word = self.peek();
        let node = match word {
            "await" | "new" => {
                self.position += 1;
                return self.nested(Self::unary);
            }
            "++" | "--" => {
                self.position += 1;
                let target = self.binary(PREFIX)?;
                Node::Assign(self.increment(target, word).into())
            }
            "+" | "-" | "!" | "~" | "*" | "&" | "not" | "@" => {
                self.position += 1;
                let operand = self.binary(if word == "not" { AND } else { PREFIX })?;
                Node::Unary(word.into(), operand.into())
            }
            "(" => {
                let Some(ty) = self.cast_type() else { return self.postfix() };
                self.position = self.closer(start) + 1;
                Node::Cast(ty, self.nested(Self::unary)?.into())
            }
            _ => return self.postfix(),
        };
        Some(self.spanning(start, node))
    }

    /// `++n` as `n += 1`, or `--n` as `n -= 1`.
    fn increment(&self, target: Expression, spelling: &str) -> Assignment {
        let one = self.spanning(self.position, Node::Number("1".into()));
        Assignment { operator: Some(spelling[..1].into()), target, value: one, gives_old_value: false }
    }

    /// A name in brackets is taken for a type if it is a known one, or if an operand follows it.
    fn cast_type(&self) -> Option<Type> {
        let closer = self.closer(self.position);
        let inside = self.position + 1..closer;
        if self.language != HostLanguage::C || !self.may_spell_type(inside.clone()) {
            return None;
        }
        let last_word = self.word(closer - 1);
        if last_word == "*" {
            return Some(Type::Inferred);
        }
        let ty = Type::named(&self.words(inside));
        let next = self.tokens.get(closer + 1)?;
        let operand_follows = next.kind != Kind::Punctuator || next.is("(") || next.is("{");
        let prefix_follows = ["-", "*", "&", "~"].contains(&&*next.text);
        // A variable may well be called `size`.
        let is_known = ty != Type::Other && last_word != "size";
        (operand_follows || (is_known && prefix_follows)).then_some(ty)
    }

    /// Whether the tokens are some names, and then only stars and the lengths of arrays.
    fn may_spell_type(&self, indices: Range<usize>) -> bool {
        let names = indices.clone().take_while(|&index| self.is_name(index) || self.word(index) == "::").count();
        let is_suffix = |index| ["*", "[", "]"].contains(&self.word(index)) || self.word(index - 1) == "[";
        names > 0 && indices.skip(names).all(is_suffix)
    }

    fn postfix(&mut self) -> Option<Expression> {
        let start = self.position;
        let mut operand = self.primary()?;
        loop {
            let word = self.peek();
            let node = match word {
                "(" => Node::Call(operand.into(), self.list()),
                // C++'s `dim3{16, 16}`.
                "{" if names_type(&operand) => Node::Call(operand.into(), self.list()),
                "<<<" => {
                    operand = self.lone_call()?;
                    continue;
                }
                // Java's `new long[]{n}`.
                "[" if self.word(self.position + 1) == "]" && self.word(self.position + 2) == "{" => {
                    self.position += 2;
                    Node::List(self.list())
                }
                "[" => Node::Index { list: operand.into(), index: self.bracketed().into() },
                "." | "->" => {
                    self.position += 1;
                    Node::Member(operand.into(), self.path()?)
                }
                "++" | "--" => {
                    self.position += 1;
                    Node::Assign(Assignment { gives_old_value: true, ..self.increment(operand, word) }.into())
                }
                // Rust's `n as u32`.
                "as" if self.language == HostLanguage::C => {
                    self.position += 2;
                    Node::Cast(Type::named(&[self.word(self.position - 1)]), operand.into())
                }
                _ => return Some(operand),
            };
            self.deepen()?;
            operand = self.spanning(start, node);
        }
    }

    /// A function's name with its arguments, or else CUDA's chevrons.
    pub fn lone_call(&mut self) -> Option<Expression> {
        let start = self.position;
        let node = match self.name() {
            Some(name) if self.peek() == "(" => Node::Call(self.spanning(start, Node::Name(name)).into(), self.list()),
            None => Node::Chevrons(self.list()),
            _ => return None,
        };
        Some(self.spanning(start, node))
    }

    /// The last name of `a::b<int>::c`.
    fn path(&mut self) -> Option<Name> {
        loop {
            let name = self.name()?;
            if self.language == HostLanguage::C
                && let Some(after) = self.after_template(self.position)
                && ["(", "{", "::", "<<<"].contains(&self.word(after))
            {
                self.position = after;
            }
            if !self.take("::") {
                return Some(name);
            }
        }
    }

    fn primary(&mut self) -> Option<Expression> {
        self.take("::");
        self.take("async");
        let start = self.position;
        let token = self.tokens.get(self.position)?;
        let after = self.word(self.closer(start) + 1);
        let is_lambda = self.language == HostLanguage::C && token.is("[") && ["(", "{"].contains(&after);
        if is_lambda || after == "=>" || token.is("function") {
            let closure = self.closure()?;
            return Some(self.spanning(start, closure));
        }
        let node = match (token.kind, &*token.text) {
            (Kind::Number, _) => {
                self.position += 1;
                Node::Number(token.text.clone())
            }
            (Kind::Text, _) => {
                let pieces = Vec::from_iter(self.tokens[start..].iter().map_while(text_of));
                self.position += pieces.len();
                Node::Text(pieces.concat().into())
            }
            (Kind::Name, name) if name.ends_with("_cast") => {
                self.position = self.after_template(start + 1)?;
                Node::Cast(Type::named(&self.words(start + 2..self.position)), self.bracketed().into())
            }
            (Kind::Name, _) => Node::Name(self.path()?),
            (_, "(") => Node::Unary("(".into(), self.bracketed().into()),
            (_, "[" | "{") => Node::List(self.list()),
            _ => return None,
        };
        Some(self.spanning(start, node))
    }

    /// A lambda of C++, or an arrow function or a `function` of JavaScript.
    fn closure(&mut self) -> Option<Node> {
        if self.peek() == "[" {
            self.position = self.closer(self.position) + 1;
        } else if self.take("function") {
            self.name();
        }
        let parameters =
            if self.peek() == "(" { self.parameters() } else { Vec::from_iter(self.parameter(self.position + 1)) };
        let has_no_braces = self.take("=>") && self.peek() != "{";
        let body = if has_no_braces {
            Statement::Expression(self.value()?)
        } else {
            self.position = self.find(&["{", ";"]);
            self.statement()
        };
        Some(Node::Closure(Rc::new(Function { name: "".into(), returns: Type::Other, parameters, body })))
    }

    /// The one expression within the brackets that start here.
    pub fn bracketed(&mut self) -> Expression {
        let end = self.closer(self.position).max(self.position + 1);
        self.position += 1;
        let inside = self.expression_up_to(end);
        self.position = end + 1;
        inside
    }

    /// The expressions within the brackets that start here. One that cannot be read costs only itself.
    pub fn list(&mut self) -> Vec<Expression> {
        let end = self.closer(self.position);
        let mut parts = Vec::new();
        self.position += 1;
        while self.position < end {
            parts.push(self.list_item(end));
            self.position += 1;
        }
        self.position = end + 1;
        parts
    }

    /// It may have a name, as in Python's `offset=3` and JavaScript's `size: 3`.
    fn list_item(&mut self, end: usize) -> Expression {
        let start = self.position;
        let separator = if self.language == HostLanguage::Python { "=" } else { ":" };
        if self.word(start + 1) == separator
            && let Some(name) = self.name()
        {
            self.position += 1;
            let value = self.value_up_to_comma(end);
            return self.spanning(start, Node::Keyword(name, value.into()));
        }
        self.value_up_to_comma(end)
    }

    fn value_up_to_comma(&mut self, end: usize) -> Expression {
        let start = self.position;
        if let Some(value) = self.value()
            && (self.position == end || (self.position < end && self.peek() == ","))
        {
            return value;
        }
        self.position = start;
        self.skip(start..self.find_before(&[","], end))
    }
}
