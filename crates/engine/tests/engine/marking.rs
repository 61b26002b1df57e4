//! Marking the files that students hand in.

use std::cell::Cell;

use ndrange_protocol::{Ask, Call, Reply};
use ndrange_teaching::{
    HandIn, HandedAnswer, Mark, MarkedFile, compare_files, mark_file, marks_csv, students_copy, unfit_for_marking,
};
use pollster::block_on;

use crate::common::local_engine;
use crate::courses::{EXAMPLE, read};

const VERSION_1: &str = include_str!("../../../../tests/data/hand-in-1.json");

/// A file whose one answer is the reference, with `new` in place of `old`.
fn hand_in(student: &str, old: &str, new: &str) -> String {
    let source = read(EXAMPLE).exercise("scale").unwrap().rubric.reference.replace(old, new);
    let answers = vec![HandedAnswer { exercise: "scale".into(), source }];
    HandIn { course: "first-kernels".into(), student: student.into(), answers }.text().unwrap()
}

fn marked(text: &str) -> MarkedFile {
    block_on(mark_file(&read(EXAMPLE), "a.json".into(), Ok(text.into()), &local_engine()))
}

#[test]
fn a_file_of_version_1_is_marked_afresh_whatever_it_claims() {
    for text in [
        VERSION_1.to_owned(),
        format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n")),
        VERSION_1.replacen('{', r#"{"points": 3, "#, 1),
    ] {
        let file = marked(&text);
        assert_eq!(Vec::from_iter(file.marks.iter().map(|mark| mark.kind())), ["wrong-value", "solved"]);
        assert_eq!((file.student.as_str(), file.points()), ("Student Ø", Some(2.0)));
    }
}

#[test]
fn a_launch_for_marking_catches_an_answer_that_knows_only_the_others() {
    let mark = marked(&hand_in("A", "factor * x", "3 * x")).marks.remove(1);
    assert_eq!((mark.given_points(), mark.launches_passed(), mark.counts.is_some()), (Some(0.0), 2, true));
    assert!(mark.reason().starts_with("With 101 in groups of 32: y[0] is "), "{}", mark.reason());
    assert!(mark.experiment().unwrap().link().starts_with("exercise=scale&global=101&"));
}

#[test]
fn an_endless_loop_is_stopped_and_named() {
    let file = marked(&hand_in("A", "if (i < n)", "while (i < n)"));
    assert_eq!(Vec::from_iter(file.marks.iter().map(|mark| mark.kind())), ["no-answer", "refused"]);
    assert!(file.marks[1].reason().contains("line 3 ever end"));
}

#[test]
fn a_file_that_cannot_be_trusted_to_mean_one_thing_is_not_marked() {
    for (text, words) in [
        (VERSION_1[..200].to_owned(), "damaged or cut short"),
        (String::new(), "not a file that"),
        ("kernel void k() {}".into(), "not a file that"),
        (VERSION_1.replace(r#""version": 1"#, r#""version": 2"#), "version 1, not “2”"),
        (EXAMPLE.into(), "a copy of a course"),
        (VERSION_1.replace("first-kernels", "other"), "for the course “other”"),
        (VERSION_1.replace("own-id", "scale"), "two answers to “scale”"),
        (VERSION_1.replacen('{', r#"{"student": "B", "#, 1), "duplicate field"),
        (VERSION_1.replace("Student Ø", " "), "name is missing"),
        (VERSION_1.replace('Ø', "\u{fffd}"), "UTF-8"),
        (VERSION_1.replace('Ø', &"o".repeat(200)), "at most 200"),
        (VERSION_1.replace('Ø', &" ".repeat(2 << 20)), "limit of 2 MiB"),
    ] {
        let file = marked(&text);
        assert!(file.marks.is_empty() && file.trouble.as_ref().unwrap().contains(words), "{words}: {:?}", file.trouble);
    }
}

#[test]
fn the_table_keeps_formulas_as_text_and_remarks_on_what_is_odd() {
    let name = "=HYPERLINK(\"x\"), <b>";
    let mut class = [hand_in(name, "", ""), hand_in(name, "", "").replace("\"scale\"", "\"gone\""), "{".into()]
        .map(|text| marked(&text));
    compare_files(&mut class, str::to_owned);
    let table = marks_csv(&read(EXAMPLE), &class);
    let rows = Vec::from_iter(csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap));
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| (&row[1], &row[2]))),
        [(&*format!("'{name}"), "2"), (&*format!("'{name}"), "0"), ("", "")]
    );
    assert_eq!(
        &rows[1][4],
        "It also answers 1 exercise that the course lacks: “gone”. 2 files give this student's name."
    );
}

#[test]
fn a_course_whose_reference_is_wrong_marks_nobody() {
    let unfit = |text: &str| block_on(unfit_for_marking(&read(text), &local_engine())).unwrap();
    assert_eq!(unfit(EXAMPLE), None);
    assert!(
        unfit(&EXAMPLE.replace("// Your code goes here.", "if (i < n) y[i] = factor * x[i];"))
            .unwrap()
            .contains("already passes")
    );
    assert!(unfit(&EXAMPLE.replace("if (i < n) y", "y")).unwrap().contains("The reference fails"));
}

#[test]
fn a_reference_is_run_once_for_a_whole_class() {
    let course = read(EXAMPLE);
    let engine = local_engine();
    let mut simulations = Vec::new();
    for _ in 0..3 {
        block_on(mark_file(&course, String::new(), Ok(hand_in("A", "if (i < n) ", "")), &engine));
        simulations.push(engine.0.borrow().effort().simulations);
    }
    // Each answer takes three launches, and is counted on the one that it passes.
    assert_eq!(simulations, [3 + 4, 3 + 2 * 4, 3 + 3 * 4]);
}

/// A release saved this copy in which OpenCL's `0.5` was a float, unless the source used `double`.
#[test]
fn a_right_answer_passes_a_students_copy_whose_results_came_from_float_literals() {
    const GREY: &str = "__kernel void grey(__global const int *in, __global int *out) {
        int v = in[get_global_id(0)];
        out[get_global_id(0)] = (int)(0.299*v + 0.587*v + 0.114*v);
    }";
    const FADE: &str = "__kernel void fade(__global float *x) { int i = get_global_id(0); x[i] = x[i] * KEPT + 0.1; }";
    const TENTH: &str = "__kernel void tenth(__global double *x) { x[get_global_id(0)] *= 0.1; }";
    let kind = |course: &str, exercise: &str, answer: &str| {
        block_on(Mark::of(read(course).exercise(exercise).unwrap(), Some(answer), &local_engine())).kind()
    };
    let old_copy = include_str!("../../../../tests/data/stored/students-copy-with-float-literals-1.txt");
    let grey_in_floats = GREY.replace("*v", "f*v");
    for (exercise, answer) in [("grey", GREY), ("grey", &grey_in_floats), ("fade", FADE), ("tenth", TENTH)] {
        assert_eq!(kind(old_copy, exercise, answer), "solved", "{answer}");
        assert_eq!(kind(old_copy, exercise, &answer.replace("0.1", "0.2")), "wrong-value", "{answer}");
    }

    // The teacher's own course, and a copy that is made of it now, have only today's meaning.
    let grey_in_doubles = GREY.replace("int v", "double v");
    let (head, _) = old_copy.split_once("expected:").unwrap();
    let teachers = format!("{head}reference:\n  {grey_in_doubles}\n");
    let new_copy = block_on(students_copy(&read(&teachers), &local_engine())).unwrap();
    for course in [&teachers, &new_copy] {
        assert_eq!(kind(course, "grey", &grey_in_doubles), "solved");
        assert_eq!(kind(course, "grey", &grey_in_floats), "wrong-value");
    }
}

#[test]
fn a_file_that_repeats_another_is_counted_once() {
    let texts = [hand_in("A  b", "", ""), hand_in("C", "", ""), hand_in("a b", "", ""), hand_in("A b", "*", "+")];
    let mut class = texts.map(|text| marked(&text));
    for _ in 0..2 {
        compare_files(&mut class, str::to_owned);
        let rows = class.each_ref().map(|file| (file.points(), file.namesakes));
        assert_eq!(rows, [(Some(2.0), 2), (Some(2.0), 1), (None, 0), (Some(0.0), 2)]);
    }
    assert!(class[2].trouble.as_ref().unwrap().contains("repeats “a.json”"));
}

/// It fails so many times, and then works.
struct Failing(Cell<u32>);

impl Ask for Failing {
    async fn ask(&self, call: Call) -> Result<Reply, String> {
        if self.0.replace(self.0.get().saturating_sub(1)) > 0 {
            return Err("It ended.".into());
        }
        local_engine().ask(call).await
    }
}

#[test]
fn a_failure_of_the_engine_is_tried_again_and_then_gives_no_mark_at_all() {
    let course = read(EXAMPLE);
    let after =
        |failures| block_on(mark_file(&course, "a".into(), Ok(hand_in("A", "", "")), &Failing(Cell::new(failures))));
    assert_eq!(after(1).points(), Some(2.0));
    let file = after(2);
    assert_eq!((file.points(), file.marks[1].kind(), file.marks[1].given_points()), (None, "not-marked", None));
    assert!(marks_csv(&course, &[file]).contains("\na,A,,3,"));
}
