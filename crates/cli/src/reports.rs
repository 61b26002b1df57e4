//! A class's marks for people, for scripts and for Gradescope.

use ndrange_course::{Course, Exercise};
use ndrange_protocol::json::counters;
use ndrange_teaching::{Mark, MarkedFile, WHAT_MARKS_PROVE};
use ndrange_text::{counted, joined};
use serde_json::{Value, json};

pub fn class_lines(course: &Course, class: &[MarkedFile]) -> Vec<String> {
    let mut lines = Vec::new();
    for file in class {
        lines.push(match (&file.trouble, file.points()) {
            (Some(cause), _) => format!("{}: not marked. {cause}", file.file),
            (None, Some(points)) => format!("{} ({}): {points} of {}", file.student, file.file, course.points()),
            (None, None) => format!("{} ({}): not wholly marked.", file.student, file.file),
        });
        for remark in file.remarks() {
            lines.push(format!("  {remark}"));
        }
        for (exercise, mark) in marks_in(file, course) {
            if mark.is_solved() {
                lines.push(format!("  ✓ {}", exercise.name));
            } else {
                lines.push(format!("  ✗ {}: {}", exercise.name, mark.reason()));
            }
        }
    }
    // A line break in a name could pass for another student's row.
    for line in &mut lines {
        *line = line.replace('\n', " ");
    }
    let marked = class.iter().filter(|file| file.points().is_some()).count();
    lines.push(format!("\nMarked {marked} of {}. {WHAT_MARKS_PROVE}", counted(class.len() as u32, "file")));
    lines
}

/// Each of a file's marks, with the exercise that it is for.
fn marks_in<'a>(file: &'a MarkedFile, course: &'a Course) -> impl Iterator<Item = (&'a Exercise, &'a Mark)> {
    course.exercises_in_order().into_iter().zip(&file.marks)
}

pub fn class_json(course: &Course, class: &[MarkedFile]) -> Value {
    let files: Value = class.iter().map(|file| file_json(course, file)).collect();
    json!({ "course": course.name, "outOf": course.points(), "files": files })
}

fn file_json(course: &Course, file: &MarkedFile) -> Value {
    let marks: Value = marks_in(file, course).map(|(exercise, mark)| mark_json(exercise, mark)).collect();
    json!({
        "file": file.file,
        "student": file.student,
        "error": file.trouble,
        "remarks": file.remarks(),
        "points": file.points(),
        "marks": marks,
    })
}

fn mark_json(exercise: &Exercise, mark: &Mark) -> Value {
    json!({
        "exercise": exercise.name,
        "solved": mark.is_solved(),
        "points": mark.given_points(),
        "kind": mark.kind(),
        "reason": mark.reason(),
        "launchesPassed": mark.launches_passed(),
        "launches": exercise.rubric.launches.len(),
        "counts": mark.counts.as_ref().map(counters),
    })
}

/// A submission may have other files beside the one that was handed in.
pub fn gradescope_json(course: &Course, submission: &[MarkedFile]) -> Value {
    let marked = Vec::from_iter(submission.iter().filter(|file| file.trouble.is_none()));
    match marked[..] {
        [file] => {
            let tests = marks_in(file, course).map(|(exercise, mark)| gradescope_test(exercise, mark));
            gradescope_results(file.points().unwrap_or_default(), &joined(file.remarks(), " "), tests.collect())
        }
        [] => {
            let mut output = "Submit the file that “Hand in” saves.".to_owned();
            for file in submission {
                if let Some(cause) = &file.trouble {
                    output += &format!("\n{}: {cause}", file.file);
                }
            }
            gradescope_results(0.0, &output, Vec::new())
        }
        _ => gradescope_results(0.0, "Submit only one file of answers.", Vec::new()),
    }
}

fn gradescope_results(score: f64, output: &str, tests: Vec<Value>) -> Value {
    json!({
        "score": score,
        "output": output,
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": tests,
    })
}

/// A student reads this, so it gives only the kind of failure on a launch for marking. They could otherwise try out
/// its results one by one.
fn gradescope_test(exercise: &Exercise, mark: &Mark) -> Value {
    let passes_shown_launches = mark.grades.iter().take(exercise.shown_launches()).all(|grade| grade.failure.is_none());
    let output = if mark.failure().is_some() && passes_shown_launches {
        format!("It fails on a launch that is kept for marking: {}.", mark.kind())
    } else {
        mark.reason()
    };
    json!({
        "name": exercise.title,
        "score": mark.given_points(),
        "max_score": exercise.points,
        "status": if mark.is_solved() { "passed" } else { "failed" },
        "output": output,
    })
}
