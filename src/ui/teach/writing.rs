//! A course's file in an editor, beside its mistakes and a preview of the part at the cursor.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::{Course, CoursePage, Mistake};
use ndrange_experiment::{Experiment, Key};
use ndrange_saved::CourseOrigin;
use ndrange_teaching::{check_course, doubts_about};
use ndrange_text::counted;

use super::drafting::blank_course;
use super::handing_out::HandingOut;
use super::preview::Preview;
use crate::ui::browser::boot::manual_address;
use crate::ui::browser::timing::{sleep, unless, until};
use crate::ui::code::{BackupLink, CodeMirror, Remark, TextEdit};
use crate::ui::state::{Shared, Store, store};
use crate::ui::widgets::Button;

/// A burst of keystrokes is checked once.
const PAUSE_MS: u64 = 300;
const MOST_LISTED: usize = 20;
const MOST_MARKED: usize = 200;

/// `None` while the check is under way.
type Checked = Option<Result<Vec<Mistake>, String>>;

#[component]
pub fn WritingPage() -> impl IntoView {
    let current = store().current;
    view! { <For each=move || [current.openings.get()] key=|count| *count children=|_| view! { <Writing /> } /> }
}

#[component]
fn Writing() -> impl IntoView {
    let Store { current, current_course, edits, navigation, content, courses, .. } = *store();
    let opened = current_course.course.get_untracked();
    let version = RwSignal::new(courses.find(|saved| saved.keys() == opened.keys).map(|saved| saved.version()));
    let text = RwSignal::new(if opened.is_built_in { blank_course() } else { opened.text.clone() });
    let course = Memo::new(move |_| Shared::new(Course::read(&text.read(), &content.course)));
    // It opens at its last part, which is the one that was just drafted, if any was.
    let line = RwSignal::new(untrack(|| course.read().part_at(usize::MAX)).map_or(1, |(line, _)| line as u32));
    let on_edit = move |TextEdit { text: edited, remains, .. }| {
        // What is pasted over a course may be another one, a student's copy or an older edition,
        // so the old text stays saved.
        let saved = if remains.is_some() {
            courses.import(CourseOrigin::Here, &edited)
        } else {
            courses.save(version.get_untracked().as_ref(), &edited)
        };
        text.set(edited);
        if current.experiment.read_untracked().get(Key::SavedCourse) != saved.id {
            edits.change(false, |experiment| {
                *experiment = experiment.clone().with_keys_of(&saved.keys(), &Key::OF_COURSE);
            });
        }
        version.set(Some(saved.version()));
    };
    let doubts = RwSignal::new(Vec::new());
    let checked = checking(course, doubts);
    // A course that has only just been begun is not yet a mistake.
    let mistakes = Memo::new(move |_| {
        let checked = checked.get().and_then(Result::ok);
        if course.read().is_blank() { Vec::new() } else { checked.unwrap_or_else(|| course.read().mistakes.clone()) }
    });
    let remarks = move || {
        let remark = |mistake: Mistake| Remark {
            severity: "error",
            line: mistake.line as u32,
            column: 1,
            label: "Mistake",
            message: mistake.message,
        };
        Vec::from_iter(mistakes.get().into_iter().take(MOST_MARKED).map(remark))
    };
    let saving = move || {
        version.get().map(|version| {
            if courses.unsaved.read().contains(&version.id) { "not saved" } else { "saved in this browser" }
        })
    };
    let go =
        move |to: Experiment| navigation.open(to.with_keys_of(&current.experiment.get_untracked(), &Key::OF_COURSE));
    view! {
        <div class="writing">
            <section class="card source" aria-label="Course file">
                <div class="toolbar">
                    <h2>"Your course"</h2>
                    <span class="faint" role="note" aria-label="Saving">{saving}</span>
                    <BackupLink />
                    <a class="last" target="_blank" rel="noopener" href=manual_address("courses")>"Guide ↗"</a>
                </div>
                <CodeMirror
                    is_course=true
                    label="Course text".to_owned()
                    text
                    lit_lines=move || vec![line.get()]
                    remarks
                    on_edit
                    on_cursor=move |(number, _): (u32, String)| line.set(number)
                />
            </section>
            <section class="card side-panel" aria-label="Check and preview">
                <div class="check" role="status" aria-label="Check"><Verdict course checked mistakes doubts line /></div>
                <Preview course line on_try=go />
                <div class="handing-out">
                    <HandingOut course is_sound=move || checked.get() == Some(Ok(Vec::new())) />
                    <p hidden=move || version.read().is_none() && opened.is_built_in>
                        <Button class="link" on_press=move || go(course.read().link_to(CoursePage::Overview))>
                            "See the whole course"
                        </Button>
                        " · "
                        <Button class="link" on_press=move || go(course.read().link_to(CoursePage::Mark))>
                            "Mark a class"
                        </Button>
                    </p>
                </div>
            </section>
        </div>
    }
}

/// An edit ends the check that is under way. The `doubts` take longer than the mistakes, so they follow them.
fn checking(course: Memo<Shared<Course>>, doubts: RwSignal<Vec<Mistake>>) -> RwSignal<Checked> {
    let Store { workers, content, .. } = *store();
    let checked = RwSignal::new(None);
    let revision = ArcRwSignal::new(0);
    on_cleanup({
        let revision = revision.clone();
        move || revision.update(|count| *count += 1)
    });
    Effect::new(move || {
        revision.update(|count| *count += 1);
        let course = course.get();
        let revision = revision.clone();
        let at_start = revision.get_untracked();
        checked.set(None);
        doubts.set(Vec::new());
        spawn_local(async move {
            let latest = revision.clone();
            let check = async {
                sleep(PAUSE_MS).await;
                let mistakes = check_course(&course, &content.stored_runs, &workers.teaching).await;
                if revision.get_untracked() != at_start {
                    return;
                }
                checked.set(Some(mistakes));
                let found = doubts_about(&course, &workers.teaching).await;
                if revision.get_untracked() == at_start {
                    doubts.set(found.unwrap_or_default());
                }
            };
            unless(until(move || latest.get() != at_start), check).await;
        });
    });
    checked
}

#[component]
fn Verdict(
    course: Memo<Shared<Course>>,
    checked: RwSignal<Checked>,
    mistakes: Memo<Vec<Mistake>>,
    doubts: RwSignal<Vec<Mistake>>,
    line: RwSignal<u32>,
) -> impl IntoView {
    let about_doubts = move || match doubts.read().len() as u32 {
        0 => String::new(),
        count => format!("{} would pass", counted(count, "typical wrong answer")),
    };
    let headline = move || match (checked.get(), mistakes.read().len() as u32) {
        (Some(Err(cause)), _) => ("wrong", format!("The course could not be checked. {cause}")),
        _ if course.read().is_blank() => ("strong", "The course has no lesson or exercise yet.".into()),
        (None, 0) => ("faint", "Checking…".into()),
        (_, 0) => (
            "local strong",
            "✓ No mistake: each reference passes, each starter fails, and each run gives the right choice.".into(),
        ),
        (_, count) => ("wrong strong", format!("{} to mend", counted(count, "mistake"))),
    };
    let entry = move |Mistake { line: number, message, .. }: Mistake| {
        view! {
            <li>
                <Button class="link" on_press=move || line.set(number as u32)>{format!("Line {number}")}</Button>
                ": "
                {message}
            </li>
        }
    };
    let list =
        |mistakes: Signal<Vec<Mistake>>| move || mistakes.get().into_iter().take(MOST_LISTED).map(entry).collect_view();
    view! {
        <p class=move || headline().0>{move || headline().1}</p>
        <ul>{list(mistakes.into())}</ul>
        <p class="strong doubt">{about_doubts}</p>
        <ul>{list(doubts.into())}</ul>
    }
}
