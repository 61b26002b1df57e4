//! Texts that the browser keeps. `localStorage` writes at once but holds little, so large texts go to IndexedDB.

use js_sys::{Array, Promise};
use leptos::prelude::window;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{IdbDatabase, IdbObjectStore, IdbRequest, IdbTransactionMode, Storage};

const DATABASE: &str = "ndrange-lab";
const TEXTS: &str = "texts";
/// It is there once IndexedDB is in use, and changes after each write to it, so that other tabs hear of those too.
const LARGE_WRITES: &str = "ndrange-lab.large";

fn local() -> Option<Storage> {
    window().local_storage().ok()?
}

pub fn get(key: &str) -> Option<String> {
    local()?.get_item(key).ok()?
}

/// Whether it was kept.
pub fn set(key: &str, text: &str) -> bool {
    local().is_some_and(|storage| storage.set_item(key, text).is_ok())
}

pub fn remove(key: &str) {
    if let Some(storage) = local() {
        let _ = storage.remove_item(key);
    }
}

pub fn starting_with(prefix: &str) -> Vec<String> {
    let Some(storage) = local() else { return Vec::new() };
    let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
    keys.filter(|key| key.starts_with(prefix)).filter_map(|key| get(&key)).collect()
}

pub fn has_large() -> bool {
    get(LARGE_WRITES).is_some()
}

pub async fn all_large() -> Result<Vec<String>, JsValue> {
    let store = open_store(IdbTransactionMode::Readonly).await?;
    let texts = result_of(&store.get_all()?).await?;
    Ok(Array::from(&texts).iter().filter_map(|text| text.as_string()).collect())
}

/// `None` removes the text.
pub async fn set_large(key: &str, text: Option<&str>) -> Result<(), JsValue> {
    if !has_large() {
        announce_large_write()?;
    }
    let store = open_store(IdbTransactionMode::Readwrite).await?;
    match text {
        Some(text) => store.put_with_key(&text.into(), &key.into())?,
        None => store.delete(&key.into())?,
    };
    let transaction = store.transaction();
    let committed = Promise::new(&mut |resolve, reject| {
        transaction.set_oncomplete(Some(&resolve));
        transaction.set_onabort(Some(&reject));
    });
    JsFuture::from(committed).await?;
    announce_large_write()
}

fn announce_large_write() -> Result<(), JsValue> {
    if set(LARGE_WRITES, &js_sys::Math::random().to_string()) { Ok(()) } else { Err(JsValue::NULL) }
}

/// IndexedDB is driven by hand, because the smallest library for it adds 4 kB to the gzipped page.
async fn open_store(mode: IdbTransactionMode) -> Result<IdbObjectStore, JsValue> {
    let request = window().indexed_db()?.ok_or(JsValue::NULL)?.open_with_u32(DATABASE, 1)?;
    let opening = request.clone();
    let create = move || {
        if let Ok(database) = opening.result() {
            let _ = IdbDatabase::from(database).create_object_store(TEXTS);
        }
    };
    request.set_onupgradeneeded(Some(Closure::once_into_js(create).unchecked_ref()));
    let database = IdbDatabase::from(result_of(&request).await?);
    let store = database.transaction_with_str_and_mode(TEXTS, mode)?.object_store(TEXTS);
    // The connection lasts until its transaction has ended.
    database.close();
    store
}

async fn result_of(request: &IdbRequest) -> Result<JsValue, JsValue> {
    let done = Promise::new(&mut |resolve, reject| {
        request.set_onsuccess(Some(&resolve));
        request.set_onerror(Some(&reject));
    });
    JsFuture::from(done).await?;
    request.result()
}
