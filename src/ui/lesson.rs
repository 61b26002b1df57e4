//! A lesson step: it sets up the explorer, takes a prediction, and then reads the answer off the run.

use leptos::prelude::*;
use ndrange_lab_core::content::{Answer, Evidence, Place, Show};
use ndrange_lab_core::experiment::{Key, Reading};

use super::course::Course;
use super::widgets::{block, button, live, mark, paragraph, prose, span, symbol_button, text};

pub fn lesson(course: Course) -> AnyView {
    let answer = Memo::new(move |_| read_answer(course, course.place.get()?));
    Effect::new(move || {
        if let Some((place, _)) = answer.get() {
            course.complete(place);
        }
    });
    live(move || Some(card(course, course.place.get()?, answer)))
}

fn card(course: Course, place: Place, answer: Memo<Option<(Place, Answer)>>) -> AnyView {
    let step = course.lab.content.step(place);
    let mut columns = vec![paragraph("", vec![prose(&step.text)])];
    columns.extend(step.code.clone().map(|code| view! { <pre tabindex="0">{code}</pre> }.into_any()));
    let outcome = live(move || outcome(course, place, answer.get().map(|(_, answer)| answer)));
    let quiz = view! {
        <div class="quiz">
            {paragraph("strong", vec![text(&step.ask)])}
            {choices(course, place)}
            <div role="status">{outcome}</div>
        </div>
    };
    columns.push(quiz.into_any());
    view! { <section class="lesson" aria-label="Lesson">{header(course, place)} {block("parts", columns)}</section> }
        .into_any()
}

fn read_answer(course: Course, place: Place) -> Option<(Place, Answer)> {
    let (lab, step) = (course.lab, course.lab.content.step(place));
    if course.prediction().is_none() || !lab.is_settled() {
        return None;
    }
    let measurement = match step.show {
        Show::Study(study) => Some(course.studies.report(study)?),
        _ => None,
    };
    let (verdict, schedule, selected) = (lab.verdict.get()?, course.model.schedule.get(), lab.selected.get());
    let (fresh, trace) = (lab.fresh.get(), lab.trace.read());
    let finding = lab.with_finished(|finished| finished.report.as_ref()?.first_finding()).filter(|_| fresh);
    let evidence = Evidence {
        finding,
        verdict: &verdict,
        run: trace.as_ref().zip(selected).filter(|_| fresh),
        schedule: schedule.as_ref().filter(|_| fresh),
        measurement: measurement.as_ref(),
    };
    // The question is about the step's own item, wherever the visitor has clicked since.
    let asked_about = Reading::of(&course.lab.content.experiment_at(place)).item;
    let run = evidence.run.and_then(|(trace, selected)| {
        Some((trace, asked_about.map_or(Some(selected), |id| trace.range.position_of_id(id))?))
    });
    Some((place, step.probe.answer(&Evidence { run, ..evidence })?))
}

fn header(course: Course, place: Place) -> AnyView {
    let (lab, content) = (course.lab, course.lab.content);
    let lesson = &content.lessons[place.lesson];
    let dot = |step: usize| {
        let to = Place { step, ..place };
        view! {
            <button
                type="button"
                class="symbol"
                class:done=move || course.progress.read().has(content, to)
                aria-current=(to == place).then_some("step")
                aria-label=format!("Step {}: {}", step + 1, lesson.steps[step].title)
                on:click=move |_| course.open(to)
            >
                {(step + 1).to_string()}
            </button>
        }
    };
    let onward = match content.place_after(place) {
        Some(next) => {
            button("next", if next.lesson == place.lesson { "Next" } else { "Next lesson" }, move || course.open(next))
        }
        None => button("next", "Finish", move || course.leave()),
    };
    let earlier = content.places().take_while(|&own| own != place).last();
    let back =
        earlier.map(|earlier| symbol_button("‹", "Previous step".into(), Box::new(move || course.open(earlier))));
    let changed = live(move || {
        is_changed(course, place)
            .then(|| button("", "Reset this step", move || lab.replace(course.lab.content.experiment_at(place))))
    });
    view! {
        <div class="toolbar">
            <h2 tabindex="-1">{span("faint", format!("{}. {}: ", place.lesson, lesson.title))} {content.step(place).title.clone()}</h2>
            {changed}
            {back}
            <div class="row">{(0..lesson.steps.len()).map(dot).collect_view()}</div>
            {onward}
            {symbol_button("×", "Leave the lesson".into(), Box::new(move || course.leave()))}
        </div>
    }
    .into_any()
}

/// Whether the visitor has edited what the step's words describe.
fn is_changed(course: Course, place: Place) -> bool {
    let own = course.lab.content.experiment_at(place);
    let launch = |reading: &Reading| {
        reading.settings.clone().map(|settings| (settings.launch, settings.limits(None), settings.device))
    };
    launch(&course.lab.reading.read()) != launch(&Reading::of(&own))
        || [Key::Units, Key::UnevenSize, Key::Source, Key::Args].iter().any(|&key| course.lab.text(key) != own.get(key))
}

fn choices(course: Course, place: Place) -> AnyView {
    let choice = |value: &'static str| {
        let pressed = move || (course.predicted.get() == Some((place, value))).to_string();
        view! { <button type="button" aria-pressed=pressed on:click=move |_| course.predict(place, value)>{value}</button> }.into_any()
    };
    let mut buttons: Vec<_> =
        course.lab.content.step(place).choices.iter().map(|option| choice(&option.value)).collect();
    buttons.push(live(move || {
        course.prediction().is_none().then(|| button("link", "Just run it", move || course.predict(place, "")))
    }));
    block("choices", buttons)
}

fn outcome(course: Course, place: Place, answer: Option<Answer>) -> Option<AnyView> {
    let (step, predicted, changed) = (course.lab.content.step(place), course.prediction()?, is_changed(course, place));
    let Some(Answer { value, truth, conclusive }) = answer else {
        let waiting = match step.show {
            Show::Study(study) if course.studies.running.get() != Some(study) => {
                "The measurement did not finish. Run it again, or go on."
            }
            Show::Study(_) => "Measuring…",
            _ if course.lab.is_settled() => "The launch as you changed it gives no answer to this question.",
            _ => "Running…",
        };
        return Some(paragraph("faint", vec![text(waiting)]));
    };
    let mistaken = conclusive && !predicted.is_empty() && predicted != value;
    let mut content = Vec::new();
    if mistaken {
        let rebuttal = step
            .choices
            .iter()
            .find(|choice| choice.value == predicted && !changed)
            .and_then(|choice| choice.rebuttal.as_deref());
        content.extend([
            span("strong wrong", format!("You said “{predicted}”. ")),
            prose(rebuttal.unwrap_or_default()),
            text(" "),
        ]);
    }
    content.push(match (conclusive, predicted == value) {
        (false, _) => span("strong", format!("This run cannot tell: {}. ", value.to_ascii_lowercase())),
        (_, true) => span("strong local", format!("Right: {value}. ")),
        (_, false) => span("strong", format!("The answer: {value}. ")),
    });
    let is_stored = |study| course.studies.report(study).is_some_and(|report| report.source.is_some());
    let stored = matches!(step.show, Show::Study(study) if is_stored(study));
    content.extend([mark(truth), text(if stored { " (A stored run.) " } else { " " })]);
    content.push(if changed { text("That is for the launch as you changed it.") } else { prose(&step.explain) });
    Some(paragraph("outcome", content))
}
