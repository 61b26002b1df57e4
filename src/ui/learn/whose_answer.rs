//! Says so when the answer in the editor is not the visitor's own.

use leptos::prelude::*;
use ndrange_course::{Course, CoursePage};
use ndrange_experiment::Key;

use crate::ui::state::{NAMELESS, Store, store};
use crate::ui::widgets::{Button, Link};

#[component]
pub fn WhoseAnswer(course: &'static Course) -> impl IntoView {
    let Store { current, source_edits, .. } = *store();
    let owner = Memo::new(move |_| current.text(Key::AnswerOf));
    move || match owner.get().as_str() {
        "" => ().into_any(),
        NAMELESS => view! {
            <p class="hint">
                "This answer came in a link, so it does not count as yours. "
                <Button class="link" on_press=move || source_edits.adopt_answer()>"Make it my answer"</Button>
            </p>
        }
        .into_any(),
        student => view! {
            <p class="hint">
                "This is the answer of " <b>{student.to_owned()}</b> ". "
                <Link to=course.link_to(CoursePage::Mark)>"Back to the marks"</Link>
            </p>
        }
        .into_any(),
    }
}
