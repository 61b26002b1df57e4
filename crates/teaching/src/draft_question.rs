//! The questions that a drafted lesson step may ask, with their wrong choices.

use ndrange_course::{VALID_LAUNCH, finding_answer};
use ndrange_experiment::{Experiment, Key, Reading, Verdict};
use ndrange_findings::Category;
use ndrange_launch::write_sizes;
use ndrange_protocol::{Report, leading, results_of};
use ndrange_text::point;

/// A question is about the last of the first so many elements that changed. Element 0 is often a special case.
const FIRST_CHANGED_ELEMENTS: usize = 6;

pub struct Question {
    pub title: &'static str,
    pub ask: String,
    /// The `answer` field.
    pub probe: String,
    /// One that turns out to be right is left out.
    pub wrong_choices: Vec<WrongChoice>,
    pub explain: String,
}

pub struct WrongChoice {
    pub value: String,
    /// Why it is wrong.
    pub rebuttal: String,
}

fn wrong(value: &str, rebuttal: &str) -> WrongChoice {
    WrongChoice { value: value.into(), rebuttal: rebuttal.into() }
}

pub fn about_refusal(verdict: &Verdict) -> Question {
    Question {
        title: "Is this launch valid?",
        ask: "What does OpenCL answer?".into(),
        probe: "verdict".into(),
        wrong_choices: vec![wrong(VALID_LAUNCH, "Hold each size against the others, and against the device's limits.")],
        explain: verdict.reasons(),
    }
}

/// It also selects the item that it asks about.
pub fn about_ids(launch: &mut Experiment, verdict: &Verdict) -> Option<Question> {
    let range = &verdict.job.as_ref()?.range;
    if range.item_count() == 0 {
        return None;
    }
    let selected = Reading::of(launch).item.and_then(|id| range.position_of_id(id));
    let position = selected.unwrap_or(range.example_position());
    let id = range.id_at(position);
    let (part, within) = range.locate(position)?;
    let item = range.parts[part].item(within);
    launch.set(Key::Item, write_sizes(&id.map(u64::from)[..range.dim()]));
    let group = item.group[0];
    let local = item.local[0];
    Some(Question {
        title: "A place in a group",
        ask: format!("What does `get_local_id(0)` give the item with global ID {}?", point(&id[..range.dim()])),
        probe: "get_local_id(0)".into(),
        wrong_choices: vec![
            wrong(&group.to_string(), "That is its group ID."),
            wrong(&id[0].to_string(), "That is its global ID. The local ID counts only within one group."),
            wrong(&range.group[0].to_string(), "That is the local size. Local IDs count from 0, and stay below it."),
        ],
        explain: format!("The item is in «group:group {group}», where its place is «local:{local}»."),
    })
}

pub fn about_finding(report: &Report) -> Question {
    let is_not_first = "That is not the first thing that the checks find.";
    Question {
        title: "Find the bug",
        ask: "What do the checks find?".into(),
        probe: "first finding".into(),
        wrong_choices: vec![
            wrong(finding_answer(None), "It may seem to work, but its result is undefined."),
            wrong(finding_answer(Some(Category::Race)), is_not_first),
            wrong(finding_answer(Some(Category::OutOfBounds)), is_not_first),
        ],
        explain: report.explain(0),
    }
}

pub fn about_result(report: &Report) -> Option<Question> {
    let results = results_of(report);
    let buffer = leading(&results).filter(|buffer| buffer.after.element_count() > 0)?;
    let name = &buffer.name;
    let index = buffer.after.differences(&buffer.before).take(FIRST_CHANGED_ELEMENTS).last().unwrap_or(0);
    let neighbour = |other: u32| wrong(&buffer.after.element_text(other), &format!("That is `{name}[{other}]`."));
    Some(Question {
        title: "Predict the result",
        ask: format!("What is `{name}[{index}]` after the run?"),
        probe: format!("{name}[{index}]"),
        wrong_choices: vec![
            neighbour(index.saturating_sub(1)),
            neighbour(index + 1),
            wrong(&buffer.before.element_text(index), "That is what it held before the run."),
            wrong("Undefined", "The checks find no bug."),
        ],
        explain: "The figure marks that element.".into(),
    })
}
