//! Saves the buffer in view as a picture or as numbers.

use js_sys::{Array, Uint8Array};
use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_experiment::MAX_DATA_ELEMENTS;
use ndrange_export::{npy, table_rows};
use ndrange_values::Values;

use super::buffer_picture::Drawn;
use crate::ui::browser::files::{download, png_of};
use crate::ui::browser::timing::sleep;
use crate::ui::state::Shared;
use crate::ui::widgets::{Button, Menu};

const NUMBERS_AT_ONCE: u32 = 1 << 16;
/// Browsers make no canvas with a longer side.
const LONGEST_SIDE: u32 = 16_384;

#[derive(Clone)]
pub struct InView {
    pub name: String,
    pub values: Values,
    /// As NumPy would have it.
    pub shape: Vec<u32>,
    pub drawn: Shared<Drawn>,
}

async fn parts(InView { values, shape, drawn, .. }: &InView, ending: &str) -> Result<Array, &'static str> {
    let cells = drawn.values.element_count();
    match ending {
        "npy" => Ok(Array::of1(&Uint8Array::from(&npy(values, shape)[..]))),
        "png" if drawn.columns.max(cells.div_ceil(drawn.columns)) > LONGEST_SIDE => {
            Err("A PNG can be at most 16,384 pixels wide and high. Change the width.")
        }
        "png" => Ok(Array::of1(
            &png_of(&drawn.colours(), drawn.columns).await.ok_or("The browser would not make the picture.")?,
        )),
        _ if u64::from(values.element_count()) > 4 * MAX_DATA_ELEMENTS => {
            Err("That is too many numbers for a CSV. Save them as .npy.")
        }
        _ => {
            let parts = Array::new();
            let rows = NUMBERS_AT_ONCE.div_ceil(shape[1..].iter().product());
            for start in (0..shape[0]).step_by(rows as usize) {
                parts.push(&table_rows(values, shape, start, rows).into());
                sleep(0).await;
            }
            Ok(parts)
        }
    }
}

#[component]
pub fn SaveMenu(#[prop(into)] in_view: Signal<Option<InView>>) -> impl IntoView {
    let complaint = RwSignal::new("");
    let save = move |ending: &'static str| {
        let Some(own) = in_view.get_untracked() else { return };
        spawn_local(async move {
            let saved = parts(&own, ending).await.and_then(|parts| {
                download(&format!("{}.{ending}", own.name), &parts).map_err(|_| "The browser would not save the file.")
            });
            complaint.try_set(saved.err().unwrap_or_default());
        });
    };
    view! {
        <Menu label="Save" text="Save" class="quiet drops">
            <Button on_press=move || save("png")>"Picture (PNG)"</Button>
            <Button on_press=move || save("csv")>"Table (CSV)"</Button>
            <Button on_press=move || save("npy")>"NumPy array (.npy)"</Button>
        </Menu>
        <span class="wrong" role="alert">{complaint}</span>
    }
}
