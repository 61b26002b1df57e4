//! Makes beginners' mistakes in a right kernel, each by changing its text in one way.

use ndrange_text::without_comments;

/// Each is a text, and what takes its place where it stands once.
const SLIPS: [(&str, &str); 3] = [(" < ", " <= "), (" >= ", " > "), (" += ", " = ")];
/// Each is a text, and what takes its place everywhere.
const WRONG_IDS: [(&str, &str); 3] =
    [("get_global_id(0)", "get_local_id(0)"), ("blockIdx.x", "0"), ("global_invocation_id", "local_invocation_id")];
const GROUP_SIZES: [&str; 2] = ["get_local_size(0)", "blockDim.x"];
const BARRIERS: [&str; 3] = ["barrier(", "__syncthreads(", "workgroupBarrier("];
/// A long kernel has more, and they would make each check of its course slow.
const MOST_MISTAKES: usize = 24;

pub struct Mistake {
    pub source: String,
    /// Counted from 1.
    pub line: u32,
    /// It goes on from "An answer that".
    pub words: String,
}

/// `sides` are pairs of sizes that might be swapped, and `group_size` is one that might be taken for granted.
pub fn mistakes_in(reference: &str, starter: &str, sides: &[[&str; 2]], group_size: u32) -> Vec<Mistake> {
    let code = without_comments(reference);
    let line_at = |offset: usize| code[..offset].matches('\n').count() as u32 + 1;
    // Students do not write what the starter has already.
    let mut written = Vec::new();
    let mut start = 0;
    for (line, original) in code.split_inclusive('\n').zip(reference.lines()) {
        if starter.lines().all(|given| given.trim() != original.trim()) {
            written.push((start, line));
        }
        start += line.len();
    }
    let Some(&(body, _)) = written.first() else { return Vec::new() };

    let mut mistakes = Vec::new();
    let mut add = |start: usize, end: usize, new: &str, words: String| {
        if mistakes.len() < MOST_MISTAKES && code[start..end] != *new {
            mistakes.push(Mistake {
                source: [&code[..start], new, &code[end..]].concat(),
                line: line_at(start),
                words,
            });
        }
    };
    for [one, other] in sides.iter().copied().chain([["get_global_size(0)", "get_global_size(1)"]]) {
        add(body, code.len(), &swapped(&code[body..], one, other), format!("swaps {one} and {other}"));
    }
    let group_size = group_size.to_string();
    for (old, new) in WRONG_IDS.into_iter().chain(GROUP_SIZES.map(|name| (name, group_size.as_str()))) {
        add(body, code.len(), &code[body..].replace(old, new), format!("has {new} for {old}"));
    }
    for &(start, line) in &written {
        if let Some((from, to, value)) = guard_in(line) {
            add(start + from, start + to, value, "lacks this guard".into());
        }
        if let Some(from) = BARRIERS.iter().find_map(|call| line.find(call))
            && let Some(length) = line[from..].find(';')
        {
            add(start + from, start + from + length, "", "lacks this barrier".into());
        }
        for (old, new) in SLIPS {
            for (from, _) in line.match_indices(old) {
                add(start + from, start + from + old.len(), new, format!("has{new}for{old}here"));
            }
        }
    }
    mistakes
}

/// Where the condition of an `if` that compares sizes starts and ends, and the constant that lets every item through.
fn guard_in(line: &str) -> Option<(usize, usize, &'static str)> {
    let from = line.find("if (").or(line.find("if(")).or(line.find("if "))? + "if".len();
    let mut depth = 0;
    for (offset, character) in line[from..].char_indices() {
        let to = match character {
            ')' if depth == 1 && line[from..].trim_start().starts_with('(') => from + offset + 1,
            '{' if depth == 0 => from + offset,
            _ => {
                depth += i32::from(character == '(') - i32::from(character == ')');
                continue;
            }
        };
        let condition = &line[from..to];
        let leaves = line[to..].contains("return") || (condition.contains('>') && !condition.contains('<'));
        return condition.contains(['<', '>']).then_some((from, to, if leaves { " (false) " } else { " (true) " }));
    }
    None
}

fn swapped(mut code: &str, one: &str, other: &str) -> String {
    let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
    let mut result = String::new();
    while let Some(next) = code.chars().next() {
        let stands_here = |name: &str| {
            !result.ends_with(is_in_name) && code.strip_prefix(name).is_some_and(|rest| !rest.starts_with(is_in_name))
        };
        let kept = &code[..next.len_utf8()];
        let (old, new) =
            [(one, other), (other, one)].into_iter().find(|(old, _)| stands_here(old)).unwrap_or((kept, kept));
        result += new;
        code = &code[old.len()..];
    }
    result
}
