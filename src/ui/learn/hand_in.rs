//! Saves a student's name and answers as one file, for their teacher to mark.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::{Course, CoursePage, Exercise};
use ndrange_teaching::{HandIn, HandedAnswer, Mark};

use crate::ui::browser::files::save_text;
use crate::ui::browser::storage;
use crate::ui::state::{Store, store};
use crate::ui::widgets::{Button, Link, News, Table, TextField};

const NAME: &str = "ndrange-lab.name";

/// The last answer that passes, or else the last of all. A student may have played with a solution since.
async fn best_answer(Store { workers, saved_kernels, .. }: &Store, course: &Course, exercise: &Exercise) -> Mark {
    let mut last = None;
    for answer in untrack(|| saved_kernels.answers(course, &exercise.name)) {
        let mark = Mark::of(exercise, Some(&answer.source()), &workers.teaching).await;
        // One that could not be checked may be the one that passes.
        if mark.is_solved() || mark.unchecked.is_some() {
            return mark;
        }
        last.get_or_insert(mark);
    }
    last.unwrap_or_default()
}

#[component]
pub fn HandInPage(course: &'static Course) -> impl IntoView {
    let store = store();
    let exercises = StoredValue::new(course.exercises_in_order());
    let name = RwSignal::new(storage::get(NAME).unwrap_or_default());
    let marks = RwSignal::new(Vec::<Mark>::new());
    let news = RwSignal::new(None);
    spawn_local(async move {
        for exercise in exercises.get_value() {
            let mark = best_answer(store, course, exercise).await;
            if marks.try_update(|marks| marks.push(mark)).is_none() {
                return;
            }
        }
    });
    let on_type = move |text: String| {
        storage::set(NAME, &text);
        name.set(text);
        news.set(None);
    };
    let save = move || {
        let answer = |(exercise, mark): (&Exercise, Mark)| {
            Some(HandedAnswer { exercise: exercise.name.clone(), source: mark.source? })
        };
        let answers = exercises.get_value().into_iter().zip(marks.get()).filter_map(answer).collect();
        let hand_in = HandIn { course: course.name.clone(), student: name.get(), answers };
        let text = if hand_in.student.trim().is_empty() { Err("Type your name first.".into()) } else { hand_in.text() };
        let saved = save_text(&format!("{} {}", course.name, hand_in.student), "json", text);
        news.set(Some(saved.map(|saved| saved + " Send it to your teacher: the page sends nothing.")));
    };
    let row = move |(index, exercise): (usize, &'static Exercise)| {
        let state = move || match marks.read().get(index) {
            None => ("faint", "Checking…".into()),
            Some(Mark { source: None, .. }) => ("faint", "No answer yet.".into()),
            Some(mark) if mark.is_solved() => ("local", "✓ It passes every launch here.".into()),
            Some(mark) if mark.unchecked.is_some() => ("faint", mark.reason()),
            Some(mark) => ("wrong", format!("✗ {}", mark.reason())),
        };
        view! {
            <tr>
                <th scope="row"><Link to=course.link_to_exercise(&exercise.name)>{exercise.title.as_str()}</Link></th>
                <td class=move || state().0>{move || state().1}</td>
            </tr>
        }
    };
    view! {
        <section class="card ending hand-in" aria-label="Hand in">
            <p class="faint"><Link to=course.link_to(CoursePage::Overview)>"‹ " {course.title.as_str()}</Link></p>
            <h2>"Hand in your answers"</h2>
            <p>
                "The file holds your name and one answer to each exercise: your last that passes, or else your last. \
                 Your teacher marks them afresh, and may try further launches."
            </p>
            <Table label="Your answers" headings=["Exercise", "Your answer"]>
                {exercises.get_value().into_iter().enumerate().map(row).collect_view()}
            </Table>
            <div class="toolbar">
                <label class="setting">
                    <span>"Your name"</span>
                    <TextField label="Your name" value=name on_type />
                </label>
                <Button
                    class="primary"
                    unavailable=move || { marks.read().len() < course.exercises.len() }
                    on_press=save
                >
                    "Save the file"
                </Button>
            </div>
            <News news />
        </section>
    }
}
