//! A class's marks: one row for each file, and one column for each exercise.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::{Course, CoursePage, MAX_COURSE_BYTES, is_course};
use ndrange_saved::CourseOrigin;
use ndrange_teaching::{COUNTS, HandIn, MarkedFile, WHAT_MARKS_PROVE, is_hand_in, marks_csv};
use ndrange_text::{counted, grouped, joined};
use ndrange_trace::Truth;
use web_sys::File;

use super::copies::description_of;
use crate::ui::browser::files::{read_text, save_text};
use crate::ui::state::{HandedFile, Store, store};
use crate::ui::widgets::{Button, FileButton, Link, Mark, News, Table};

/// The course that the files answer, from those that this browser has. A teacher's copy is best.
fn course_for(Store { current_course, content, courses, .. }: &'static Store, files: &[HandedFile]) -> &'static Course {
    let names =
        Vec::from_iter(files.iter().filter_map(|(_, text)| Some(HandIn::read(text.as_ref().ok()?).ok()?.course)));
    let open = current_course.course.get_untracked();
    let saved = courses.saved.get_untracked();
    let others =
        saved.iter().filter(|own| own.field("course").is_none_or(|name| names.iter().any(|wanted| wanted == name)));
    let all = [open].into_iter().chain(others.map(|own| courses.read(&own.file, own.keys()))).chain([&content.course]);
    all.filter(|course| names.contains(&course.name)).min_by_key(|course| course.is_students_copy()).unwrap_or(open)
}

/// The teacher's course may come with them. Any other file gets a row, if only to say what is wrong with it.
pub async fn open_hand_ins(store: &'static Store, files: Vec<File>) {
    let Store { current_course, navigation, courses, marking, dialog, .. } = *store;
    let mut class = Vec::new();
    let mut dropped_course = None;
    for file in files {
        match read_text(&file).await {
            Ok(text) if text.len() <= MAX_COURSE_BYTES && !is_hand_in(&text) && is_course(&text) => {
                let saved = courses.take_in(CourseOrigin::Here, &text);
                let course = courses.read(&saved.file, saved.keys());
                dropped_course = dropped_course.filter(|_| course.is_students_copy()).or(Some(course));
            }
            text => class.push((file.name(), text)),
        }
    }
    // A stray file of another course must not turn a table that is there into another course's.
    let in_use = marking
        .course
        .get_untracked()
        .filter(|_| marking.marked.read_untracked().iter().any(|own| own.trouble.is_none()));
    let course = dropped_course
        .or(in_use.filter(|known| std::ptr::eq(*known, current_course.course.get_untracked())))
        .unwrap_or_else(|| course_for(store, &class));
    dialog.set(None);
    navigation.open(course.link_to(CoursePage::Mark));
    marking.add(class, course);
}

#[component]
pub fn MarksPage(course: &'static Course) -> impl IntoView {
    let store = store();
    let marking = store.marking;
    let news = RwSignal::new(None);
    if !marking.course.get_untracked().is_some_and(|known| std::ptr::eq(known, course)) {
        marking.mark_against(course);
    }
    let [total, done] =
        [Memo::new(move |_| marking.files.read().len()), Memo::new(move |_| marking.marked.read().len())];
    let copy =
        store.courses.find(|saved| saved.keys() == course.keys).map(|saved| format!("({})", description_of(&saved)));
    let is_done = move || done.get() == total.get();
    let progress =
        move || match (total.get() as u32, marking.marked.read().iter().filter(|own| own.trouble.is_some()).count()) {
            (0, _) => {
                "Drop your students' files anywhere on this page, with your own copy of the course if it is not open."
                    .into()
            }
            (total, _) if !is_done() => format!("Marked {} of {}…", done.get(), counted(total, "file")),
            (total, 0) => format!("Marked {}.", counted(total, "file")),
            (total, unmarked) => format!(
                "Marked {} of {}. The other rows say why they were not.",
                total as usize - unmarked,
                counted(total, "file")
            ),
        };
    let save = move || {
        news.set(Some(save_text(
            &format!("{} marks", course.name),
            "csv",
            Ok(marks_csv(course, &marking.marked.read())),
        )))
    };
    let warning =
        "This is a student's copy, which lacks any launches that you kept for marking. Drop your own copy here.";
    view! {
        <div class="marks-page">
            <header class="opening">
                <div>
                    <p class="marks"><Link to=course.link_to(CoursePage::Overview)>"‹ " {course.title.as_str()}</Link> " " {copy}</p>
                    <h2>"Mark a class"</h2>
                    <p role="status" aria-label="Progress">{progress}</p>
                </div>
                <div class="toolbar">
                    <FileButton text="Add files" takes_several=true on_files=move |files| spawn_local(open_hand_ins(store, files)) />
                    <Show when=move || { total.get() > 0 }>
                        <Button on_press=move || marking.clear()>"Clear the table"</Button>
                        <Button class="primary" unavailable=move || !is_done() on_press=save>"Save as CSV"</Button>
                    </Show>
                </div>
            </header>
            <Show when=move || !is_done() && marking.trouble.read().is_none()>
                <progress aria-label="Marking" max=move || total.get() value=move || done.get() />
            </Show>
            <News news />
            <p class="banner" role="alert">{move || marking.trouble.get().or(course.is_students_copy().then(|| warning.into()))}</p>
            <Show when=move || { done.get() > 0 }><ClassTable course /></Show>
            <section class="card proof" aria-label="What a mark proves">
                <h3>"What a mark proves " <Mark truth=Truth::Modelled /></h3>
                <p>{WHAT_MARKS_PROVE}</p>
                <p class="faint">"The counts are of the first launch. The files stay in this tab, and are gone when you close or reload it."</p>
            </section>
        </div>
    }
}

#[component]
fn ClassTable(course: &'static Course) -> impl IntoView {
    let marking = store().marking;
    let exercises = course.exercises_in_order();
    let headings = Vec::from_iter(
        ["Student", "Points"].into_iter().chain(exercises.iter().map(|exercise| exercise.title.as_str())),
    );
    let keys = move || {
        Vec::from_iter(
            marking
                .marked
                .read()
                .iter()
                .enumerate()
                .map(|(place, own)| (place, own.namesakes.max(1), own.file.clone())),
        )
    };
    let row = move |(place, ..): (usize, u32, String)| {
        marking.marked.read_untracked().get(place).cloned().map(|file| view! { <Row course file /> })
    };
    let solved = move |place: usize| {
        let class = marking.marked.read();
        let marks = Vec::from_iter(class.iter().filter_map(|own| own.marks.get(place)));
        format!("{} of {}", marks.iter().filter(|mark| mark.is_solved()).count(), marks.len())
    };
    view! {
        <div class="card class-table">
            <Table label="Marks" headings>
                <For each=keys key=Clone::clone children=row />
                <tr class="strong">
                    <th scope="row" colspan="2">"Solved by"</th>
                    {(0..exercises.len()).map(|place| view! { <td>{move || solved(place)}</td> }).collect_view()}
                </tr>
            </Table>
        </div>
    }
}

#[component]
fn Row(course: &'static Course, file: MarkedFile) -> impl IntoView {
    let points = format!("{} of {}", file.points(), course.points());
    let remarks = joined(file.remarks(), " ");
    let MarkedFile { file, student, trouble, marks, .. } = file;
    let cells = match trouble {
        Some(cause) => {
            view! { <td class="wrong" colspan=course.exercises.len() + 1>"Not marked. " {cause}</td> }.into_any()
        }
        None => {
            let all = course.exercises_in_order().into_iter().zip(marks);
            let cells = all
                .map(|(exercise, mark)| view! { <Cell course student=student.clone() title=&exercise.title mark /> });
            view! { <td class="strong">{points}</td> {cells.collect_view()} }.into_any()
        }
    };
    view! { <tr><th scope="row">{student} <p class="faint">{file}</p> <p class="wrong">{remarks}</p></th> {cells}</tr> }
}

#[component]
fn Cell(course: &'static Course, student: String, title: &'static str, mark: ndrange_teaching::Mark) -> impl IntoView {
    let Store { navigation, marking, .. } = *store();
    let Some(source) = mark.source.clone() else { return view! { <td class="faint">"No answer"</td> }.into_any() };
    let (class, verdict) =
        if mark.is_solved() { ("link local", "✓ Solved") } else { ("link wrong", "✗ Not solved") };
    let label = format!("{verdict}. Open the answer of {student} to {title}");
    let reason = (!mark.is_solved()).then(|| mark.reason());
    let counts = mark
        .counts
        .into_iter()
        .flat_map(|counts| COUNTS.map(|(name, counters)| format!("{} {name}", grouped(counts.sum(counters)))));
    let counts = joined(
        [format!("{} of {} launches", mark.launches_passed(), mark.grades.len())].into_iter().chain(counts),
        ", ",
    );
    let on_press = move || {
        marking.opened.set(Some((student.clone(), source.clone())));
        navigation.open(course.within(mark.experiment().unwrap_or_default()));
    };
    view! { <td><Button class label on_press>{verdict}</Button> <p>{reason}</p> <p class="faint">{counts}</p></td> }
        .into_any()
}
