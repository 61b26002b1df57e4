//! Launches as libraries and tracers log them, such as OpenCV's `dims=2, globalsize=80x192x1, localsize=16x16x1`.

use ndrange_experiment::Key;
use ndrange_protocol::Pasted;

use super::common::{MAX_PASTED, new_launch, numbers_in};

/// What may follow `global` or `local` in a label.
const LABEL_ENDINGS: [&str; 6] = ["size", "_work_size", "worksize", "_size", " size", " work size"];

/// One size on a line.
struct LoggedSize<'a> {
    /// The 1 of `globalSize[1]`.
    axis: Option<usize>,
    text: &'a str,
}

/// Its sizes are as they were written.
struct LoggedLaunch {
    dim: Option<usize>,
    global: String,
    local: String,
}

pub(super) fn launches(text: &str) -> Vec<Pasted> {
    let mut launches: Vec<LoggedLaunch> = Vec::new();
    // A line that ends in a semicolon is code.
    for line in text.lines().filter(|line| !line.trim_end().ends_with(';')) {
        let Some(global) = size_on(line, "global") else { continue };
        let Some(local) = size_on(line, "local") else { continue };
        // Some logs give each axis a line.
        if matches!(global.axis, Some(1..))
            && let Some(launch) = launches.last_mut()
        {
            launch.global += &format!("x{}", global.text);
            launch.local += &format!("x{}", local.text);
        } else {
            let dim = line.split_once("dims=").and_then(|(_, rest)| rest.get(..1)?.parse().ok());
            launches.push(LoggedLaunch { dim, global: global.text.into(), local: local.text.into() });
        }
    }
    launches.iter().take(MAX_PASTED).map(LoggedLaunch::pasted).collect()
}

/// `label_start` is `global` or `local`.
fn size_on<'a>(line: &'a str, label_start: &str) -> Option<LoggedSize<'a>> {
    let lower = line.to_ascii_lowercase();
    let label_end = LABEL_ENDINGS.iter().find_map(|ending| {
        let label = format!("{label_start}{ending}");
        Some(lower.find(&label)? + label.len())
    })?;
    let rest = &line[label_end..];
    let (axis, rest) = match rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((axis, rest)) => (Some(axis.parse().ok()?), rest),
        None => (None, rest),
    };
    let rest = rest.trim_start().strip_prefix(['=', ':'])?.trim_start();
    let value = match rest.strip_prefix(['<', '(', '[', '{']) {
        Some(inside) => inside.split(['>', ')', ']', '}']).next()?,
        None => rest.split([',', ')', ' ', ';']).next()?,
    };
    let text = value.trim();
    let is_numbers = !text.is_empty() && value.chars().all(|next| next.is_ascii_digit() || " x,".contains(next));
    (is_numbers || text.eq_ignore_ascii_case("null")).then_some(LoggedSize { axis, text })
}

impl LoggedLaunch {
    fn pasted(&self) -> Pasted {
        let mut launch = new_launch(if self.dim.is_some() { "OpenCV's log line" } else { "A log line" });
        if let Some(dim) = self.dim {
            launch.note("work_dim", &format!("dims={dim}"), dim.to_string());
            launch.set(Key::Dim, dim.to_string());
        }
        for (key, written) in [(Key::Global, &self.global), (Key::Local, &self.local)] {
            let mut sizes = numbers_in(written);
            sizes.truncate(self.dim.unwrap_or(3));
            launch.set_sizes(key, written, &sizes);
        }
        launch
    }
}
