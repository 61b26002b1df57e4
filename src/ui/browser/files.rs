//! Reading a visitor's file, and handing them one.

use js_sys::{Array, Promise, Uint8Array};
use leptos::prelude::document;
use ndrange_text::{file_stem, is_hidden};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, Event, File, FileList, FileReader, HtmlAnchorElement, HtmlCanvasElement, Url};

use super::boot::files_of_event;
use super::timing::after;

pub const MAX_FILE_BYTES: f64 = (64 << 20) as f64;
pub const FILE_TOO_LARGE: &str = "This file is larger than the page's limit of 64 MiB.";
pub const UNREADABLE_FILE: &str = "The browser could not read this file.";
/// The browser has this long to start saving a file.
const DOWNLOAD_MS: u64 = 60_000;

/// A `FileReader` honours a byte-order mark, and otherwise reads UTF-8.
pub async fn text_of(file: &Blob) -> Option<String> {
    let reader = FileReader::new().ok()?;
    let ended = Promise::new(&mut |resolve, _| reader.set_onloadend(Some(&resolve)));
    reader.read_as_text(file).ok()?;
    JsFuture::from(ended).await.ok()?;
    reader.result().ok()?.as_string()
}

/// The error is a sentence for the visitor.
pub async fn read_text(file: &File) -> Result<String, String> {
    if file.size() > MAX_FILE_BYTES {
        return Err(FILE_TOO_LARGE.into());
    }
    Ok(text_of(file).await.ok_or(UNREADABLE_FILE)?)
}

/// `None` if the browser refuses.
pub fn file_of(name: &str, bytes: &[u8]) -> Option<File> {
    File::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)), name).ok()
}

/// What was dropped or chosen. A file within a folder is named by its path.
pub fn files_in(event: &Event) -> impl Future<Output = Vec<File>> + use<> {
    // A drop gives up its files only while its event is being handled.
    let listing = JsFuture::from(files_of_event(event));
    async move {
        let files = listing.await.map(|files| Array::from(&files)).unwrap_or_default();
        let files = files.into_iter().map(JsCast::unchecked_into::<File>);
        files.filter(|file| !file.name().contains('/') || !is_hidden(&file.name())).collect()
    }
}

pub fn listed(files: Option<FileList>) -> Vec<File> {
    let Some(files) = files else { return Vec::new() };
    (0..files.length()).filter_map(|index| files.get(index)).collect()
}

pub async fn bytes_of(blob: &Blob) -> Option<Uint8Array> {
    Some(Uint8Array::new(&JsFuture::from(blob.array_buffer()).await.ok()?))
}

/// It gives `null` if the browser cannot encode the canvas.
pub async fn png_of_canvas(canvas: &HtmlCanvasElement) -> Option<JsValue> {
    let blob = Promise::new(&mut |resolve, _| {
        let _ = canvas.to_blob(&resolve);
    });
    JsFuture::from(blob).await.ok()
}

/// `parts` are strings, blobs or typed arrays.
pub fn download(name: &str, parts: &Array) -> Result<(), JsValue> {
    let options = BlobPropertyBag::new();
    options.set_type("application/octet-stream");
    let address = Url::create_object_url_with_blob(&Blob::new_with_blob_sequence_and_options(parts, &options)?)?;
    let anchor: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    anchor.set_href(&address);
    anchor.set_download(name);
    anchor.click();
    after(DOWNLOAD_MS, move || {
        let _ = Url::revoke_object_url(&address);
    });
    Ok(())
}

/// Gives a sentence that says how it went.
pub fn save_parts(name: &str, parts: Result<Array, String>) -> Result<String, String> {
    download(name, &parts?).map_err(|_| "The browser would not save the file.")?;
    Ok(format!("Saved {name}."))
}

/// The file is named after `stem`, which may be any text.
pub fn save_text(stem: &str, ending: &str, text: Result<String, String>) -> Result<String, String> {
    save_parts(&format!("{}.{ending}", file_stem(stem)), text.map(|text| Array::of1(&text.into())))
}
