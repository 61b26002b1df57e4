//! Opens a file that was chosen or dropped. One that cannot be opened changes nothing.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_lab_core::saved::SavedFile;
use ndrange_text::counted;
use ndrange_trace::MAX_SOURCE_BYTES;
use web_sys::File;

use crate::ui::browser::files::text_of;
use crate::ui::state::{Dialog, Store};

const MAX_FILE_BYTES: f64 = (64 << 20) as f64;
pub const TOO_LONG: &str =
    "This is longer than the page's limit of 1 MiB of text. Give it only the kernel, or the part around the launch.";

pub fn open_file(store: &'static Store, file: File) {
    store.dialog.set(Some(Dialog::Open));
    store.file_news.set(None);
    spawn_local(async move {
        let text = match file.size() > MAX_FILE_BYTES {
            true => Err("This file is larger than the page's limit of 64 MiB."),
            false => text_of(&file).await.ok_or("The browser could not read this file."),
        };
        untrack(|| open_text(store, text));
    });
}

/// Opens a file that the page saved at once, and puts any other text into the box.
pub fn open_text(store: &'static Store, text: Result<String, &str>) {
    let news = text.map_err(String::from).and_then(|text| match SavedFile::read(&text) {
        Some(file) => Ok(open_saved(store, file?)),
        None if text.contains('\0') => Err("This file is not text.".into()),
        None if text.trim().is_empty() => Err("This file is empty.".into()),
        None if text.len() > MAX_SOURCE_BYTES => Err(TOO_LONG.into()),
        None => {
            store.pasted.set(text);
            Ok(None)
        }
    });
    store.file_news.set(news.transpose());
}

/// Gives the news to show, if the dialog stays open.
pub fn open_saved(Store { lab, shelf, ledger, dialog, .. }: &'static Store, file: SavedFile) -> Option<String> {
    match file {
        SavedFile::Experiment(experiment) => {
            let has_source = experiment.has_source();
            lab.open(experiment);
            if has_source {
                lab.keep();
            }
            dialog.set(None);
            None
        }
        SavedFile::Workbook(workbook) => {
            let answers = workbook.kernels.iter().filter(|kernel| kernel.exercise().is_some()).count() as u32;
            let [kernels, answers] =
                [counted(workbook.kernels.len() as u32 - answers, "kernel"), counted(answers, "answer")];
            ledger.take_in(shelf, workbook);
            Some(format!(
                "This browser now has the file's {kernels}, {answers} and progress, beside what it had before."
            ))
        }
    }
}
