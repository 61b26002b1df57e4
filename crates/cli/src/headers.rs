//! Fetches what a source includes from its own folder and below.

use std::path::{Component, Path};

use ndrange_engine::Engine;
use ndrange_experiment::Experiment;
use ndrange_protocol::{Request, Source};
use ndrange_source::{Diagnostic, DiagnosticKind, File, MAX_HEADERS, included_path, path_beside};

use crate::files::read_text;

/// One `#include`.
struct Include<'a> {
    /// The name of the header that it stands in. It is empty for the main file.
    includer: &'a str,
    path: &'a str,
}

/// Only headers that the compiler asks for are read, since most of a host file's are no kernel code.
/// The compiler then names one that is not there.
pub fn add_headers(experiment: &mut Experiment, folder: &Path, engine: &mut Engine) {
    for _ in 0..MAX_HEADERS {
        let Ok(Request { source, .. }) = Request::of(experiment, None) else { return };
        let diagnostics = engine.diagnose(&source);
        let includes = wanted_includes(&source, &diagnostics);
        let mut found = includes.iter().filter_map(|include| read_header(folder, include));
        let Some((name, text)) = found.find(|(name, _)| !source.headers.0.contains_key(name)) else { return };
        let mut headers = source.headers.clone();
        headers.0.insert(name, text);
        experiment.set_headers(&headers);
    }
}

/// Those that the compiler lacks, and those that it answers with a header that may be a namesake from another folder.
fn wanted_includes<'a>(source: &'a Source, diagnostics: &'a [Diagnostic]) -> Vec<Include<'a>> {
    let headers = &source.headers;
    let mut missing = Vec::new();
    for diagnostic in diagnostics {
        if let DiagnosticKind::NeedsFile(path) = &diagnostic.kind {
            missing.push(Include { includer: headers.name_of(diagnostic.span.line.file).unwrap_or_default(), path });
        }
    }
    let mut wanted = Vec::new();
    let header_texts = headers.0.iter().map(|(name, text)| (name.as_str(), text));
    for (includer, text) in [("", &source.text)].into_iter().chain(header_texts) {
        for path in text.lines().filter_map(included_path) {
            if missing.iter().any(|include| include.path == path) || headers.find(File::Main, path).is_some() {
                wanted.push(Include { includer, path });
            }
        }
    }
    // No line spells out a path that comes from a macro.
    wanted.extend(missing);
    wanted
}

/// The name and the text of the header beside the including file, or else of the one in the source's folder.
fn read_header(folder: &Path, include: &Include) -> Option<(String, String)> {
    for includer in [include.includer, ""] {
        // With the dot, a header that is called `-` is not taken for the standard input.
        if let Some(name) = path_beside(includer, include.path)
            && stays_within_folder(&name)
            && let Ok(text) = read_text(&folder.join(".").join(&name))
        {
            return Some((name, text));
        }
    }
    None
}

/// A student's kernel must not read, and then print, a file from elsewhere on the marker's machine.
fn stays_within_folder(name: &str) -> bool {
    Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}
