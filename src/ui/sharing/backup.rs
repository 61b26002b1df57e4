//! "All my work" as a file. It may be larger than the page's memory, so it is handled one kernel at a time.

use js_sys::Array;
use leptos::prelude::*;
use ndrange_saved::Workbook;
use web_sys::{Blob, File};

use crate::ui::browser::files::{FILE_TOO_LARGE, UNREADABLE_FILE, bytes_of};
use crate::ui::state::Store;

/// A file is read in pieces of this size.
const PIECE_BYTES: f64 = (8 << 20) as f64;
/// All that is left once the data is taken out, with the line that is being read, may be no longer.
const MOST_BYTES_HELD: usize = 256 << 20;
const NO_ROOM: &str = "The browser has no room for the pictures and tables in this file, so nothing was added.";

/// The parts of the file. Each kernel in it holds its own data.
pub async fn backup_parts(store: &Store) -> Result<Array, String> {
    let parts = Array::new();
    for line in untrack(|| store.workbook()).text().split_inclusive('\n') {
        let mut whole_line = line.to_owned();
        if let Some(kernel) = Workbook::kernel_on(line)
            && let Some(name) = kernel.stored_data()
        {
            // A kernel whose data is gone is still worth its text.
            let data = store.saved_kernels.data.load(name).await.unwrap_or_default();
            whole_line = Workbook::line_with(&kernel.with_data(&data), line);
        }
        // The browser can move a blob out of memory, and a string it cannot.
        let part = Blob::new_with_str_sequence(&Array::of1(&whole_line.into()));
        parts.push(&part.map_err(|_| "The browser has no room for so large a file.")?.into());
    }
    Ok(parts)
}

/// The text of a large file that the page saved, with its kernels' data already stored apart.
pub async fn read_large_backup(store: &Store, file: &File) -> Result<String, String> {
    let mut text = String::new();
    let mut line = Vec::new();
    let mut start = 0.0;
    while start < file.size() {
        let piece = file.slice_with_f64_and_f64(start, start + PIECE_BYTES).map_err(|_| UNREADABLE_FILE)?;
        let bytes = bytes_of(&piece).await.ok_or(UNREADABLE_FILE)?.to_vec();
        if (start == 0.0 && !bytes.starts_with(b"{")) || text.len() + line.len() > MOST_BYTES_HELD {
            return Err(FILE_TOO_LARGE.into());
        }
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            line.extend_from_slice(part);
            if part.ends_with(b"\n") {
                text += &without_data(store, &String::from_utf8_lossy(&line)).await?;
                line.clear();
            }
        }
        start += PIECE_BYTES;
    }
    Ok(text + &String::from_utf8_lossy(&line))
}

async fn without_data(store: &Store, line: &str) -> Result<String, &'static str> {
    let Some(kernel) = Workbook::kernel_on(line) else { return Ok(line.into()) };
    let kernel = store.saved_kernels.with_large_data_apart(kernel);
    if let Some(name) = kernel.stored_data()
        && !store.saved_kernels.data.store(name).await
    {
        return Err(NO_ROOM);
    }
    Ok(Workbook::line_with(&kernel, line))
}
