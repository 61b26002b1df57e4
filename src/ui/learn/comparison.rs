//! The student's output beside the expected one, on the same launch and arguments.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::Exercise;
use ndrange_experiment::{Experiment, Key, PixelLayout};
use ndrange_protocol::{Buffer, Expectation, Rubric, leading};
use ndrange_text::{counted, grouped};
use ndrange_trace::Provenance;
use ndrange_values::Values;

use crate::ui::code::{Accesses, BufferPicture, Drawing};
use crate::ui::state::{Outcome, Shared, Store, store};
use crate::ui::widgets::{Button, Mark};

/// Past this many, none is outlined: outlining some would pass the others as right.
const MOST_MARKED: usize = 4096;

const NOT_STORED: &str =
    "The course has no expected result for this launch. “Check my answer” runs the ones that it has.";

/// The buffer that is most likely the result, as it should be.
#[derive(Clone)]
struct Expected {
    index: usize,
    name: String,
    values: Values,
    columns: u32,
    layout: Option<PixelLayout>,
    has_changed: bool,
}

impl Expected {
    fn in_outcome(outcome: &Outcome) -> Option<Self> {
        let right = leading(outcome.results())?;
        let index = outcome.results().iter().position(|buffer| buffer.name == right.name)?;
        Some(Self {
            index,
            name: right.name.clone(),
            values: right.after.clone(),
            columns: right.columns(None),
            layout: right.layout,
            has_changed: right.has_changed,
        })
    }

    fn stored(expectation: &Expectation) -> Option<Self> {
        let right = expectation.buffers.get(expectation.leading)?;
        Some(Self {
            index: expectation.leading,
            name: right.name.clone(),
            values: right.values()?,
            columns: right.columns,
            layout: right.layout,
            has_changed: true,
        })
    }
}

/// `None` if the exercise has a reference, which can be run on any launch.
fn stored_for(exercise: &Exercise, experiment: &Experiment) -> Option<Result<Shared<Expectation>, String>> {
    if exercise.rubric.expected.is_empty() {
        return None;
    }
    let typed = experiment.typed_arguments();
    for (launch, packed) in exercise.rubric.launches.iter().zip(&exercise.rubric.expected) {
        if !launch.has_sizes_of(experiment) {
            continue;
        }
        let expectation = match Expectation::unpacked(packed, launch) {
            Ok(expectation) => expectation,
            Err(cause) => return Some(Err(cause)),
        };
        // Two launches may differ only in their arguments.
        if launch.typed_arguments() == typed || expectation.spelled_out(launch).typed_arguments() == typed {
            return Some(Ok(Shared::new(expectation)));
        }
    }
    Some(Err(NOT_STORED.into()))
}

fn verdict_on(answer: &Buffer, right: &Expected, rubric: &Rubric) -> String {
    let name = &answer.name;
    if !answer.has_changed && right.has_changed {
        return format!("Your kernel has not changed “{name}” yet. It should come to look like the expected picture.");
    }
    if let Some(likeness) = rubric.likeness_of(&right.name) {
        let how = likeness.words();
        return format!(
            "“{name}” is compared {how}, so the pictures may differ. “Check my answer” says if it is right."
        );
    }
    let wrong = wrong_elements(&answer.after, &right.values, rubric.tolerance).count();
    if wrong == 0 {
        return format!(
            "Here “{name}” has the expected values. “Check my answer” tries other launches too, and looks for bugs."
        );
    }
    let total = counted(right.values.element_count(), "element");
    let verb = if wrong == 1 { "is" } else { "are" };
    let outlined = if wrong > MOST_MARKED { "" } else { ", outlined in red" };
    format!("{} of the {total} of “{name}” {verb} not as expected{outlined}.", grouped(wrong as u32))
}

fn wrong_elements<'a>(answer: &'a Values, right: &'a Values, tolerance: f64) -> impl Iterator<Item = u32> + 'a {
    let lanes =
        |values: &Values, index: u32| values.scalars(index * values.stride..index * values.stride + values.lanes);
    let is_close = move |index| {
        lanes(answer, index)
            .into_iter()
            .zip(lanes(right, index))
            .all(|(answer, right)| answer.is_close_to(right, tolerance))
    };
    answer.differences(right).filter(move |&index| tolerance == 0.0 || !is_close(index))
}

#[component]
pub fn Comparison(exercise: &'static Exercise) -> impl IntoView {
    let Store { current, workers, run, .. } = *store();
    let simulated = RwSignal::new(None::<Result<Shared<Outcome>, String>>);
    let attempts = RwSignal::new(0);
    let translation = move || exercise.closest_to(current.language());
    let reference = Memo::new(move |_| {
        let mut experiment =
            current.experiment.get().without_lesson().without(&[Key::SourceZ, Key::Item, Key::Colour, Key::Mode]);
        experiment.set(Key::Source, &translation().rubric.reference);
        experiment
    });
    Effect::new(move || {
        attempts.track();
        let asked = reference.get();
        simulated.set(None);
        spawn_local(async move {
            let outcome = if asked.has_source() { Some(workers.simulate(asked.clone()).await) } else { None };
            if reference.try_get_untracked() == Some(asked) {
                simulated.set(outcome);
            }
        });
    });
    let stored = Memo::new(move |_| stored_for(translation(), &reference.read()));
    let expected = Memo::new(move |_| match stored.get() {
        None => simulated.get().map(|outcome| outcome.map(|outcome| Shared::new(Expected::in_outcome(&outcome)))),
        Some(Ok(stored)) if run.fresh_output().is_some_and(|output| !stored.has_arguments_of(&output.report)) => {
            Some(Err(NOT_STORED.into()))
        }
        Some(stored) => Some(stored.map(|stored| Shared::new(Expected::stored(&stored)))),
    });
    // An answer may rename its parameters, so its buffer is found by position.
    let pair = move || -> Option<(Expected, Option<Buffer>)> {
        let right = (*expected.get()?.ok()?).clone()?;
        let answer = run.output.get().and_then(|output| output.results().get(right.index).cloned());
        let answer = answer.filter(|answer| answer.after.bytes.len() == right.values.bytes.len());
        Some((right, answer))
    };
    let drawing = move |is_answer: bool| {
        Memo::new(move |_| {
            let (right, answer) = pair()?;
            let name = answer.as_ref().map_or("", |answer| &answer.passed_as);
            let basis = right.values.summary();
            let values = if is_answer { &answer.as_ref()?.after } else { &right.values };
            let wrong =
                Vec::from_iter(wrong_elements(values, &right.values, exercise.rubric.tolerance).take(MOST_MARKED + 1));
            let is_loose = exercise.rubric.likeness_of(&right.name).is_some();
            let wrong = if is_loose || wrong.len() > MOST_MARKED { Vec::new() } else { wrong };
            Some(Shared::new(
                Drawing { wrong, ..Drawing::new(name, values, basis, right.columns) }.in_layout(right.layout, basis),
            ))
        })
    };
    let verdict = move || {
        let (right, answer) = pair()?;
        let answer = answer?;
        (!run.looks_stale()).then(|| verdict_on(&answer, &right, &exercise.rubric))
    };
    let trouble = move || {
        let cause = expected.get()?.err()?;
        let on_press = move || attempts.update(|count| *count += 1);
        Some(view! { {cause} " " {stored.read().is_none().then(|| view! { <Button on_press>"Try again"</Button> })} })
    };
    view! {
        <p class="narration" role="status" aria-label="Comparison">{verdict} {trouble}</p>
        <div class="comparison">
            <div>
                <h3>"Yours"</h3>
                <BufferPicture
                    drawing=drawing(true)
                    label="Your output"
                    caption=vec![format!("Your output for “{}”", exercise.title)]
                />
            </div>
            <div>
                <h3>"Expected " <Mark provenance=Provenance::Modelled /></h3>
                <BufferPicture
                    drawing=drawing(false)
                    label="Expected output"
                    caption=vec![format!("The expected output for “{}”, modelled", exercise.title)]
                />
            </div>
        </div>
        <Accesses />
    }
}
