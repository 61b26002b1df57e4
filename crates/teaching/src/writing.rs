//! Pieces of a course's text, for the parts that the page drafts.

use ndrange_experiment::{Experiment, Key};

/// These keys and those of a launch decide what a run does, whatever device or page runs it.
const OF_RUN: [Key; 11] = [
    Key::Driver,
    Key::SharedBytes,
    Key::Kernel,
    Key::Options,
    Key::Args,
    Key::Buffers,
    Key::Launches,
    Key::Repeat,
    Key::Swap,
    Key::Files,
    Key::Data,
];

/// The head of a course that has no lesson or exercise yet. `tag` keeps its progress apart from that of other courses.
pub fn new_course(tag: &str) -> String {
    format!(
        "course: course-{tag}\nversion: 1\ntitle: My course\nabout: Predict what each kernel does, then write your own.\n\nchapter: Week 1\n"
    )
}

/// A value of several lines starts below its name.
pub fn field(name: &str, value: &str) -> String {
    let value = value.trim();
    if !value.contains('\n') {
        return format!("{name}: {value}\n");
    }
    let mut text = format!("{name}:\n");
    for line in value.lines() {
        if !line.trim().is_empty() {
            text += "  ";
            text += line;
        }
        text.push('\n');
    }
    text
}

/// Only the keys that decide its run, with the files that it uses.
pub fn run_of(experiment: &Experiment) -> Experiment {
    let mut whole = experiment.without_lesson();
    whole.release_guesses();
    whole.drop_unused_files();
    Experiment::default().with_keys_of(&whole, &Key::OF_LAUNCH).with_keys_of(&whole, &OF_RUN)
}

/// Its keys as in a link, with only as much escaped as a line of a course needs.
pub fn keys_text(experiment: &Experiment) -> String {
    let pairs = experiment.pairs();
    let linked = Experiment::from_link(&experiment.link());
    let mut written = Vec::new();
    for key in Key::OF_LAUNCH.into_iter().chain(OF_RUN) {
        // A single launch spells out its global size, even if that is the default.
        let is_single_global = key == Key::Global && linked.gives(key) && linked.entries().is_empty();
        if pairs.contains_key(key.name()) || is_single_global {
            written.push(format!("{}={}", key.name(), escaped(&linked.shared_text(key))));
        }
    }
    written.join("&")
}

/// With percent signs for the characters that have a meaning in a `launch` line.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "%&|$\n".contains(character) {
            escaped += &format!("%{:02X}", character as u8);
        } else {
            escaped.push(character);
        }
    }
    escaped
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
