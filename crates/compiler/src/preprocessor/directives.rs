//! Carries out the lines that start with `#`, and expands the macros in the others.

use std::rc::Rc;

use ndrange_source::{File, Headers};
use ndrange_text::quoted;
use rustc_hash::FxHashSet;

use super::condition;
use super::macros::{Macros, spelling};
use super::packing::Packing;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result, Span, unsupported};
use crate::lexer::{Kind, Token, tokens};
use crate::literals::unescaped;
use crate::semantics::Semantics;

const MAX_INCLUDE_DEPTH: u32 = 16;

/// A header counts against the limit on tokens even if it is empty, or is all comments.
const TOKENS_PER_INCLUDE: usize = 100;
const HEADER_BYTES_PER_TOKEN: usize = 8;

const C_HEADERS: [&str; 10] =
    ["stdio", "stdlib", "math", "string", "stdint", "stdbool", "stddef", "float", "limits", "assert"];

/// An `#if` whose `#endif` has not come yet.
struct Conditional {
    span: Span,
    /// Whether the present branch is the one that is taken.
    is_active: bool,
    /// Whether a branch has been taken, or none may be.
    is_decided: bool,
}

#[derive(Default)]
pub struct Preprocessor {
    pub macros: Macros,
    /// Whether a `#pragma` has switched `FP_CONTRACT` off. It then holds for the whole source.
    pub forbids_contraction: bool,
    pub missing_header: Option<Rc<str>>,
    pub errors: Vec<Diagnostic>,
    conditionals: Vec<Conditional>,
    has_host_code: bool,
    headers: Headers,
    /// The files that have said `#pragma once`.
    included_once: FxHashSet<File>,
    include_depth: u32,
    packing: Packing,
}

impl Preprocessor {
    pub fn new(macros: Macros, headers: &Headers, semantics: &Semantics) -> Self {
        Self { macros, headers: headers.clone(), has_host_code: semantics.has_host_code, ..Self::default() }
    }

    /// Preprocesses one file.
    pub fn run(&mut self, tokens: Vec<Token>) -> Result<Vec<Token>> {
        let mut output = Vec::new();
        // A macro's arguments may span lines, so all that stands between two directives is expanded together.
        let mut unexpanded = Vec::new();
        let outer_conditionals = self.conditionals.len();
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
            if line[0].is("#") {
                self.expand_into(&mut output, std::mem::take(&mut unexpanded))?;
                match &line[1..] {
                    [word, path @ ..] if word.is("include") && self.is_active() => {
                        output.extend(self.include(line[0].span, path)?);
                    }
                    rest => self.directive(line[0].span, rest)?,
                }
            } else if self.is_active() {
                unexpanded.extend_from_slice(line);
            }
        }
        if let Some(open) = self.conditionals.iter().skip(outer_conditionals).next_back() {
            return open.span.invalid("This #if has no #endif.");
        }
        self.expand_into(&mut output, unexpanded)?;
        Ok(output)
    }

    /// It carries out each `_Pragma("…")` too, since a macro may give one.
    fn expand_into(&mut self, output: &mut Vec<Token>, unexpanded: Vec<Token>) -> Result<()> {
        for token in self.macros.expand(unexpanded)? {
            if let [.., word, _, text] = &output[..]
                && token.is(")")
                && text.kind == Kind::Text
                && word.is("_Pragma")
            {
                self.pragma(word.span, &tokens(&String::from_utf8_lossy(&unescaped(&text.text)), File::Prelude)?)?;
                output.truncate(output.len() - 3);
            } else {
                output.push(Token { packing: self.packing.limit, ..token });
            }
        }
        Ok(())
    }

    /// What `assert.h` does each time that it is included.
    pub fn define_assert(&mut self) -> Result<()> {
        self.run(tokens("#undef assert\n#ifdef NDEBUG\n#define assert(...) ((void)0)\n#endif", File::Prelude)?)?;
        Ok(())
    }

    fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|conditional| conditional.is_active)
    }

    fn directive(&mut self, span: Span, line: &[Token]) -> Result<()> {
        let Some((name, rest)) = line.split_first() else { return Ok(()) };
        match &*name.text {
            "if" | "ifdef" | "ifndef" => {
                let is_active = self.is_active() && self.holds(name, rest)?;
                self.conditionals.push(Conditional { span, is_active, is_decided: is_active || !self.is_active() });
            }
            "elif" | "else" | "endif" => {
                let Some(Conditional { span, is_decided, .. }) = self.conditionals.pop() else {
                    return span.invalid(format!("This #{} has no #if before it.", name.text));
                };
                if !name.is("endif") {
                    let is_active = !is_decided && (name.is("else") || self.holds(name, rest)?);
                    self.conditionals.push(Conditional { span, is_active, is_decided: is_decided || is_active });
                }
            }
            _ if !self.is_active() => {}
            "define" => self.macros.define(span, rest)?,
            "undef" => {
                if let Some(name) = rest.first() {
                    self.macros.undefine(name);
                }
            }
            "pragma" => self.pragma(span, rest)?,
            "line" | "warning" => {}
            "error" => return span.invalid(format!("#error {}", spelling(rest))),
            other => return span.invalid(format!("#{other} is not a preprocessor directive.")),
        }
        Ok(())
    }

    fn pragma(&mut self, span: Span, words: &[Token]) -> Result<()> {
        if let [first, rest @ ..] = words
            && first.is("pack")
        {
            return self.packing.change(span, rest);
        }
        if words.first().is_some_and(|word| word.is("once")) {
            self.included_once.insert(span.line.file);
        }
        self.forbids_contraction |= matches!(words, [.., name, state] if name.is("FP_CONTRACT") && state.is("OFF"));
        Ok(())
    }

    fn include(&mut self, span: Span, written: &[Token]) -> Result<Vec<Token>> {
        let is_macro = written.first().is_some_and(|first| first.kind == Kind::Name);
        let written = if is_macro { &self.macros.expand(written.into())? } else { written };
        let path = spelling(written);
        let path = path.trim_matches(['"', '<', '>', ' ']);
        let Some((file, text)) = self.headers.find(span.line.file, path) else {
            let is_quoted = written.first().is_some_and(|first| first.kind == Kind::Text);
            self.include_missing(span, path, is_quoted)?;
            return Ok(Vec::new());
        };
        if self.included_once.contains(&file) {
            return Ok(Vec::new());
        }
        if self.include_depth == MAX_INCLUDE_DEPTH {
            return span.invalid(format!(
                "{path} is included {MAX_INCLUDE_DEPTH} deep. If it includes itself, start it with #pragma once."
            ));
        }
        let included = tokens(text, file)?;
        self.macros.spend(TOKENS_PER_INCLUDE + included.len().max(text.len() / HEADER_BYTES_PER_TOKEN), span)?;
        self.include_depth += 1;
        let output = self.run(included);
        self.include_depth -= 1;
        output
    }

    /// Fails unless the rest can be read without this header.
    fn include_missing(&mut self, span: Span, path: &str, is_quoted: bool) -> Result<()> {
        if self.has_host_code {
            if matches!(path, "assert.h" | "cassert") {
                return self.define_assert();
            }
            // Most headers are for the host code, so one is asked for only if a name is missing.
            let is_from_toolkit = !is_quoted || path.starts_with("cuda") || path.starts_with("device_");
            if !is_from_toolkit && self.missing_header.is_none() {
                self.missing_header = Some(path.into());
            }
            return Ok(());
        }
        if path.strip_suffix(".h").is_some_and(|stem| C_HEADERS.contains(&stem)) {
            let message = "A kernel cannot include C's headers, and needs none: printf and the maths are built in. \
                Delete this line.";
            self.errors.push(span.error(message));
            return Ok(());
        }
        if path.is_empty() {
            return span.invalid("A file's name is missing, as in #include \"util.h\".");
        }
        let error = unsupported(span, format!("NDRange Lab does not have {}. Add that file.", quoted(path)));
        Err(Diagnostic { kind: DiagnosticKind::NeedsFile(path.into()), ..error })
    }

    /// Whether the condition of an `#if`, `#elif`, `#ifdef` or `#ifndef` holds.
    fn holds(&mut self, directive: &Token, line: &[Token]) -> Result<bool> {
        if directive.is("ifdef") || directive.is("ifndef") {
            let Some(name) = line.first() else { return directive.span.invalid("A macro's name is missing here.") };
            return Ok(self.macros.is_defined(name) == directive.is("ifdef"));
        }
        let line = self.with_defined_replaced(line);
        condition::holds(&self.macros.expand(line)?, directive.span)
    }

    /// Turns each `defined NAME` and `defined(NAME)` into 1 or 0, before that name could be expanded.
    fn with_defined_replaced(&self, mut rest: &[Token]) -> Vec<Token> {
        let mut output = Vec::new();
        while let Some(first) = rest.split_off_first() {
            if !first.is("defined") || rest.is_empty() {
                output.push(first.clone());
                continue;
            }
            let (name, after) = match rest {
                [open, name, close, after @ ..] if open.is("(") && close.is(")") => (name, after),
                _ => (&rest[0], &rest[1..]),
            };
            let answer = if self.macros.is_defined(name) { "1" } else { "0" };
            output.push(Token::new(Kind::Number, answer, name.span));
            rest = after;
        }
        output
    }
}
