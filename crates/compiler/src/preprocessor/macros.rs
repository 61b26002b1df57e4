//! Defines macros, and expands them.

use std::rc::Rc;

use ndrange_source::File;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{MAX_NESTING, Result, Span};
use crate::lexer::{Kind, Token, tokens};

/// Tokens that macro expansion may handle in all.
const MAX_EXPANDED_TOKENS: usize = 2_000_000;

/// A long token counts as several, since pasting can double its length again and again.
const BYTES_PER_TOKEN: usize = 16;

/// Each is looked for anew, so their number in one use of a macro has a limit.
const MAX_TEMPLATE_COMMAS: usize = 16;

struct Macro {
    /// `None` for an object-like macro. A variadic one ends in `__VA_ARGS__`.
    parameters: Option<Vec<Rc<str>>>,
    body: Vec<Token>,
    /// Most of the prelude's macros are functions to a real compiler.
    is_from_prelude: bool,
}

impl Macro {
    /// The argument that a token of the body stands for, if it is a parameter.
    fn argument<'a>(&self, token: &Token, arguments: &'a [Vec<Token>]) -> Option<&'a [Token]> {
        let index = self.parameters.as_ref()?.iter().position(|name| *name == token.text)?;
        Some(&arguments[index])
    }
}

#[derive(Clone, Default)]
pub struct Macros {
    definitions: FxHashMap<Rc<str>, Rc<Macro>>,
    /// The macros whose expansion is being read. They are not expanded again within it.
    expanding: FxHashSet<Rc<str>>,
    expanded_tokens: usize,
}

impl Macros {
    /// The same definitions, for another source that has its own limit on tokens.
    pub fn with_nothing_spent(self) -> Self {
        Self { definitions: self.definitions, ..Self::default() }
    }

    pub fn is_defined(&self, name: &Token) -> bool {
        self.definitions.contains_key(&name.text)
    }

    pub fn undefine(&mut self, name: &Token) {
        self.definitions.remove(&name.text);
    }

    /// `line` is what follows `#define`.
    pub fn define(&mut self, span: Span, line: &[Token]) -> Result<()> {
        let Some((name, mut body)) = line.split_first().filter(|(name, _)| name.kind == Kind::Name) else {
            return span.invalid("A macro needs a name, as in #define N 16.");
        };
        let mut parameters = None;
        if body.first().is_some_and(|next| next.is("(") && !next.follows_space) {
            let Some(close) = body.iter().position(|next| next.is(")")) else {
                return span.invalid("This macro's parameter list has no closing bracket.");
            };
            let name_of = |token: &Token| if token.is("...") { "__VA_ARGS__".into() } else { token.text.clone() };
            parameters = Some(body[1..close].iter().filter(|token| !token.is(",")).map(name_of).collect());
            body = &body[close + 1..];
        }
        self.definitions.insert(
            name.text.clone(),
            Rc::new(Macro { parameters, body: body.into(), is_from_prelude: span.line.is_in_prelude() }),
        );
        Ok(())
    }

    /// Counts work against the limit, which keeps a short source from expanding for ever.
    pub fn spend(&mut self, tokens: usize, span: Span) -> Result<()> {
        self.expanded_tokens += tokens;
        if self.expanded_tokens > MAX_EXPANDED_TOKENS {
            return span.unsupported("The macros expand to more than NDRange Lab's limit of 2,000,000 tokens.");
        }
        Ok(())
    }

    pub fn expand(&mut self, tokens: Vec<Token>) -> Result<Vec<Token>> {
        self.expand_at_depth(tokens, 0)
    }

    /// `depth` counts the macros whose arguments these tokens stand in.
    fn expand_at_depth(&mut self, mut pending: Vec<Token>, depth: u32) -> Result<Vec<Token>> {
        pending.reverse();
        let mut output = Vec::new();
        while let Some(token) = self.take(&mut pending) {
            let span = token.span;
            if depth > MAX_NESTING {
                return span
                    .unsupported(format!("Macros are nested deeper than NDRange Lab's limit of {MAX_NESTING}."));
            }
            if let Some(definition) = self.macro_used_by(&token, &pending) {
                let arguments = match &definition.parameters {
                    Some(parameters) => self.arguments(&token, parameters, definition.is_from_prelude, &mut pending)?,
                    None => Vec::new(),
                };
                let expansion = self.substitute(&definition, &arguments, span, depth)?;
                self.expanding.insert(token.text.clone());
                pending.push(Token { kind: Kind::End, ..token });
                pending.extend(expansion.into_iter().rev());
            } else if token.is("__LINE__") {
                output.push(Token::new(Kind::Number, &span.line.number.to_string(), span));
            } else {
                output.push(token);
            }
        }
        Ok(output)
    }

    /// The name of a macro with parameters is an ordinary name unless a bracket follows it.
    fn macro_used_by(&self, token: &Token, pending: &[Token]) -> Option<Rc<Macro>> {
        let definition = self.definitions.get(&token.text)?;
        let is_called = || pending.iter().rfind(|next| next.kind != Kind::End).is_some_and(|next| next.is("("));
        if token.frozen || (definition.parameters.is_some() && !is_called()) {
            return None;
        }
        Some(definition.clone())
    }

    /// `pending` is reversed, and an `End` token in it marks where a macro's expansion stops.
    fn take(&mut self, pending: &mut Vec<Token>) -> Option<Token> {
        loop {
            let mut token = pending.pop()?;
            if token.kind != Kind::End {
                token.frozen |= self.expanding.contains(&token.text);
                return Some(token);
            }
            self.expanding.remove(&token.text);
        }
    }

    /// Reads the arguments of the macro `name`, with their brackets.
    fn arguments(
        &mut self,
        name: &Token,
        parameters: &[Rc<str>],
        is_function: bool,
        pending: &mut Vec<Token>,
    ) -> Result<Vec<Vec<Token>>> {
        let is_variadic = parameters.last().is_some_and(|last| &**last == "__VA_ARGS__");
        let mut arguments = Vec::new();
        let mut argument = Vec::new();
        let mut depth = 0;
        // This is the opening bracket.
        self.take(pending);
        loop {
            self.spend(1, name.span)?;
            let Some(token) = self.take(pending) else {
                return name.span.invalid(format!("This use of the macro {} has no closing bracket.", name.text));
            };
            depth += token.depth_change("(", ")");
            if depth < 0 {
                break;
            }
            // The last argument of a variadic macro keeps its commas.
            let is_in_rest = is_variadic && arguments.len() + 1 == parameters.len();
            if depth == 0 && token.is(",") && !is_in_rest {
                arguments.push(std::mem::take(&mut argument));
            } else {
                argument.push(token);
            }
        }
        if !(parameters.is_empty() && argument.is_empty()) {
            arguments.push(argument);
        }
        if is_variadic && arguments.len() + 1 == parameters.len() {
            arguments.push(Vec::new());
        }
        if is_function && (1..=MAX_TEMPLATE_COMMAS).contains(&arguments.len().saturating_sub(parameters.len())) {
            join_template_arguments(&mut arguments, parameters.len());
        }
        if arguments.len() != parameters.len() {
            return name.span.invalid(format!(
                "The macro {} takes {} arguments, not {}.",
                name.text,
                parameters.len(),
                arguments.len()
            ));
        }
        Ok(arguments)
    }

    /// A macro's body with its arguments put in, and with `#` and `##` carried out. `span` is that of its use.
    fn substitute(
        &mut self,
        definition: &Macro,
        arguments: &[Vec<Token>],
        span: Span,
        depth: u32,
    ) -> Result<Vec<Token>> {
        let mut output = Vec::new();
        let mut body = definition.body.iter().peekable();
        let mut follows_paste = false;
        let mut left_is_empty = true;
        while let Some(token) = body.next() {
            if token.is("##") {
                follows_paste = true;
                continue;
            }
            let mut piece = if token.is("#")
                && let Some(argument) = body.peek().and_then(|next| definition.argument(next, arguments))
            {
                body.next();
                vec![stringified(argument, span)]
            } else if let Some(argument) = definition.argument(token, arguments) {
                let is_pasted = follows_paste || body.peek().is_some_and(|next| next.is("##"));
                if is_pasted { argument.into() } else { self.expand_at_depth(argument.into(), depth + 1)? }
            } else {
                vec![Token { span, ..token.clone() }]
            };
            let cost: usize = piece.iter().map(|token| 1 + token.text.len() / BYTES_PER_TOKEN).sum();
            self.spend(1 + cost, span)?;
            // An empty argument before `##` leaves nothing to paste onto.
            let pastes = follows_paste && !left_is_empty;
            if pastes
                && let Some(right) = piece.first()
                && let Some(left) = output.pop()
            {
                let pasted = self.paste(&left, right, span)?;
                piece.splice(..1, pasted);
                left_is_empty = false;
            } else {
                left_is_empty = piece.is_empty() && !pastes;
            }
            follows_paste = false;
            output.extend(piece);
        }
        Ok(output)
    }

    /// What `left ## right` gives.
    fn paste(&mut self, left: &Token, right: &Token, span: Span) -> Result<Vec<Token>> {
        self.spend(left.text.len() / BYTES_PER_TOKEN, span)?;
        let pasted = tokens(&format!("{}{}", left.text, right.text), File::Prelude)?;
        Ok(pasted.into_iter().map(|token| Token { span, ..token }).collect())
    }
}

/// Joins again what the commas of a template have split, as in `__popc(sum<int, 4>(p))`.
fn join_template_arguments(arguments: &mut Vec<Vec<Token>>, wanted: usize) {
    while arguments.len() > wanted {
        let Some(index) = arguments[..arguments.len() - 1].iter().rposition(|argument| leaves_angle_open(argument))
        else {
            return;
        };
        let next = arguments.remove(index + 1);
        let span = arguments[index][0].span;
        arguments[index].push(Token::new(Kind::Punctuator, ",", span));
        arguments[index].extend(next);
    }
}

fn leaves_angle_open(tokens: &[Token]) -> bool {
    let mut brackets = 0;
    let mut angles = 0;
    for token in tokens {
        brackets += token.depth_change("(", ")");
        if brackets == 0 {
            angles = (angles + token.depth_change("<", ">") - 2 * i32::from(token.is(">>"))).max(0);
        }
    }
    angles > 0
}

/// What `#argument` gives.
fn stringified(argument: &[Token], span: Span) -> Token {
    let escaped = spelling(argument).replace('\\', "\\\\").replace('"', "\\\"");
    Token::new(Kind::Text, &format!("\"{escaped}\""), span)
}

/// The tokens as text, with a space wherever the source has any.
pub fn spelling(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.follows_space {
            text.push(' ');
        }
        text += &token.text;
    }
    text.trim().into()
}
