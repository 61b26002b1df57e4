//! The hand-written WGSL that generated shaders draw on. A shader gets only the declarations that it uses.
//!
//! In these files, blank lines stand between declarations.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use ndrange_text::without_comments;
use rustc_hash::FxHashMap;

const FILES: [&str; 3] = [include_str!("runtime.wgsl"), include_str!("images.wgsl"), include_str!("maths.wgsl")];

const DECLARING_KEYWORDS: [&str; 4] = ["fn", "var", "const", "struct"];
/// These stand between `var` and its name.
const QUALIFIERS: [&str; 5] = ["private", "workgroup", "uniform", "storage", "read_write"];

static DECLARATIONS: LazyLock<Vec<Declaration>> =
    LazyLock::new(|| FILES.iter().flat_map(|file| file.split("\n\n")).filter_map(Declaration::read).collect());

static INDEX_BY_NAME: LazyLock<FxHashMap<&str, usize>> =
    LazyLock::new(|| DECLARATIONS.iter().enumerate().map(|(index, declaration)| (&*declaration.name, index)).collect());

struct Declaration {
    name: String,
    text: &'static str,
    /// The text without its comment.
    code: String,
}

impl Declaration {
    /// `None` for a paragraph that is only a comment.
    fn read(paragraph: &'static str) -> Option<Self> {
        let code = without_comments(paragraph);
        let name = declared_name(&code)?.into();
        Some(Self { name, text: paragraph.trim_end(), code })
    }
}

fn declared_name(code: &str) -> Option<&str> {
    let mut words = words(code);
    let keyword = words.find(|word| DECLARING_KEYWORDS.contains(word))?;
    if keyword == "var" { words.find(|word| !QUALIFIERS.contains(word)) } else { words.next() }
}

/// No declaration has a name of one letter, so those words are left out.
fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').filter(|word| word.len() > 1)
}

pub fn declares(name: &str) -> bool {
    INDEX_BY_NAME.contains_key(name)
}

/// The part of the library that one shader has.
#[derive(Default)]
pub struct Library {
    included: RefCell<BTreeSet<usize>>,
}

impl Library {
    /// Adds a declaration to the shader, with those that it needs in turn, and gives its name.
    pub fn include(&self, name: &str) -> &'static str {
        let index = INDEX_BY_NAME[name];
        let declaration = &DECLARATIONS[index];
        let is_new = self.included.borrow_mut().insert(index);
        if is_new {
            for needed in words(&declaration.code).filter(|word| declares(word)) {
                self.include(needed);
            }
        }
        &declaration.name
    }

    pub fn declarations(&self) -> Vec<&'static str> {
        self.included.borrow().iter().map(|&index| DECLARATIONS[index].text).collect()
    }
}
