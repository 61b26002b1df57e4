//! Opens the files that were chosen or dropped. One that cannot be opened changes nothing.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::{CoursePage, MAX_COURSE_BYTES, is_course};
use ndrange_experiment::{Key, View};
use ndrange_saved::{CourseOrigin, SavedFile};
use ndrange_source::{Headers, MAX_HEADERS, MAX_SOURCE_BYTES, included_path};
use ndrange_teaching::is_hand_in;
use ndrange_text::{counted, is_zip_name, looks_like_table, sort_by_key};
use web_sys::File;

use super::backup::read_large_backup;
use super::dropped_data::open_data;
use crate::ui::browser::files::{MAX_FILE_BYTES, read_text};
use crate::ui::state::{COURSE_TOO_LONG, Dialog, Screen, Store, is_data};
use crate::ui::teach::open_hand_ins;

const HEADER_ENDINGS: [&str; 6] = [".h", ".hpp", ".cuh", ".clh", ".inc", ".inl"];
pub const TOO_LONG: &str =
    "This is longer than the page's limit of 1 MiB of text. Give it only the kernel, or the part around the launch.";

const KERNEL_FIRST: &str = "Open the kernel first, and then its pictures or tables.";

/// A kernel may come with its headers. Headers by themselves join the kernel on screen, as does a picture or a table.
pub fn open_files(store: &'static Store, files: Vec<File>) {
    spawn_local(async move {
        let is_marking = untrack(|| {
            store.current.view.get() == View::Learn && store.lesson_flow.screen() == Screen::Page(CoursePage::Mark)
        });
        // Only a class comes as a zip or in folders.
        let is_class = files.iter().any(|file| is_zip_name(&file.name()) || file.name().contains('/'));
        if is_class || (is_marking && store.dialog.get_untracked().is_none()) {
            open_hand_ins(store, files, is_marking).await.unwrap_or_else(|cause| refuse(store, &cause));
            return;
        }
        let (mut data, texts): (Vec<_>, Vec<_>) = files.iter().cloned().partition(is_data);
        let mut read = Vec::new();
        let mut tables = Vec::new();
        for file in texts.iter().take(MAX_HEADERS + 2) {
            match text_in(store, file).await {
                Ok(text) if is_hand_in(&text) => {
                    open_hand_ins(store, files, is_marking).await.unwrap_or_else(|cause| refuse(store, &cause));
                    return;
                }
                Ok(text) if looks_like_table(&text) && !is_included_file(store, file) => {
                    tables.push((file.clone(), text));
                }
                text => read.push(text.map(|text| (file.name(), text))),
            }
        }
        // Beside a kernel, rows of numbers may be something that it includes.
        if read.is_empty() {
            data.extend(tables.into_iter().map(|(file, _)| file));
        } else {
            read.extend(tables.into_iter().map(|(file, text)| Ok((file.name(), text))));
        }
        match (read.into_iter().collect::<Result<Vec<_>, _>>(), &data[..]) {
            (Err(cause), _) => refuse(store, &cause),
            (Ok(read), []) => untrack(|| open_texts(store, read)),
            (Ok(read), _) if read.is_empty() => {
                open_data(store, data).await.unwrap_or_else(|cause| refuse(store, cause));
            }
            _ => refuse(store, KERNEL_FIRST),
        }
    });
}

/// A header may be nothing but the numbers of an array.
fn is_included_file(store: &Store, file: &File) -> bool {
    let name = file.name();
    let on_screen = untrack(|| store.current.source() + &store.current.text(Key::Files));
    on_screen.lines().filter_map(included_path).any(|path| path.ends_with(&name))
        || HEADER_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Only a file that the page saved may be past the limit.
async fn text_in(store: &Store, file: &File) -> Result<String, String> {
    if file.size() <= MAX_FILE_BYTES {
        return read_text(file).await;
    }
    store.dialog.set(Some(Dialog::Open));
    store.file_news.set(Some(Ok(format!("Reading {}…", file.name()))));
    read_large_backup(store, file).await
}

fn refuse(store: &Store, cause: &str) {
    store.dialog.set(Some(Dialog::Open));
    store.file_news.set(Some(Err(cause.into())));
}

/// Each file is its name and its text.
fn open_texts(store: &'static Store, files: Vec<(String, String)>) {
    let Store { current, autosave, edits, .. } = *store;
    let on_screen = current.source() + &current.text(Key::Files);
    let is_included = |name: &str, text: &str| text.lines().any(|line| line.contains("include") && line.contains(name));
    let is_header = |name: &str| {
        HEADER_ENDINGS.iter().any(|ending| name.ends_with(ending))
            || files.iter().any(|(other, text)| other != name && is_included(name, text))
            || is_included(&format!("{name}\""), &on_screen)
    };
    let (new_headers, mut others): (Vec<_>, Vec<_>) = files.iter().cloned().partition(|(name, _)| is_header(name));
    // A file with a kernel in it comes first.
    sort_by_key(&mut others, |(_, text)| {
        !["kernel void", "__global__", "@compute"].iter().any(|mark| text.contains(mark))
    });
    let joins = others.is_empty() && current.experiment.read().has_source() && current.view.get() == View::Code;
    let mut headers = if joins { current.headers.get() } else { Headers::default() };
    headers.0.extend(new_headers.iter().cloned());
    let Some((name, text)) = others.into_iter().chain(new_headers).next() else { return };
    let header_bytes: usize = headers.0.values().map(String::len).sum();
    if headers.0.values().any(|text| text.contains('\0')) {
        refuse(store, "A header is not text.");
    } else if headers.0.len() > MAX_HEADERS || header_bytes > MAX_SOURCE_BYTES {
        refuse(store, "The page takes up to 64 headers, with 1 MiB of text in all.");
    } else if joins {
        store.dialog.set(None);
        // A header that is replaced stays saved with the kernel as it was.
        if current.headers.read().0.iter().any(|(name, text)| headers.0[name] != *text) {
            autosave.detach();
        }
        edits.change(true, |experiment| experiment.set_headers(&headers));
    } else {
        headers.0.remove(&name);
        store.paste.headers.set_value(headers);
        store.dialog.set(Some(Dialog::Open));
        open_text(store, text);
    }
}

/// Opens a file that the page saved at once, and puts any other text into the box.
pub fn open_text(store: &'static Store, text: String) {
    let news = match SavedFile::read(&text) {
        Some(file) => file.map(|file| open_saved(store, file)),
        None if text.contains('\0') => Err("This file is not text.".into()),
        None if text.trim().is_empty() => Err("This file is empty.".into()),
        None if is_course(&text) => open_course(store, &text).map(|()| None),
        None if text.len() > MAX_SOURCE_BYTES => Err(TOO_LONG.into()),
        None => {
            store.paste.text.set(text);
            Ok(None)
        }
    };
    store.file_news.set(news.transpose());
}

/// In the editor it stays in the editor.
pub fn open_course(
    Store { navigation, courses, lesson_flow, dialog, .. }: &'static Store,
    text: &str,
) -> Result<(), String> {
    if text.len() > MAX_COURSE_BYTES {
        return Err(COURSE_TOO_LONG.into());
    }
    let saved = courses.import(CourseOrigin::Here, text);
    let page = match untrack(|| lesson_flow.screen()) {
        Screen::Page(page @ (CoursePage::Write | CoursePage::Mark)) => page,
        _ => CoursePage::Overview,
    };
    navigation.open(courses.read(&saved.file, saved.keys()).link_to(page));
    dialog.set(None);
    Ok(())
}

/// Gives the news to show, if the dialog stays open.
pub fn open_saved(store: &'static Store, file: SavedFile) -> Option<String> {
    let Store { edits, navigation, dialog, .. } = store;
    match file {
        SavedFile::Experiment(experiment) => {
            let has_source = experiment.has_source();
            navigation.open(experiment);
            if has_source {
                edits.save_now();
            }
            dialog.set(None);
            None
        }
        SavedFile::Workbook(workbook) => {
            let answers = workbook.kernels.iter().filter(|kernel| kernel.exercise().is_some()).count() as u32;
            let kernels = counted(workbook.kernels.len() as u32 - answers, "kernel");
            let answers = counted(answers, "answer");
            store.import(workbook);
            Some(format!(
                "This browser now has the file's {kernels}, {answers} and progress, beside what it had before."
            ))
        }
    }
}
