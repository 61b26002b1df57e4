//! A class's marks: one row for each file, and one column for each exercise.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::{Course, CoursePage, MAX_COURSE_BYTES, is_course};
use ndrange_experiment::Key;
use ndrange_saved::CourseOrigin;
use ndrange_teaching::{COUNTS, HandIn, MarkedFile, WHAT_MARKS_PROVE, is_hand_in, marks_csv};
use ndrange_text::{counted, grouped, joined};
use ndrange_trace::Provenance;
use web_sys::File;

use super::copies::description_of;
use crate::ui::browser::files::{read_text, save_text};
use crate::ui::state::{Store, SubmittedFile, store};
use crate::ui::widgets::{Button, FileButton, Link, Mark, News, Table};

/// The course that the files answer, from those that this browser has. A teacher's copy is best.
fn course_for(
    Store { current_course, content, courses, .. }: &'static Store,
    files: &[SubmittedFile],
) -> &'static Course {
    let names =
        Vec::from_iter(files.iter().filter_map(|file| Some(HandIn::read(file.text.as_ref().ok()?).ok()?.course)));
    let open = current_course.course.get_untracked();
    let mut candidates = vec![open];
    for saved in courses.saved.get_untracked() {
        if saved.field("course").is_none_or(|name| names.iter().any(|wanted| wanted == name)) {
            candidates.push(courses.read(&saved.file, saved.keys()));
        }
    }
    candidates.push(&content.course);
    candidates.retain(|course| names.contains(&course.name));
    candidates.into_iter().min_by_key(|course| course.is_students_copy()).unwrap_or(open)
}

/// The teacher's course may come with them. Any other file gets a row, if only to say what is wrong with it.
pub async fn open_hand_ins(store: &'static Store, files: Vec<File>) {
    let Store { current_course, navigation, courses, marking, dialog, .. } = *store;
    let mut class = Vec::new();
    let mut dropped_course = None;
    for file in files {
        match read_text(&file).await {
            Ok(text) if text.len() <= MAX_COURSE_BYTES && !is_hand_in(&text) && is_course(&text) => {
                let saved = courses.import(CourseOrigin::Here, &text);
                let course = courses.read(&saved.file, saved.keys());
                if dropped_course.is_none() || !course.is_students_copy() {
                    dropped_course = Some(course);
                }
            }
            text => class.push(SubmittedFile { name: file.name(), text }),
        }
    }
    // A stray file of another course must not turn a table that is there into another course's.
    let open = current_course.course.get_untracked();
    let has_marks = marking.marked.read_untracked().iter().any(|file| file.trouble.is_none());
    let course = match dropped_course {
        Some(course) => course,
        None if has_marks && marking.is_against(open) => open,
        None => course_for(store, &class),
    };
    dialog.set(None);
    navigation.open(course.link_to(CoursePage::Mark));
    marking.add(class, course);
}

#[component]
pub fn MarksPage(course: &'static Course) -> impl IntoView {
    let store = store();
    let marking = store.marking;
    let news = RwSignal::new(None);
    if !marking.is_against(course) {
        marking.mark_against(course);
    }
    let total = Memo::new(move |_| marking.files.read().len());
    let done = Memo::new(move |_| marking.done_count());
    let copy =
        store.courses.find(|saved| saved.keys() == course.keys).map(|saved| format!("({})", description_of(&saved)));
    let is_done = move || done.get() == total.get();
    let progress = move || {
        let total = total.get();
        let unmarked = || marking.marked.read().iter().filter(|file| file.trouble.is_some()).count();
        let files = counted(total as u32, "file");
        if total == 0 {
            "Drop your students' files anywhere on this page, with your own copy of the course if it is not open."
                .into()
        } else if !is_done() {
            format!("Marking {files}: {} done…", grouped(done.get() as u32))
        } else if unmarked() == 0 {
            format!("Marked {files}.")
        } else {
            format!("Marked {} of {files}. The other rows say why they were not.", total - unmarked())
        }
    };
    let save = move || {
        let csv = marks_csv(course, &marking.marked.read());
        news.set(Some(save_text(&format!("{} marks", course.name), "csv", Ok(csv))));
    };
    let warning =
        "This is a student's copy, which lacks any launches that you kept for marking. Drop your own copy here.";
    view! {
        <div class="marks-page">
            <header class="opening">
                <div>
                    <p class="marks">
                        <Link to=course.link_to(CoursePage::Overview)>"‹ " {course.title.as_str()}</Link> " "
                        {copy}
                    </p>
                    <h2>"Mark a class"</h2>
                    <p role="status" aria-label="Progress">{progress}</p>
                </div>
                <div class="toolbar">
                    <FileButton
                        text="Add files"
                        takes_several=true
                        on_files=move |files| spawn_local(open_hand_ins(store, files))
                    />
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
            <p class="banner" role="alert">
                {move || marking.trouble.get().or(course.is_students_copy().then(|| warning.into()))}
            </p>
            <Show when=move || { done.get() > 0 }><ClassTable course /></Show>
            <section class="card proof" aria-label="What a mark proves">
                <h3>"What a mark proves " <Mark provenance=Provenance::Modelled /></h3>
                <p>{WHAT_MARKS_PROVE}</p>
                <p class="faint">
                    "The counts are of the first launch. The files stay in this tab, and are gone when you close or \
                     reload it."
                </p>
            </section>
        </div>
    }
}

/// A row is drawn anew when any of this changes.
#[derive(Clone, PartialEq, Eq, Hash)]
struct RowKey {
    index: usize,
    namesakes: u32,
    file: String,
}

#[component]
fn ClassTable(course: &'static Course) -> impl IntoView {
    let marking = store().marking;
    let exercises = course.exercises_in_order();
    let headings = Vec::from_iter(
        ["Student", "Points"].into_iter().chain(exercises.iter().map(|exercise| exercise.title.as_str())),
    );
    let keys = move || {
        let key = |(index, marked): (usize, &MarkedFile)| RowKey {
            index,
            namesakes: marked.namesakes.max(1),
            file: marked.file.clone(),
        };
        Vec::from_iter(marking.marked.read().iter().enumerate().map(key))
    };
    let row = move |key: RowKey| {
        marking.marked.read_untracked().get(key.index).cloned().map(|file| view! { <Row course file /> })
    };
    let solved = move |index: usize| {
        let class = marking.marked.read();
        let marks = Vec::from_iter(class.iter().filter_map(|file| file.marks.get(index)));
        format!("{} of {}", marks.iter().filter(|mark| mark.is_solved()).count(), marks.len())
    };
    view! {
        <div class="card class-table">
            <Table label="Marks" headings>
                <For each=keys key=Clone::clone children=row />
                <tr class="strong">
                    <th scope="row" colspan="2">"Solved by"</th>
                    {(0..exercises.len()).map(|index| view! { <td>{move || solved(index)}</td> }).collect_view()}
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
    let cells = if let Some(cause) = trouble {
        view! { <td class="wrong" colspan=course.exercises.len() + 1>"Not marked. " {cause}</td> }.into_any()
    } else {
        let marks = course.exercises_in_order().into_iter().zip(marks);
        let cells =
            marks.map(|(exercise, mark)| view! { <Cell course student=student.clone() title=&exercise.title mark /> });
        view! { <td class="strong">{points}</td> {cells.collect_view()} }.into_any()
    };
    view! { <tr><th scope="row">{student} <p class="faint">{file}</p> <p class="wrong">{remarks}</p></th> {cells}</tr> }
}

#[component]
fn Cell(course: &'static Course, student: String, title: &'static str, mark: ndrange_teaching::Mark) -> impl IntoView {
    let Store { navigation, .. } = *store();
    if mark.source.is_none() {
        return view! { <td class="faint">"No answer"</td> }.into_any();
    }
    let (class, verdict) =
        if mark.is_solved() { ("link local", "✓ Solved") } else { ("link wrong", "✗ Not solved") };
    let label = format!("{verdict}. Open the answer of {student} to {title}");
    let reason = (!mark.is_solved()).then(|| mark.reason());
    let mut counts = format!("{} of {} launches", mark.launches_passed(), mark.grades.len());
    if let Some(totals) = &mark.counts {
        for (name, counters) in COUNTS {
            counts += &format!(", {} {name}", grouped(totals.sum(counters)));
        }
    }
    let on_press = move || {
        let mut answer = course.within(mark.experiment().unwrap_or_default());
        answer.set(Key::AnswerOf, &student);
        navigation.open(answer);
    };
    view! { <td><Button class label on_press>{verdict}</Button> <p>{reason}</p> <p class="faint">{counts}</p></td> }
        .into_any()
}
