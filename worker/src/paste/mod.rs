//! Reads pasted host code, log lines and `clinfo` output as settings. Knows nothing of the GPU or the page.

mod calls;
mod clinfo;
mod program;

use serde::Serialize;

use crate::experiment::Key;
use crate::launch::{read_sizes, write_sizes};
use crate::text::shape;

const MAX_BYTES: usize = 1 << 20;
const MAX_READINGS: usize = 16;

/// One launch, device or kernel that a text describes.
#[derive(Debug, Default, Serialize)]
pub struct Reading {
    pub title: String,
    /// Each thing, the text that gave it, and its value.
    pub rows: Vec<[String; 3]>,
    /// The experiment's keys to set.
    pub keys: Vec<(&'static str, String)>,
    /// What the text does not settle, in sentences.
    pub unresolved: Vec<String>,
}

impl Reading {
    fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    fn set(&mut self, key: Key, value: impl Into<String>) {
        self.keys.push((key.name(), value.into()));
    }

    /// No sizes stand for NULL.
    fn set_sizes(&mut self, key: Key, written: &str, sizes: &[u64]) {
        self.note(key.name(), written, if sizes.is_empty() { "NULL".into() } else { shape(sizes) });
        self.set(key, write_sizes(sizes));
    }

    fn note(&mut self, what: &str, written: &str, value: String) {
        self.rows.push([what.into(), written.chars().take(80).collect(), value]);
    }
}

pub fn read(text: &str) -> Result<Vec<Reading>, &'static str> {
    if text.len() > MAX_BYTES {
        return Err("This is longer than the page's limit of 1 MiB. Paste only the part around the launch.");
    }
    let plain: String = crate::compiler::as_plain(text).replace("\r\n", "\n").replace('\r', "\n");
    let readers: [fn(&str) -> Vec<Reading>; 3] = [log_lines, calls::launches, clinfo::devices];
    let mut found =
        readers.into_iter().map(|reader| reader(&plain)).find(|found| !found.is_empty()).unwrap_or_default();
    let is_kernel =
        |text: &str| ["kernel void", "get_global_id", "get_local_id"].iter().any(|sign| text.contains(sign));
    let add_source = |reading: &mut Reading, source: &str| {
        reading.note("source", "", crate::text::counted(source.trim().lines().count() as u32, "line"));
        [Key::SourceZ, Key::Kernel, Key::Args].into_iter().for_each(|key| reading.set(key, ""));
        reading.set(Key::Source, source);
    };
    if let Some(source) = plain.split("\"\"\"").skip(1).step_by(2).find(|quoted| is_kernel(quoted)) {
        found.iter_mut().for_each(|reading| add_source(reading, source));
    }
    if found.is_empty() && is_kernel(text) {
        found.push(Reading::new("An OpenCL kernel"));
        add_source(&mut found[0], text);
    } else if let Some(sizes) = read_sizes(text, None).ok().filter(|sizes| found.is_empty() && !sizes.axes.is_empty()) {
        found.push(launch("A global size"));
        found[0].set_sizes(Key::Global, text.trim(), &sizes.axes);
    }
    found.truncate(MAX_READINGS);
    if found.is_empty() {
        return Err(
            "There is no launch or device here. The page reads clEnqueueNDRangeKernel, PyOpenCL, CUDA and WebGPU \
                    launches, OpenCV's log line, the output of clinfo, and kernels.",
        );
    }
    Ok(found)
}

/// What a launch leaves unsaid must not linger from the last one.
fn launch(title: impl Into<String>) -> Reading {
    let mut reading = Reading::new(title);
    [Key::Dim, Key::Offset, Key::Fit, Key::NonUniform, Key::Item].into_iter().for_each(|key| reading.set(key, ""));
    reading
}

/// OpenCV's `dims=2, globalsize=80x192x1, localsize=16x16x1`.
fn log_lines(text: &str) -> Vec<Reading> {
    let read = |line: &str| {
        let value = |name: &str| line.split_once(name)?.1.split(|next: char| !next.is_ascii_alphanumeric()).next();
        let (dims, mut reading) = (value("dims=")?, launch("OpenCV's log line"));
        let dim = dims.parse::<usize>().ok()?;
        value("globalsize=")?;
        reading.note("work_dim", &format!("dims={dims}"), dims.into());
        reading.set(Key::Dim, dims);
        for (key, name) in [(Key::Global, "globalsize="), (Key::Local, "localsize=")] {
            let written = value(name).unwrap_or("NULL");
            match read_sizes(written, None) {
                Ok(sizes) => {
                    reading.set_sizes(key, &format!("{name}{written}"), &sizes.axes[..dim.min(sizes.axes.len())])
                }
                Err(cause) => reading.unresolved.push(format!("Cannot read {name}{written}. {cause}")),
            }
        }
        Some(reading)
    };
    text.lines().filter_map(read).take(MAX_READINGS).collect()
}
