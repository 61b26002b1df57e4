//! Reading a course from its one text.

use std::collections::BTreeMap;

use ndrange_course::{Content, Course, CoursePage, Progress, is_course};
use ndrange_experiment::{Experiment, Key, Reading, View};

use crate::content::{EXERCISE, LESSON};

const HEAD: &str = "course: mine\nversion: 1\ntitle: Mine\n";

fn built_in() -> Course {
    let files = [("lessons/a.txt", LESSON), ("exercises/a.txt", EXERCISE), ("course.txt", "unit: tree | lesson first")];
    Content::read(&BTreeMap::from(files.map(|(path, text)| (path.into(), text.into())))).course
}

fn read(text: &str) -> Course {
    Course::read(text, &built_in())
}

/// Each chapter as its title and those of its units.
fn outline(course: &Course) -> Vec<String> {
    let mut chapters = Vec::new();
    for chapter in &course.chapters {
        let units = Vec::from_iter(chapter.units.iter().map(|unit| unit.title.as_str()));
        chapters.push(format!("{}: {}", chapter.title, units.join(", ")));
    }
    chapters
}

#[test]
fn files_of_lessons_and_exercises_become_a_course_when_they_are_joined() {
    let course = read(&format!("{HEAD}\nchapter: One\n{LESSON}\nchapter: Two\n{EXERCISE}"));
    assert_eq!(course.mistakes, []);
    assert_eq!(course.reused, []);
    assert_eq!(outline(&course), ["One: First", "Two: Own"]);
    assert_eq!(course.exercises[0].rubric.launches, built_in().exercises[0].rubric.launches);
}

#[test]
fn one_lesson_or_exercise_is_a_course_too_whatever_field_comes_first() {
    let reordered = format!("title: Own\n{}", EXERCISE.replace("title: Own\n", ""));
    for (text, name) in [(LESSON, "lesson-first"), (EXERCISE, "exercise-own"), (&reordered, "exercise-own")] {
        let course = read(text);
        assert!(is_course(text) && course.mistakes.is_empty(), "{:?}", course.mistakes);
        assert_eq!(course.name, name);
        assert_eq!(course.path().len(), 1);
    }
    assert!(!is_course("kernel void k(global int *out) {\nname: out[0] = 1;\n}"));
}

#[test]
fn a_unit_takes_the_courses_own_part_before_a_built_in_one() {
    let course =
        read(&format!("{HEAD}unit: lesson first, exercise own\n{}", EXERCISE.replace("title: Own", "title: Theirs")));
    assert_eq!(course.mistakes, []);
    assert_eq!(course.reused.len(), 1);
    assert_eq!(Vec::from_iter(course.path().into_iter().map(|activity| course.title_of(activity))), ["One", "Theirs"]);
    assert_eq!(course.chapters[0].units[0].card_picture, built_in().chapters[0].units[0].card_picture);
}

#[test]
fn a_course_reads_the_same_however_it_was_saved_or_typed() {
    let text = format!("{HEAD}{LESSON}{EXERCISE}");
    let plain = read(&text);
    for other in [
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace('\n', "\r"),
        text.replace("\n  ", "\n\t"),
        text.replace("\n  ", "\n\u{a0}\u{a0}"),
        text.replace("\ntitle:", "\nTitle :"),
        text.replace("\nname:", "\n\n# A note: for me\n\nname:"),
    ] {
        let course = read(&other);
        assert_eq!(course.mistakes, plain.mistakes, "{other}");
        assert_eq!(course.lessons[0].steps[0].setup, plain.lessons[0].steps[0].setup, "{other}");
        assert_eq!(course.exercises[0].starter, plain.exercises[0].starter, "{other}");
    }
}

#[test]
fn each_mistake_in_a_course_is_named_at_its_line() {
    for (text, line, words) in [
        (HEAD.replace("version: 1", "version: 2") + LESSON, 2, "version 1, not “2”"),
        (HEAD.to_owned(), 1, "no lesson or exercise yet"),
        (format!("{HEAD}unit: lesson nope"), 4, "no “lesson nope”"),
        (format!("{HEAD}unit: lesson first\nunit: lesson first"), 5, "earlier unit has “lesson first”"),
        (format!("{HEAD}{EXERCISE}{EXERCISE}"), 14, "earlier exercise own"),
        (format!("{HEAD}chapter: A\ntask: Do it."), 5, "starts with a line such as “name"),
        (format!("{HEAD}{}", EXERCISE.replace("title", "titel")), 4, "“title” is missing"),
        (format!("course: a/b\ntitle: A\n{LESSON}"), 1, "is not a name"),
        (format!("{HEAD}about: Caf\u{fffd}\n{LESSON}"), 4, "UTF-8"),
        (format!("{HEAD}{}", "unit: lesson first\n".repeat(501)), 504, "at most 500"),
        (format!("{HEAD}about: {}", "a".repeat(1 << 20)), 1, "1 MiB"),
    ] {
        let mistake = read(&text).mistakes.remove(0);
        assert!(mistake.line == line && mistake.message.contains(words), "{words}: {mistake}");
    }
}

#[test]
fn a_course_is_blank_only_while_it_has_no_part_and_no_other_mistake() {
    assert!(read(HEAD).is_blank());
    assert!(!read(&format!("{HEAD}{LESSON}")).is_blank());
    assert!(!read(&format!("{HEAD}unit: lesson nope")).is_blank());
}

#[test]
fn a_course_keeps_its_own_progress_and_its_links_name_it() {
    let course = Course { keys: Experiment::from_link("course=a.txt"), ..read(&format!("{HEAD}unit: lesson first")) };
    let place = course.places().next().unwrap();
    let mut progress = Progress::default();
    progress.add(&course, place);
    assert!(progress.has(&course, place) && !progress.has(&built_in(), place));
    assert_eq!(course.experiment_at(place).link(), "course=a.txt&lesson=first&step=one");
    assert_eq!(course.link_to(CoursePage::Overview).link(), "course=a.txt");
    assert_eq!(course.keys.view(), View::Learn);
    assert_eq!(course.experiment_at(place).without_lesson().get(Key::Course), "");
}

#[test]
fn a_tenth_number_is_not_taken_for_the_first() {
    let course = read(&EXERCISE.replace("| 4", "| 1 2 3 4 5 6 7 8 9 77").replace("$1", "$10"));
    assert_eq!(course.exercises[0].rubric.launches[0].get(Key::Args), r#"[{"length":77}]"#);
}

#[test]
fn a_step_may_count_its_groups() {
    let course = read(&LESSON.replace("global=8", "groups=3&local=4"));
    let mut experiment = course.experiment_at(course.places().next().unwrap());
    let global = |experiment: &Experiment| Reading::of(experiment).settings.unwrap().launch.global[0];
    assert_eq!(global(&experiment), 12);
    experiment.set(Key::Global, "8");
    assert_eq!([global(&experiment), global(&experiment.without_lesson())], [8, 8]);
}
