//! Drafts a lesson step from a launch, with a question that its run answers.

use ndrange_course::{Activity, Course, Lesson};
use ndrange_experiment::{Experiment, KernelText, Key, Reading, Status, Verdict};
use ndrange_protocol::{Ask, Report};
use ndrange_text::{field, shape, sort_by};

use crate::draft_question::{Question, WrongChoice, about_finding, about_ids, about_refusal, about_result};
use crate::step_run::{run_step, verdict_and_report};
use crate::writing::free_name;

const MOST_CHOICES: usize = 3;

/// The course's text, with a step at its end. The error is a sentence for the teacher.
pub async fn with_step(course: &Course, experiment: &Experiment, engine: &impl Ask) -> Result<String, String> {
    let source = KernelText::of(experiment).unpacked().map_err(|problem| problem.message)?;
    let mut launch = launch_to_show(experiment, &source);
    let (verdict, report) = verdict_and_report(&launch, engine).await?;
    let Some(question) = question_about(&mut launch, &verdict, report.as_deref()) else {
        return Err(format!("A step needs a launch with something to ask about. {}", verdict.reasons()));
    };

    let open_lesson = lesson_at_end(course);
    let is_taken = |name: &str| open_lesson.is_some_and(|lesson| lesson.steps.iter().any(|step| step.name == name));
    let fields = [
        format!("## {}\n", free_name("step", is_taken)),
        field("title", question.title),
        setup_field(&launch)?,
        if launch.has_source() { field("source", &source) } else { String::new() },
        field("text", &sizes_in_words(&launch)),
        field("ask", &question.ask),
        field("answer", &question.probe),
    ]
    .concat();
    let choices = choice_fields(&right_choice(&fields, engine).await?, &question.wrong_choices);
    let head = if open_lesson.is_some() { String::new() } else { new_lesson_head(course) };
    Ok(format!("{}\n\n{head}{fields}{choices}{}", course.text.trim_end(), field("explain", &question.explain)))
}

/// The keys that decide the experiment's run, and those that decide how it is shown.
fn launch_to_show(experiment: &Experiment, source: &str) -> Experiment {
    let shown = [&Key::OF_DEVICE[..], &[Key::Language, Key::Colour, Key::Item, Key::Launch]].concat();
    let mut launch = experiment.run_keys().with_keys_of(&experiment.without_lesson(), &shown);
    // The answer must be the same for everyone.
    if launch.get(Key::Device) == "this" {
        launch.set(Key::Device, "h100");
    }
    launch.set(Key::Source, source);
    launch
}

fn question_about(launch: &mut Experiment, verdict: &Verdict, report: Option<&Report>) -> Option<Question> {
    let has_opencl_errors = verdict.problems.iter().all(|problem| problem.code.number().is_some());
    if verdict.status == Status::Invalid && has_opencl_errors {
        return Some(about_refusal(verdict));
    }
    match report.filter(|report| report.has_run()) {
        Some(report) if report.run.findings.is_empty() => about_result(report),
        Some(report) => Some(about_finding(report)),
        None => about_ids(launch, verdict),
    }
}

/// The lesson within which the course's text ends. A step that is written after that text becomes a part of it.
fn lesson_at_end(course: &Course) -> Option<&Lesson> {
    let starts_a_part = |line: &&str| ["name:", "chapter:", "unit:", "## "].iter().any(|start| line.starts_with(start));
    let last_start = course.text.lines().rfind(starts_a_part)?;
    if !last_start.starts_with("## ") {
        return None;
    }
    let last_step = course.places().filter(|&place| !course.reused.contains(&Activity::Step(place))).last()?;
    Some(&course.lessons[last_step.lesson])
}

fn new_lesson_head(course: &Course) -> String {
    let name = free_name("lesson", |name| course.lessons.iter().any(|lesson| lesson.name == name));
    field("name", &name) + &field("title", "A new lesson") + "\n"
}

/// The keys of a `setup` are not escaped, so it cannot hold every value.
fn setup_field(launch: &Experiment) -> Result<String, String> {
    let mut pairs = Vec::new();
    for (key, text) in launch.clone().without(&[Key::Source]).pairs() {
        if text.contains(['&', '\n']) {
            return Err(format!(
                "A step cannot hold this launch's {key}, because it has an “&”. Put it into the kernel's source."
            ));
        }
        pairs.push(format!("{key}={text}"));
    }
    Ok(field("setup", &pairs.join("&")))
}

fn sizes_in_words(experiment: &Experiment) -> String {
    let Ok(settings) = Reading::of(experiment).settings else { return String::new() };
    let launch = settings.launch;
    let global = shape(&launch.global[..launch.axes()]);
    let local = launch.local.map_or("NULL".into(), |local| shape(&local[..launch.axes()]));
    format!("The «global:global size» is {global}, and the «local:local size» is {local}.")
}

/// Reads and runs the step's `fields` as they will be for students.
async fn right_choice(fields: &str, engine: &impl Ask) -> Result<String, String> {
    let course = Course::read(&format!("name: trial\n{fields}"), &Course::default());
    let place = course.places().next().ok_or("This launch cannot be written as a step.")?;
    let run = run_step(course.step(place), &course.experiment_at(place), &[], engine).await?;
    Ok(run.answer.ok_or("This launch gives no answer to ask for.")?.value)
}

fn choice_fields(right: &str, wrong_choices: &[WrongChoice]) -> String {
    let mut choices = vec![(right, String::new())];
    for WrongChoice { value, rebuttal } in wrong_choices {
        let is_new = !value.is_empty() && choices.iter().all(|(earlier, _)| earlier != value);
        if is_new && choices.len() < MOST_CHOICES {
            choices.push((value, format!(" | {rebuttal}")));
        }
    }
    // The right one must not always come first.
    sort_by(&mut choices, Ord::cmp);
    choices.into_iter().map(|(value, rebuttal)| field("choice", &format!("{value}{rebuttal}"))).collect()
}
