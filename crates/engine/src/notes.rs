//! What is worth saying about a run besides its findings: warnings, idle work, and guesses that may be to blame.

use ndrange_compiler::Dialect;
use ndrange_compiler::ir::{Expression, Node, Statement};
use ndrange_compiler::types::{Scalar, Type};
use ndrange_compiler::wgsl::non_uniform_barrier;
use ndrange_experiment::{Experiment, Key, Spec, Suggestion};
use ndrange_findings::Fault;
use ndrange_protocol::{Inaccuracy, Note, NoteKind, Report, Request};
use ndrange_simulator::Activity;
use ndrange_source::Severity;
use ndrange_text::{grouped, quoted};

use crate::environment::Budgets;
use crate::guessing::{Guessed, suited_launch, with_length};
use crate::preparation::Ready;

const MOST_NOTES_ON_MATHS: usize = 20;
/// A launch is worth a note if fewer than one in so many of its work-items touch memory.
const IDLE_RATIO: u64 = 16;

/// `activity` is that of a simulation of the whole launch.
pub fn notes(request: &Request, ready: &Ready, report: &Report, activity: Option<&Activity>) -> Vec<Note> {
    let mut notes = Vec::new();
    notes.extend(unused_axis(ready, report).or_else(|| guessed_length(request, ready, report)));
    notes.extend(no_id(ready, report));
    notes.extend(no_shared_bytes(request, report));
    notes.extend(activity.and_then(|activity| idle(ready, report, activity)));
    for warning in report.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Note) {
        notes.push(Note::at_line(warning.span.line, NoteKind::Warning(warning.clone())));
    }
    if ready.program.is_wgsl() {
        notes.extend(refused_by_browsers(ready, report));
    } else if report.not_on_gpu.is_none() {
        notes.extend(loose_maths(ready));
        notes.extend(doubles_as_floats(ready));
    }
    notes
}

fn unused_axis(ready: &Ready, report: &Report) -> Option<Note> {
    let dim = ready.job.range.dim();
    if ready.uses.dim <= dim {
        return None;
    }
    Some(Note {
        kind: NoteKind::UnusedAxis { axis: ready.uses.dim - 1, dim },
        line: Some(ready.uses.dim_line),
        fix: Some(suited_launch(ready.trial(&report.parameters))),
    })
}

fn no_id(ready: &Ready, report: &Report) -> Option<Note> {
    if ready.uses.reads_an_id() {
        None
    } else if ready.job.range.item_count() == 1 {
        let fix = Some(Suggestion::one("Run it on 1,024", Key::Global, "1024"));
        Some(Note { fix, ..Note::new(NoteKind::OnlyOneItem) })
    } else if report.run.findings.is_empty() {
        None
    } else {
        Some(Note::new(NoteKind::AllItemsAlike))
    }
}

fn guessed_length(request: &Request, ready: &Ready, report: &Report) -> Option<Note> {
    for finding in &report.run.findings {
        let Fault::OutOfBounds { buffer, index: index @ 0.., length, .. } = &finding.fault else { continue };
        let Some(place) = report.parameters.iter().position(|parameter| *parameter.name == **buffer) else { continue };
        if ready.guessed[place] == Guessed::Nothing {
            continue;
        }
        let sampled = ready.sample.as_ref().and_then(|sample| sample.needs.get(place));
        let needed = sampled.map_or(0, |need| need[1]).max(*index as u64 + 1);
        return Some(Note {
            kind: NoteKind::GuessedLength { buffer: buffer.to_string(), length: *length },
            line: Some(finding.line),
            fix: Some(longer_buffer(request, report, place, needed)),
        });
    }
    None
}

/// Offers to give the parameter at `place` so many elements.
fn longer_buffer(request: &Request, report: &Report, place: usize, elements: u64) -> Suggestion {
    let parameter = &report.parameters[place];
    let mut entries: Vec<Option<Spec>> =
        (0..report.specs.len()).map(|place| request.launch.given(place).cloned()).collect();
    entries[place] = Some(with_length(parameter, &report.specs[place], elements));
    let mut changed = Experiment::default();
    changed.set_arguments(&entries);
    Suggestion {
        label: format!("Give {} {}", quoted(&parameter.name), grouped(elements)),
        changes: vec![(Key::Args, changed.get(Key::Args).into()), (Key::Guessed, String::new())],
    }
}

fn no_shared_bytes(request: &Request, report: &Report) -> Option<Note> {
    let gives_none = request.launch.settings.as_ref()?.shared_bytes == Some(0);
    if !gives_none || !report.specs.contains(&Spec::Local(0)) {
        return None;
    }
    let fix = Some(Suggestion::one("Let the page guess it", Key::SharedBytes, ""));
    Some(Note { fix, ..Note::new(NoteKind::NoSharedBytes) })
}

fn idle(ready: &Ready, report: &Report, activity: &Activity) -> Option<Note> {
    let launched = ready.job.range.item_count();
    let busy = activity.busy_items;
    if launched == 0 || !report.run.printed.is_empty() {
        None
    } else if activity.global_writes == 0 {
        Some(Note::new(NoteKind::NothingWritten))
    } else if IDLE_RATIO * busy < launched.into() {
        Some(Note::new(NoteKind::FewItemsWork { busy, launched }))
    } else {
        None
    }
}

fn refused_by_browsers(ready: &Ready, report: &Report) -> Option<Note> {
    let setting = ready.setting(&report.arguments, None, Budgets::default());
    let [barrier, branch] = non_uniform_barrier(ready.program, &setting)?;
    Some(Note::at_line(barrier, NoteKind::BrowsersRefuse { barrier, branch }))
}

fn expressions_in(statement: &Statement) -> impl Iterator<Item = &Expression> {
    statement.action.expressions().into_iter().flat_map(Expression::nodes)
}

/// Only CUDA's doubles reach the GPU, and only those that stem from a literal.
fn doubles_as_floats(ready: &Ready) -> Option<Note> {
    if ready.program.dialect != Dialect::Cuda {
        return None;
    }
    let computes_a_double = |part: &Expression| {
        part.ty == Type::Number(Scalar::Double, 1) && matches!(*part.node, Node::Binary(..) | Node::Builtin(..))
    };
    let statements = ready.program.statements_reached_from(ready.kernel);
    let with_doubles = statements.iter().filter(|statement| expressions_in(statement).any(computes_a_double));
    let first_line = with_doubles.map(|statement| statement.line).min()?;
    Some(Note::at_line(first_line, NoteKind::DoublesAsFloats))
}

/// Where WGSL promises less than OpenCL does.
fn inaccuracy_of(builtin: &str) -> Option<Inaccuracy> {
    match builtin {
        "length" | "distance" | "normalize" => Some(Inaccuracy::Overflows),
        "log" | "log2" | "log10" => Some(Inaccuracy::NearOne),
        "fma" => Some(Inaccuracy::RoundsTwice),
        "sin" | "cos" | "tan" => Some(Inaccuracy::LargeAngles),
        _ => None,
    }
}

fn loose_maths(ready: &Ready) -> Vec<Note> {
    let mut notes = Vec::new();
    for statement in ready.program.statements_reached_from(ready.kernel) {
        for expression in expressions_in(statement) {
            let Node::Builtin(builtin, _) = &*expression.node else { continue };
            let Some(flaw) = inaccuracy_of(builtin.name) else { continue };
            let note = Note::at_line(statement.line, NoteKind::LooseMaths { function: builtin.name.into(), flaw });
            if notes.len() < MOST_NOTES_ON_MATHS && !notes.contains(&note) {
                notes.push(note);
            }
        }
    }
    notes
}
