//! Launches as libraries and tracers log them, such as OpenCV's `dims=2, globalsize=80x192x1, localsize=16x16x1`.

use ndrange_experiment::Key;
use ndrange_protocol::Pasted;

use super::common::{MAX_PASTED, launch, numbers_in};

/// One size on a line: the axis that its label names, and the text of its value.
fn labelled<'a>(line: &'a str, which: &str) -> Option<(Option<usize>, &'a str)> {
    let lower = line.to_ascii_lowercase();
    let after = |label: &str| lower.find(&format!("{which}{label}")).map(|at| &line[at + which.len() + label.len()..]);
    let rest = ["size", "_work_size", "worksize", "_size", " size", " work size"].into_iter().find_map(after)?;
    let (axis, rest) = match rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((axis, rest)) => (Some(axis.parse().ok()?), rest),
        None => (None, rest),
    };
    let value = rest.trim_start().strip_prefix(['=', ':'])?.trim_start();
    let value = match value.strip_prefix(['<', '(', '[', '{']) {
        Some(inside) => inside.split(['>', ')', ']', '}']).next()?,
        None => value.split([',', ')', ' ', ';']).next()?,
    };
    let is_plain = value.trim().eq_ignore_ascii_case("null")
        || value.chars().all(|next| next.is_ascii_digit() || " x,".contains(next));
    (is_plain && !value.trim().is_empty()).then_some((axis, value.trim()))
}

pub(super) fn launches(text: &str) -> Vec<Pasted> {
    // Each launch's work_dim, and what was written of its global and its local size.
    let mut found = Vec::<(Option<usize>, [String; 2])>::new();
    for line in text.lines().filter(|line| !line.trim_end().ends_with(';')) {
        let Some(((axis, global), (_, local))) = labelled(line, "global").zip(labelled(line, "local")) else {
            continue;
        };
        let dim = line.split_once("dims=").and_then(|(_, rest)| rest.get(..1)?.parse().ok());
        match found.last_mut().filter(|_| axis.is_some_and(|axis| axis > 0)) {
            Some((_, sizes)) => *sizes = [format!("{}x{global}", sizes[0]), format!("{}x{local}", sizes[1])],
            None => found.push((dim, [global.into(), local.into()])),
        }
    }
    let pasted = |(dim, sizes): (Option<usize>, [String; 2])| {
        let mut pasted = launch(if dim.is_some() { "OpenCV's log line" } else { "A log line" });
        if let Some(dim) = dim {
            pasted.note("work_dim", &format!("dims={dim}"), dim.to_string());
            pasted.set(Key::Dim, dim.to_string());
        }
        for (key, written) in [Key::Global, Key::Local].into_iter().zip(sizes) {
            let sizes = numbers_in(&written);
            pasted.set_sizes(key, &written, &sizes[..sizes.len().min(dim.unwrap_or(3))]);
        }
        pasted
    };
    found.into_iter().take(MAX_PASTED).map(pasted).collect()
}
