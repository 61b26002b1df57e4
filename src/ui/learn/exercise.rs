//! An exercise: its task and the editor, beside the student's output and the expected one.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_lab_core::content::{Activity, Exercise, Reason};
use ndrange_lab_core::experiment::{Experiment, Key, Language, Mode};
use ndrange_lab_core::protocol::{Call, Grade, Reply};
use ndrange_lab_core::saved::SavedKernel;
use ndrange_text::counted;
use ndrange_trace::Truth;

use super::comparison::Comparison;
use super::frame::{Onward, Whereabouts};
use crate::ui::code::{Arguments, Editor, LaunchTabs, Results, SavedStatus, edited_text};
use crate::ui::state::{Store, store};
use crate::ui::widgets::{Button, Fold, LaunchSizes, Mark, Menu, Prose, Select, place_in};

/// A source, with its grade for each launch or the reason why it got none.
type Grading = (String, Result<Vec<Grade>, String>);

#[component]
pub fn ExerciseScreen(place: usize) -> impl IntoView {
    let store = store();
    let Store { lab, ledger, course, .. } = *store;
    let exercise = &store.content.exercises[place];
    let (activity, grading) = (Activity::Exercise(place), RwSignal::new(None::<Grading>));
    let language = Memo::new(move |_| lab.language());
    let own = move || exercise.closest_to(language.get());
    let shown_hints = move || ledger.work.read().hints(&exercise.name).min(own().hints.len());
    let next_hint = move || {
        let count = shown_hints() + 1;
        ledger.update_work(|work| work.show_hints(&exercise.name, count));
    };
    let hint = move |(number, text): (usize, &'static String)| {
        view! { <p class="hint"><b>{format!("Hint {} of {}. ", number + 1, own().hints.len())}</b> <Prose text /></p> }
    };
    let grades = move || {
        grading.get().filter(|(source, _)| *source == lab.source()).map(|(_, grades)| view! { <Grades grades /> })
    };
    view! {
        <div class="lesson exercise">
            <section class="card teaching" aria-label="Exercise">
                <Whereabouts activity />
                <div class="toolbar"><h2>{move || own().title.as_str()}</h2> <span class="last" /> <LanguageChoice exercise /></div>
                <p class="idea">{move || view! { <Prose text=&own().task /> }}</p>
                {move || own().hints.iter().enumerate().take(shown_hints()).map(hint).collect_view()}
                <SavedAnswerOffer exercise />
                <Editor />
                <div class="toolbar">
                    <Button class="primary" on_press=move || check(store, exercise, grading)>"Check my answer"</Button>
                    <Button unavailable=move || shown_hints() == own().hints.len() on_press=next_hint>"Hint"</Button>
                    <SavedStatus />
                    <span class="last" />
                    <EarlierAnswers exercise />
                </div>
                <div class="outcome" role="status" aria-label="Grade">{grades}</div>
                <Onward activity is_done=move || course.is_done(activity)>""</Onward>
            </section>
            <section class="card stage" aria-label="Result">
                <div class="sizes">
                    <LaunchTabs />
                    <LaunchSizes />
                    <Fold label="Arguments"><Arguments /></Fold>
                </div>
                <Results comparison=move || view! { <Comparison exercise /> } />
            </section>
        </div>
    }
}

/// Each language keeps its own answer.
#[component]
fn LanguageChoice(exercise: &'static Exercise) -> impl IntoView {
    let lab = store().lab;
    let offered =
        Vec::from_iter(Language::ALL.into_iter().filter(|&language| exercise.in_language(language).is_some()));
    let (options, offered) =
        (Vec::from_iter(offered.iter().map(|language| language.name().to_owned())), StoredValue::new(offered));
    let on_choose = move |place: usize| {
        let language = offered.read_value()[place].key();
        lab.open(Experiment::from_pairs([
            (Key::Exercise.name(), exercise.name.as_str()),
            (Key::Language.name(), language),
        ]));
    };
    let chosen = move || place_in(&offered.read_value(), &lab.language());
    (options.len() > 1).then(|| view! { <Select label="Language" options chosen on_choose /> })
}

fn check(store: &'static Store, exercise: &'static Exercise, grading: RwSignal<Option<Grading>>) {
    let (lab, source) = (store.lab, store.lab.source());
    spawn_local(async move {
        let call = Call::Grade { exercise: exercise.clone(), source: source.clone() };
        let grades =
            lab.errand(call, |reply| if let Reply::Graded(grades) = reply { Some(grades) } else { None }).await;
        let is_still_there = untrack(|| lab.source() == source && lab.text(Key::Exercise) == exercise.name);
        match grades.as_ref().map(|grades| grades.iter().find(|grade| grade.failure.is_some())) {
            Ok(Some(failed)) if is_still_there => visit(store, failed),
            Ok(None) => {
                store.ledger.update_work(|work| work.solve(&exercise.name));
                if is_still_there {
                    lab.seal();
                }
            }
            _ => {}
        }
        grading.set(Some((source, grades)));
    });
}

/// Runs the answer on one of the exercise's launches, and points at what went wrong there.
fn visit(Store { lab, inspector, .. }: &Store, Grade { link, failure, .. }: &Grade) {
    lab.change(true, |experiment| {
        *experiment = Experiment::from_link(link).with_keys_of(experiment, &[Key::Source, Key::SourceZ, Key::Mode])
    });
    inspector.element.set(failure.as_ref().and_then(|failure| failure.element.clone()));
    if let Some(item) = failure.as_ref().and_then(|failure| failure.item) {
        lab.select_id(item);
    }
}

#[component]
fn Grades(grades: Result<Vec<Grade>, String>) -> impl IntoView {
    let store = store();
    let failed = grades.iter().flatten().find_map(|grade| Some((&grade.title, grade.failure.as_ref()?)));
    let (class, verdict, reason) = match (&grades, failed) {
        (Err(cause), _) => ("wrong", "The answer could not be checked. ".into(), cause.clone()),
        (_, Some((_, failure))) if matches!(failure.reason, Reason::Refused | Reason::Signature) => {
            ("wrong", "Not yet. ".into(), failure.message.clone())
        }
        (_, Some((title, failure))) => ("wrong", format!("Not yet, with {title}. "), failure.message.clone()),
        _ => ("local", "Solved. ".into(), "Every launch is right, and the checks find nothing.".into()),
    };
    let launch = move |grade: Grade| {
        let text = format!("{} {}", if grade.failure.is_some() { "✗" } else { "✓" }, grade.title);
        view! { <Button class="link" on_press=move || visit(store, &grade)>{text}</Button> }
    };
    view! {
        <p><b class=class>{verdict}</b> {reason}</p>
        <p class="launches">{grades.into_iter().flatten().map(launch).collect_view()} <Mark truth=Truth::Modelled /></p>
    }
}

/// A link may carry another answer than the student's own, and a lecture shows none.
#[component]
fn SavedAnswerOffer(exercise: &'static Exercise) -> impl IntoView {
    let Store { lab, shelf, .. } = *store();
    let is_own = move || {
        shelf
            .kernels
            .read()
            .iter()
            .any(|kernel| kernel.exercise() == Some(&exercise.name) && kernel.source() == lab.source())
    };
    let offered = move || shelf.latest_answer(&exercise.name, Some(lab.language())).filter(|_| !is_own());
    let open = move || offered().map(|answer| lab.open_saved(&answer)).unwrap_or_default();
    let text = move || {
        if lab.mode.get() == Some(Mode::Present) {
            ""
        } else {
            "The editor does not show your own answer, which is still saved. "
        }
    };
    view! {
        <Show when=move || offered().is_some()>
            <p class="faint">{text} <Button class="link" on_press=open>"Show my saved answer"</Button></p>
        </Show>
    }
}

#[component]
fn EarlierAnswers(exercise: &'static Exercise) -> impl IntoView {
    let Store { lab, shelf, .. } = *store();
    let entry = move |answer: SavedKernel| {
        let language = Language::of_source(&answer.source());
        let text = format!(
            "Your answer of {}{}, {}",
            counted(answer.source().trim().lines().count() as u32, "line"),
            if language == Language::OpenCl { String::new() } else { format!(" of {}", language.name()) },
            edited_text(&answer)
        );
        view! { <Button on_press=move || lab.open_saved(&answer)>{text}</Button> }
    };
    let answers = move || {
        shelf
            .kernels
            .read()
            .iter()
            .filter(|kernel| kernel.exercise() == Some(&exercise.name))
            .cloned()
            .map(entry)
            .collect_view()
    };
    let start_again = move || {
        let own = exercise.closest_to(lab.language());
        let mut experiment = own.launches[0].clone();
        experiment.set(Key::Source, &own.starter);
        lab.open(experiment);
    };
    view! {
        <Menu label="Earlier answers" text="Earlier answers" class="quiet drops">
            {answers}
            <Button on_press=start_again>"Start again from the starter"</Button>
        </Menu>
    }
}
