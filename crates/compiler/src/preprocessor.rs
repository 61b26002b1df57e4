//! The C99 preprocessor, and build options. A token from a macro takes the place of the macro's use.

use std::rc::Rc;

use ndrange_source::{File, Headers};
use ndrange_text::quoted;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::condition;
use crate::diagnostic::{Diagnostic, DiagnosticKind, MAX_NESTING, Result, Span};
use crate::lexer::{Kind, Token, tokens};
use crate::semantics::{Library, Semantics};

/// Tokens that macro expansion may handle in all.
const MAX_EXPANDED_TOKENS: usize = 2_000_000;

const MAX_INCLUDE_DEPTH: u32 = 16;
const C_HEADERS: [&str; 10] =
    ["stdio", "stdlib", "math", "string", "stdint", "stdbool", "stddef", "float", "limits", "assert"];

pub struct Preprocessed {
    pub tokens: Vec<Token>,
    /// Whether `0.5` is a double rather than a float.
    pub double_literals: bool,
    /// The first header that CUDA code names in quotes, and that is passed over.
    pub missing_header: Option<Rc<str>>,
    /// Those after which the rest could still be read.
    pub errors: Vec<Diagnostic>,
}

struct Macro {
    /// `None` for an object-like macro. A variadic one ends in `__VA_ARGS__`.
    parameters: Option<Vec<Rc<str>>>,
    body: Vec<Token>,
}

type Macros = FxHashMap<Rc<str>, Rc<Macro>>;

struct Conditional {
    span: Span,
    active: bool,
    /// Whether a branch has been taken, or none may be.
    decided: bool,
}

#[derive(Default)]
struct Preprocessor {
    macros: Macros,
    expanding: FxHashSet<Rc<str>>,
    conditionals: Vec<Conditional>,
    expanded_tokens: usize,
    fp64: bool,
    has_host_code: bool,
    headers: Headers,
    /// Those that have said `#pragma once`, by their line 0.
    included_once: FxHashSet<File>,
    include_depth: u32,
    missing_header: Option<Rc<str>>,
    errors: Vec<Diagnostic>,
}

/// The macros of a library, and the declarations that stand before every source.
fn predefined(prelude: &str) -> Result<(Macros, Vec<Token>)> {
    let mut preprocessor = Preprocessor::default();
    preprocessor
        .run(tokens(&[include_str!("prelude/limits.h"), prelude].concat(), File::Prelude)?)
        .map(|declarations| (preprocessor.macros, declarations))
}

thread_local! {
    static OPENCL: Result<(Macros, Vec<Token>)> = predefined(include_str!("prelude/opencl.h"));
    static CUDA: Result<(Macros, Vec<Token>)> = predefined(concat!(include_str!("prelude/cuda_macros.h"), include_str!("prelude/cuda_library.h")));
}

pub fn preprocess(source: &str, headers: &Headers, options: &str, semantics: &Semantics) -> Result<Preprocessed> {
    let (macros, mut all) = match semantics.library {
        Library::OpenCl => OPENCL.with(Clone::clone)?,
        Library::Cuda => CUDA.with(Clone::clone)?,
    };
    let mut preprocessor = Preprocessor {
        macros,
        has_host_code: semantics.has_host_code,
        headers: headers.clone(),
        ..Preprocessor::default()
    };
    preprocessor.run(tokens(&definitions(options, semantics)?, File::Prelude)?)?;
    all.extend(preprocessor.run(tokens(source, File::Main)?)?);
    let mut tokens = all;
    let is_double =
        |token: &Token| token.text.strip_prefix("double").is_some_and(|rest| rest.chars().all(char::is_numeric));
    let uses_double = semantics.always_has_doubles || preprocessor.fp64 || tokens.iter().any(is_double);
    tokens.push(Token::new(Kind::End, "", tokens.last().map_or(Span::START, |last| last.span)));
    Ok(Preprocessed {
        tokens,
        errors: preprocessor.errors,
        missing_header: preprocessor.missing_header,
        double_literals: uses_double && !options.contains("cl-single-precision-constant"),
    })
}

/// For code in any dialect of C, so nothing is predefined.
pub fn expand_macros(tokens: Vec<Token>) -> Result<Vec<Token>> {
    Preprocessor::default().run(tokens)
}

/// The `-D` options as directives.
fn definitions(options: &str, semantics: &Semantics) -> Result<String> {
    let options = options.replace(['–', '—', '−'], "-").replace(['“', '”'], "\"");
    let mut in_quotes = false;
    let words = options.split(|next: char| {
        in_quotes ^= next == '"';
        next.is_whitespace() && !in_quotes
    });
    let mut words = words.filter(|word| !word.is_empty());
    let mut directives = String::new();
    while let Some(word) = words.next() {
        match word.split_at_checked(2) {
            Some((flag @ ("-D" | "-U" | "-I"), attached)) => {
                let argument =
                    Some(attached).filter(|text| !text.is_empty()).or_else(|| words.next()).unwrap_or_default();
                let argument = argument.replace('"', "");
                let (name, value) = argument.split_once('=').unwrap_or((&argument, "1"));
                match flag {
                    "-D" => directives += &format!("#define {name} {value}\n"),
                    "-U" => directives += &format!("#undef {name}\n"),
                    _ => {}
                }
            }
            // In `-arch sm_75`, the second word belongs to the option.
            _ if semantics.ignores_unknown_options && (word.starts_with('-') || word.starts_with("sm_")) => {}
            _ if word.starts_with("-cl-") || ["-w", "-Werror", "-g"].contains(&word) => {}
            _ => {
                return Span::default()
                    .invalid(format!("{} is not a build option. Define a macro as -D NAME=4.", quoted(word)));
            }
        }
    }
    Ok(directives)
}

impl Preprocessor {
    fn run(&mut self, tokens: Vec<Token>) -> Result<Vec<Token>> {
        let mut output = Vec::new();
        let mut text = Vec::new();
        let outer_conditionals = self.conditionals.len();
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
            if line[0].is("#") {
                output.extend(self.expand(std::mem::take(&mut text), 0)?);
                match &line[1..] {
                    [word, named @ ..] if word.is("include") && self.is_active() => {
                        output.extend(self.include(line[0].span, named)?)
                    }
                    rest => self.directive(line[0].span, rest)?,
                }
            } else if self.is_active() {
                text.extend_from_slice(line);
            }
        }
        if let Some(open) = self.conditionals.iter().skip(outer_conditionals).next_back() {
            return open.span.invalid("This #if has no #endif.");
        }
        output.extend(self.expand(text, 0)?);
        Ok(output)
    }

    fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|conditional| conditional.active)
    }

    fn directive(&mut self, span: Span, line: &[Token]) -> Result<()> {
        let Some((name, rest)) = line.split_first() else { return Ok(()) };
        match &*name.text {
            "if" | "ifdef" | "ifndef" => {
                let active = self.is_active() && self.holds(name, rest)?;
                self.conditionals.push(Conditional { span, active, decided: active || !self.is_active() });
            }
            "elif" | "else" | "endif" => {
                let Some(Conditional { span, decided, .. }) = self.conditionals.pop() else {
                    return span.invalid(format!("This #{} has no #if before it.", name.text));
                };
                if !name.is("endif") {
                    let active = !decided && (name.is("else") || self.holds(name, rest)?);
                    self.conditionals.push(Conditional { span, active, decided: decided || active });
                }
            }
            _ if !self.is_active() => {}
            "define" => self.define(span, rest)?,
            "undef" => drop(rest.first().and_then(|name| self.macros.remove(&name.text))),
            "pragma" if rest.first().is_some_and(|word| word.is("once")) => self.included_once.extend([span.line.file]),
            "pragma" => {
                self.fp64 |=
                    rest.iter().any(|word| word.text.ends_with("_fp64")) && rest.iter().any(|word| word.is("enable"))
            }
            "line" | "warning" => {}
            "error" => return span.invalid(format!("#error {}", spelling(rest))),
            other => return span.invalid(format!("#{other} is not a preprocessor directive.")),
        }
        Ok(())
    }

    fn include(&mut self, span: Span, named: &[Token]) -> Result<Vec<Token>> {
        let named = if named.first().is_some_and(|first| first.kind == Kind::Name) {
            &self.expand(named.into(), 0)?
        } else {
            named
        };
        let path = spelling(named);
        let is_quoted = named.first().is_some_and(|first| first.kind == Kind::Text);
        let path = path.trim_matches(['"', '<', '>', ' ']);
        match self.headers.find(path) {
            Some((file, _)) if self.included_once.contains(&file) => {}
            Some(_) if self.include_depth == MAX_INCLUDE_DEPTH => {
                return span.invalid(format!(
                    "{path} is included {MAX_INCLUDE_DEPTH} deep. If it includes itself, start it with #pragma once."
                ));
            }
            Some((file, text)) => {
                let length = text.len();
                let included = tokens(text, file)?;
                self.spend(100 + included.len().max(length / 8), span)?;
                self.include_depth += 1;
                let output = self.run(included);
                self.include_depth -= 1;
                return output;
            }
            // Most headers of a CUDA program are for its host code, so one is asked for only if a name is missing.
            None if self.has_host_code => {
                let is_own = is_quoted && !path.starts_with("cuda") && !path.starts_with("device_");
                self.missing_header = self.missing_header.take().or(is_own.then(|| path.into()));
            }
            None if path.strip_suffix(".h").is_some_and(|stem| C_HEADERS.contains(&stem)) => {
                self.errors.push(span.error("A kernel cannot include C's headers, and needs none: printf and the maths are built in. Delete this line."));
            }
            None if path.is_empty() => return span.invalid("A file's name is missing, as in #include \"util.h\"."),
            None => {
                let missing = span.unsupported(format!("NDRange Lab does not have {}. Add that file.", quoted(path)));
                return missing.map_err(|error| Diagnostic { kind: DiagnosticKind::NeedsFile(path.into()), ..error });
            }
        }
        Ok(Vec::new())
    }

    fn holds(&mut self, directive: &Token, line: &[Token]) -> Result<bool> {
        if directive.is("ifdef") || directive.is("ifndef") {
            let Some(name) = line.first() else { return directive.span.invalid("A macro's name is missing here.") };
            return Ok(self.macros.contains_key(&name.text) == directive.is("ifdef"));
        }
        let mut rest = line;
        let mut resolved = Vec::new();
        while let [first, after @ ..] = rest {
            let (name, after) = match after {
                [open, name, close, after @ ..] if first.is("defined") && open.is("(") && close.is(")") => {
                    (Some(name), after)
                }
                [name, after @ ..] if first.is("defined") => (Some(name), after),
                _ => (None, after),
            };
            let flag = |name: &Token| {
                Token::new(Kind::Number, if self.macros.contains_key(&name.text) { "1" } else { "0" }, name.span)
            };
            resolved.push(name.map_or_else(|| first.clone(), flag));
            rest = after;
        }
        condition::holds(&self.expand(resolved, 0)?, directive.span)
    }

    fn define(&mut self, span: Span, line: &[Token]) -> Result<()> {
        let Some((name, mut body)) = line.split_first().filter(|(name, _)| name.kind == Kind::Name) else {
            return span.invalid("A macro needs a name, as in #define N 16.");
        };
        let mut parameters = None;
        if body.first().is_some_and(|next| next.is("(") && !next.follows_space) {
            let Some(close) = body.iter().position(|next| next.is(")")) else {
                return span.invalid("This macro's parameter list has no closing bracket.");
            };
            let names = body[1..close].iter().filter(|next| !next.is(","));
            parameters =
                Some(names.map(|next| if next.is("...") { "__VA_ARGS__".into() } else { next.text.clone() }).collect());
            body = &body[close + 1..];
        }
        self.macros.insert(name.text.clone(), Rc::new(Macro { parameters, body: body.into() }));
        Ok(())
    }

    fn spend(&mut self, tokens: usize, span: Span) -> Result<()> {
        self.expanded_tokens += tokens;
        match self.expanded_tokens {
            ..=MAX_EXPANDED_TOKENS => Ok(()),
            _ => span.unsupported("The macros expand to more than NDRange Lab's limit of 2,000,000 tokens."),
        }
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

    fn expand(&mut self, mut pending: Vec<Token>, depth: u32) -> Result<Vec<Token>> {
        pending.reverse();
        let mut output = Vec::new();
        while let Some(token) = self.take(&mut pending) {
            let span = token.span;
            if depth > MAX_NESTING {
                return span
                    .unsupported(format!("Macros are nested deeper than NDRange Lab's limit of {MAX_NESTING}."));
            }
            let is_called =
                || pending.iter().rev().find(|next| next.kind != Kind::End).is_some_and(|next| next.is("("));
            let found = self
                .macros
                .get(&token.text)
                .filter(|found| !token.frozen && (found.parameters.is_none() || is_called()));
            let Some(found) = found.cloned() else {
                output.push(if token.is("__LINE__") {
                    Token::new(Kind::Number, &span.line.number.to_string(), span)
                } else {
                    token
                });
                continue;
            };
            let arguments = match &found.parameters {
                Some(parameters) => self.arguments(&token, parameters, &mut pending)?,
                None => Vec::new(),
            };
            let expansion = self.substitute(&found, &arguments, &token, depth)?;
            self.expanding.insert(token.text.clone());
            pending.push(Token { kind: Kind::End, ..token });
            pending.extend(expansion.into_iter().rev());
        }
        Ok(output)
    }

    fn arguments(&mut self, name: &Token, parameters: &[Rc<str>], pending: &mut Vec<Token>) -> Result<Vec<Vec<Token>>> {
        let variadic = parameters.last().is_some_and(|last| &**last == "__VA_ARGS__");
        let mut arguments = Vec::new();
        let mut argument = Vec::new();
        let mut depth = 0;
        self.take(pending);
        loop {
            self.spend(1, name.span)?;
            let Some(token) = self.take(pending) else {
                return name.span.invalid(format!("This use of the macro {} has no closing bracket.", name.text));
            };
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
            if depth < 0 {
                break;
            } else if depth == 0 && token.is(",") && !(variadic && arguments.len() + 1 == parameters.len()) {
                arguments.push(std::mem::take(&mut argument));
            } else {
                argument.push(token);
            }
        }
        if !(parameters.is_empty() && argument.is_empty()) {
            arguments.push(argument);
        }
        if variadic && arguments.len() + 1 == parameters.len() {
            arguments.push(Vec::new());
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

    fn substitute(&mut self, found: &Macro, arguments: &[Vec<Token>], name: &Token, depth: u32) -> Result<Vec<Token>> {
        let argument =
            |token: &Token| Some(&arguments[found.parameters.as_ref()?.iter().position(|name| *name == token.text)?]);
        let mut output: Vec<Token> = Vec::new();
        let mut body = found.body.iter().peekable();
        let mut pastes = false;
        let mut left_is_empty = true;
        while let Some(token) = body.next() {
            if token.is("##") {
                pastes = true;
                continue;
            }
            let quoted_argument = body.peek().and_then(|next| argument(next)).filter(|_| token.is("#"));
            let mut piece = match (quoted_argument, argument(token)) {
                (Some(text), _) => {
                    body.next();
                    vec![Token::new(
                        Kind::Text,
                        &format!("\"{}\"", spelling(text).replace('\\', "\\\\").replace('"', "\\\"")),
                        name.span,
                    )]
                }
                (_, Some(raw)) if pastes || body.peek().is_some_and(|next| next.is("##")) => raw.clone(),
                (_, Some(raw)) => self.expand(raw.clone(), depth + 1)?,
                _ => vec![Token { span: name.span, ..token.clone() }],
            };
            self.spend(piece.iter().map(|token| 1 + token.text.len() / 16).sum::<usize>() + 1, name.span)?;
            let joins = std::mem::take(&mut pastes) && !left_is_empty;
            left_is_empty = piece.is_empty() && !joins;
            if let (true, Some(left), Some(right)) = (joins, output.last(), piece.first()) {
                self.spend(left.text.len() / 16, name.span)?;
                let pasted = tokens(&format!("{}{}", left.text, right.text), File::Prelude)?;
                output.pop();
                piece.splice(..1, pasted.into_iter().map(|token| Token { span: name.span, ..token }));
            }
            output.extend(piece);
        }
        Ok(output)
    }
}

fn spelling(tokens: &[Token]) -> String {
    let spelled = |token: &Token| format!("{}{}", if token.follows_space { " " } else { "" }, token.text);
    tokens.iter().map(spelled).collect::<String>().trim().into()
}
