//! The copy of a course that students get. It has expected results, and nothing that gives a solution away.

use ndrange_course::{Course, Exercise, MAX_COURSE_BYTES};
use ndrange_protocol::Ask;
use ndrange_text::{Field, Fields, field};

/// Expected results are written in lines of this length.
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
    let exercises = Vec::from_iter(course.own_exercises().flat_map(Exercise::versions));
    let mut copy = String::new();
    let fields = Fields::new(&course.text);
    for field in fields.iter().filter(|field| !is_secret(field)) {
        if !field.name.to_ascii_lowercase().ends_with("reference") {
            copy += field.written;
            continue;
        }
        // Its expected results take the place of a reference.
        for (prefix, exercise) in &exercises {
            if exercise.lines.all(&format!("{prefix}reference")) == [field.line] {
                copy += &expected_fields(prefix, exercise, engine).await?;
                break;
            }
        }
    }
    if copy.len() > MAX_COURSE_BYTES {
        let cause = "With its expected results the course would pass the limit of 1 MiB. Make its launches smaller.";
        return Err(cause.into());
    }
    Ok(copy)
}

/// What the reference gives on each launch that students see. The fields' names start with `prefix`.
async fn expected_fields(prefix: &str, exercise: &Exercise, engine: &impl Ask) -> Result<String, String> {
    let results = engine.expect(&exercise.shown_rubric()).await;
    let results = results.map_err(|cause| format!("The exercise “{}” gives no results. {cause}", exercise.name))?;
    let mut fields = String::new();
    // Without the reference, nothing else tells what a starter is to be ported to.
    if prefix.is_empty() && exercise.is_a_port() && exercise.lines.all("language").is_empty() {
        fields += &field("language", exercise.rubric.language.key());
    }
    for packed in results {
        let lines = Vec::from_iter(packed.as_bytes().chunks(LINE_BYTES).map(String::from_utf8_lossy));
        fields += &field(&format!("{prefix}expected"), &lines.join("\n"));
    }
    Ok(fields)
}
