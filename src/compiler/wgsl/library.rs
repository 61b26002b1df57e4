//! The hand-written WGSL that generated shaders draw on. A shader gets only the declarations that it uses.

const FILES: [&str; 2] = [include_str!("../../../shaders/runtime.wgsl"), include_str!("../../../shaders/maths.wgsl")];

fn words(code: &str) -> impl Iterator<Item = &str> {
    let code = code.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code));
    code.flat_map(|line| line.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_'))
}

/// Each name and text. Blank lines stand between declarations.
fn declarations() -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES.iter().flat_map(|file| file.split("\n\n")).filter_map(|text| {
        let mut words = words(text).filter(|word| !word.is_empty());
        let is_variable = words.find(|word| ["fn", "var", "const", "struct"].contains(word))? == "var";
        let is_qualifier = |word: &&str| ["private", "workgroup", "uniform", "storage", "read_write"].contains(word);
        Some((words.find(|word| !(is_variable && is_qualifier(word)))?, text.trim_end()))
    })
}

pub fn names() -> impl Iterator<Item = &'static str> {
    declarations().map(|(name, _)| name)
}

/// The declarations that `code` needs, directly or not.
pub fn needed_by(code: &str) -> Vec<&'static str> {
    let all: Vec<_> = declarations().collect();
    let (mut needed, mut waiting) = (vec![false; all.len()], vec![code]);
    while let Some(text) = waiting.pop() {
        let used: std::collections::HashSet<_> = words(text).collect();
        for (&(name, text), needed) in all.iter().zip(&mut needed) {
            if used.contains(name) && !std::mem::replace(needed, true) {
                waiting.push(text);
            }
        }
    }
    all.into_iter().zip(needed).filter(|(_, needed)| *needed).map(|((_, text), _)| text).collect()
}
