//! Guards the visitor's work against the browser, which may clear a site's storage or close a tab too soon.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen_futures::JsFuture;

use super::courses::Courses;
use super::saved_kernels::{SavedKernels, Saving};
use super::saved_progress::SavedProgress;
use crate::ui::browser::boot::keep_storage;

pub struct Safekeeping {
    /// Whether the browser was asked to keep the site's storage, and would not promise.
    pub is_refused: RwSignal<bool>,
}

impl Safekeeping {
    pub fn new(kernels: &'static SavedKernels, progress: &'static SavedProgress, courses: &'static Courses) -> Self {
        let is_refused = RwSignal::new(false);
        let has_asked = StoredValue::new(false);
        // Firefox puts the question to the visitor, so it waits until they have saved something.
        Effect::new(move |earlier: Option<()>| {
            kernels.unsaved.track();
            progress.steps.track();
            progress.work.track();
            courses.saved.track();
            if earlier.is_some() && !has_asked.get_value() {
                has_asked.set_value(true);
                spawn_local(async move {
                    is_refused.set(!JsFuture::from(keep_storage()).await.is_ok_and(|is_kept| is_kept.is_truthy()));
                });
            }
        });
        // The browser then asks before it leaves, for the moment that a large picture takes to be stored.
        window_event_listener_untyped("beforeunload", move |event| {
            if kernels.unsaved.read_untracked().values().any(|saving| *saving == Saving::UnderWay) {
                event.prevent_default();
            }
        });
        Self { is_refused }
    }
}
