//! The hand-written WGSL that generated shaders draw on. A shader gets only the declarations that it uses.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

const FILES: [&str; 2] = [include_str!("runtime.wgsl"), include_str!("maths.wgsl")];

fn words(code: &str) -> impl Iterator<Item = &str> {
    let (bytes, mut end) = (code.as_bytes(), 0);
    std::iter::from_fn(move || {
        while end < bytes.len() {
            let start = end;
            while let Some(b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_') = bytes.get(end) {
                end += 1;
            }
            end += 1;
            if end - start > 2 {
                return Some(&code[start..end - 1]);
            }
        }
        None
    })
}

/// Comments stand only above a declaration.
fn without_heading(mut text: &str) -> &str {
    while text.starts_with("//") {
        text = text.split_once('\n').map_or("", |(_, rest)| rest);
    }
    text
}

struct Declaration {
    name: &'static str,
    text: &'static str,
}

/// Blank lines stand between them.
static DECLARATIONS: LazyLock<Vec<Declaration>> = LazyLock::new(|| {
    let declaration = |text: &'static str| {
        let mut words = words(without_heading(text));
        let is_variable = words.find(|word| ["fn", "var", "const", "struct"].contains(word))? == "var";
        let is_qualifier = |word: &&str| ["private", "workgroup", "uniform", "storage", "read_write"].contains(word);
        Some(Declaration { name: words.find(|word| !(is_variable && is_qualifier(word)))?, text: text.trim_end() })
    };
    FILES.iter().flat_map(|file| file.split("\n\n")).filter_map(declaration).collect()
});

static PLACES: LazyLock<FxHashMap<&str, usize>> =
    LazyLock::new(|| DECLARATIONS.iter().map(|found| found.name).zip(0..).collect());

pub fn declares(name: &str) -> bool {
    PLACES.contains_key(name)
}

/// The declarations that `code` needs, directly or not.
pub fn needed_by(code: &str) -> impl Iterator<Item = &'static str> + use<> {
    let (mut needed, mut waiting) = (BTreeSet::new(), vec![code]);
    while let Some(text) = waiting.pop() {
        for &place in words(text).filter_map(|word| PLACES.get(word)) {
            waiting.extend(needed.insert(place).then(|| without_heading(DECLARATIONS[place].text)));
        }
    }
    needed.into_iter().map(|place| DECLARATIONS[place].text)
}
