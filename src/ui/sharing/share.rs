//! Share: the link, its QR code, the snippet for a course page, and the exports.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::CoursePage;
use ndrange_experiment::{Experiment, Key, Mode};
use ndrange_protocol::{Call, Reply, ShortLink};
use web_sys::{FocusEvent, HtmlInputElement};

use super::exports::{Export, ExportButtons};
use crate::ui::browser::dom::page_address;
use crate::ui::state::{Store, store};
use crate::ui::teach::students_keys;
use crate::ui::widgets::{Button, Checkbox, CopyButton};

/// Mail programs, chats and some browsers cut a longer link short.
const MAX_LINK_BYTES: usize = 60_000;
/// Beyond this many bytes a code is too fine for a phone at the back of a hall.
const EASY_TO_SCAN_BYTES: usize = 400;

const COURSE_TOO_LARGE: &str =
    "This course is too large for a link. Send students their copy as a file, or put it beside a hosted page.";
const KERNEL_TOO_LARGE: &str = "This kernel and its data are too large for a link: it would be cut short on its way. \
     Send the file “Experiment (JSON)” instead, which Open reads.";

/// The same screen within the student's copy of its course, which `keys` name.
fn in_students_copy(mut experiment: Experiment, keys: &Experiment) -> Experiment {
    // The launch on screen may be one that is kept for marking.
    if !experiment.get(Key::Exercise).is_empty() {
        let kept = [Key::Exercise, Key::Language, Key::Source, Key::SourceZ];
        experiment = Experiment::default().with_keys_of(&experiment, &kept);
    }
    let is_teachers_page = matches!(CoursePage::of(&experiment), CoursePage::Write | CoursePage::Mark);
    if is_teachers_page { keys.clone() } else { experiment.with_keys_of(keys, &Key::OF_COURSE) }
}

fn embed_snippet(link: &str, with_report: bool) -> String {
    let separator = if link.contains('#') { '&' } else { '#' };
    let report = if with_report { "&report=true" } else { "" };
    let source = format!("{link}{separator}mode={}{report}", Mode::Embed.key());
    let source = source.replace('&', "&amp;").replace('"', "&quot;").replace('\'', "&#39;").replace('<', "&lt;");
    let look = r#"title="NDRange Lab" width="100%" height="720" style="border: 1px solid #ccc""#;
    format!(r#"<iframe src="{source}" {look} loading="lazy"></iframe>"#)
}

#[component]
pub fn ShareDialog() -> impl IntoView {
    let Store { current, workers, history, courses, .. } = *store();
    let with_answer = RwSignal::new(false);
    let shortened = RwSignal::new(None::<(String, ShortLink)>);
    let with_report = RwSignal::new(false);
    let for_students = RwSignal::new(None::<Result<Experiment, String>>);
    let is_saved_course = current.experiment.read_untracked().course_key() == Some(Key::SavedCourse);
    if let Ok(course) = courses.named_by(&current.experiment.get_untracked())
        && is_saved_course
    {
        spawn_local(async move { for_students.set(Some(students_keys(workers, course).await)) });
    }
    let is_waiting = move || is_saved_course && !matches!(*for_students.read(), Some(Ok(_)));
    let address = Memo::new(move |_| {
        let mut experiment = history.portable(with_answer.get()).without(&Key::OF_FRAME);
        if let Some(Ok(keys)) = &*for_students.read() {
            experiment = in_students_copy(experiment, keys);
        }
        let link = experiment.link();
        if link.is_empty() { page_address() } else { format!("{}#{link}", page_address()) }
    });
    Effect::new(move || {
        let long = address.get();
        spawn_local(async move {
            let short = workers.ask(Call::Shorten(long.clone()), |reply| {
                if let Reply::Shortened(short) = reply { Some(short) } else { None }
            });
            shortened.set(short.await.ok().map(|short| (long, short)));
        });
    });
    let short = move || shortened.get().filter(|(long, _)| *long == *address.read()).map(|(_, short)| short);
    // The long form serves until the short one has come.
    let link = Signal::derive(move || short().map_or_else(|| address.get(), |short| short.address));
    let snippet = move || embed_snippet(&link.get(), with_report.get());
    let qr_link = move || {
        let short = short()?;
        (!is_waiting()).then_some(short)
    };
    let is_local = matches!(window().location().hostname().as_deref(), Ok("localhost" | "127.0.0.1" | "[::1]"));
    let no_link = move || {
        let text = match for_students.get() {
            None if is_saved_course => "Making the student's copy…".into(),
            Some(Err(cause)) => format!("There is no link yet. {cause}"),
            _ if current.experiment.read().course_key().is_some() => COURSE_TOO_LARGE.into(),
            _ => KERNEL_TOO_LARGE.to_owned(),
        };
        view! { <p class="banner">{text}</p> }
    };
    view! {
        <div class="share">
            <div class="forms">
                <Show when=move || !current.text(Key::Exercise).is_empty()>
                    <Checkbox
                        label="Include my answer"
                        checked=with_answer
                        on_change=move |is_on: bool| with_answer.set(is_on)
                    />
                </Show>
                <Show when=move || !is_waiting() && link.read().len() <= MAX_LINK_BYTES fallback=no_link>
                    <h3>"Link"</h3>
                    <Copyable label="Link" copy_label="Copy the link" text=link />
                    <p class="faint">
                        {is_saved_course.then_some(
                            "The link holds the student's copy of the course, which has no reference."
                        )}
                    </p>
                    <p class="faint">
                        {is_local.then_some(
                            "This address works only on this computer. For a class, put the page on a server."
                        )}
                    </p>
                    <h3>"Embed it in a course page"</h3>
                    <Copyable label="Snippet" copy_label="Copy the snippet" text=snippet />
                    <Show when=move || !current.text(Key::Exercise).is_empty()>
                        <Checkbox
                            label="Tell the course page each result"
                            checked=with_report
                            on_change=move |is_on: bool| with_report.set(is_on)
                        />
                    </Show>
                </Show>
                <h3>"Save a file"</h3>
                <ExportButtons exports=&Export::ALL with_answer />
            </div>
            <QrCode link=qr_link />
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
    let Store { current, dialog, .. } = *store();
    let is_large = RwSignal::new(false);
    // A code that fills the screen would hide whatever is opened next.
    Effect::new(move || {
        current.openings.track();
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
            <Button
                class="qr"
                label="Enlarge the QR code"
                pressed=is_large
                on_press=move || is_large.set(!is_large.get())
            >
                <svg viewBox=format!("-4 -4 {0} {0}", qr_size + 8) shape-rendering="crispEdges"><path d=qr_path /></svg>
            </Button>
            <p class="faint">{advice}</p>
        };
        Some(code.into_any())
    };
    view! { <div class="code-side">{code}</div> }
}
