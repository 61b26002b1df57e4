//! Pieces of a course's text, for the parts that the page drafts.

use ndrange_experiment::{Experiment, Key};
use ndrange_text::joined;

/// With those of a launch, they decide what it does, whatever device or page runs it.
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
    let indented = |line: &str| if line.trim().is_empty() { "\n".into() } else { format!("\n  {line}") };
    match value.trim() {
        value if value.contains('\n') => format!("{name}:{}\n", value.lines().map(indented).collect::<String>()),
        value => format!("{name}: {value}\n"),
    }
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
    let escaped = |next: char| if "%&|$\n".contains(next) { format!("%{:02X}", next as u8) } else { next.into() };
    let written = Experiment::from_link(&experiment.link());
    let pair = |key: Key| {
        let text = written.shared_text(key);
        (experiment.pairs().contains_key(key.name())
            || (key == Key::Global && written.gives(key) && written.entries().is_empty()))
        .then(|| format!("{}={}", key.name(), text.chars().map(escaped).collect::<String>()))
    };
    joined(Key::OF_LAUNCH.into_iter().chain(OF_RUN).filter_map(pair), "&")
}

/// `wanted`, with a number after it if `is_taken` says so.
pub fn free_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let wanted = wanted.to_lowercase().replace(|next: char| !next.is_alphanumeric(), "-");
    let mut names = [wanted.clone()].into_iter().chain((2..).map(|number| format!("{wanted}-{number}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}
