//! What is worth saying about a run besides its findings: warnings, idle work, and guesses that may be to blame.

use ndrange_compiler::ir::{Expression, Node, Statement};
use ndrange_compiler::types::Scalar;
use ndrange_experiment::{Experiment, HeldFile, Key, Parameter, ParameterKind, Spec, Suggestion};
use ndrange_findings::{Doubt, Fault, Warning};
use ndrange_protocol::{Inaccuracy, Note, NoteKind, Report, Request};
use ndrange_simulator::Activity;
use ndrange_source::Severity;
use ndrange_text::{grouped, point, quoted};

use super::needless_doubles::needless_double;
use crate::guessing::{guessed_launch, length_of, with_length};
use crate::host_code::as_sequence;
use crate::preparation::PreparedLaunch;

const MOST_NOTES_ON_MATHS: usize = 20;
/// A launch is worth a note if fewer than one in so many of its work-items touch memory.
const IDLE_RATIO: u64 = 16;

/// `activity` is that of a simulation of the whole launch.
pub fn notes(request: &Request, prepared: &PreparedLaunch, report: &Report, activity: Option<&Activity>) -> Vec<Note> {
    let mut notes = Vec::new();
    notes.extend(shapes_differ(report));
    notes.extend(unused_axis(prepared, report).or_else(|| guessed_length(request, prepared, report)));
    notes.extend(no_id(prepared, report));
    notes.extend(wrong_id(prepared));
    notes.extend(about_host_code(request, prepared, report));
    notes.extend(no_shared_bytes(request, report));
    notes.extend(activity.and_then(|activity| idle(prepared, report, activity)));
    notes.extend(activity.into_iter().flat_map(|activity| unwritten(prepared, report, activity)));
    for warning in report.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Note) {
        notes.push(Note::at_line(warning.span.line, NoteKind::Warning(warning.clone())));
    }
    notes.extend(report.run.warnings.iter().map(|warning| of_warning(warning, prepared.job.range.dim())));
    notes.extend(needless_double(prepared, request, report));
    if !prepared.program.semantics().runs_untranslated && report.not_on_gpu.is_none() {
        notes.extend(loose_maths(prepared));
    }
    notes
}

fn of_warning(&Warning { line, doubt, item }: &Warning, dim: usize) -> Note {
    let kind = match doubt {
        Doubt::WideShift { count, bits } => NoteKind::WideShift { item: point(&item[..dim]), count, bits },
        Doubt::LaneWentPast { absent } => NoteKind::LaneWentPast { absent: point(&absent[..dim]) },
    };
    Note::at_line(line, kind)
}

/// For two files whose shapes cannot both be what the kernel takes them for.
fn shapes_differ(report: &Report) -> Option<Note> {
    let note = |files: [HeldFile; 2], is_product: bool| {
        let sizes = [files[0].shape.size[0], files[1].shape.size[usize::from(is_product)]];
        let names = files.map(|file| quoted(&file.parameter.name));
        (sizes[0] != sizes[1]).then(|| Note::new(NoteKind::ShapesDiffer { names, sizes, is_product }))
    };
    let mut files = report.data().files();
    files.retain(|file| file.shape.has_rows() && file.parameter.usage.row_length.is_some());
    for (index, &one) in files.iter().enumerate() {
        for &other in &files[index + 1..] {
            if one.parameter.usage.row_length == other.parameter.usage.row_length
                && let Some(note) = note([one, other], false)
            {
                return Some(note);
            }
        }
    }
    note(report.data().product()?, true)
}

fn unused_axis(prepared: &PreparedLaunch, report: &Report) -> Option<Note> {
    let dim = prepared.job.range.dim();
    if prepared.uses.dim <= dim {
        return None;
    }
    Some(Note {
        kind: NoteKind::UnusedAxis { axis: prepared.uses.dim - 1, dim },
        line: Some(prepared.uses.dim_line),
        fix: Some(guessed_launch(prepared.trial(&report.parameters), &prepared.given)),
    })
}

fn no_id(prepared: &PreparedLaunch, report: &Report) -> Option<Note> {
    if prepared.uses.reads_an_id() {
        None
    } else if prepared.job.range.item_count() == 1 {
        let fix = Some(Suggestion::one("Run it on 1,024", Key::Global, "1024"));
        Some(Note { fix, ..Note::new(NoteKind::OnlyOneItem) })
    } else if report.run.findings.is_empty() {
        None
    } else {
        Some(Note::new(NoteKind::AllItemsAlike))
    }
}

/// For the first access past the end of a buffer whose length was guessed.
fn guessed_length(request: &Request, prepared: &PreparedLaunch, report: &Report) -> Option<Note> {
    for finding in &report.run.findings {
        let Fault::OutOfBounds { buffer, index: index @ 0.., length, .. } = &finding.fault else { continue };
        let Some(parameter_index) = report.parameters.iter().position(|parameter| *parameter.name == **buffer) else {
            continue;
        };
        if !prepared.guessed[parameter_index].has_length() {
            continue;
        }
        let sampled = prepared.sample.as_ref().and_then(|sample| sample.needs.get(parameter_index));
        let needed = sampled.map_or(0, |need| need.by_any_item).max(*index as u64 + 1);
        return Some(Note {
            kind: NoteKind::GuessedLength { buffer: buffer.to_string(), length: *length },
            line: Some(finding.line),
            fix: Some(longer_buffer(request, report, parameter_index, needed)),
        });
    }
    None
}

/// Offers to give the parameter at this index so many elements.
fn longer_buffer(request: &Request, report: &Report, parameter_index: usize, elements: u64) -> Suggestion {
    let parameter = &report.parameters[parameter_index];
    let mut entries: Vec<Option<Spec>> =
        (0..report.specs.len()).map(|other| request.launch.given(other).cloned()).collect();
    entries[parameter_index] = Some(with_length(parameter, &report.specs[parameter_index], elements));
    let mut changed = Experiment::default();
    changed.set_arguments(&entries);
    Suggestion {
        label: format!("Give {} {}", quoted(&parameter.name), grouped(elements)),
        changes: vec![(Key::Args, changed.get(Key::Args).into()), (Key::Guessed, String::new())],
    }
}

pub fn wrong_id(prepared: &PreparedLaunch) -> Option<Note> {
    let (line, step) = prepared.uses.global_id_as_group_id?;
    let is_group_size = step > 1 && prepared.job.range.group.map(u64::from).contains(&step);
    is_group_size.then(|| Note::at_line(line, NoteKind::GlobalIdAsGroupId(step)))
}

fn about_host_code(request: &Request, prepared: &PreparedLaunch, report: &Report) -> Vec<Note> {
    let mut notes = Vec::new();
    if prepared.stated.is_too_large {
        notes.push(Note::new(NoteKind::HostCodeTooLarge));
    }
    let is_overrun = |name: &str| {
        let mut faults = report.run.findings.iter().map(|finding| &finding.fault);
        faults.any(|fault| matches!(fault, Fault::OutOfBounds { buffer, index: 0.., .. } if **buffer == *name))
    };
    let stated = report.parameters.iter().zip(&prepared.stated.arguments).zip(&report.is_from_host_code);
    for ((parameter, argument), _) in stated.filter(|(_, is_taken)| **is_taken) {
        if let Some(bytes) = argument.as_ref().and_then(|argument| argument.bytes)
            && is_overrun(&parameter.name)
        {
            let Parameter { name, element_bytes, lanes, scalar, .. } = parameter.clone();
            let is_padded = lanes == 3 && element_bytes == 4 * scalar.size();
            notes.push(Note::new(NoteKind::StatedBytes { buffer: name, bytes, element_bytes, is_padded }));
            break;
        }
    }
    if request.launch.host_arguments.is_empty()
        && let Some(offer) = as_sequence(prepared.build)
    {
        let count = prepared.build.host.launches_in_order.len() as u32;
        notes.push(Note { fix: Some(offer), ..Note::new(NoteKind::FurtherLaunches(count)) });
    }
    notes
}

/// A buffer of a guessed length may simply be too long, unless items overwrite each other in it.
fn unwritten(prepared: &PreparedLaunch, report: &Report, activity: &Activity) -> Vec<Note> {
    let mut notes = Vec::new();
    for (index, (parameter, written)) in report.parameters.iter().zip(&activity.written).enumerate() {
        let is_overwritten = report.run.findings.iter().any(|finding| {
            matches!(&finding.fault, Fault::Race(race) if *race.buffer == *parameter.name && race.has_two_writes())
        });
        let is_known = !prepared.guessed[index].has_length() && !parameter.is_implicit && !parameter.is_struct;
        let length = length_of(parameter, &report.specs[index]) as u32;
        if let Some(written) = written
            && parameter.kind == ParameterKind::Buffer
            && (is_known || (is_overwritten && written.elements > 1))
            && (1..length).contains(&written.elements)
        {
            let count = length - written.elements;
            let stops_short = written.start == 0 && written.end < length && written.elements > 1;
            notes.push(Note::new(NoteKind::Unwritten { buffer: parameter.name.clone(), count, length, stops_short }));
        }
    }
    notes
}

fn no_shared_bytes(request: &Request, report: &Report) -> Option<Note> {
    let gives_none = request.launch.settings.as_ref()?.shared_bytes == Some(0);
    if !gives_none || !report.specs.contains(&Spec::Local(0)) {
        return None;
    }
    let fix = Some(Suggestion::one("Let the page guess it", Key::SharedBytes, ""));
    Some(Note { fix, ..Note::new(NoteKind::NoSharedBytes) })
}

/// For a launch that did too little for its checks to mean much.
fn idle(prepared: &PreparedLaunch, report: &Report, activity: &Activity) -> Option<Note> {
    let launched = prepared.job.range.item_count();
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

fn expressions_in(statement: &Statement) -> impl Iterator<Item = &Expression> {
    statement.action.expressions().into_iter().flat_map(Expression::nodes)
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

/// For the built-in functions that are less accurate on the GPU.
fn loose_maths(prepared: &PreparedLaunch) -> Vec<Note> {
    let mut notes = Vec::new();
    for statement in prepared.program.statements_reached_from(prepared.kernel) {
        for expression in expressions_in(statement) {
            let Node::Builtin(builtin, _) = &*expression.node else { continue };
            // A double's functions are the page's own.
            let is_float = expression.ty.scalar() == Some(Scalar::Float);
            let Some(flaw) = inaccuracy_of(builtin.name).filter(|_| is_float) else { continue };
            let note = Note::at_line(statement.line, NoteKind::LooseMaths { function: builtin.name.into(), flaw });
            if notes.len() < MOST_NOTES_ON_MATHS && !notes.contains(&note) {
                notes.push(note);
            }
        }
    }
    notes
}
