//! Chooses the screen that the experiment names.

use leptos::prelude::*;
use ndrange_course::{Activity, CoursePage};

use super::exercise::ExerciseScreen;
use super::hand_in::HandInPage;
use super::overview::{Ending, Overview};
use super::step::StepScreen;
use crate::ui::browser::dom::scroll_to_top;
use crate::ui::state::{CourseMissing, Screen, Store, store};
use crate::ui::teach::{MarksPage, WritingPage};
use crate::ui::widgets::{Button, Link};

#[component]
pub fn Learn() -> impl IntoView {
    let Store { current_course, lesson_flow, .. } = *store();
    let screen = move || {
        scroll_to_top();
        let course = current_course.course.get_untracked();
        let screen = untrack(|| lesson_flow.screen());
        match (current_course.missing.get_untracked(), screen) {
            (Some(missing), _) => view! { <MissingCourse missing /> }.into_any(),
            (_, Screen::Activity(Activity::Step(place))) => view! { <StepScreen course place /> }.into_any(),
            (_, Screen::Activity(Activity::Exercise(index))) => view! { <ExerciseScreen course index /> }.into_any(),
            (_, Screen::Page(CoursePage::Overview)) => view! { <Overview course /> }.into_any(),
            (_, Screen::Page(CoursePage::End)) => view! { <Ending course /> }.into_any(),
            (_, Screen::Page(CoursePage::HandIn)) => view! { <HandInPage course /> }.into_any(),
            (_, Screen::Page(CoursePage::Write)) => view! { <WritingPage /> }.into_any(),
            (_, Screen::Page(CoursePage::Mark)) => view! { <MarksPage course /> }.into_any(),
        }
    };
    // Each screen starts afresh, with none of the last one's state.
    let key = move || [format!("{:?}", (lesson_flow.screen_id.get(), current_course.missing.get()))];
    view! { <For each=key key=Clone::clone children=move |_| screen() /> }
}

#[component]
fn MissingCourse(missing: CourseMissing) -> impl IntoView {
    let Store { current, navigation, content, courses, .. } = *store();
    let CourseMissing::Failed(cause) = missing else {
        return view! { <p class="faint" role="status">"Opening the course…"</p> }.into_any();
    };
    let try_again = move || {
        courses.fetched.write().clear();
        navigation.open(current.experiment.get_untracked());
    };
    view! {
        <section class="card ending" aria-label="Course">
            <h2>"The course did not open"</h2>
            <p role="alert">{cause}</p>
            <div class="toolbar">
                <Button on_press=try_again>"Try again"</Button>
                <Link class="button" to=content.course.link_to(CoursePage::Overview)>"NDRange Lab's own lessons"</Link>
            </div>
        </section>
    }
    .into_any()
}
