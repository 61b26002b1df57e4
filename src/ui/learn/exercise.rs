//! An exercise: its task and the editor, beside the student's output and the expected one.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::{Activity, Course, Exercise};
use ndrange_experiment::{Experiment, Key, Language, Mode};
use ndrange_protocol::{Ask, Budget, Grade, first_failure};
use ndrange_saved::SavedKernel;
use ndrange_trace::Provenance;

use super::comparison::Comparison;
use super::course_nav::{BackAndNext, LessonNav, reveal_soon};
use super::reporting::report_to_embedder;
use super::whose_answer::WhoseAnswer;
use crate::ui::browser::timing::until;
use crate::ui::code::{Arguments, Editor, LaunchTabs, Results, SavedStatus, edited_text};
use crate::ui::state::{Store, store};
use crate::ui::widgets::{Button, Fold, LaunchSizes, Mark, Markdown, Menu, Select, index_in};

const OUTDATED: &str = "This exercise has changed since you solved it, and your answer no longer passes.";

#[derive(Clone)]
struct Grading {
    source: String,
    /// One for each launch, or the reason why there are none. It is `None` while the source is being graded.
    grades: Option<Result<Vec<Grade>, String>>,
}

#[component]
pub fn ExerciseScreen(course: &'static Course, index: usize) -> impl IntoView {
    let store = store();
    let Store { current, saved_progress, .. } = *store;
    let exercise = &course.exercises[index];
    let activity = Activity::Exercise(index);
    let grading = RwSignal::new(None::<Grading>);
    let language = Memo::new(move |_| current.language());
    let translation = move || exercise.closest_to(language.get());
    let is_presented = Memo::new(move |_| current.mode.get() == Some(Mode::Present));
    // The last hint is often the solution, so a class gets only those that the lecturer asks for in front of it.
    let hints_for_class = RwSignal::new(0);
    let shown_hints = move || {
        let saved = saved_progress.work.read().hints(&course.saved_name(&exercise.name));
        translation().hints.len().min(if is_presented.get() { hints_for_class.get() } else { saved })
    };
    let next_hint = move || {
        let count = shown_hints() + 1;
        if is_presented.get() {
            hints_for_class.set(count);
        } else {
            saved_progress.update_work(|work| work.show_hints(&course.saved_name(&exercise.name), count));
        }
    };
    let is_solved = move || saved_progress.is_done(course, activity);
    let grade_node = NodeRef::<leptos::html::Div>::new();
    Effect::new(move || {
        if grading.read().is_some() {
            reveal_soon(grade_node, ".teaching, main");
        }
    });
    let hint = move |(number, text): (usize, &'static String)| {
        let heading = format!("Hint {} of {}. ", number + 1, translation().hints.len());
        view! { <p class="hint"><b>{heading}</b> <Markdown text /></p> }
    };
    let budget = |Budget { formula, most, words, .. }: &Budget| {
        let text = format!("Budget: `{formula}` may be at most {most}. Past that, {words}.");
        view! { <p class="faint"><Markdown text /></p> }
    };
    let grades = move || {
        let grading = grading.get().filter(|grading| grading.source == current.source())?;
        Some(match grading.grades {
            Some(grades) => view! { <Grades grades /> }.into_any(),
            None => view! { <p class="faint">"Checking…"</p> }.into_any(),
        })
    };
    view! {
        <div class="lesson exercise">
            <section class="card teaching" aria-label="Exercise">
                <LessonNav course activity />
                <div class="toolbar">
                    <h2>{move || translation().title.as_str()}</h2>
                    {move || (is_solved() && !is_presented.get()).then(|| view! { <b class="local">"✓ Solved"</b> })}
                    <span class="last" />
                    <LanguageChoice course exercise />
                </div>
                <p class="idea">{move || view! { <Markdown text=&translation().task /> }}</p>
                {move || translation().rubric.budgets.iter().map(budget).collect_view()}
                <p class="wrong">{move || saved_progress.is_outdated(course, activity).then_some(OUTDATED)}</p>
                {move || translation().hints.iter().enumerate().take(shown_hints()).map(hint).collect_view()}
                <WhoseAnswer course />
                <SavedAnswerOffer course exercise />
                <Editor />
                <div class="toolbar">
                    <Button unavailable=move || shown_hints() == translation().hints.len() on_press=next_hint>
                        "Hint"
                    </Button>
                    <SavedStatus />
                    <span class="last" />
                    <EarlierAnswers course exercise />
                </div>
                <div node_ref=grade_node class="outcome" role="status" aria-label="Grade">{grades}</div>
                <BackAndNext course activity is_done=is_solved>
                    <Button class="primary" on_press=move || check(store, course, exercise, grading)>
                        "Check my answer"
                    </Button>
                </BackAndNext>
            </section>
            <section class="card stage" aria-label="Result">
                <div class="sizes">
                    <LaunchTabs />
                    <LaunchSizes />
                    <Fold label="Arguments"><Arguments /></Fold>
                </div>
                <Results
                    comparison=move || view! { <Comparison exercise /> }
                    first_tabs=if exercise.rubric.budgets.is_empty() { 2 } else { 3 }
                />
            </section>
        </div>
    }
}

/// Each language keeps its own answer.
#[component]
fn LanguageChoice(course: &'static Course, exercise: &'static Exercise) -> impl IntoView {
    let Store { current, navigation, .. } = *store();
    let offered =
        Vec::from_iter(Language::ALL.into_iter().filter(|&language| exercise.in_language(language).is_some()));
    let options = Vec::from_iter(offered.iter().map(|language| language.name().to_owned()));
    let offered = StoredValue::new(offered);
    let on_choose = move |index: usize| {
        let mut experiment = course.link_to_exercise(&exercise.name);
        experiment.set(Key::Language, offered.read_value()[index].key());
        navigation.open(experiment);
    };
    let chosen = move || index_in(&offered.read_value(), &current.language());
    (options.len() > 1).then(|| view! { <Select label="Language" options chosen on_choose /> })
}

fn check(
    store: &'static Store,
    course: &'static Course,
    exercise: &'static Exercise,
    grading: RwSignal<Option<Grading>>,
) {
    let Store { current, current_course, workers, edits, .. } = *store;
    let source = current.source();
    let is_anothers = !current.text(Key::AnswerOf).is_empty();
    grading.set(Some(Grading { source: source.clone(), grades: None }));
    spawn_local(async move {
        // A teacher who tries their own course sees what students will, and one who marks an answer sees all.
        let version = exercise.closest_to(Language::of_source(&source));
        let rubric = if is_anothers { version.rubric.clone() } else { version.shown_rubric() };
        let grades = workers.quick.grade(&rubric, &source).await;
        let is_still_there = untrack(|| {
            current.source() == source
                && current.text(Key::Exercise) == exercise.name
                && std::ptr::eq(current_course.course.get(), course)
        });
        if let Ok(grades) = &grades {
            let failure = first_failure(grades).map(|(_, failure)| failure);
            untrack(|| report_to_embedder(current, course, exercise, failure));
            match grades.iter().find(|grade| grade.failure.is_some()) {
                Some(failed) if is_still_there => show_launch(store, failed),
                Some(_) => {}
                None if is_anothers => {}
                None => {
                    store.saved_progress.solve(course, exercise);
                    if is_still_there {
                        edits.save_for_good();
                    }
                }
            }
        }
        grading.set(Some(Grading { source, grades: Some(grades) }));
    });
}

/// Runs the answer on one of the exercise's launches, and points at what went wrong there.
fn show_launch(Store { current, run, edits, inspector, .. }: &'static Store, Grade { link, failure, .. }: &Grade) {
    edits.change(true, |experiment| {
        *experiment = Experiment::from_link(link).with_keys_of(experiment, &[Key::Source, Key::SourceZ, Key::Mode]);
    });
    inspector.element.set(None);
    if let Some((name, index)) = failure.as_ref().and_then(|failure| failure.element.clone()) {
        let opening = current.openings.get_untracked();
        // A grade names a buffer as it is after the last swap, and the inspector by the parameter that takes it.
        spawn_local(async move {
            until(move || run.is_settled()).await;
            if let Some(output) = untrack(|| run.fresh_output())
                && let Some(buffer) = output.results().iter().find(|buffer| buffer.name == name)
                && !buffer.passed_as.is_empty()
                && current.openings.get_untracked() == opening
            {
                inspector.element.set(Some((buffer.passed_as.clone(), index)));
            }
        });
    }
    if let Some(item) = failure.as_ref().and_then(|failure| failure.item) {
        edits.select_id(item);
    }
}

#[component]
fn Grades(grades: Result<Vec<Grade>, String>) -> impl IntoView {
    let store = store();
    let failed = grades.iter().flatten().find_map(|grade| Some((&grade.title, grade.failure.as_ref()?)));
    let class = if grades.is_ok() && failed.is_none() { "local" } else { "wrong" };
    let (verdict, reason) = match (&grades, failed) {
        (Err(cause), _) => ("The answer could not be checked. ".into(), cause.clone()),
        (_, Some((_, failure))) if failure.is_of_the_source() => ("Not yet. ".into(), failure.message()),
        (_, Some((title, failure))) => (format!("Not yet, with {title}. "), failure.message()),
        _ => ("Solved. ".into(), "Every launch is right, and the checks find nothing.".into()),
    };
    let launch = move |grade: Grade| {
        let text = format!("{} {}", if grade.failure.is_some() { "✗" } else { "✓" }, grade.title);
        view! { <Button class="link" on_press=move || show_launch(store, &grade)>{text}</Button> }
    };
    view! {
        <p><b class=class>{verdict}</b> {reason}</p>
        <p class="launches">
            {grades.into_iter().flatten().map(launch).collect_view()} <Mark provenance=Provenance::Modelled />
        </p>
    }
}

/// A link may carry another answer than the student's own, and a lecture shows none.
#[component]
fn SavedAnswerOffer(course: &'static Course, exercise: &'static Exercise) -> impl IntoView {
    let Store { current, navigation, saved_kernels, .. } = *store();
    let shows_saved_answer =
        move || saved_kernels.answers(course, &exercise.name).iter().any(|answer| answer.source() == current.source());
    let offered = move || {
        let answer = saved_kernels.latest_answer(course, &exercise.name, Some(current.language()))?;
        (!shows_saved_answer()).then_some(answer)
    };
    let open = move || {
        if let Some(answer) = offered() {
            navigation.open_saved(&answer);
        }
    };
    let text = move || {
        if current.mode.get() == Some(Mode::Present) {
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
fn EarlierAnswers(course: &'static Course, exercise: &'static Exercise) -> impl IntoView {
    let Store { current, navigation, saved_kernels, .. } = *store();
    let entry = move |answer: SavedKernel, sources: &[String]| {
        let source = answer.source();
        let language = Language::of_source(&source);
        let text = format!(
            "Your answer{}, {}{}",
            if language == Language::OpenCl { String::new() } else { format!(" in {}", language.name()) },
            edited_text(&answer),
            if source == current.source() { ", open now" } else { "" }
        );
        // A line of the lecturer's answer may be the solution.
        let is_presented = current.mode.get() == Some(Mode::Present);
        let line = if is_presented { String::new() } else { exercise.telling_line(&source, sources).to_owned() };
        view! { <Button on_press=move || navigation.open_saved(&answer)>{text} <span class="code line">{line}</span></Button> }
    };
    let answers = move || {
        let answers = saved_kernels.answers(course, &exercise.name);
        let sources = Vec::from_iter(answers.iter().map(SavedKernel::source));
        answers.into_iter().map(|answer| entry(answer, &sources)).collect_view()
    };
    let start_again = move || {
        let translation = exercise.closest_to(current.language());
        let mut experiment = course.within(translation.rubric.launches[0].clone());
        experiment.set(Key::Source, &translation.starter);
        navigation.open(experiment);
    };
    view! {
        <Menu label="Earlier answers" text="Earlier answers" class="quiet drops">
            {answers}
            <Button on_press=start_again>"Start again from the starter"</Button>
        </Menu>
    }
}
