//! The student's output beside that of the exercise's reference, on the same launch and arguments.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_lab_core::content::Exercise;
use ndrange_lab_core::experiment::{Experiment, Key};
use ndrange_lab_core::output::{Buffer, leading};
use ndrange_text::{counted, grouped};
use ndrange_trace::Truth;

use crate::ui::code::{BufferPicture, Drawn, Touches};
use crate::ui::state::{Outcome, Shared, store};
use crate::ui::widgets::{Button, Mark};

/// Past this many, none is outlined: outlining some would pass the others as right.
const MOST_MARKED: usize = 4096;

#[component]
pub fn Comparison(exercise: &'static Exercise) -> impl IntoView {
    let lab = store().lab;
    let (expected, attempts) = (RwSignal::new(None::<Result<Shared<Outcome>, String>>), RwSignal::new(0));
    let reference = Memo::new(move |_| {
        let mut experiment: Experiment =
            lab.experiment.get().without(&[Key::SourceZ, Key::Item, Key::Colour, Key::Mode, Key::Kernel]);
        experiment.set(Key::Source, &exercise.closest_to(lab.language()).reference);
        experiment
    });
    Effect::new(move || {
        attempts.track();
        let asked = reference.get();
        expected.set(None);
        spawn_local(async move {
            let outcome = lab.simulate(asked.clone()).await;
            if reference.try_get_untracked() == Some(asked) {
                expected.set(Some(outcome));
            }
        });
    });
    // An answer may rename its parameters, so its buffer is found by position.
    let pair = move || -> Option<(Buffer, Option<Buffer>)> {
        let expected = expected.get()?.ok()?;
        let right = leading(expected.results())?;
        let place = expected.results().iter().position(|buffer| buffer.name == right.name)?;
        let own = lab.output.get().and_then(|output| output.results().get(place).cloned());
        Some((right.clone(), own.filter(|own| own.after.bytes.len() == right.after.bytes.len())))
    };
    let drawn = move |is_own: bool| {
        Memo::new(move |_| {
            let (right, own) = pair()?;
            let (name, basis, columns) =
                (&own.as_ref().unwrap_or(&right).passed_as, right.after.summary(), right.columns(None));
            if !is_own {
                return Some(Shared::new(
                    Drawn::new(name, &right.after, basis, columns).in_layout(right.layout, basis),
                ));
            }
            let own = &own.as_ref()?.after;
            let wrong = Vec::from_iter(own.differences(&right.after).take(MOST_MARKED + 1));
            let wrong = if wrong.len() > MOST_MARKED { Vec::new() } else { wrong };
            Some(Shared::new(Drawn { wrong, ..Drawn::new(name, own, basis, columns) }.in_layout(right.layout, basis)))
        })
    };
    let verdict = move || {
        let (right, own) = pair()?;
        let (own, total) = (own.filter(|_| !lab.looks_stale())?, counted(right.after.element_count(), "element"));
        Some(match own.after.differences(&right.after).count() as u32 {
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
        Some(view! { {cause} " " <Button on_press=move || attempts.update(|count| *count += 1)>"Try again"</Button> })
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
