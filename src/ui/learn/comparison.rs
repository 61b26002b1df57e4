//! The student's output beside the expected one, on the same launch and arguments.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::Exercise;
use ndrange_experiment::{Experiment, Key, PixelLayout};
use ndrange_protocol::{Buffer, Expectation, leading};
use ndrange_text::{counted, grouped};
use ndrange_trace::Truth;
use ndrange_values::Values;

use crate::ui::code::{BufferPicture, Drawn, Touches};
use crate::ui::state::{Outcome, Shared, Store, store};
use crate::ui::widgets::{Button, Mark};

/// Past this many, none is outlined: outlining some would pass the others as right.
const MOST_MARKED: usize = 4096;

const NOT_STORED: &str =
    "The course has no expected result for this launch. “Check my answer” runs the ones that it has.";

/// The buffer that is most likely the result, as it should be.
#[derive(Clone)]
struct Expected {
    place: usize,
    values: Values,
    columns: u32,
    layout: Option<PixelLayout>,
    has_changed: bool,
}

impl Expected {
    fn in_outcome(outcome: &Outcome) -> Option<Self> {
        let right = leading(outcome.results())?;
        let place = outcome.results().iter().position(|buffer| buffer.name == right.name)?;
        Some(Self {
            place,
            values: right.after.clone(),
            columns: right.columns(None),
            layout: right.layout,
            has_changed: right.has_changed,
        })
    }

    fn stored(expectation: &Expectation) -> Option<Self> {
        let right = expectation.buffers.get(expectation.leading)?;
        Some(Self {
            place: expectation.leading,
            values: right.values()?,
            columns: right.columns,
            layout: right.layout,
            has_changed: true,
        })
    }
}

/// `None` if the exercise has a reference, which can be run on any launch.
fn stored_for(exercise: &Exercise, experiment: &Experiment) -> Option<Result<Shared<Expectation>, String>> {
    let alike = exercise
        .rubric
        .launches
        .iter()
        .zip(&exercise.rubric.expected)
        .filter(|(launch, _)| launch.has_sizes_of(experiment));
    let mut all = Vec::from_iter(alike.map(|(launch, packed)| Ok((launch, Expectation::unpacked(packed, launch)?))));
    // Two launches may differ only in their arguments.
    let typed = experiment.typed_arguments();
    all.retain(|own| {
        own.as_ref().map_or(true, |(launch, own)| {
            launch.typed_arguments() == typed || own.spelled_out(launch).typed_arguments() == typed
        })
    });
    let found = all.into_iter().next().unwrap_or(Err(NOT_STORED.into()));
    (!exercise.rubric.expected.is_empty()).then(|| found.map(|(_, own)| Shared::new(own)))
}

fn wrong_elements<'a>(own: &'a Values, right: &'a Values, tolerance: f64) -> impl Iterator<Item = u32> + 'a {
    let lanes =
        |values: &Values, index: u32| values.scalars(index * values.stride..index * values.stride + values.lanes);
    let is_close = move |index| {
        lanes(own, index).into_iter().zip(lanes(right, index)).all(|(own, right)| own.is_close_to(right, tolerance))
    };
    own.differences(right).filter(move |&index| tolerance == 0.0 || !is_close(index))
}

#[component]
pub fn Comparison(exercise: &'static Exercise) -> impl IntoView {
    let Store { current, workers, run, .. } = *store();
    let simulated = RwSignal::new(None::<Result<Shared<Outcome>, String>>);
    let attempts = RwSignal::new(0);
    let own_version = move || exercise.closest_to(current.language());
    let reference = Memo::new(move |_| {
        let mut experiment =
            current.experiment.get().without_lesson().without(&[Key::SourceZ, Key::Item, Key::Colour, Key::Mode]);
        experiment.set(Key::Source, &own_version().rubric.reference);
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
    let stored = Memo::new(move |_| stored_for(own_version(), &reference.read()));
    let expected = Memo::new(move |_| match stored.get() {
        None => simulated.get().map(|outcome| outcome.map(|outcome| Shared::new(Expected::in_outcome(&outcome)))),
        Some(Ok(stored)) if run.fresh_output().is_some_and(|own| !stored.has_arguments_of(&own.report)) => {
            Some(Err(NOT_STORED.into()))
        }
        Some(stored) => Some(stored.map(|stored| Shared::new(Expected::stored(&stored)))),
    });
    // An answer may rename its parameters, so its buffer is found by position.
    let pair = move || -> Option<(Expected, Option<Buffer>)> {
        let right = (*expected.get()?.ok()?).clone()?;
        let own = run.output.get().and_then(|output| output.results().get(right.place).cloned());
        let own = own.filter(|own| own.after.bytes.len() == right.values.bytes.len());
        Some((right, own))
    };
    let drawn = move |is_own: bool| {
        Memo::new(move |_| {
            let (right, own) = pair()?;
            let name = own.as_ref().map_or("", |own| &own.passed_as);
            let basis = right.values.summary();
            let values = if is_own { &own.as_ref()?.after } else { &right.values };
            let wrong =
                Vec::from_iter(wrong_elements(values, &right.values, exercise.rubric.tolerance).take(MOST_MARKED + 1));
            let wrong = if wrong.len() > MOST_MARKED { Vec::new() } else { wrong };
            Some(Shared::new(
                Drawn { wrong, ..Drawn::new(name, values, basis, right.columns) }.in_layout(right.layout, basis),
            ))
        })
    };
    let verdict = move || {
        let (right, own) = pair()?;
        let own = own.filter(|_| !run.looks_stale())?;
        let total = counted(right.values.element_count(), "element");
        Some(match wrong_elements(&own.after, &right.values, exercise.rubric.tolerance).count() as u32 {
            _ if !own.has_changed && right.has_changed => format!(
                "Your kernel has not changed “{}” yet. It should come to look like the expected picture.",
                own.name
            ),
            0 => format!(
                "Here “{}” has the expected values. “Check my answer” tries other launches too, and looks for bugs.",
                own.name
            ),
            count => format!(
                "{} of the {total} of “{}” {} not as expected{}.",
                grouped(count),
                own.name,
                if count == 1 { "is" } else { "are" },
                if count as usize > MOST_MARKED { "" } else { ", outlined in red" }
            ),
        })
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
                <BufferPicture drawn=drawn(true) label="Your output" caption=vec![format!("Your output for “{}”", exercise.title)] />
            </div>
            <div>
                <h3>"Expected " <Mark truth=Truth::Modelled /></h3>
                <BufferPicture drawn=drawn(false) label="Expected output" caption=vec![format!("The expected output for “{}”, modelled", exercise.title)] />
            </div>
        </div>
        <Touches />
    }
}
