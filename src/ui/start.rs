//! Loads the content, and puts the page together.

use std::collections::BTreeMap;

use leptos::mount::mount_to_body;
use ndrange_lab_core::content::Content;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::course::Course;
use super::lab::Lab;
use super::{browser, page, runner, script};

pub fn start() {
    std::panic::set_hook(Box::new(|panic| {
        browser::fail(&format!("The page hit a fault of its own. Reload; the link keeps your experiment. ({panic})"));
    }));
    spawn_local(async {
        let files = content_files().await.unwrap_or_default();
        // It is read once, and every view borrows from it for as long as the page is open.
        let content: &'static Content = Box::leak(Box::new(Content::read(&files)));
        mount_to_body(move || {
            let lab = Lab::new(content);
            lab.follow_address();
            lab.connection.connect();
            runner::start(lab);
            let course = Course::new(lab);
            script::expose(course);
            page::page(course)
        });
        browser::show_page();
    });
}

/// The explorer works without them, and a banner says what is missing.
async fn content_files() -> Option<BTreeMap<String, String>> {
    serde_wasm_bindgen::from_value(JsFuture::from(browser::load_content()).await.ok()?).ok()
}
