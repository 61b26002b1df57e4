//! Saved kernels, solved exercises, and the files that hold them.

use ndrange_course::Progress;
use ndrange_experiment::{ArgumentMemory, Experiment, Key, experiment_file};
use ndrange_saved::{SavedCourse, SavedFile, SavedKernel, Version, Work, Workbook};

fn first_release_work() -> Work {
    Work::read(include_str!("../../../tests/data/work-1.json")).unwrap()
}

fn kernel(link: &str) -> SavedKernel {
    SavedKernel::new(Version { id: "a".into(), edited: 5 }, &Experiment::from_link(link), ArgumentMemory::default())
}

#[test]
fn every_text_of_the_first_release_is_carried_over_once() {
    let mut work = first_release_work();
    let texts = work.texts_to_carry();
    let exercises = Vec::from_iter(texts.iter().map(|(_, experiment)| experiment.get(Key::Exercise)));
    let source_lengths = Vec::from_iter(texts.iter().map(|(_, experiment)| experiment.get(Key::Source).len()));
    assert_eq!(exercises, ["", "from-the-parts", "own-id"]);
    assert_eq!(source_lengths, [26, 52, 76]);
    for (name, _) in &texts {
        work.mark_carried(name);
    }
    let work = Work::read(&work.text()).unwrap();
    assert!(work.texts_to_carry().is_empty());
    assert!(work.is_solved("own-id"));
    assert_eq!(work.hints("from-the-parts"), 2);
}

#[test]
fn both_kinds_of_file_read_back_whole_and_hold_no_markup() {
    let link = "global=4&source=%2F%2F%20%3Cb%3E%22é";
    let workbook = Workbook {
        kernels: vec![kernel(link)],
        progress: Progress::read(include_str!("../../../tests/data/progress-1.txt")).unwrap(),
        work: first_release_work(),
        devices: vec!["maxGroup=64".into()],
        courses: vec![SavedCourse::read(include_str!("../../../tests/data/saved-course-1.json")).unwrap()],
    };
    let experiment = Experiment::from_link(link);
    for (text, file) in [
        (workbook.text(), SavedFile::Workbook(workbook)),
        (experiment_file(&experiment), SavedFile::Experiment(experiment)),
    ] {
        assert!(!text.contains('<'));
        assert_eq!(SavedFile::read(&text), Some(Ok(file)));
    }
}

#[test]
fn a_damaged_or_later_file_is_refused_as_a_whole() {
    let text = Workbook { kernels: vec![kernel("source=x")], ..Workbook::default() }.text();
    for (damaged, words) in [
        (text[..text.len() / 2].to_owned(), "cut short"),
        (text.replace(r#""version": 1"#, r#""version": 2"#), "does not know"),
        (text.replace(r#"\"id\""#, r#"\"di\""#), "is damaged"),
    ] {
        assert!(SavedFile::read(&damaged).unwrap().unwrap_err().contains(words), "{words}");
    }
}

#[test]
fn a_kernel_goes_by_its_function_until_it_is_named() {
    assert_eq!(kernel("source=__kernel void blur (int n) {}").title(), "blur");
    assert_eq!(kernel("source=out[0] = 1;").title(), "Untitled");
    let mut named = kernel("source=kernel void k() {}");
    named.name = "Week 1".into();
    assert_eq!(named.title(), "Week 1");
}
