//! The copy of a course that students get. It has expected results, and nothing that gives a solution away.

use ndrange_course::{Course, Exercise, MAX_COURSE_BYTES};
use ndrange_protocol::{Ask, Rubric};
use ndrange_text::{Field, Fields};

use crate::writing::field;

const LINE_BYTES: usize = 100;

/// A `wrong` line quotes the reference.
fn is_secret(field: &Field) -> bool {
    field.is("wrong") || field.is("marking launch")
}

/// Comments are left out too. The error is a sentence for the teacher.
pub async fn students_copy(course: &Course, engine: &impl Ask) -> Result<String, String> {
    if let Some(mistake) = course.mistakes.first() {
        return Err(format!("The course has a mistake in {mistake}"));
    }
    let fields = Fields::new(&course.text);
    let mut copy = String::new();
    let own = Vec::from_iter(course.own_exercises().flat_map(Exercise::versions));
    for written in fields.iter().filter(|field| !is_secret(field)) {
        if !written.name.to_ascii_lowercase().ends_with("reference") {
            copy += written.written;
            continue;
        }
        let is_its_own = |(prefix, exercise): &&(String, &Exercise)| {
            exercise.lines.all(&format!("{prefix}reference")) == [written.line]
        };
        let Some((prefix, exercise)) = own.iter().find(is_its_own) else { continue };
        let shown = exercise.rubric.launches[..exercise.rubric.launches.len() - exercise.marking_launches].into();
        let expected = engine.expect(&Rubric { launches: shown, ..exercise.rubric.clone() }).await;
        for packed in expected.map_err(|cause| format!("The exercise “{}” gives no results. {cause}", exercise.name))?
        {
            let lines = Vec::from_iter(packed.as_bytes().chunks(LINE_BYTES).map(String::from_utf8_lossy));
            copy += &field(&format!("{prefix}expected"), &lines.join("\n"));
        }
    }
    match copy.len() {
        ..=MAX_COURSE_BYTES => Ok(copy),
        _ => {
            Err("With its expected results the course would pass the limit of 1 MiB. Make its launches smaller.".into())
        }
    }
}
