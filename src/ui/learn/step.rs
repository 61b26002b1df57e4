//! A lesson step: one idea and one question, beside one figure.

use leptos::prelude::*;
use ndrange_lab_core::content::{Activity, Choice, Place};

use super::figure::StepFigure;
use super::frame::{Onward, Whereabouts};
use super::outcome::StepOutcome;
use crate::ui::state::{Store, store};
use crate::ui::widgets::{Button, Prose};

#[component]
pub fn StepScreen(place: Place) -> impl IntoView {
    let Store { content, course, .. } = *store();
    let (step, activity) = (content.step(place), Activity::Step(place));
    let is_veiled = Signal::derive(move || course.prediction(place).is_none());
    let choice = move |Choice { value, .. }: &'static Choice| {
        let pressed = move || course.prediction(place) == Some(value);
        view! { <Button pressed on_press=move || course.predict(place, value)>{value.as_str()}</Button> }
    };
    view! {
        <div class="lesson" class:veiled=move || is_veiled.get()>
            <section class="card teaching" aria-label="Lesson">
                <Whereabouts activity />
                <h2>{step.title.as_str()}</h2>
                <p class="idea"><Prose text=&step.text /></p>
                <p class="ask" id="question"><Prose text=&step.ask /></p>
                <div class="choices" role="group" aria-labelledby="question">{step.choices.iter().map(choice).collect_view()}</div>
                <StepOutcome place />
                <Onward activity is_done=move || !is_veiled.get()>
                    <Show when=move || is_veiled.get()>
                        <Button class="link" on_press=move || course.predict(place, "")>"Just show me"</Button>
                    </Show>
                </Onward>
            </section>
            <StepFigure place is_veiled />
        </div>
    }
}
