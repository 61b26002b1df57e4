//! What the released page stored must open whole, and be written back with nothing lost.
//!
//! The page itself wrote the samples in `tests/data/stored/`. `tests/browser/stored.test.js` opens them in a browser.

use std::path::Path;

use ndrange_course::{Course, Progress};
use ndrange_experiment::{Key, experiment_file};
use ndrange_saved::{CourseOrigin, SavedCourse, SavedFile, SavedKernel, Work};
use serde_json::Value;

const KERNELS: [&str; 4] = ["kernel-1.json", "shader-1.json", "answer-1.json", "large-kernel-1.json"];

fn sample(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/data/stored");
    std::fs::read_to_string(folder.join(name)).unwrap()
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn saved_kernel(name: &str) -> SavedKernel {
    SavedKernel::read(&sample(name)).unwrap_or_else(|| panic!("{name} does not open"))
}

fn saved_course(name: &str) -> SavedCourse {
    SavedCourse::read(&sample(name)).unwrap_or_else(|| panic!("{name} does not open"))
}

/// The course that the samples' answer, progress and hints belong to.
fn teachers_course() -> Course {
    Course::read(&sample("teachers-course-1.txt"), &Course::default())
}

/// The text under one of the other keys of the browser's storage.
fn stored_under(key: &str) -> String {
    json(&sample("other-keys-1.json"))[key].as_str().unwrap().into()
}

#[test]
fn each_saved_kernel_is_written_back_whole() {
    for name in KERNELS {
        assert_eq!(json(&saved_kernel(name).text()), json(&sample(name)), "{name}");
    }
}

/// The page makes a saved kernel anew from its experiment at each edit, so a key that is no longer known would be lost.
#[test]
fn each_saved_kernel_keeps_all_its_keys_when_it_is_opened_and_saved_again() {
    for name in KERNELS {
        let kernel = saved_kernel(name);
        let experiment = kernel.experiment();
        assert!(experiment.unknown_keys().is_empty(), "{name}");
        assert_eq!(kernel.source(), json(&sample(name))["experiment"]["source"], "{name}");

        let again = SavedKernel::new(kernel.version(), &experiment, kernel.arguments.clone());
        let mut again = again.in_course(&teachers_course());
        again.name = kernel.name;
        assert_eq!(json(&again.text()), json(&sample(name)), "{name}");
    }
}

#[test]
fn an_answer_belongs_to_its_own_course_and_to_no_other() {
    let answer = saved_kernel("answer-1.json");
    assert!(answer.answers(&teachers_course(), "twice"));
    assert!(!answer.answers(&Course { is_built_in: true, ..teachers_course() }, "twice"));
}

#[test]
fn each_saved_course_keeps_its_origin_and_is_written_back_whole() {
    for (name, origin) in [
        ("saved-course-here-1.json", CourseOrigin::Here),
        ("saved-course-link-1.json", CourseOrigin::Link),
        ("saved-course-site-1.json", CourseOrigin::Site("week-1.txt".into())),
    ] {
        let course = saved_course(name);
        assert_eq!(course.origin, origin, "{name}");
        assert_eq!(json(&course.text()), json(&sample(name)), "{name}");
    }
}

#[test]
fn a_teachers_and_a_students_saved_course_read_without_a_mistake() {
    for (name, is_students_copy) in [("saved-course-here-1.json", false), ("saved-course-link-1.json", true)] {
        let course = Course::read(&saved_course(name).file, &Course::default());
        assert_eq!(course.mistakes, [], "{name}");
        assert_eq!(course.path().len(), 2, "{name}");
        assert_eq!(course.is_students_copy(), is_students_copy, "{name}");
    }
}

#[test]
fn progress_opens_and_is_written_back_whole() {
    let text = stored_under("ndrange-lab.progress");
    let progress = Progress::read(&text).unwrap();
    let course = teachers_course();
    assert!(progress.has(&course, course.places().next().unwrap()));
    assert_eq!(progress.text(), text);
}

#[test]
fn solved_exercises_and_hints_open_and_are_written_back_whole() {
    let text = stored_under("ndrange-lab.work");
    let work = Work::read(&text).unwrap();
    let exercise = teachers_course().saved_name("twice");
    assert!(work.is_solved(&exercise));
    assert_eq!(work.hints(&exercise), 1);
    assert_eq!(json(&work.text()), json(&text));
}

#[test]
fn a_workbook_is_written_back_as_the_same_text() {
    let text = sample("workbook-1.json");
    let Some(Ok(SavedFile::Workbook(workbook))) = SavedFile::read(&text) else { panic!("it does not open") };
    assert_eq!(workbook.text(), text);
}

#[test]
fn the_file_of_a_sequence_is_written_back_as_the_same_text() {
    let text = sample("sequence-experiment-1.json");
    let Some(Ok(SavedFile::Experiment(experiment))) = SavedFile::read(&text) else { panic!("it does not open") };
    assert!(experiment.is_sequence());
    assert_eq!(experiment.get(Key::Repeat), "3");
    assert_eq!(experiment_file(&experiment), text);
}
