//! Makes one text of a source and its headers, so that an exported program needs no other file.

use ndrange_compiler::as_plain;
use ndrange_source::{File, Headers, included_path};

use crate::build::Build;

/// Headers that include each other many times over are not written out beyond this.
const MOST_SOURCE_BYTES: usize = 8 << 20;
const PRAGMA_ONCE: &str = "#pragma once";

/// The source in plain characters, with each header in place of its `#include`.
pub fn whole_source(build: &Build) -> String {
    let mut inliner = Inliner { headers: &build.source.headers, open_headers: Vec::new(), output: String::new() };
    inliner.write_text(build.compiled_text());
    inliner.output
}

struct Inliner<'a> {
    headers: &'a Headers,
    /// Those that are being written, from the outermost in.
    open_headers: Vec<File>,
    output: String,
}

impl Inliner<'_> {
    fn write_text(&mut self, text: &str) {
        let headers = self.headers;
        let includer = self.open_headers.last().copied().unwrap_or(File::Main);
        for line in as_plain(text).split_inclusive('\n') {
            match included_path(line).and_then(|path| headers.find(includer, path)) {
                Some((file, header)) => self.write_header(file, header),
                None => self.output += line,
            }
        }
    }

    fn write_header(&mut self, file: File, header: &str) {
        if self.open_headers.contains(&file) || self.output.len() > MOST_SOURCE_BYTES {
            return;
        }
        // The pragma means nothing once the header is no file of its own, so a guard takes its place.
        let needs_guard = header.contains(PRAGMA_ONCE);
        if needs_guard && let File::Header(index) = file {
            self.output += &format!("#ifndef NDRANGE_LAB_HEADER_{index}\n#define NDRANGE_LAB_HEADER_{index}\n");
        }
        self.open_headers.push(file);
        self.write_text(&header.replace(PRAGMA_ONCE, ""));
        self.open_headers.pop();
        self.output += if needs_guard { "\n#endif\n" } else { "\n" };
    }
}
