//! A lesson step: one idea and one question, beside one figure.

use leptos::prelude::*;
use ndrange_course::{Activity, Choice, Course, Place};

use super::course_nav::{BackAndNext, LessonNav};
use super::figure::StepFigure;
use super::outcome::StepOutcome;
use crate::ui::state::store;
use crate::ui::widgets::{Button, Markdown};

#[component]
pub fn StepScreen(course: &'static Course, place: Place) -> impl IntoView {
    let lesson_flow = store().lesson_flow;
    let step = course.step(place);
    let activity = Activity::Step(place);
    let hides_answer = Signal::derive(move || lesson_flow.prediction(place).is_none());
    let right = RwSignal::new(None);
    let choice = move |Choice { value, .. }: &'static Choice| {
        let pressed = move || lesson_flow.prediction(place) == Some(value);
        let is_right = move || right.read().as_ref() == Some(value);
        view! {
            <Button pressed on_press=move || lesson_flow.predict(place, value)>
                <span class:right=is_right>{value.as_str()}</span>
            </Button>
        }
    };
    view! {
        <div class="lesson" class:veiled=move || hides_answer.get()>
            <section class="card teaching" aria-label="Lesson">
                <LessonNav course activity />
                <h2>{step.title.as_str()}</h2>
                <p class="idea"><Markdown text=&step.text /></p>
                <p class="ask" id="question"><Markdown text=&step.ask /></p>
                <div class="choices" role="group" aria-labelledby="question">
                    {step.choices.iter().map(choice).collect_view()}
                </div>
                <StepOutcome course place right />
                <BackAndNext course activity is_done=move || !hides_answer.get()>
                    <Show when=move || hides_answer.get()>
                        <Button class="link" on_press=move || lesson_flow.predict(place, "")>"Just show me"</Button>
                    </Show>
                </BackAndNext>
            </section>
            <StepFigure course place hides_answer />
        </div>
    }
}
