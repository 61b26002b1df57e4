//! A class's marks for people, for scripts and for Gradescope.

use ndrange_course::{Course, Exercise};
use ndrange_protocol::json::counters;
use ndrange_teaching::{Mark, MarkedFile, WHAT_MARKS_PROVE};
use ndrange_text::{counted, joined};
use serde_json::{Value, json};

pub fn class_lines(course: &Course, class: &[MarkedFile]) -> Vec<String> {
    let mut lines = Vec::new();
    for own @ MarkedFile { file, student, trouble, marks, .. } in class {
        lines.push(match trouble {
            Some(cause) => format!("{file}: not marked. {cause}"),
            None => format!("{student} ({file}): {} of {}", own.points(), course.points()),
        });
        lines.extend(own.remarks().iter().map(|remark| format!("  {remark}")));
        for (Exercise { name, .. }, mark) in course.exercises_in_order().into_iter().zip(marks) {
            lines.push(if mark.is_solved() {
                format!("  ✓ {name}")
            } else {
                format!("  ✗ {name}: {}", mark.reason())
            });
        }
    }
    let marked = class.iter().filter(|own| own.trouble.is_none()).count();
    lines.push(format!("\nMarked {marked} of {}. {WHAT_MARKS_PROVE}", counted(class.len() as u32, "file")));
    lines
}

pub fn class_json(course: &Course, class: &[MarkedFile]) -> Value {
    let mark = |(exercise, mark): (&Exercise, &Mark)| {
        json!({
            "exercise": exercise.name,
            "solved": mark.is_solved(),
            "points": mark.points,
            "kind": mark.kind(),
            "reason": mark.reason(),
            "launchesPassed": mark.launches_passed(),
            "launches": exercise.rubric.launches.len(),
            "counts": mark.counts.as_ref().map(counters),
        })
    };
    let file = |own: &MarkedFile| {
        json!({
            "file": own.file,
            "student": own.student,
            "error": own.trouble,
            "remarks": own.remarks(),
            "points": own.trouble.is_none().then(|| own.points()),
            "marks": course.exercises_in_order().into_iter().zip(&own.marks).map(mark).collect::<Value>(),
        })
    };
    json!({ "course": course.name, "outOf": course.points(), "files": class.iter().map(file).collect::<Value>() })
}

/// A submission may have other files beside the one that was handed in. A student reads this, so it gives only the
/// kind of failure on a launch for marking, whose results they could otherwise try out one by one.
pub fn gradescope_json(course: &Course, submission: &[MarkedFile]) -> Value {
    let test = |(exercise, mark): (&Exercise, &Mark)| {
        let shown = &mark.grades[..mark.grades.len().min(exercise.rubric.launches.len() - exercise.marking_launches)];
        let is_hidden = mark.failure().is_some() && shown.iter().all(|grade| grade.failure.is_none());
        json!({
            "name": exercise.title,
            "score": mark.points,
            "max_score": exercise.points,
            "status": if mark.is_solved() { "passed" } else { "failed" },
            "output": if is_hidden { format!("It fails on a launch that is kept for marking: {}.", mark.kind()) } else { mark.reason() },
        })
    };
    let (output, tests) = match Vec::from_iter(submission.iter().filter(|own| own.trouble.is_none()))[..] {
        [own] => {
            (joined(own.remarks(), " "), course.exercises_in_order().into_iter().zip(&own.marks).map(test).collect())
        }
        [] => {
            let causes =
                submission.iter().flat_map(|own| own.trouble.iter().map(|cause| format!("\n{}: {cause}", own.file)));
            (format!("Submit the file that “Hand in” saves.{}", joined(causes, "")), Vec::new())
        }
        _ => ("Submit only one file of answers.".into(), Vec::new()),
    };
    let score = tests.iter().filter_map(|test| test["score"].as_f64()).fold(0.0, |sum, score| sum + score);
    json!({ "score": score, "output": output, "output_format": "text", "test_output_format": "text", "test_name_format": "text", "tests": tests })
}
