//! Notices a kernel that works in doubles only because of a literal such as `0.5`, and offers it `0.5f`.

use ndrange_compiler::ir::{Action, Expression, Function, Handle, Node, Place, Program, with_descendants};
use ndrange_compiler::lexer::{self, Kind, Token};
use ndrange_compiler::literals::integer;
use ndrange_compiler::types::Scalar;
use ndrange_experiment::{Key, Suggestion};
use ndrange_protocol::{Note, NoteKind, Report, Request, Source};
use ndrange_source::{File, Line};
use rustc_hash::FxHashSet;

use crate::build::Build;
use crate::preparation::PreparedLaunch;

pub fn needless_double(prepared: &PreparedLaunch, request: &Request, report: &Report) -> Option<Note> {
    let first_lines = lines_in_doubles(prepared.program, prepared.kernel)?;
    let line = first_lines.iter().copied().min()?;
    let tokens = lexer::tokens(&request.source.text, File::Main).ok()?;
    let lines = whole_statements(&first_lines, &tokens);
    let literals = literals_used_on(&lines, &tokens);
    let names_double = tokens.iter().any(|token| token.is("double") && lines.contains(&token.span.line));
    if names_double || literals.iter().any(|literal| needs_a_double(&literal.text)) {
        return None;
    }
    // A fragment's lines are those of the kernel that was put around it.
    let fixed = with_suffixes(&request.source.text, &literals).filter(|_| report.wrapper.is_none());
    let fixed = fixed.filter(|text| is_free_of_doubles(&request.source, text, &prepared.function().name));
    Some(Note {
        kind: NoteKind::NeedlessDouble,
        line: Some(line),
        fix: fixed.map(|text| Suggestion::one("Write them as floats", Key::Source, text)),
    })
}

/// The first line of each statement that works in doubles. `None` if the kernel keeps one, and so wants its precision.
fn lines_in_doubles(program: &Program, kernel: Handle<Function>) -> Option<FxHashSet<Line>> {
    let is_double = |value: &Expression| value.ty.scalar() == Some(Scalar::Double);
    let is_declared = |place: &Place| match place {
        Place::Variable(variable) => !program.variables[*variable].name.is_empty(),
        Place::Deref(_) => true,
    };
    let mut lines = FxHashSet::default();
    for statement in program.statements_reached_from(kernel) {
        if matches!(&statement.action, Action::Store { place, value, .. } if is_double(value) && is_declared(place)) {
            return None;
        }
        for part in with_descendants(statement.action.expressions()) {
            match &*part.node {
                Node::Read(place) if is_double(part) && is_declared(place) => return None,
                Node::Binary(..) | Node::Builtin(..) if is_double(part) => lines.extend(statement.line.visible()),
                _ => {}
            }
        }
    }
    Some(lines)
}

/// These lines, and those over which their last statement goes on.
fn whole_statements(first_lines: &FxHashSet<Line>, tokens: &[Token]) -> FxHashSet<Line> {
    let mut lines = first_lines.clone();
    let mut is_within = false;
    for token in tokens {
        is_within |= first_lines.contains(&token.span.line);
        if is_within {
            lines.insert(token.span.line);
        }
        is_within &= !(token.is(";") || token.is("{") || token.is("}"));
    }
    lines
}

/// Whether a literal is beyond a float's range, or a whole number that no float equals, as a generator's modulus is.
fn needs_a_double(literal: &str) -> bool {
    let Ok(value) = literal.parse::<f64>() else { return true };
    let is_written_whole = value.fract() == 0.0 && !literal.contains(['e', 'E']);
    f64::from(value as f32) != value && (is_written_whole || !(value as f32).is_normal())
}

/// A suffix is no cure where `M_PI` brings a double in too, and can leave a call with no overload.
fn is_free_of_doubles(source: &Source, text: &str, kernel: &str) -> bool {
    let build = Build::new(&Source { text: text.into(), ..source.clone() }, None);
    let (Ok(program), Ok(kernel)) = (build.program(), build.kernel(Some(kernel))) else { return false };
    lines_in_doubles(program, kernel).is_some_and(|lines| lines.is_empty())
}

/// The literals of type double on these lines, and in the macros that they name.
fn literals_used_on<'a>(lines: &FxHashSet<Line>, tokens: &'a [Token]) -> Vec<&'a Token> {
    let names =
        FxHashSet::from_iter(tokens.iter().filter(|token| lines.contains(&token.span.line)).map(|token| &token.text));
    let mut lines = lines.clone();
    for three in tokens.windows(3) {
        if three[0].is("#") && three[1].is("define") && names.contains(&three[2].text) {
            lines.insert(three[0].span.line);
        }
    }
    let is_double = |token: &Token| {
        token.kind == Kind::Number
            && integer(&token.text).is_none()
            && token.text.ends_with(|last: char| last == '.' || last.is_ascii_digit())
    };
    tokens.iter().filter(|token| is_double(token) && lines.contains(&token.span.line)).collect()
}

/// `None` if there are no literals, or one is not where its span says.
fn with_suffixes(source: &str, literals: &[&Token]) -> Option<String> {
    let mut lines = Vec::from_iter(source.split_inclusive('\n').map(String::from));
    for literal in literals.iter().rev() {
        let line = lines.get_mut(literal.span.line.number as usize - 1)?;
        let (start, _) = line.char_indices().nth(literal.span.column as usize - 1)?;
        if !line[start..].starts_with(&*literal.text) {
            return None;
        }
        line.insert(start + literal.text.len(), 'f');
    }
    (!literals.is_empty()).then(|| lines.concat())
}
