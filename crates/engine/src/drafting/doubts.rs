//! Finds the typical wrong answers that an exercise lets through.
//!
//! A changed reference may still be right. So one is named only if an awkward launch shows that it is not.

use ndrange_experiment::{Experiment, Key};
use ndrange_protocol::{Doubt, Report, Rubric, leading, results_of};
use ndrange_text::without_comments;
use ndrange_values::Number;

use super::launch_fields::SHARED_KEYS;
use super::mistakes::mistakes_in;
use super::trial::Trial;
use crate::engine::Engine;
use crate::grading::title_of;

impl Engine {
    /// The rubric has only the launches that students see.
    pub fn doubts(&mut self, rubric: &Rubric, starter: &str) -> Vec<Doubt> {
        let mut shown = Vec::new();
        for launch in &rubric.launches {
            let mut launch = launch.clone();
            launch.set(Key::Source, &rubric.reference);
            shown.extend(Trial::if_clean(launch, self));
        }
        let Some(Trial { launch, report }) = shown.first() else { return Vec::new() };
        let sizes = Vec::from_iter(report.parameters.iter().filter(|parameter| parameter.usage.is_size));
        let sides = Vec::from_iter(sizes.windows(2).map(|pair| [pair[0].name.as_str(), &pair[1].name]));
        let group_size = report.range.as_ref().map_or(1, |range| range.group[0]);
        let mut passing = mistakes_in(&rubric.reference, starter, &sides, group_size);
        passing.retain(|mistake| {
            (0..rubric.launches.len()).all(|index| self.grade_launch(rubric, index, &mistake.source).failure.is_none())
        });
        let is_copy = shown.iter().all(|trial| is_a_copy(&trial.report, rubric.tolerance));
        if passing.is_empty() && !is_copy {
            return Vec::new();
        }

        let awkward = self.awkward_trials(launch.run_keys().with_keys_of(launch, &[Key::Source]));
        let launches = awkward.iter().map(|trial| trial.launch.clone().without(&[Key::Source])).collect();
        let stricter = Rubric { launches, budgets: Vec::new(), ..rubric.clone() };
        let mut doubts = Vec::new();
        if let Some(trial) = awkward.iter().find(|trial| is_copy && !is_a_copy(&trial.report, rubric.tolerance)) {
            doubts.push(doubt(None, "only copies its input", trial));
        } else if is_copy && !is_plain_copy(&rubric.reference) {
            let message = "On this data the reference only copies its input, so an answer that does so passes. Add a launch \
                whose “data” has other numbers, such as negative or large ones.";
            doubts.push(Doubt { line: None, message: message.into() });
        }
        for mistake in passing {
            let fails_on = |&index: &usize| self.grade_launch(&stricter, index, &mistake.source).failure.is_some();
            if let Some(index) = (0..awkward.len()).find(fails_on) {
                doubts.push(doubt(Some(mistake.line), &mistake.words, &awkward[index]));
            }
        }
        doubts
    }

    /// The reference is clean on each. They are those that a draft would have.
    fn awkward_trials(&mut self, launch: Experiment) -> Vec<Trial> {
        let typed = launch.without(&[Key::Args]);
        let Some(first) = Trial::if_clean(typed.clone(), self) else { return Vec::new() };
        self.launches_like(first, &typed).shown
    }
}

fn doubt(line: Option<u32>, mistake: &str, trial: &Trial) -> Doubt {
    let keys = trial.launch.clone().without(&SHARED_KEYS).keys_text();
    let sizes = title_of(&trial.report);
    let message = format!(
        "An answer that {mistake} passes each launch that students see. It fails with {sizes}, so add “launch: {keys}”."
    );
    Doubt { line, message }
}

/// Whether each store is like `out[…] = in[…];`, so that copying may well be the task.
fn is_plain_copy(reference: &str) -> bool {
    let code = without_comments(reference);
    let values = code.split(';').filter_map(|statement| statement.rsplit_once("] =")).map(|(_, value)| value.trim());
    let values = Vec::from_iter(values);
    let is_one_element = |value: &&str| value.ends_with(']') && !value.contains(['?', '(']);
    !code.contains("else") && values.iter().all(is_one_element)
}

/// Whether all that the kernel changed in its result is what another buffer holds at the same place.
fn is_a_copy(report: &Report, tolerance: f64) -> bool {
    let buffers = results_of(report);
    let Some(result) = leading(&buffers) else { return false };
    let scalar = result.after.scalar;
    let [before, after] = [&result.before, &result.after].map(|values| values.bytes.to_vec());
    buffers.iter().filter(|input| !input.has_changed && input.before.scalar == scalar).any(|input| {
        let input = input.before.bytes.to_vec();
        let mut values = scalar.values_in(&before).zip(scalar.values_in(&after)).zip(scalar.values_in(&input));
        input.len() == after.len()
            && values.all(|((before, after), input)| {
                before == after || Number::of(scalar, input).is_close_to(Number::of(scalar, after), tolerance)
            })
    })
}
