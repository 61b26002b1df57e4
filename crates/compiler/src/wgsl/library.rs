//! The hand-written WGSL that generated shaders draw on. A shader gets only the declarations that it uses.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

const FILES: [&str; 4] =
    [include_str!("runtime.wgsl"), include_str!("images.wgsl"), include_str!("maths.wgsl"), include_str!("wide.wgsl")];

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').filter(|word| word.len() > 1)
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

/// The declarations that one shader has taken.
#[derive(Default)]
pub struct Library(RefCell<BTreeSet<usize>>);

impl Library {
    /// Adds a declaration to the shader, with those that it needs in turn, and gives its name.
    pub fn take(&self, name: &str) -> &'static str {
        let place = PLACES[name];
        if self.0.borrow_mut().insert(place) {
            for word in words(without_heading(DECLARATIONS[place].text)).filter(|word| declares(word)) {
                self.take(word);
            }
        }
        DECLARATIONS[place].name
    }

    pub fn declarations(&self) -> Vec<&'static str> {
        self.0.borrow().iter().map(|&place| DECLARATIONS[place].text).collect()
    }
}
