//! A class's marks: one row for each file, and one column for each exercise.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::{Course, CoursePage};
use ndrange_experiment::Key;
use ndrange_teaching::{COUNTS, MarkedFile, WHAT_MARKS_PROVE, marks_csv};
use ndrange_text::{counted, grouped, joined};
use ndrange_trace::Provenance;

use super::copies::description_of;
use super::dropped_class::open_hand_ins;
use crate::ui::browser::files::save_text;
use crate::ui::state::{Store, store};
use crate::ui::widgets::{Button, FileButton, Link, Mark, News, Table};

#[component]
pub fn MarksPage(course: &'static Course) -> impl IntoView {
    let store = store();
    let marking = store.marking;
    let news = RwSignal::new(None);
    if !marking.is_against(course) {
        marking.open(course, Vec::new());
    }
    let total = Memo::new(move |_| marking.files.read().len());
    let done = Memo::new(move |_| marking.done_count());
    let copy =
        store.courses.find(|saved| saved.keys() == course.keys).map(|saved| format!("({})", description_of(&saved)));
    let is_done = move || done.get() == total.get();
    let progress = move || {
        let total = total.get();
        let unmarked = || marking.marked.read().iter().filter(|file| file.points().is_none()).count();
        let files = counted(total as u32, "file");
        if total == 0 {
            "Drop your students' files, their folders or a zip anywhere on this page, with your own copy of the course \
             if it is not open."
                .into()
        } else if !is_done() && marking.trouble.read().is_some() {
            format!("Marking {files} has stopped.")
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
    let on_files =
        move |files| spawn_local(async move { news.set(open_hand_ins(store, files, true).await.err().map(Err)) });
    let keeping = move || {
        if marking.is_unkept.get() {
            "This browser could not keep the files, so they are gone when you close or reload the tab."
        } else {
            "This browser keeps the files until you clear the table."
        }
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
                    <FileButton text="Add files" takes_several=true on_files />
                    <FileButton text="Add a folder" takes_folder=true on_files />
                    <Show when=move || marking.may_try_again()>
                        <Button on_press=move || marking.mark_again(course)>"Try again"</Button>
                    </Show>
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
                <p class="faint">"The counts are of the first launch. " {keeping}</p>
            </section>
        </div>
    }
}

/// A row is drawn anew when any of this changes.
#[derive(Clone, PartialEq, Eq, Hash)]
struct RowKey {
    index: usize,
    namesakes: u32,
    is_marked: bool,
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
            is_marked: marked.points().is_some(),
            file: marked.file.clone(),
        };
        Vec::from_iter(marking.marked.read().iter().enumerate().map(key))
    };
    let row = move |key: RowKey| {
        marking.marked.read_untracked().get(key.index).cloned().map(|file| view! { <Row course file /> })
    };
    let solved = move |index: usize| {
        let class = marking.marked.read();
        let marks = Vec::from_iter(
            class.iter().filter_map(|file| file.marks.get(index)).filter(|mark| mark.unchecked.is_none()),
        );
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
    let points = file.points().map_or("Not marked".into(), |points| format!("{points} of {}", course.points()));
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
    if mark.unchecked.is_some() {
        return view! { <td><b>"Not marked"</b> <p>{mark.reason()}</p></td> }.into_any();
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
