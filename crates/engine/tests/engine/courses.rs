//! Checking a teacher's course by running it, and making the student's copy.

use ndrange_content::CONTENT;
use ndrange_course::{Course, Element, Mistake, Node, read_markdown};
use ndrange_protocol::Ask;
use ndrange_teaching::{check_course, students_copy};
use pollster::block_on;

use crate::common::local_engine;

pub const EXAMPLE: &str = include_str!("../../../../docs/example-course.txt");

pub fn read(text: &str) -> Course {
    Course::read(text, &CONTENT.course)
}

pub fn mistakes(course: &Course) -> Vec<Mistake> {
    block_on(check_course(course, &CONTENT.stored_runs, &local_engine())).unwrap()
}

fn copy_of(course: &Course) -> Course {
    read(&block_on(students_copy(course, &local_engine())).unwrap())
}

#[test]
fn the_built_in_course_and_the_example_pass_the_check_that_teachers_get() {
    assert_eq!((mistakes(&CONTENT.course), CONTENT.course.reused.len()), (Vec::new(), 0));
    assert_eq!(mistakes(&read(EXAMPLE)), []);
}

#[test]
fn no_built_in_text_is_taken_for_markdown_by_accident() {
    let course = &CONTENT.course;
    let mut texts = Vec::new();
    for step in course.places().map(|step| course.step(step)) {
        texts.extend([&step.text, &step.ask, &step.explain]);
        texts.extend(step.choices.iter().flat_map(|choice| &choice.rebuttal));
    }
    for (_, version) in course.exercises.iter().flat_map(|exercise| exercise.versions()) {
        texts.extend(&version.hints);
        texts.push(&version.task);
    }
    for text in texts {
        let [Node::Element(Element::Paragraph, nodes)] = &read_markdown(text)[..] else { panic!("{text}") };
        assert!(nodes.iter().all(|node| matches!(node, Node::Words(_) | Node::Code(_))), "{text}");
    }
}

#[test]
fn each_mistake_that_only_a_run_shows_is_named_at_its_line() {
    for (old, new, blamed, words) in [
        ("if (i < n) y[i]", "if (i <= n) y[i]", "if (i <= n) y", "The reference fails"),
        ("factor * x[i];", "factor * z[i];", "z[i]", "The reference fails"),
        ("if (i < n) y[i]", "while (i < n) y[i]", "while (i", "ever end"),
        ("// Your code goes here.", "if (i < n) y[i] = x[i] * factor;", "starter:", "already passes"),
        ("// Your code goes here.", "Your code goes here.", "Your code goes", "does not run"),
        ("points: 2", "starter fails: race", "starter fails", "which is wrong-value"),
        ("items <= 2", "items <= 1", "budget:", "the budget is 1"),
        ("points: 2", "needs: local memory", "needs:", "local memory"),
        ("global=64&local=16 |", "global=64&local=15 |", "local=15", "The reference fails"),
        (r#"{"value":$1}]"#, r#"{"value":$1]"#, "args: [", "Cannot read args"),
        ("| 101 7", "| 101 3", "3 * x", "This wrong answer passes"),
        ("| i < n =>", "| i<n =>", "i<n", "does not contain"),
        ("choice: 25", "choice: 26", "choice: 26", "The run gives “25”"),
        ("choice: 25", "choice: 25 | No.", "choice: 25", "this choice is right"),
        ("choice: 25\n", "", "choice: 1 ", "not among the choices"),
        ("answer: out[5]", "answer: out[50]", "answer:", "gives no “out[50]”"),
        ("answer: out[5]", "answer: out[5]\ndraw: load sectors", "draw:", "has no read of global memory."),
        ("answer: out[5]", "answer: out[5]\ndraw: store sectors\ndraw line: 2", "draw:", "memory on line 2."),
        ("answer: out[5]", "answer: out[5]\ndraw: accesses\ndraw buffers: in", "draw:", "no buffer called “in”"),
        (
            "global=16&local=4&device=h100&args=[{\"length\":16}]",
            "global=99&device=h100\ndraw: values",
            "draw:",
            "99 items",
        ),
        ("&device=h100", "", "setup:", "Name a device"),
        ("out[i] = i * i", "out[i + 1] = i * i", "out[i + 1]", "has a bug"),
        ("local=4&", "local=5&", "setup:", "does not run"),
    ] {
        let text = EXAMPLE.replacen(old, new, 1);
        let mistakes = mistakes(&read(&text));
        let line = text.lines().position(|line| line.contains(blamed)).unwrap() + 1;
        assert!(
            matches!(&mistakes[..], [only] if only.line == line && only.message.contains(words)),
            "{new}: {mistakes:?}"
        );
    }
}

#[test]
fn a_students_copy_gives_nothing_away() {
    let copy = copy_of(&read(EXAMPLE));
    for secret in ["reference", "factor * x", "wrong", "marking", "global=101", "# "] {
        assert!(!copy.text.replace("## ", "").contains(secret), "{secret}");
    }
    assert!(copy.is_students_copy() && mistakes(&copy).is_empty());
    assert_eq!(copy_of(&copy).text, copy.text);
}

#[test]
fn a_students_copy_of_each_built_in_exercise_grades_as_its_reference_does() {
    let engine = local_engine();
    for entry in std::fs::read_dir("../../content/exercises").unwrap() {
        let course = read(&std::fs::read_to_string(entry.unwrap().path()).unwrap());
        let exercise = &course.exercises[0];
        let copy = &copy_of(&course).exercises[0];
        assert!(copy.versions().all(|(_, version)| version.rubric.reference.is_empty()));
        let mut sources = Vec::new();
        for (_, version) in exercise.versions() {
            sources.extend([version.rubric.reference.clone(), version.starter.clone()]);
        }
        for wrong in &exercise.wrong_answers {
            sources.push(exercise.rubric.reference.replacen(&wrong.old, &wrong.new, 1));
        }
        for source in sources {
            assert_eq!(
                block_on(engine.grade(copy.rubric_for(&source), &source)),
                block_on(engine.grade(exercise.rubric_for(&source), &source)),
                "{source}"
            );
        }
    }
}

#[test]
fn a_students_copy_of_version_1_still_grades_and_tells_when_it_was_edited() {
    let text = include_str!("../../../../tests/data/course-1.txt");
    let teachers = read(EXAMPLE);
    let copy = read(text);
    let reference = &teachers.exercise("scale").unwrap().rubric.reference;
    let grades =
        block_on(local_engine().grade(copy.exercise("scale").unwrap().rubric_for(reference), reference)).unwrap();
    assert_eq!(
        (mistakes(&copy), Vec::from_iter(grades.into_iter().map(|grade| grade.failure))),
        (vec![], vec![None, None])
    );
    for (edited, words) in [
        (text.replace("| 30 3", "| 30 4"), "another launch"),
        (text[..text.len() - 20].into(), "damaged or cut short"),
        (text.replace("launch: global=64&local=16 | 64 3\n", ""), "one expected result"),
    ] {
        assert!(mistakes(&read(&edited))[0].message.contains(words), "{words}");
    }
}
