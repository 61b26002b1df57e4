//! CodeMirror as a component, through the adapter in `js/editor.js`, which loads when it is first needed.

use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_source::MAX_SOURCE_BYTES;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Element;

use crate::ui::browser::boot::load_editor;
use crate::ui::browser::json::plain;
use crate::ui::state::store;
use crate::ui::widgets::{Button, ReloadButton};

#[wasm_bindgen]
extern "C" {
    type Module;
    #[wasm_bindgen(method, js_name = createEditor)]
    fn create_editor(
        this: &Module,
        container: &Element,
        options: JsValue,
        on_cursor: JsValue,
        on_edit: JsValue,
        on_refusal: JsValue,
        on_chip: JsValue,
    ) -> Adapter;

    type Adapter;
    #[wasm_bindgen(method, js_name = setText)]
    fn set_text(this: &Adapter, text: &str);
    #[wasm_bindgen(method, js_name = setLabel)]
    fn set_label(this: &Adapter, label: &str);
    #[wasm_bindgen(method)]
    fn light(this: &Adapter, lines: &[u32]);
    #[wasm_bindgen(method, js_name = setRemarks)]
    fn set_remarks(this: &Adapter, remarks: JsValue);
    #[wasm_bindgen(method, js_name = setChips)]
    fn set_chips(this: &Adapter, chips: JsValue);
    #[wasm_bindgen(method)]
    fn destroy(this: &Adapter);
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Options {
    max_length: usize,
    is_course: bool,
    /// The name, the call and the help of each.
    builtins: Vec<[&'static str; 3]>,
}

/// A mark in the source. `label` stands at the end of its line, so that nothing needs hover.
#[derive(Clone, PartialEq, Serialize)]
pub struct Remark {
    pub severity: &'static str,
    pub line: u32,
    pub column: u32,
    pub label: &'static str,
    pub message: String,
}

/// A few words under a line, which can be pressed.
#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Chip {
    /// `None` if it belongs to another file than the editor's.
    pub line: Option<u32>,
    pub label: String,
    pub rating: &'static str,
    pub is_chosen: bool,
}

pub struct TextEdit {
    pub text: String,
    /// What is left of the old text, if the edit took most of it away.
    pub remains: Option<String>,
    /// Whether it is the editor's Undo or Redo.
    pub is_undo: bool,
}

#[component]
pub fn CodeMirror(
    #[prop(into)] label: Signal<String>,
    #[prop(into)] text: Signal<String>,
    /// They count from 1, and rise.
    #[prop(into)]
    lit_lines: Signal<Vec<u32>>,
    /// It is given the cursor's line, and the name that the cursor is in or after.
    #[prop(into)]
    on_cursor: Callback<(u32, String)>,
    /// It is given the new text, and whether that replaced all of the old. Without it the text is read-only.
    #[prop(optional, into)]
    on_edit: Option<Callback<TextEdit>>,
    #[prop(optional, into)] remarks: Signal<Vec<Remark>>,
    #[prop(optional, into)] chips: Signal<Vec<Chip>>,
    /// It is given the chip's index.
    #[prop(optional, into)]
    on_chip: Option<Callback<usize>>,
    /// Whether the text is a course's file, and not a kernel.
    #[prop(optional)]
    is_course: bool,
) -> impl IntoView {
    let container = NodeRef::<Div>::new();
    let adapter = RwSignal::new_local(None::<Adapter>);
    let has_failed = RwSignal::new(false);
    let has_refused = RwSignal::new(false);
    let builtins = &store().content.builtins;
    let create = move |module: Module, container: &Element| {
        let builtins = builtins.iter().map(|builtin| [&*builtin.name, &builtin.call, &builtin.help]).collect();
        let options = plain(&Options { max_length: MAX_SOURCE_BYTES, is_course, builtins });
        let on_cursor = Closure::<dyn Fn(u32, String)>::new(move |line, name| {
            on_cursor.try_run((line, name));
        });
        let on_edit = on_edit.map_or(JsValue::UNDEFINED, |on_edit| {
            Closure::<dyn Fn(String, Option<String>, bool)>::new(move |text, remains, is_undo| {
                has_refused.set(false);
                on_edit.run(TextEdit { text, remains, is_undo });
            })
            .into_js_value()
        });
        let on_refusal = Closure::<dyn Fn()>::new(move || has_refused.set(true));
        let on_chip = Closure::<dyn Fn(usize)>::new(move |index| {
            if let Some(on_chip) = on_chip {
                on_chip.run(index);
            }
        });
        module.create_editor(
            container,
            options,
            on_cursor.into_js_value(),
            on_edit,
            on_refusal.into_js_value(),
            on_chip.into_js_value(),
        )
    };
    let load = move || {
        has_failed.set(false);
        spawn_local(async move {
            match (JsFuture::from(load_editor()).await, container.try_get_untracked().flatten()) {
                (Ok(module), Some(container)) => adapter.set(Some(create(module.unchecked_into(), &container))),
                _ => has_failed.set(true),
            }
        });
    };
    load();
    on_cleanup(move || {
        adapter.try_with_untracked(|adapter| adapter.as_ref().map(Adapter::destroy));
    });
    let text = Memo::new(move |_| text.get());
    let lit_lines = Memo::new(move |_| lit_lines.get());
    let remarks = Memo::new(move |_| remarks.get());
    // One effect keeps the order: marks belong to the text that is set before them.
    Effect::new(move || {
        if let Some(adapter) = &*adapter.read() {
            adapter.set_label(&label.read());
            adapter.set_text(&text.read());
            adapter.set_remarks(plain(&*remarks.read()));
            adapter.set_chips(plain(&*chips.read()));
            adapter.light(&lit_lines.read());
        }
    });
    let refusal = move || {
        has_refused.get().then_some("That would pass the page's limit of 1 MiB of text, so nothing was changed.")
    };
    view! {
        <Show when=move || has_failed.get()>
            <p class="banner" role="alert">
                "The editor did not load. Check the connection, or reload in case the site has changed. "
                <Button on_press=load>"Try again"</Button> " " <ReloadButton />
            </p>
        </Show>
        <p class="banner" role="alert">{refusal}</p>
        <div class="editor" node_ref=container />
    }
}
