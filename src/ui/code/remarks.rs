//! What is marked in the editor: the compiler's errors and notes, and the findings.

use ndrange_protocol::{Diagnosis, Standing};
use ndrange_source::{File, Line, Severity};

use super::codemirror::Remark;
use crate::ui::state::Outcome;

/// Those that lie in `file`.
pub fn remarks_of(outcome: &Outcome, diagnosis: Option<&Diagnosis>, file: File) -> Vec<Remark> {
    let report = &outcome.report;
    let mut remarks = Vec::<Remark>::new();
    let mut add = |severity, label, line: Option<Line>, column, message: &str| {
        let Some(line) = line.and_then(|line| line.number_in(file)) else { return };
        // The compiler's errors come first, with their columns, and the verdict repeats them.
        if !remarks.iter().any(|remark| remark.line == line && remark.message == message) {
            remarks.push(Remark { severity, line, column, label, message: message.into() });
        }
    };
    for diagnostic in &report.diagnostics {
        let (severity, label) =
            if diagnostic.severity == Severity::Note { ("info", "Warning") } else { ("error", "Error") };
        add(severity, label, Some(diagnostic.span.line), diagnostic.span.column, &diagnostic.message);
    }
    for problem in &report.verdict.problems {
        add("error", "Error", problem.line, 1, &problem.message);
    }
    for concern in diagnosis.iter().flat_map(|diagnosis| &diagnosis.concerns) {
        for met in &concern.findings {
            let line = Some(met.finding.line);
            if concern.standing == Standing::Bug {
                add("warning", met.finding.fault.category().title(), line, 1, &met.message);
            } else {
                add("info", "", line, 1, &concern.summary);
            }
        }
    }
    for note in &report.notes {
        add("info", "", note.line, 1, &report.explain_note(note));
    }
    if let Some(problem) = &report.not_on_gpu {
        add("info", "", problem.line, 1, &problem.message);
    }
    remarks
}
