//! Chooses the screen of the path that the experiment names.

use leptos::prelude::*;
use ndrange_lab_core::content::Activity;

use super::exercise::ExerciseScreen;
use super::overview::{Ending, Overview};
use super::step::StepScreen;
use crate::ui::state::store;

#[component]
pub fn Learn() -> impl IntoView {
    let course = store().course;
    let screen = Memo::new(move |_| (course.activity.get(), course.is_at_ending()));
    // Each screen starts afresh, with none of the last one's state.
    view! {
        <For each=move || [screen.get()] key=|screen| format!("{screen:?}") let:screen>
            {match screen {
                (Some(Activity::Step(place)), _) => view! { <StepScreen place /> }.into_any(),
                (Some(Activity::Exercise(place)), _) => view! { <ExerciseScreen place /> }.into_any(),
                (None, true) => view! { <Ending /> }.into_any(),
                (None, false) => view! { <Overview /> }.into_any(),
            }}
        </For>
    }
}
