//! What is worth saying about a run besides its findings: warnings, idle work, and guesses that may be to blame.

use ndrange_compiler::Dialect;
use ndrange_compiler::ir::{Expression, Node};
use ndrange_compiler::types::{Scalar, Type};
use ndrange_compiler::wgsl::non_uniform_barrier;
use ndrange_experiment::{Experiment, Key, Language, Spec, Suggestion};
use ndrange_findings::Fault;
use ndrange_protocol::{Note, NoteCode, Report, Request};
use ndrange_simulator::Activity;
use ndrange_source::Severity;
use ndrange_text::{AXIS_NAMES, counted, grouped, quoted};

use crate::environment::Budgets;
use crate::guessing::{Guessed, suited_launch, with_length};
use crate::preparation::Ready;

/// Where WGSL promises less than OpenCL does: the built-ins, and how they can differ.
const LOOSE_ON_A_GPU: [(&[&str], &str); 4] = [
    (&["length", "distance", "normalize"], "overflows for values beyond about 1e19, and loses those below 1e-19"),
    (&["log", "log2", "log10"], "can be off in the third digit for values near 1"),
    (&["fma"], "may round twice"),
    (&["sin", "cos", "tan"], "loses accuracy for angles beyond about 100,000"),
];

/// `activity` is that of a simulation of the whole launch.
pub fn notes(request: &Request, ready: &Ready, report: &Report, activity: Option<&Activity>) -> Vec<Note> {
    let mut notes = Vec::from_iter(unused_axis(ready, report).or_else(|| guessed_length(request, ready, report)));
    notes.extend(no_id(ready, report));
    notes.extend(no_shared_bytes(request, report));
    notes.extend(activity.and_then(|activity| idle(ready, report, activity)));
    let warnings = report.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Note);
    notes.extend(
        warnings
            .map(|warning| Note { line: Some(warning.span.line), ..Note::new(NoteCode::Warning, &warning.message) }),
    );
    if ready.program.is_wgsl() {
        notes.extend(refused_by_browsers(ready, report));
    } else if report.not_on_gpu.is_none() {
        notes.extend(loose_maths(ready));
        notes.extend(doubles_as_floats(ready));
    }
    notes
}

fn unused_axis(ready: &Ready, report: &Report) -> Option<Note> {
    let used = ready.uses.dim;
    let dim = ready.job.range.dim();
    let message = format!(
        "The kernel reads an ID along {}, but this launch has {}, so that ID is always 0.",
        AXIS_NAMES[used.checked_sub(1).filter(|&axis| axis >= dim)?],
        counted(dim as u32, "dimension")
    );
    let fix = Some(suited_launch(ready.subject(&report.parameters)));
    Some(Note { line: Some(ready.uses.dim_line), fix, ..Note::new(NoteCode::UnusedAxis, message) })
}

fn no_id(ready: &Ready, report: &Report) -> Option<Note> {
    let first_line = match report.language {
        Language::OpenCl => "Start with a line such as int i = get_global_id(0);",
        Language::Cuda => "Start with a line such as int i = blockIdx.x * blockDim.x + threadIdx.x;",
        Language::Wgsl => "Give it a parameter such as @builtin(global_invocation_id) id: vec3u.",
    };
    let terms = report.language.terms();
    let (message, fix) = match ready.job.range.item_count() {
        _ if ready.uses.reads_an_id() => return None,
        1 => (
            terms.say("No line reads an ID, so this runs as one work-item."),
            Some(Suggestion::one("Run it on 1,024", Key::Global, "1024")),
        ),
        _ if report.run.findings.is_empty() => return None,
        _ => (terms.say("No line reads an ID, so every work-item does the very same. ") + first_line, None),
    };
    Some(Note { fix, ..Note::new(NoteCode::NoId, message) })
}

fn guessed_length(request: &Request, ready: &Ready, report: &Report) -> Option<Note> {
    let (place, index, length, line) = report.run.findings.iter().find_map(|finding| {
        let Fault::OutOfBounds { buffer, index: index @ 0.., length, .. } = &finding.fault else { return None };
        let place = report.parameters.iter().position(|parameter| *parameter.name == **buffer)?;
        (ready.guessed[place] != Guessed::Nothing).then_some((place, *index as u64, *length, finding.line))
    })?;
    let parameter = &report.parameters[place];
    let need = ready.sample.as_ref().and_then(|sample| sample.needs.get(place));
    let need = need.map_or(0, |need| need[1]).max(index + 1);
    let typed = |own: usize| request.launch.given(own).cloned();
    let mut entries: Vec<Option<Spec>> = (0..report.specs.len()).map(typed).collect();
    entries[place] = Some(with_length(parameter, &report.specs[place], need));
    let mut changed = Experiment::default();
    changed.set_arguments(&entries);
    let name = quoted(&parameter.name);
    let changes = vec![(Key::Args, changed.get(Key::Args).into()), (Key::Guessed, String::new())];
    let message = format!(
        "NDRange Lab guessed that {name} has {}. If yours has more, the access past its end is no bug.",
        counted(length, "element")
    );
    let fix = Some(Suggestion { label: format!("Give {name} {}", grouped(need)), changes });
    Some(Note { line: Some(line), fix, ..Note::new(NoteCode::GuessedLength, message) })
}

fn no_shared_bytes(request: &Request, report: &Report) -> Option<Note> {
    let has_none = request.launch.settings.as_ref()?.shared_bytes == Some(0);
    report.specs.iter().find(|spec| has_none && spec.local_bytes == Some(0))?;
    let message =
        "The launch gives extern __shared__ no bytes. Pass their number third, as in <<<grid, block, bytes>>>.";
    let fix = Some(Suggestion::one("Let the page guess it", Key::SharedBytes, ""));
    Some(Note { fix, ..Note::new(NoteCode::GuessedLength, message) })
}

fn idle(ready: &Ready, report: &Report, activity: &Activity) -> Option<Note> {
    let items = ready.job.range.item_count();
    let advice = "Check the arguments that its guards and loops compare with.";
    if items == 0 || !report.run.printed.is_empty() {
        None
    } else if activity.global_writes == 0 {
        Some(Note::new(
            NoteCode::NothingWritten,
            format!("The kernel wrote nothing, so the checks had little to look at. {advice}"),
        ))
    } else {
        let message = format!(
            "Only {} of {} touched any memory, and the rest left at a guard. {advice}",
            grouped(activity.busy_items),
            counted(items, "work-item")
        );
        (16 * activity.busy_items < items.into())
            .then(|| Note::new(NoteCode::FewItemsWork, report.language.terms().say(&message)))
    }
}

fn refused_by_browsers(ready: &Ready, report: &Report) -> Option<Note> {
    let [barrier, branch] =
        non_uniform_barrier(ready.program, &ready.setting(&report.arguments, None, Budgets::default()))?;
    let [barrier_name, branch] = [barrier, branch].map(|line| report.headers.name(line));
    let message = format!(
        "A browser refuses this shader, even if no invocation skips the barrier on line {barrier_name}: line {branch} depends on the \
         invocation's own ID. Guard the work with an if, and leave the barrier outside it."
    );
    Some(Note { line: Some(barrier), ..Note::new(NoteCode::BrowsersRefuse, message) })
}

/// Only CUDA's doubles reach the GPU, and only those that stem from a literal.
fn doubles_as_floats(ready: &Ready) -> Option<Note> {
    let is_double = |part: &Expression| {
        part.ty == Type::Number(Scalar::Double, 1) && matches!(*part.node, Node::Binary(..) | Node::Builtin(..))
    };
    let statements = ready
        .program
        .statements_reached_from(ready.kernel)
        .into_iter()
        .filter(|_| ready.program.dialect == Dialect::Cuda);
    let lines = statements
        .filter(|own| own.action.expressions().into_iter().flat_map(Expression::nodes).any(is_double))
        .map(|own| own.line);
    let message = "CUDA works this out in doubles, as it does for a number such as 0.5. A browser's GPU uses floats, so the last digits can differ. Write 0.5f to ask for floats.";
    Some(Note { line: Some(lines.min()?), ..Note::new(NoteCode::GpuAccuracy, message) })
}

fn loose_maths(ready: &Ready) -> Vec<Note> {
    let mut notes = Vec::<Note>::new();
    for statement in ready.program.statements_reached_from(ready.kernel) {
        for expression in statement.action.expressions().into_iter().flat_map(Expression::nodes) {
            let Node::Builtin(builtin, _) = &*expression.node else { continue };
            let Some((_, flaw)) = LOOSE_ON_A_GPU.iter().find(|(names, _)| names.contains(&builtin.name)) else {
                continue;
            };
            let message = format!("On a browser's GPU, {} {flaw}. The simulator has OpenCL's accuracy.", builtin.name);
            let note = Note { line: Some(statement.line), ..Note::new(NoteCode::GpuAccuracy, message) };
            if notes.len() < 20 && !notes.contains(&note) {
                notes.push(note);
            }
        }
    }
    notes
}
