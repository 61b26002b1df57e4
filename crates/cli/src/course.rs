//! `course check` and `course copy`.

use std::io::IsTerminal;
use std::path::Path;

use codespan_reporting::diagnostic::Severity;
use ndrange_content::CONTENT;
use ndrange_course::{Course, Mistake, is_course};
use ndrange_source::Line;
use ndrange_teaching::{check_course, doubts_about, students_copy};
use ndrange_text::{counted, printable};
use pollster::block_on;
use serde_json::{Value, json};

use crate::diagnostics::{Remark, listing};
use crate::engine::ENGINE;
use crate::files::read_text;
use crate::outcome::{Exit, Outcome};

pub fn read_course(path: &Path) -> Result<Course, String> {
    let text = read_text(path)?;
    if !is_course(&text) {
        let name = path.display();
        return Err(format!("{name} is not a course. A course starts with a line such as “course: my-course”."));
    }
    Ok(Course::read(&text, &CONTENT.course))
}

fn mistakes_in(course: &Course) -> Result<Vec<Mistake>, String> {
    ENGINE.with(|engine| block_on(check_course(course, &CONTENT.stored_runs, engine)))
}

fn show(mistakes: &[Mistake], severity: Severity, path: &Path, course: &Course) {
    let file = listing(&path.display().to_string(), &course.text);
    for mistake in mistakes {
        let line = Line::in_main(mistake.line as u32);
        Remark::new(severity, None, &mistake.message, Some(line)).show(&file);
    }
}

pub fn check(path: &Path, as_json: bool) -> Result<Outcome, String> {
    let course = read_course(path)?;
    let mistakes = mistakes_in(&course)?;
    let doubts = ENGINE.with(|engine| block_on(doubts_about(&course, engine)))?;
    let steps = course.places().count() as u32;
    let exercises = course.exercises.len() as u32;
    let exit = Exit::clean_or_finding(mistakes.is_empty());
    if as_json {
        let mistake_json = |mistake: &Mistake| json!({ "line": mistake.line, "message": mistake.message });
        let result = json!({
            "course": course.name,
            "steps": steps,
            "exercises": exercises,
            "mistakes": mistakes.iter().map(mistake_json).collect::<Value>(),
            "passingWrongAnswers": doubts.iter().map(mistake_json).collect::<Value>(),
        });
        return Ok(Outcome::json(&result, exit));
    }
    show(&mistakes, Severity::Error, path, &course);
    show(&doubts, Severity::Warning, path, &course);
    let steps = counted(steps, "step");
    let exercises = counted(exercises, "exercise");
    let mistakes = if mistakes.is_empty() { "no mistake".into() } else { counted(mistakes.len() as u32, "mistake") };
    Ok(Outcome::lines(&[format!("The course has {steps}, {exercises} and {mistakes}.")], exit))
}

pub fn copy(path: &Path) -> Result<Outcome, String> {
    let course = read_course(path)?;
    let mistakes = mistakes_in(&course)?;
    if !mistakes.is_empty() {
        show(&mistakes, Severity::Error, path, &course);
        return Ok(Outcome::text(String::new(), Exit::Finding));
    }
    let text = ENGINE.with(|engine| block_on(students_copy(&course, engine)))?;
    // A file gets the copy exactly as it is.
    let text = if std::io::stdout().is_terminal() { printable(&text) } else { text };
    Ok(Outcome::text(text, Exit::Clean))
}
