//! Messages that show the line that they are about, as a compiler's do.

use std::io::IsTerminal;
use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic, Label, Severity};
use codespan_reporting::files::{Files, SimpleFile};
use codespan_reporting::term::termcolor::{ColorChoice, StandardStream};
use codespan_reporting::term::{Config, emit_to_write_style};
use ndrange_experiment::Suggestion;
use ndrange_protocol::{Concern, Diagnosis, Met, Report, Standing};
use ndrange_source::Line;
use ndrange_text::{joined, printable};

/// A file with an index of its lines. Many remarks can share one.
pub type Listing = SimpleFile<String, String>;

pub fn listing(name: &str, text: &str) -> Listing {
    SimpleFile::new(printable(name), printable(text))
}

pub struct Remark {
    pub severity: Severity,
    pub code: Option<&'static str>,
    pub message: String,
    pub line: Option<Line>,
    /// It counts from 1.
    pub column: u32,
}

impl Remark {
    pub fn new(severity: Severity, code: Option<&'static str>, message: impl Into<String>, line: Option<Line>) -> Self {
        Self { severity, code, message: message.into(), line, column: 1 }
    }

    /// Writes it to the standard error, with its line of the file.
    pub fn show(&self, file: &Listing) {
        let label = self.underlined_bytes(file).map(|bytes| Label::primary((), bytes));
        let mut diagnostic =
            Diagnostic::new(self.severity).with_message(printable(&self.message)).with_labels_iter(label);
        diagnostic.code = self.code.map(String::from);
        let colour = if std::io::stderr().is_terminal() { ColorChoice::Auto } else { ColorChoice::Never };
        // There is nowhere else to say that the standard error is closed.
        let _ = emit_to_write_style(&mut StandardStream::stderr(colour), &Config::default(), file, &diagnostic);
    }

    /// From its column to the end of its line, without the indent.
    fn underlined_bytes(&self, file: &Listing) -> Option<Range<usize>> {
        let line_index = (self.line?.number as usize).checked_sub(1)?;
        let line = file.line_range((), line_index).ok()?;
        let text = file.source()[line.clone()].trim_end();
        let indent = text.len() - text.trim_start().len();
        let column_index = (self.column as usize).saturating_sub(1);
        let column_offset = text.char_indices().nth(column_index).map_or(0, |(offset, _)| offset);
        Some(line.start + column_offset.max(indent)..line.start + text.len())
    }

    /// Its line may lie in one of the report's headers.
    pub fn show_in(self, report: &Report, name: &str, source: &str) {
        match self.line.and_then(|line| report.headers.name(line).header) {
            Some(header) => self.show(&listing(&header, &report.headers.0[&header])),
            None => self.show(&listing(name, source)),
        }
    }
}

/// What was guessed comes first, since it may be the cause of the rest.
pub fn remarks_on(report: &Report, diagnosis: &Diagnosis) -> Vec<Remark> {
    let mut remarks = Vec::new();
    let mut later_notes = Vec::new();
    for note in diagnosis.other_notes(report) {
        let remark = Remark::new(Severity::Warning, None, report.explain_note(note), note.line);
        if note.comes_first() {
            remarks.push(remark);
        } else {
            later_notes.push(remark);
        }
    }
    for (index, problem) in report.verdict.problems.iter().enumerate() {
        let remark = Remark::new(Severity::Error, Some(problem.code.name()), &problem.message, problem.line);
        remarks.push(Remark { column: column_of_problem(report, index), ..remark });
    }
    remarks.extend(diagnosis.concerns.iter().flat_map(remarks_on_concern));
    remarks.extend(later_notes);
    remarks
}

/// Only a bug's findings are errors. Of any other concern, one finding is enough to show what is meant.
fn remarks_on_concern(concern: &Concern) -> Vec<Remark> {
    let is_bug = concern.standing == Standing::Bug;
    let mut remarks = Vec::new();
    if !is_bug {
        remarks.push(Remark::new(Severity::Warning, Some(concern.standing.into()), &concern.summary, None));
    }
    for Met { finding, message, .. } in concern.findings.iter().take(if is_bug { usize::MAX } else { 1 }) {
        let severity = if is_bug { Severity::Error } else { Severity::Note };
        remarks.push(Remark::new(severity, Some(finding.fault.kind()), message, Some(finding.line)));
    }
    if is_bug && !concern.summary.is_empty() {
        remarks.push(Remark::new(Severity::Note, None, &concern.summary, None));
    }
    if let Some(offer) = &concern.offer {
        remarks.push(Remark::new(Severity::Help, None, format!("{}: {}", offer.label, as_options(offer)), None));
    }
    remarks
}

/// As a shell takes them.
fn as_options(offer: &Suggestion) -> String {
    let changes = offer.changes.iter().filter(|(_, text)| !text.is_empty());
    joined(changes.map(|(key, text)| format!("--set '{}={}'", key.name(), text.replace('\'', r"'\''"))), " ")
}

/// A source that does not compile has one problem for each of the compiler's errors, in the same order. Only those
/// problems have a column.
fn column_of_problem(report: &Report, index: usize) -> u32 {
    match report.diagnostics.get(index) {
        Some(error) if error.severity != ndrange_source::Severity::Note => error.span.column,
        _ => 1,
    }
}
