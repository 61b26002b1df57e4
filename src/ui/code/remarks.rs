//! What is marked in the editor: the compiler's errors and notes, and the findings.

use ndrange_experiment::Problem;
use ndrange_findings::{Category, Finding};
use ndrange_source::Severity;

use super::codemirror::Remark;
use crate::ui::state::{Outcome, store};

pub fn title_of(finding: &Finding) -> &'static str {
    match finding.fault.category() {
        Category::OutOfBounds => "Out of bounds",
        Category::Race => "Race",
        Category::SameValueRace => "Race with one value",
        Category::BarrierDivergence => "Barrier divergence",
        Category::Uninitialized => "Uninitialized value",
        Category::DivisionByZero => "Division by zero",
        Category::Assertion => "Failed assertion",
        Category::ImageMisuse => "Misused image",
    }
}

pub fn located(Problem { line, message, .. }: &Problem) -> String {
    store().lab.with_file_names(&line.map_or_else(|| message.clone(), |line| format!("Line {line}: {message}")))
}

pub fn remarks_of(outcome: &Outcome) -> Vec<Remark> {
    let report = &outcome.report;
    let mut remarks = Vec::<Remark>::new();
    let mut add = |severity, label, line: u32, column, message: &str| {
        // The compiler's errors come first, with their columns, and the verdict repeats them.
        if line > 0 && remarks.iter().all(|known| known.message != report.headers.say(message) || known.line != line) {
            remarks.push(Remark { severity, line, column, label, message: report.headers.say(message) });
        }
    };
    for diagnostic in &report.diagnostics {
        let (severity, label) =
            if diagnostic.severity == Severity::Note { ("info", "Warning") } else { ("error", "Error") };
        add(severity, label, diagnostic.span.line, diagnostic.span.column, &diagnostic.message);
    }
    for problem in &report.verdict.problems {
        add("error", "Error", problem.line.unwrap_or(0), 1, &problem.message);
    }
    for (place, finding) in report.run.findings.iter().enumerate() {
        add("warning", title_of(finding), finding.line, 1, &report.explain(place));
    }
    for note in &report.notes {
        add("info", "", note.line.unwrap_or(0), 1, &note.message);
    }
    if let Some(problem) = &report.not_on_gpu {
        add("info", "", problem.line.unwrap_or(0), 1, &problem.message);
    }
    remarks
}
