//! Messages that show the line that they are about, as a compiler's do.

use std::io::IsTerminal;

use codespan_reporting::diagnostic::{Diagnostic, Label, Severity};
use codespan_reporting::files::{Files, SimpleFile};
use codespan_reporting::term::termcolor::{ColorChoice, StandardStream};
use codespan_reporting::term::{Config, emit_to_write_style};
use ndrange_protocol::Report;
use ndrange_source::Line;

use crate::outcome::printable;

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

    /// Writes it to the standard error, with its line of `text`.
    pub fn show(&self, name: &str, text: &str) {
        let file = SimpleFile::new(printable(name), printable(text));
        let index = self.line.and_then(|line| (line.number as usize).checked_sub(1));
        let line = index.and_then(|index| file.line_range((), index).ok());
        let label = line.map(|range| {
            let text = file.source()[range.clone()].trim_end();
            let column = text.char_indices().nth((self.column as usize).saturating_sub(1)).map_or(0, |(at, _)| at);
            Label::primary((), range.start + column.max(text.len() - text.trim_start().len())..range.start + text.len())
        });
        let mut diagnostic =
            Diagnostic::new(self.severity).with_message(printable(&self.message)).with_labels_iter(label);
        diagnostic.code = self.code.map(String::from);
        let colour = if std::io::stderr().is_terminal() { ColorChoice::Auto } else { ColorChoice::Never };
        // There is nowhere else to say that the standard error is closed.
        let _ = emit_to_write_style(&mut StandardStream::stderr(colour), &Config::default(), &file, &diagnostic);
    }

    /// Its line may lie in one of the report's headers.
    pub fn show_in(self, report: &Report, name: &str, source: &str) {
        match self.line.and_then(|line| report.headers.name(line).header) {
            Some(header) => self.show(&header, &report.headers.0[&header]),
            None => self.show(name, source),
        }
    }
}

/// What was guessed comes first, since it may be the cause of the rest.
pub fn remarks_on(report: &Report) -> Vec<Remark> {
    let notes = |comes_first| {
        let notes = report.notes.iter().filter(move |note| note.comes_first() == comes_first);
        notes.map(|note| Remark::new(Severity::Warning, None, report.explain_note(note), note.line))
    };
    let problems = report.verdict.problems.iter().map(|problem| {
        let compiled =
            report.diagnostics.iter().find(|own| own.message == problem.message && Some(own.span.line) == problem.line);
        let remark = Remark::new(Severity::Error, Some(problem.code.name()), &problem.message, problem.line);
        Remark { column: compiled.map_or(1, |own| own.span.column), ..remark }
    });
    let findings = report.run.findings.iter().enumerate().map(|(place, finding)| {
        Remark::new(Severity::Error, Some(finding.fault.kind()), report.explain(place), Some(finding.line))
    });
    notes(true).chain(problems).chain(findings).chain(notes(false)).collect()
}
