//! Texts that the browser keeps. `localStorage` writes at once but holds little, so large texts go to IndexedDB.

use js_sys::{Array, Promise};
use leptos::prelude::window;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{IdbDatabase, IdbObjectStore, IdbRequest, IdbTransactionMode, Storage};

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

/// Frames share a tab's storage, so only the page that fills the tab uses it.
fn of_tab() -> Option<Storage> {
    let fills_tab = window().top().ok()? == Some(window());
    if fills_tab { window().session_storage().ok()? } else { None }
}

/// A text that lasts through reloads, until the tab closes.
pub fn get_for_tab(key: &str) -> Option<String> {
    of_tab()?.get_item(key).ok()?
}

pub fn set_for_tab(key: &str, text: &str) {
    // An old text must not pass for the one that did not fit.
    if let Some(storage) = of_tab()
        && storage.set_item(key, text).is_err()
    {
        let _ = storage.remove_item(key);
    }
}

pub fn has_large() -> bool {
    get(LARGE_WRITES).is_some()
}

/// An IndexedDB database of texts.
#[derive(Clone, Copy)]
pub struct Database(&'static str);

impl Database {
    /// Kernels that are too long to stay in `localStorage`. They are all read at the start.
    pub const KERNELS: Self = Self("ndrange-lab");
    /// Pictures and tables. One is read only when its kernel is opened.
    pub const DATA: Self = Self("ndrange-lab-data");
    /// The files that a teacher has dropped to be marked, under the name of their course.
    pub const CLASSES: Self = Self("ndrange-lab-classes");

    pub async fn all(self) -> Result<Vec<String>, JsValue> {
        self.list(IdbObjectStore::get_all).await
    }

    pub async fn keys(self) -> Result<Vec<String>, JsValue> {
        self.list(IdbObjectStore::get_all_keys).await
    }

    async fn list(self, ask: fn(&IdbObjectStore) -> Result<IdbRequest, JsValue>) -> Result<Vec<String>, JsValue> {
        let texts = result_of(&ask(&open_store(self, IdbTransactionMode::Readonly).await?)?).await?;
        Ok(Array::from(&texts).iter().filter_map(|text| text.as_string()).collect())
    }

    pub async fn get(self, key: &str) -> Option<String> {
        let store = open_store(self, IdbTransactionMode::Readonly).await.ok()?;
        result_of(&store.get(&key.into()).ok()?).await.ok()?.as_string()
    }

    /// `None` removes the text.
    pub async fn set(self, key: &str, text: Option<&str>) -> Result<(), JsValue> {
        if !has_large() {
            announce_large_write()?;
        }
        let store = open_store(self, IdbTransactionMode::Readwrite).await?;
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
}

fn announce_large_write() -> Result<(), JsValue> {
    if set(LARGE_WRITES, &js_sys::Math::random().to_string()) { Ok(()) } else { Err(JsValue::NULL) }
}

/// IndexedDB is driven by hand, because the smallest library for it adds 4 kB to the gzipped page.
async fn open_store(Database(name): Database, mode: IdbTransactionMode) -> Result<IdbObjectStore, JsValue> {
    let request = window().indexed_db()?.ok_or(JsValue::NULL)?.open_with_u32(name, 1)?;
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
