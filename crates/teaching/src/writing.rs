//! Pieces of a course's text, for the parts that the page drafts.

/// The head of a course that has no lesson or exercise yet. `tag` keeps its progress apart from that of other courses.
pub fn new_course(tag: &str) -> String {
    format!(
        "course: course-{tag}\nversion: 1\ntitle: My course\nabout: Predict what each kernel does, then write your own.\n\nchapter: Week 1\n"
    )
}

/// `wanted`, with a number after it if `is_taken` says so.
pub fn free_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = wanted.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "-");
    let mut name = stem.clone();
    let mut number = 1;
    while is_taken(&name) {
        number += 1;
        name = format!("{stem}-{number}");
    }
    name
}
