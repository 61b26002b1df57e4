//! A lesson step: one idea and one question, beside one figure.

use leptos::prelude::*;
use ndrange_course::{Activity, Choice, Course, Place};

use super::figure::StepFigure;
use super::frame::{Onward, Whereabouts};
use super::outcome::StepOutcome;
use crate::ui::state::store;
use crate::ui::widgets::{Button, Markdown};

#[component]
pub fn StepScreen(course: &'static Course, place: Place) -> impl IntoView {
    let learner = store().learner;
    let step = course.step(place);
    let activity = Activity::Step(place);
    let is_veiled = Signal::derive(move || learner.prediction(place).is_none());
    let right = RwSignal::new(None);
    let choice = move |Choice { value, .. }: &'static Choice| {
        let pressed = move || learner.prediction(place) == Some(value);
        let is_right = move || right.read().as_ref() == Some(value);
        view! {
            <Button pressed on_press=move || learner.predict(place, value)>
                <span class:right=is_right>{value.as_str()}</span>
            </Button>
        }
    };
    view! {
        <div class="lesson" class:veiled=move || is_veiled.get()>
            <section class="card teaching" aria-label="Lesson">
                <Whereabouts course activity />
                <h2>{step.title.as_str()}</h2>
                <p class="idea"><Markdown text=&step.text /></p>
                <p class="ask" id="question"><Markdown text=&step.ask /></p>
                <div class="choices" role="group" aria-labelledby="question">
                    {step.choices.iter().map(choice).collect_view()}
                </div>
                <StepOutcome course place right />
                <Onward course activity is_done=move || !is_veiled.get()>
                    <Show when=move || is_veiled.get()>
                        <Button class="link" on_press=move || learner.predict(place, "")>"Just show me"</Button>
                    </Show>
                </Onward>
            </section>
            <StepFigure course place is_veiled />
        </div>
    }
}
