//! Adds an exercise that the engine has drafted to a course, for its teacher to reword.

use ndrange_course::{Builtin, Course};
use ndrange_experiment::Experiment;
use ndrange_protocol::{Ask, Drafting};
use ndrange_text::field;

use crate::writing::free_name;

/// The course's text, with an exercise at its end. The error is a sentence for the teacher.
pub async fn with_exercise(
    course: &Course,
    experiment: &Experiment,
    builtins: &[Builtin],
    has_budget: bool,
    engine: &impl Ask,
) -> Result<String, String> {
    let builtins = builtins.iter().map(|builtin| builtin.name.clone()).collect();
    let (kernel, fields) = engine.draft(Drafting { experiment: experiment.clone(), builtins, has_budget }).await?;
    let name = field("name", &free_name(&kernel, |name| course.exercise(name).is_some()));
    Ok(format!("{}\n\n{name}{fields}", course.text.trim_end()))
}
