//! News that holds in every place: no GPU, work that is not being saved, and links that were not wholly understood.

use leptos::prelude::*;
use ndrange_course::{Content, CoursePage, Mistake};
use ndrange_experiment::{Key, View};
use ndrange_text::quoted;

use crate::ui::hardware::Advice;
use crate::ui::sharing::{Export, ExportButtons};
use crate::ui::state::{Saving, Store, store};
use crate::ui::widgets::Button;

const NO_COPY: &str = "This kernel was too large for a link, and this browser has no copy of it. \
    Its owner can send it as a file, from Share.";
const DEVICE_REPLACED: &str = "The GPU device was lost, as can happen in a background tab. \
    The page got a new one and ran the launch again.";

#[component]
pub fn Banners() -> impl IntoView {
    let store = store();
    let Store { current, connection, saved_kernels, saved_progress, saved_devices, courses, .. } = *store;
    let dismissed = RwSignal::new(None);
    // Your GPU says it in full, and a lecture or a frame has no room for it.
    let trouble = move || {
        connection.trouble().filter(|trouble| {
            dismissed.read().as_ref() != Some(trouble)
                && current.view.get() == View::Explore
                && current.mode.get().is_none()
        })
    };
    let is_not_saving = move || {
        saved_progress.has_failed.get()
            || saved_devices.has_failed.get()
            || !courses.unsaved.read().is_empty()
            || saved_kernels.unsaved.read().values().any(|saving| *saving == Saving::Failed)
    };
    view! {
        <div class="banners" role="status" aria-label="Notices">
            <Show when=move || trouble().is_some()>
                <p class="banner">
                    <span>{move || trouble().map(|trouble| view! { <Advice trouble /> })}</span>
                    <Button class="quiet" label="Dismiss" on_press=move || dismissed.set(trouble())>"×"</Button>
                </p>
            </Show>
            <Show when=is_not_saving>
                <p class="banner">
                    <span>
                        <b>"This browser is not saving your work. "</b>
                        "Its storage is full or blocked, or holds work of a later release. What you do lasts until \
                         this tab closes, unless you save it as a file. "
                    </span>
                    <ExportButtons exports=&[Export::Workbook] />
                </p>
            </Show>
            <For
                each=move || notices(store)
                key=Clone::clone
                children=|notice| view! { <p class="banner">{notice}</p> }
            />
        </div>
    }
}

fn notices(Store { current, current_course, connection, content, notice, .. }: &Store) -> Vec<String> {
    // Learn says why a course is not there, and its lessons are then missing for that reason alone.
    if current_course.missing.read().is_some() {
        return Vec::new();
    }
    let mut notices = current.reading().notices.clone();
    let course = current_course.course.get();
    let exercise = current.text(Key::Exercise);
    if let Some(notice) = notice.get() {
        notices.push(notice);
    }
    if !exercise.is_empty() && course.exercise(&exercise).is_none() {
        notices.push(format!("There is no exercise called {}.", quoted(&exercise)));
    }
    if CoursePage::of(&current.experiment.read()) != CoursePage::Write
        && let Some(mistake) = first_of(&course.mistakes, "This course")
    {
        notices.push(mistake);
    }
    if !current.text(Key::Saved).is_empty() {
        notices.push(NO_COPY.into());
    }
    if connection.replaced.get() && connection.adapter().is_some() {
        notices.push(DEVICE_REPLACED.into());
    }
    if let Some(trouble) = content_trouble(content) {
        notices.push(trouble);
    }
    notices
}

fn content_trouble(content: &Content) -> Option<String> {
    if content.course.chapters.is_empty() && content.gallery.is_empty() && content.mistakes.is_empty() {
        return Some("The lessons, exercises and gallery did not load. Check the connection, then reload.".into());
    }
    first_of(&content.mistakes, "This site's content")
}

fn first_of(mistakes: &[Mistake], whose: &str) -> Option<String> {
    match mistakes {
        [] => None,
        [only] => Some(format!("{whose} has a mistake, in {only}")),
        [first, ..] => Some(format!("{whose} has {} mistakes. The first is in {first}", mistakes.len())),
    }
}
