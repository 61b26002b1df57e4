//! Tells the page around an embedded exercise how each check went, if the embed asks for that.

use leptos::prelude::*;
use ndrange_course::{Course, Exercise};
use ndrange_experiment::{Key, Mode};
use ndrange_protocol::Failure;
use serde_json::json;

use crate::ui::state::CurrentExperiment;

/// The answer itself stays here. `report` is `true`, or the one origin that may hear it.
pub fn report_to_embedder(
    current: &CurrentExperiment,
    course: &Course,
    exercise: &Exercise,
    failure: Option<&Failure>,
) {
    let report = current.text(Key::Report);
    let is_asked = current.mode.get() == Some(Mode::Embed) && !["", "false"].contains(&report.as_str());
    if !is_asked {
        return;
    }
    let Ok(Some(parent)) = window().parent() else { return };
    let message = json!({
        "type": "ndrange-lab result",
        "course": course.name,
        "exercise": exercise.name,
        "solved": failure.is_none(),
        "reason": failure.map(Failure::message),
        "kind": failure.map(|failure| failure.reason.name()),
    });
    let message = js_sys::JSON::parse(&message.to_string()).unwrap_or_default();
    let _ = parent.post_message(&message, if report == "true" { "*" } else { &report });
}
