//! Reads the answer to a step's question off the run, and says how the prediction fared.

use leptos::prelude::*;
use ndrange_course::{Answer, CostEvidence, Course, Evidence, LessonStep, Place, Show as Figure};
use ndrange_experiment::{Key, Reading};
use ndrange_protocol::{CheckResult, element_of};
use ndrange_trace::Trace;

use super::course_nav::reveal_soon;
use crate::ui::state::{CurrentExperiment, Store, store};
use crate::ui::widgets::{Button, Mark, Markdown};

fn read_answer(
    Store { run, lesson_flow, studies, compute_units, costs, stopwatch, .. }: &Store,
    course: &Course,
    place: Place,
) -> Option<Answer> {
    let step = course.step(place);
    if lesson_flow.prediction(place).is_none() || !run.is_settled() {
        return None;
    }
    let measurement = match step.show {
        Figure::Study(study) => Some(studies.report(study)?),
        _ => None,
    };
    let verdict = run.verdict.get()?;
    let wave_model = compute_units.wave_model.get();
    let selected = run.selected.get();
    let fresh = run.fresh.get();
    let trace = run.trace.read();
    let fresh_trace = if fresh { trace.as_ref() } else { None };
    // The question is about the step's own item, wherever the visitor has clicked since.
    let asked_about = Reading::of(&course.experiment_at(place)).item;
    let position = |trace: &Trace| asked_about.map_or(selected, |id| trace.range.position_of_id(id));
    let profile = costs.kernel.current().and_then(Result::ok);
    let timing = stopwatch.result().and_then(|(_, result)| result.ok());
    let output = run.fresh_output();
    step.probe.answer(&Evidence {
        verdict: &verdict,
        run: fresh_trace.and_then(|trace| Some((trace, position(trace)?))),
        wave_model: if fresh { wave_model.as_ref() } else { None },
        measurement: measurement.as_ref(),
        checks: output.as_ref().map_or(CheckResult::Unchecked, |output| output.report.check_result()),
        element: &|buffer, index| element_of(&output.as_ref()?.report, buffer, index),
        cost: CostEvidence {
            profile: profile.as_deref(),
            occupancy: compute_units.occupancy.get().and_then(Result::ok),
            timing: timing.as_ref(),
        },
    })
}

/// Whether the visitor has edited what the step's words describe.
pub fn is_changed(current: &CurrentExperiment, course: &Course, place: Place) -> bool {
    let mut original = course.experiment_at(place);
    let launch = |reading: &Reading| {
        reading.settings.clone().map(|settings| (settings.launch, settings.limits(None), settings.device))
    };
    let keys = [
        Key::Launches,
        Key::Buffers,
        Key::Repeat,
        Key::Swap,
        Key::Units,
        Key::UnevenSize,
        Key::UnevenKernel,
        Key::Source,
        Key::Registers,
        Key::LocalBytes,
        Key::SubgroupWidth,
        Key::SectorBytes,
    ];
    // Showing another launch of a sequence changes nothing.
    original.set(Key::Launch, current.text(Key::Launch));
    launch(&current.reading()) != launch(&Reading::of(&original))
        || keys.iter().any(|&key| current.text(key) != original.get(key))
        || current.experiment.read().typed_arguments() != original.typed_arguments()
}

/// The answer that the prediction is held against, and what has come of changes since.
#[derive(Clone, Default, PartialEq)]
struct Answers {
    first: Option<FirstAnswer>,
    later: Later,
}

#[derive(Clone, PartialEq)]
struct FirstAnswer {
    answer: Answer,
    /// Whether the step had been changed before it was answered.
    was_changed: bool,
}

/// How the step compares with the one that was answered.
#[derive(Clone, Default, PartialEq)]
enum Later {
    #[default]
    Unchanged,
    /// With its answer now, if it has one.
    Changed(Option<Answer>),
}

fn next_answers(store: &Store, course: &Course, place: Place, last: Answers) -> Answers {
    let Store { current, run, lesson_flow, costs, .. } = *store;
    let show = course.step(place).show;
    let answer = read_answer(store, course, place);
    let is_changed = is_changed(current, course, place);
    let is_pending = !run.is_settled() || (show == Figure::Counts && costs.kernel.is_pending());
    if is_pending && lesson_flow.prediction(place).is_some() {
        return last;
    }
    if is_changed && last.first.as_ref().is_some_and(|first| !first.was_changed) {
        return Answers { first: last.first, later: Later::Changed(answer) };
    }
    let first = match answer {
        Some(answer) => Some(FirstAnswer { answer, was_changed: is_changed }),
        None if show.is_timed() || is_changed => None,
        None => last.first,
    };
    Answers { first, later: Later::Unchanged }
}

#[component]
pub fn StepOutcome(
    course: &'static Course,
    place: Place,
    /// It is told the answer that the prediction is held against.
    right: RwSignal<Option<String>>,
) -> impl IntoView {
    let store = store();
    let Store { lesson_flow, saved_progress, studies, stopwatch, .. } = *store;
    let step = course.step(place);
    let answers =
        Memo::new(move |last: Option<&Answers>| next_answers(store, course, place, last.cloned().unwrap_or_default()));
    Effect::new(move || right.set(answers.get().first.map(|first| first.answer.value)));
    let node = NodeRef::<leptos::html::Div>::new();
    let is_answered = Memo::new(move |_| answers.read().first.is_some());
    Effect::new(move || {
        if is_answered.get() {
            saved_progress.update_steps(|progress| progress.add(course, place));
            // On a phone the figure has just grown, and pushed the answer off the screen.
            reveal_soon(node, ".teaching, main");
        }
    });
    // The page itself must not move under someone who is typing a change.
    Effect::new(move || {
        if answers.read().later != Later::Unchanged {
            reveal_soon(node, ".teaching");
        }
    });
    let first = move || {
        let predicted = lesson_flow.prediction(place)?;
        Some(match answers.get().first {
            Some(FirstAnswer { answer, was_changed }) => {
                view! { <Feedback step predicted answer was_changed /> }.into_any()
            }
            None => waiting(store, step).into_any(),
        })
    };
    let later = move || answers.get().first.map(|_| view! { <FollowUp step later=answers.get().later /> });
    let stored_offer = move || {
        let has_no_answer =
            lesson_flow.prediction(place).is_some() && answers.get().first.is_none_or(|first| !first.answer.conclusive);
        let on_press = move || {
            if let Figure::Study(study) = step.show { studies.show_stored(study) } else { stopwatch.show_stored() }
        };
        let has_stored_run = matches!(step.show, Figure::Study(_)) || step.stored_timing.is_some();
        (has_stored_run && has_no_answer).then(|| view! { <Button on_press>"Use a stored run from an H100"</Button> })
    };
    view! { <div node_ref=node class="outcome" role="status" aria-label="Answer">{first} {later} {stored_offer}</div> }
}

fn waiting(Store { run, studies, costs, stopwatch, .. }: &Store, step: &LessonStep) -> &'static str {
    match step.show {
        Figure::Study(study) if studies.running.get() == Some(study) => "Measuring…",
        Figure::Study(study) if studies.is_outdated(study) => "Measure again to get the answer for these settings.",
        Figure::Study(_) => "The measurement did not finish, so it gives no answer.",
        Figure::Timed(_) if stopwatch.running.get().is_some() => "Timing…",
        Figure::Timed(_) => "Time it to get the answer.",
        Figure::Counts if costs.kernel.current().is_none() => "Counting…",
        _ if run.is_settled() => "The launch as you changed it gives no answer to this question.",
        _ => "Running…",
    }
}

#[component]
fn Feedback(step: &'static LessonStep, predicted: &'static str, answer: Answer, was_changed: bool) -> impl IntoView {
    let Answer { value, provenance, conclusive } = answer;
    let mistake = (conclusive && !predicted.is_empty() && predicted != value).then(|| {
        let choice = step.choices.iter().find(|choice| choice.value == predicted && !was_changed);
        let text = choice.and_then(|choice| choice.rebuttal.as_deref()).unwrap_or_default();
        view! { <p><b class="wrong">{format!("You said “{predicted}”. ")}</b> <Markdown text /></p> }
    });
    let (class, verdict) = if !conclusive {
        ("", format!("This run cannot tell: {}. ", value.to_ascii_lowercase()))
    } else if predicted == value {
        ("local", format!("Right: {value}. "))
    } else {
        ("", format!("The answer: {value}. "))
    };
    let source = untrack(|| match step.show {
        Figure::Study(study) => store().studies.report(study)?.source,
        _ => store().stopwatch.result()?.1.ok()?.source,
    });
    let stored = source.map(|_| " This is from a stored run.");
    let text = if was_changed { "That is for the launch as you changed it." } else { &step.explain };
    view! {
        {mistake}
        <p><b class=format!("line {class}")>{verdict}</b> <Markdown text /> {stored} " " <Mark provenance /></p>
    }
}

/// A step's second half, or else what the visitor's own change did to the answer.
#[component]
fn FollowUp(step: &'static LessonStep, later: Later) -> impl IntoView {
    let value = match &later {
        Later::Changed(Some(answer)) => Some(&answer.value),
        _ => None,
    };
    let done = step.follow_up.as_ref().filter(|follow_up| value == Some(&follow_up.answer));
    let news = (later != Later::Unchanged && done.is_none()).then(|| match value {
        Some(value) => format!("With your change, the answer is: {value}."),
        None => "With your change, there is no answer yet.".into(),
    });
    view! {
        {step.follow_up.as_ref().map(|follow_up| view! {
            <p class="sequel"><b>"Now try this. "</b> <Markdown text=&follow_up.task /></p>
        })}
        {done.map(|follow_up| view! { <p><b class="local">"Done. "</b> <Markdown text=&follow_up.explain /></p> })}
        <p class="strong">{news}</p>
    }
}
