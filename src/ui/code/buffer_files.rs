//! Saves the buffer in view as a picture or as numbers.

use js_sys::{Array, Uint8Array};
use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_experiment::MAX_DATA_ELEMENTS;
use ndrange_export::{npy, table_rows};
use ndrange_protocol::{Call, Reply};
use ndrange_values::Values;

use super::buffer_picture::Drawing;
use crate::ui::browser::files::download;
use crate::ui::browser::timing::sleep;
use crate::ui::state::{Shared, Store, store};
use crate::ui::widgets::{Button, Menu};

const NUMBERS_AT_ONCE: u32 = 1 << 16;
const MOST_CSV_ELEMENTS: u64 = 4 * MAX_DATA_ELEMENTS;
/// Many programs open no picture with a longer side.
const LONGEST_SIDE: u32 = 16_384;

#[derive(Clone)]
pub struct ShownBuffer {
    pub name: String,
    pub values: Values,
    /// As NumPy would have it.
    pub shape: Vec<u32>,
    pub drawing: Shared<Drawing>,
}

#[derive(Clone, Copy)]
enum Format {
    Png,
    Csv,
    Npy,
}

impl Format {
    fn ending(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Csv => "csv",
            Self::Npy => "npy",
        }
    }
}

async fn png_parts(store: &Store, drawing: &Drawing) -> Result<Array, &'static str> {
    let rows = drawing.values.element_count().div_ceil(drawing.columns);
    if drawing.columns.max(rows) > LONGEST_SIDE {
        return Err("A PNG can be at most 16,384 pixels wide and high. Change the width.");
    }
    let call = Call::WritePng(drawing.colours().into_flattened().into(), drawing.columns);
    let png_in = |reply| if let Reply::PngWritten(png) = reply { Some(png) } else { None };
    let png = store.workers.ask(call, png_in).await.map_err(|_| "The picture could not be made. Try again.")?;
    Ok(Array::of1(&Uint8Array::from(&png.to_vec()[..])))
}

/// It pauses between pieces, so that the tab stays alive.
async fn csv_parts(values: &Values, shape: &[u32]) -> Result<Array, &'static str> {
    if u64::from(values.element_count()) > MOST_CSV_ELEMENTS {
        return Err("That is too many numbers for a CSV. Save them as .npy.");
    }
    let parts = Array::new();
    let rows = NUMBERS_AT_ONCE.div_ceil(shape[1..].iter().product());
    for start in (0..shape[0]).step_by(rows as usize) {
        parts.push(&table_rows(values, shape, start, rows).into());
        sleep(0).await;
    }
    Ok(parts)
}

async fn save_as(
    store: &Store,
    ShownBuffer { name, values, shape, drawing }: &ShownBuffer,
    format: Format,
) -> Result<(), &'static str> {
    let parts = match format {
        Format::Png => png_parts(store, drawing).await?,
        Format::Csv => csv_parts(values, shape).await?,
        Format::Npy => Array::of1(&Uint8Array::from(&npy(values, shape)[..])),
    };
    download(&format!("{name}.{}", format.ending()), &parts).map_err(|_| "The browser would not save the file.")
}

#[component]
pub fn SaveMenu(#[prop(into)] shown_buffer: Signal<Option<ShownBuffer>>) -> impl IntoView {
    let store = store();
    let complaint = RwSignal::new("");
    let save = move |format: Format| {
        let Some(buffer) = shown_buffer.get_untracked() else { return };
        spawn_local(async move {
            let saved = save_as(store, &buffer, format).await;
            complaint.try_set(saved.err().unwrap_or_default());
        });
    };
    view! {
        <Menu label="Save" text="Save" class="quiet drops">
            <Button on_press=move || save(Format::Png)>"Picture (PNG)"</Button>
            <Button on_press=move || save(Format::Csv)>"Table (CSV)"</Button>
            <Button on_press=move || save(Format::Npy)>"NumPy array (.npy)"</Button>
        </Menu>
        <span class="wrong" role="alert">{complaint}</span>
    }
}
