//! Reading the files of `content/`, and naming their mistakes.

use std::collections::BTreeMap;

use ndrange_course::Content;

pub const LESSON: &str = "name: first
title: First

## one
title: One
setup: global=8&device=h100
source:
  kernel void k() {
  }
text: Eight
  items.
ask: How many?
answer: items
choice: 8
choice: 9 | There are fewer.
explain: There are eight.
";

pub const EXERCISE: &str = "name: own
title: Own
task: Write it.
launch: global=4 | 4
args: [{\"length\":$1}]
starter:
  kernel void k(global int *out) {}
reference:
  kernel void k(global int *out) { out[0] = 1; }
wrong: wrong-value | 1 => 2
";

fn read(files: &[(&str, &str)]) -> Content {
    Content::read(&BTreeMap::from_iter(files.iter().map(|&(path, text)| (path.into(), text.into()))))
}

#[test]
fn a_file_saved_on_windows_reads_as_a_plain_one() {
    for (path, text) in [("lessons/a.txt", LESSON), ("exercises/a.txt", EXERCISE)] {
        let plain = read(&[(path, text)]);
        assert_eq!(plain.course.lessons.len() + plain.course.exercises.len(), 1);
        assert_eq!(plain.mistakes, []);
        assert_eq!(read(&[(path, &format!("\u{feff}{}", text.replace('\n', "\r\n")))]), plain);
    }
}

#[test]
fn each_mistake_is_named_at_its_line() {
    for (path, text, line, words) in [
        ("lessons/a.txt", LESSON.replace("name: first\n", ""), 1, "“name” is missing"),
        ("lessons/a.txt", LESSON.replace("ask: How many?\n", ""), 4, "“ask” is missing"),
        ("lessons/a.txt", LESSON.replace("global=", "globl="), 6, "“globl=8” is not a key"),
        ("lessons/a.txt", LESSON.replace("answer: items", "answer: get_own_id(0)"), 13, "that a run can answer"),
        ("lessons/a.txt", LESSON.replace("choice: 9", "choise: 9"), 15, "no field called “choise”"),
        ("lessons/a.txt", format!("{LESSON}show: chart"), 17, "“chart” is not schedule"),
        ("lessons/a.txt", format!("{LESSON}draw: banks"), 17, "“banks” is not one of launch, loop, accesses"),
        ("lessons/a.txt", format!("{LESSON}draw: lanes\nshow: timing"), 17, "needs a “source”, and no “show” but"),
        ("lessons/a.txt", format!("{LESSON}draw line: 2"), 17, "“draw line” needs a “draw”"),
        ("lessons/a.txt", format!("{LESSON}draw: loads\ndraw line: last"), 18, "“last” is not the number of a line"),
        ("lessons/a.txt", format!("{LESSON}draw: values\ndraw line: 1"), 18, "“values” takes no “draw line”"),
        ("lessons/a.txt", format!("{LESSON}text: Again"), 17, "“text” is given twice"),
        ("lessons/a.txt", format!("{LESSON}\n## one"), 18, "Another step is called “one”"),
        ("lessons/a.txt", "name: a\ntitle: A".into(), 1, "no step"),
        ("exercises/a.txt", EXERCISE.replace("global=4", "globl=4"), 4, "no key called “globl”"),
        ("exercises/a.txt", EXERCISE.replace("wrong-value", "slow"), 10, "of the form"),
        ("exercises/a.txt", EXERCISE.replace("\n  kernel void k(global int *out) {}", "\nkernel"), 7, "indent it"),
        ("exercises/a.txt", format!("{EXERCISE}# A note\n  more"), 11, "indent it"),
        ("exercises/a.txt", format!("{EXERCISE}points: 1,5"), 11, "a number such as"),
        ("exercises/a.txt", format!("{EXERCISE}tolerance: NaN"), 11, "a number such as"),
        ("exercises/a.txt", format!("{EXERCISE}{}", "launch: global=4\n".repeat(16)), 26, "at most 16 launches"),
        ("exercises/a.txt", EXERCISE.replace("\nlaunch", "\n  launch"), 4, "is indented"),
        ("exercises/a.txt", EXERCISE.replace("\nwrong", "\n  wrong"), 10, "is indented"),
        ("exercises/a.txt", format!("{EXERCISE}  # The answer is 1."), 11, "is indented"),
        ("exercises/a.txt", EXERCISE.replace("$1", "$2"), 4, "no number for $2"),
        ("exercises/a.txt", String::new(), 1, "“name” is missing"),
        ("gallery/a.cl", "kernel void k() {}".into(), 1, "first two lines"),
        ("glossary.txt", "a | b | c | d\na | b".into(), 2, "A term is written"),
        ("builtins.txt", "sqrt(x) | The root.\nsin".into(), 2, "A built-in is written"),
        ("course.txt", "unit: rump | lesson a".into(), 1, "no picture called “rump”"),
        ("course.txt", "chapter: A\nunit: ramp | lesson a".into(), 2, "no “lesson a”, here or built in"),
        ("runs/waves.txt", "study: waves".into(), 1, "not a whole stored run"),
        ("lesson/a.txt", LESSON.into(), 1, "none of the folders"),
    ] {
        let mistake = read(&[(path, &text)]).mistakes.remove(0);
        assert_eq!(mistake.file, path, "{words}: {mistake}");
        assert_eq!(mistake.line, line, "{words}: {mistake}");
        assert!(mistake.message.contains(words), "{words}: {mistake}");
    }
}

#[test]
fn a_line_within_a_listing_may_look_like_a_field() {
    let starter = "struct Limits {\n  budget: u32,\n  launch: u32,\n}\n@compute @workgroup_size(4) fn k() {}";
    for indent in ["\n  ", "\n\t"] {
        let text =
            EXERCISE.replace("\n  kernel void k(global int *out) {}", &format!("\n{starter}").replace('\n', indent));
        let content = read(&[("exercises/a.txt", &text)]);
        assert_eq!(content.mistakes, []);
        assert_eq!(content.course.exercises[0].starter.trim_end(), starter);
    }
}

#[test]
fn a_mistake_costs_no_more_than_it_must() {
    let extra_field = format!("author: someone\n{}", LESSON.replace("first", "second"));
    let content = read(&[
        ("lessons/a.txt", LESSON),
        ("lessons/b.txt", LESSON),
        ("lessons/c.txt", ""),
        ("lessons/d.txt", &extra_field),
    ]);
    assert_eq!(Vec::from_iter(content.course.lessons.iter().map(|lesson| &lesson.name)), ["first", "second"]);
    assert!(content.mistakes[0].to_string().starts_with("lessons/b.txt, line 1: An earlier file has the name"));
}

#[test]
fn what_the_path_leaves_out_comes_last() {
    let path = "chapter: Practice\nunit: tree | exercise own";
    let content = read(&[("lessons/a.txt", LESSON), ("exercises/a.txt", EXERCISE), ("course.txt", path)]);
    assert_eq!(Vec::from_iter(content.course.chapters.iter().map(|chapter| &chapter.title)), ["Practice", "More"]);
    assert_eq!(
        Vec::from_iter(content.course.path().into_iter().map(|activity| content.course.title_of(activity))),
        ["Own", "One"]
    );
}

#[test]
fn earlier_answers_are_told_apart_by_a_line_of_their_own() {
    let content = read(&[("exercises/a.txt", EXERCISE)]);
    let exercise = &content.course.exercises[0];
    let answers = ["int i = 1;\n  out[i] = 1;", "int i = 1;\n\nout[i] = 2;", &exercise.starter].map(String::from);
    let lines = answers.each_ref().map(|answer| exercise.telling_line(answer, &answers));
    assert_eq!(lines, ["out[i] = 1;", "out[i] = 2;", "Nothing is added to the starter."]);
}
