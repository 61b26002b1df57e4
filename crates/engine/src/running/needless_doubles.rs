//! Notices a kernel that works in doubles only because of a literal such as `0.5`, and offers it `0.5f`.

use ndrange_compiler::ir::{Action, Expression, Node, Place, with_descendants};
use ndrange_compiler::lexer::{self, Kind, Token};
use ndrange_compiler::literals::integer;
use ndrange_compiler::types::Scalar;
use ndrange_experiment::{Key, Suggestion};
use ndrange_protocol::{Note, NoteKind, Report, Request};
use ndrange_source::{File, Line};
use rustc_hash::FxHashSet;

use crate::preparation::PreparedLaunch;

pub fn needless_double(prepared: &PreparedLaunch, request: &Request, report: &Report) -> Option<Note> {
    let program = prepared.program;
    let is_double = |value: &Expression| value.ty.scalar() == Some(Scalar::Double);
    let is_declared = |place: &Place| match place {
        Place::Variable(variable) => !program.variables[*variable].name.is_empty(),
        Place::Deref(_) => true,
    };
    let mut lines = FxHashSet::default();
    for statement in program.statements_reached_from(prepared.kernel) {
        // Whoever keeps a double wants its precision.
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
    if lines.is_empty() {
        return None;
    }
    let source = &request.source.text;
    let tokens = lexer::tokens(source, File::Main).ok()?;
    let literals = literals_used_on(&lines, &tokens);
    if tokens.iter().any(|token| token.is("double") && lines.contains(&token.span.line)) {
        return None;
    }
    // A fragment's lines are those of the kernel that was put around it.
    let fix = with_suffixes(source, &literals).filter(|_| report.wrapper.is_none());
    Some(Note {
        kind: NoteKind::NeedlessDouble,
        line: lines.into_iter().min(),
        fix: fix.map(|fixed| Suggestion::one("Write them as floats", Key::Source, fixed)),
    })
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
