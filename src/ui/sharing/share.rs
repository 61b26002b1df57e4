//! Share: the link, its QR code, the snippet for a course page, and the exports.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_lab_core::experiment::{Key, Mode};
use ndrange_lab_core::protocol::{Call, Reply, ShortLink};
use web_sys::{FocusEvent, HtmlInputElement};

use super::exports::{Export, ExportButtons};
use crate::ui::browser::dom::page_address;
use crate::ui::state::{Store, store};
use crate::ui::widgets::{Button, Checkbox, CopyButton};

/// Mail programs, chats and some browsers cut a longer link short.
const MAX_LINK_BYTES: usize = 60_000;
/// Beyond this many bytes a code is too fine for a phone at the back of a hall.
const EASY_TO_SCAN_BYTES: usize = 400;

#[component]
pub fn ShareSheet() -> impl IntoView {
    let Store { lab, .. } = *store();
    let (with_answer, shortened) = (RwSignal::new(false), RwSignal::new(None::<(String, ShortLink)>));
    let address = Memo::new(move |_| {
        let link = lab.portable(with_answer.get()).without(&[Key::Mode]).link();
        if link.is_empty() { page_address() } else { format!("{}#{link}", page_address()) }
    });
    Effect::new(move || {
        let long = address.get();
        spawn_local(async move {
            let short = lab.errand(Call::Shorten(long.clone()), |reply| {
                if let Reply::Shortened(short) = reply { Some(short) } else { None }
            });
            shortened.set(short.await.ok().map(|short| (long, short)));
        });
    });
    let short = move || shortened.get().filter(|(long, _)| *long == *address.read()).map(|(_, short)| short);
    // The long form serves until the short one has come.
    let link = Signal::derive(move || short().map_or_else(|| address.get(), |short| short.address));
    let snippet = move || {
        let source =
            format!("{}{}mode={}", link.get(), if link.read().contains('#') { '&' } else { '#' }, Mode::Embed.key());
        let source = source.replace('&', "&amp;").replace('"', "&quot;").replace('\'', "&#39;").replace('<', "&lt;");
        format!(
            r#"<iframe src="{source}" title="NDRange Lab" width="100%" height="720" style="border: 1px solid #ccc" loading="lazy"></iframe>"#
        )
    };
    let is_local = matches!(window().location().hostname().as_deref(), Ok("localhost" | "127.0.0.1" | "[::1]"));
    let too_long = || {
        view! {
            <p class="banner">
                "This kernel and its data are too large for a link: it would be cut short on its way. Send the file “Experiment (JSON)” instead, which Open reads."
            </p>
        }
    };
    view! {
        <div class="share">
            <div class="forms">
                <Show when=move || !lab.text(Key::Exercise).is_empty()>
                    <Checkbox label="Include my answer" checked=with_answer on_change=move |is_on: bool| with_answer.set(is_on) />
                </Show>
                <Show when=move || link.read().len() <= MAX_LINK_BYTES fallback=too_long>
                    <h3>"Link"</h3>
                    <Copyable label="Link" copy_label="Copy the link" text=link />
                    <p class="faint">{is_local.then_some("This address works only on this computer. For a class, put the page on a server.")}</p>
                    <h3>"Embed it in a course page"</h3>
                    <Copyable label="Snippet" copy_label="Copy the snippet" text=snippet />
                </Show>
                <h3>"Save a file"</h3>
                <ExportButtons exports=&Export::ALL with_answer />
            </div>
            <QrCode link=short />
        </div>
    }
}

#[component]
fn Copyable(label: &'static str, copy_label: &'static str, #[prop(into)] text: Signal<String>) -> impl IntoView {
    let select_all = |event: FocusEvent| event_target::<HtmlInputElement>(&event).select();
    view! {
        <div class="toolbar">
            <input type="text" readonly aria-label=label prop:value=text on:focus=select_all />
            <CopyButton label=copy_label text />
        </div>
    }
}

/// It is black on white in either theme, for the camera's sake.
#[component]
fn QrCode(#[prop(into)] link: Signal<Option<ShortLink>>) -> impl IntoView {
    let Store { lab, dialog, .. } = *store();
    let is_large = RwSignal::new(false);
    // A code that fills the screen would hide whatever is opened next.
    Effect::new(move || {
        lab.openings.track();
        if is_large.get_untracked() {
            dialog.set(None);
        }
    });
    let code = move || {
        let ShortLink { address, qr_size, qr_path } = link.get()?;
        if qr_size == 0 {
            return Some(view! { <p class="faint">"This link is too long for a QR code."</p> }.into_any());
        }
        let advice = if address.len() > EASY_TO_SCAN_BYTES {
            "This code is very fine, so press it to enlarge it."
        } else {
            "Press it to fill the screen."
        };
        let code = view! {
            <Button class="qr" label="Enlarge the QR code" pressed=is_large on_press=move || is_large.set(!is_large.get())>
                <svg viewBox=format!("-4 -4 {0} {0}", qr_size + 8) shape-rendering="crispEdges"><path d=qr_path /></svg>
            </Button>
            <p class="faint">{advice}</p>
        };
        Some(code.into_any())
    };
    view! { <div class="code-side">{code}</div> }
}
