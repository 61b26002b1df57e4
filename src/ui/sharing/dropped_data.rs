//! Gives pictures and tables that were dropped on the page to the inputs of the kernel on screen.

use leptos::prelude::*;
use ndrange_experiment::View;
use ndrange_text::sort_by_key;
use web_sys::File;

use crate::ui::browser::timing::until;
use crate::ui::state::{Store, Target, is_picture};

/// A picture that is dropped where no kernel could read it goes to this one of the gallery.
const KERNEL_FOR_PICTURES: &str = "blur";
const NO_INPUT: &str = "This file is data for a buffer. Open a kernel that reads one in Code, and drop the file there.";
const TOO_FEW_INPUTS: &str = "The kernel reads fewer buffers than there are files. Drop one file at a time.";
const FILTER_OPENED: &str = " The kernel before reads no buffer, so this is the gallery's Blur. Back returns to it.";

/// Each file gets an input of its own. One that is refused, or that raises a question, holds up the rest.
pub async fn open_data(store: &'static Store, mut files: Vec<File>) -> Result<(), &'static str> {
    let Store { current, run, navigation, data_files, .. } = *store;
    until(move || run.is_settled()).await;
    let has_kernel = current.experiment.read_untracked().has_source();
    let has_run_in_code = current.view.get_untracked() == View::Code && untrack(|| run.fresh_output()).is_some();
    let reads_nothing = has_run_in_code && inputs_for(store, &files[0]).is_empty();
    if is_picture(&files[0])
        && (!has_kernel || reads_nothing)
        && let Some(kernel) = store.content.gallery_kernel(KERNEL_FOR_PICTURES)
    {
        navigation.open(kernel.experiment.clone());
    }
    until(move || run.is_settled()).await;
    // No other file may take the input that one is named after.
    sort_by_key(&mut files, |file| !untrack(|| data_files.has_input_named_after(&file.name())));
    let mut filled = Vec::new();
    for (index, file) in files.iter().enumerate() {
        until(move || run.is_settled()).await;
        let mut inputs = inputs_for(store, file);
        inputs.retain(|input| !filled.contains(&input.slot));
        if inputs.len() < files.len() - index {
            return Err(if inputs.is_empty() { NO_INPUT } else { TOO_FEW_INPUTS });
        }
        store.dialog.set(None);
        filled.push(inputs[0].slot.clone());
        data_files.give_file_and_wait(inputs.remove(0), file.clone()).await;

        let mut news = data_files.news.write();
        let is_settled = matches!(&*news, Some(Ok(message)) if message.offers.is_empty());
        let Some(Ok(message) | Err(message)) = &mut *news else { break };
        if has_kernel && reads_nothing {
            message.text += FILTER_OPENED;
        }
        if !is_settled && let Some(next) = files.get(index + 1) {
            message.text += &format!(" Afterwards, drop {} again.", next.name());
            break;
        }
    }
    Ok(())
}

fn inputs_for(store: &Store, file: &File) -> Vec<Target> {
    untrack(|| if store.current.view.get() == View::Code { store.data_files.inputs_for(file) } else { Vec::new() })
}
