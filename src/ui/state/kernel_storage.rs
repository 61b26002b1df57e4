//! Where saved kernels lie. Each edit goes to `localStorage` at once, and a long kernel moves on to IndexedDB.

use ndrange_saved::SavedKernel;

use crate::ui::browser::storage::{self, Database};

const KEY_PREFIX: &str = "ndrange-lab.kernel.";
/// A kernel of this size moves to IndexedDB, and data of this size is stored apart.
pub const LARGE_BYTES: usize = 32_000;

fn key_of(id: &str) -> String {
    format!("{KEY_PREFIX}{id}")
}

/// Every stored text, with the newer copy of a kernel last. The error has those that could be read.
async fn stored_texts() -> Result<Vec<String>, Vec<String>> {
    // Another tab may move a kernel meanwhile, so `localStorage` is read before IndexedDB and after it.
    let before = storage::starting_with(KEY_PREFIX);
    if !storage::has_large() {
        return Ok(before);
    }
    let large = Database::KERNELS.all().await;
    let after = storage::starting_with(KEY_PREFIX);
    let Ok(mut texts) = large else { return Err(after) };
    texts.extend(before.into_iter().filter(|text| text.len() >= LARGE_BYTES && !after.contains(text)));
    texts.extend(after);
    Ok(texts)
}

/// The one that was edited last comes first.
pub async fn stored_kernels() -> Vec<SavedKernel> {
    let mut kernels = Vec::new();
    for text in stored_texts().await.unwrap_or_else(|texts| texts) {
        if let Some(kernel) = SavedKernel::read(&text) {
            insert_by_time(&mut kernels, kernel);
        }
    }
    kernels
}

/// Keeps the latest first. It does nothing if the list has a later version of it.
pub fn insert_by_time(kernels: &mut Vec<SavedKernel>, kernel: SavedKernel) {
    kernels.retain(|saved| saved.id != kernel.id || saved.edited > kernel.edited);
    if kernels.iter().all(|saved| saved.id != kernel.id) {
        kernels.insert(kernels.partition_point(|saved| saved.edited > kernel.edited), kernel);
    }
}

/// The kernel as some tab last wrote it, unless it has moved on.
pub fn last_written(id: &str) -> Option<SavedKernel> {
    SavedKernel::read(&storage::get(&key_of(id))?)
}

/// Whether there was room.
pub fn write_now(id: &str, text: &str) -> bool {
    storage::set(&key_of(id), text)
}

/// Frees `localStorage` of a kernel, and says whether IndexedDB took it.
pub async fn move_on(kernel: &SavedKernel) -> bool {
    let key = key_of(&kernel.id);
    let is_moved = Database::KERNELS.set(&key, Some(&kernel.text())).await.is_ok();
    if is_moved && last_written(&kernel.id).is_some_and(|last| last.edited < kernel.edited || last == *kernel) {
        storage::remove(&key);
    }
    is_moved
}

pub fn remove_now(id: &str) {
    storage::remove(&key_of(id));
}

pub async fn remove_moved_copy(id: &str) {
    let key = key_of(id);
    if storage::has_large() && Database::KERNELS.keys().await.is_ok_and(|keys| keys.contains(&key)) {
        let _ = Database::KERNELS.set(&key, None).await;
    }
}

/// Removes the data that no kernel names. A text that this release cannot read still counts.
pub async fn remove_unused_data() {
    if !storage::has_large() {
        return;
    }
    // A kernel is written before its data, so the names are read before the kernels.
    let Ok(names) = Database::DATA.keys().await else { return };
    let Ok(texts) = stored_texts().await else { return };
    for name in names {
        if !texts.iter().any(|text| text.contains(&name)) {
            let _ = Database::DATA.set(&name, None).await;
        }
    }
}
