//! Fetching a text from the page's own site.

use leptos::prelude::window;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, RequestCache, RequestInit, RequestMode, Response, Url};

use super::dom::page_address;
use super::files::{MAX_FILE_BYTES, text_of};

const LOST: &str = "did not arrive. Check the connection";

/// The error continues a sentence that names the address.
pub async fn fetch_text(address: &str) -> Result<String, String> {
    let url = Url::new_with_base(address, &page_address()).map_err(|_| "is not an address")?;
    if Ok(url.origin()) != window().location().origin() {
        return Err(
            "is on another site, and this page asks none for anything. Download the file, and drop it here".into()
        );
    }
    let options = RequestInit::new();

    options.set_mode(RequestMode::SameOrigin);
    options.set_cache(RequestCache::NoCache);
    let fetched = window().fetch_with_str_and_init(&url.href(), &options);
    let response: Response = JsFuture::from(fetched).await.map_err(|_| LOST)?.unchecked_into();
    if !response.ok() {
        return Err(format!("is not on this site, which answers with error {}", response.status()));
    }
    let body: Blob = JsFuture::from(response.blob().map_err(|_| LOST)?).await.map_err(|_| LOST)?.unchecked_into();
    if body.size() > MAX_FILE_BYTES {
        return Err("is too large".into());
    }
    Ok(text_of(&body).await.ok_or(LOST)?)
}
