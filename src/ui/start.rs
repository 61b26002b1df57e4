//! Loads the content and the saved work, and puts the page together.

use std::collections::BTreeMap;

use futures::future::join;
use leptos::prelude::*;
use ndrange_course::Content;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::browser::boot;
use super::sharing::expose_to_scripts;
use super::shell::Page;
use super::state::{Store, stored_kernels};

pub fn start() {
    std::panic::set_hook(Box::new(|panic| {
        boot::fail(&format!("The page hit a fault of its own. Reload; the link keeps your experiment. ({panic})"));
    }));
    spawn_local(async {
        let (files, kernels) = join(content_files(), stored_kernels()).await;
        let content = Content::read(&files.unwrap_or_default());
        mount_to_body(move || {
            let store = Store::start(content, kernels);
            provide_context(store);
            expose_to_scripts(store);
            view! { <Page /> }
        });
        boot::show_page();
    });
}

/// Explore works without them, and a banner says what is missing.
async fn content_files() -> Option<BTreeMap<String, String>> {
    serde_json::from_str(&JsFuture::from(boot::load_content()).await.ok()?.as_string()?).ok()
}
