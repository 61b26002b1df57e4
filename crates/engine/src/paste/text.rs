//! Finds the readings in a pasted text.

use ndrange_lab_core::experiment::Key;
use ndrange_lab_core::protocol::Pasted;
use ndrange_launch::read_sizes;

use super::reading::{MAX_READINGS, launch};
use super::{calls, clinfo};

const MAX_BYTES: usize = 1 << 20;
pub fn read(text: &str) -> Result<Vec<Pasted>, &'static str> {
    if text.len() > MAX_BYTES {
        return Err("This is longer than the page's limit of 1 MiB. Paste only the part around the launch.");
    }
    let plain: String = ndrange_compiler::as_plain(text).replace("\r\n", "\n").replace('\r', "\n");
    let readers: [fn(&str) -> Vec<Pasted>; 3] = [log_lines, calls::launches, clinfo::devices];
    let mut found =
        readers.into_iter().map(|reader| reader(&plain)).find(|found| !found.is_empty()).unwrap_or_default();
    let is_kernel =
        |text: &str| ["kernel void", "get_global_id", "get_local_id"].iter().any(|sign| text.contains(sign));
    let add_source = |reading: &mut Pasted, source: &str| {
        reading.note("source", "", ndrange_text::counted(source.trim().lines().count() as u32, "line"));
        [Key::SourceZ, Key::Kernel, Key::Args].into_iter().for_each(|key| reading.set(key, ""));
        reading.set(Key::Source, source);
    };
    if let Some(source) = plain.split("\"\"\"").skip(1).step_by(2).find(|quoted| is_kernel(quoted)) {
        found.iter_mut().for_each(|reading| add_source(reading, source));
    }
    if found.is_empty() && is_kernel(text) {
        found.push(Pasted::new("An OpenCL kernel"));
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

/// OpenCV's `dims=2, globalsize=80x192x1, localsize=16x16x1`.
fn log_lines(text: &str) -> Vec<Pasted> {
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
