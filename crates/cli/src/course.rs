//! `course check` and `course copy`.

use std::path::Path;

use codespan_reporting::diagnostic::Severity;
use ndrange_content::CONTENT;
use ndrange_course::{Course, Mistake, is_course};
use ndrange_source::Line;
use ndrange_teaching::{check_course, students_copy};
use ndrange_text::counted;
use pollster::block_on;
use serde_json::{Value, json};

use crate::diagnostics::Remark;
use crate::engine::ENGINE;
use crate::input::read_text;
use crate::outcome::{Exit, Outcome};

pub fn read_course(path: &Path) -> Result<Course, String> {
    match read_text(path)? {
        text if is_course(&text) => Ok(Course::read(&text, &CONTENT.course)),
        _ => {
            Err(format!("{} is not a course. A course starts with a line such as “course: my-course”.", path.display()))
        }
    }
}

fn mistakes_in(course: &Course) -> Result<Vec<Mistake>, String> {
    ENGINE.with(|engine| block_on(check_course(course, &CONTENT.stored_runs, engine)))
}

fn show(mistakes: &[Mistake], path: &Path, course: &Course) {
    for Mistake { line, message, .. } in mistakes {
        Remark::new(Severity::Error, None, message, Some(Line::in_main(*line as u32)))
            .show(&path.display().to_string(), &course.text);
    }
}

pub fn check(path: &Path, as_json: bool) -> Result<Outcome, String> {
    let course = read_course(path)?;
    let mistakes = mistakes_in(&course)?;
    let steps = course.places().count() as u32;
    let exercises = course.exercises.len() as u32;
    let exit = Exit::unless_clean(mistakes.is_empty());
    if as_json {
        let mistakes: Value = mistakes.iter().map(|own| json!({ "line": own.line, "message": own.message })).collect();
        return Ok(Outcome::json(
            &json!({ "course": course.name, "steps": steps, "exercises": exercises, "mistakes": mistakes }),
            exit,
        ));
    }
    show(&mistakes, path, &course);
    let found = if mistakes.is_empty() { "no mistake".into() } else { counted(mistakes.len() as u32, "mistake") };
    Ok(Outcome::lines(
        &[format!("The course has {}, {} and {found}.", counted(steps, "step"), counted(exercises, "exercise"))],
        exit,
    ))
}

pub fn copy(path: &Path) -> Result<Outcome, String> {
    let course = read_course(path)?;
    let mistakes = mistakes_in(&course)?;
    if !mistakes.is_empty() {
        show(&mistakes, path, &course);
        return Ok(Outcome { text: String::new(), exit: Exit::Finding });
    }
    Ok(Outcome { text: ENGINE.with(|engine| block_on(students_copy(&course, engine)))?, exit: Exit::Clean })
}
