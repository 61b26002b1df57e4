//! Drafts a lesson step from a launch, with a question that its run answers.

use ndrange_course::{Activity, Course, Place};
use ndrange_experiment::{Check, Experiment, KernelText, Key, Reading, Status, Verdict};
use ndrange_launch::write_sizes;
use ndrange_protocol::{Ask, Report, leading, results_of};
use ndrange_text::{joined, point, shape};

use crate::step_run::run_step;
use crate::writing::{field, free_name, run_of};

struct Question {
    title: &'static str,
    ask: String,
    /// The `answer` field.
    probe: String,
    /// Each wrong choice, and why it is wrong. One that turns out to be right is left out.
    wrong: Vec<(String, String)>,
    explain: String,
}

fn wrong<const COUNT: usize>(choices: [(&str, &str); COUNT]) -> Vec<(String, String)> {
    choices.map(|(value, rebuttal)| (value.into(), rebuttal.into())).into()
}

fn about_refusal(verdict: &Verdict) -> Question {
    Question {
        title: "Is this launch valid?",
        ask: "What does OpenCL answer?".into(),
        probe: "verdict".into(),
        wrong: wrong([("It is valid", "Hold each size against the others, and against the device's limits.")]),
        explain: verdict.reasons(),
    }
}

/// It also selects the item that it asks about.
fn about_ids(launch: &mut Experiment, verdict: &Verdict) -> Option<Question> {
    let range = &verdict.job.as_ref().filter(|job| job.range.item_count() > 0)?.range;
    let chosen = Reading::of(launch).item.and_then(|id| range.position_of_id(id));
    let position = chosen.unwrap_or(range.telling_position());
    let id = range.id_at(position);
    let (part, within) = range.locate(position)?;
    let item = range.parts[part].item(within);
    launch.set(Key::Item, write_sizes(&id.map(u64::from)[..range.dim()]));
    let [global, group, local, size] =
        [id[0], item.group[0], item.local[0], range.group[0]].map(|number| number.to_string());
    Some(Question {
        title: "A place in a group",
        ask: format!("What does `get_local_id(0)` give the item with global ID {}?", point(&id[..range.dim()])),
        probe: "get_local_id(0)".into(),
        wrong: wrong([
            (&group, "That is its group ID."),
            (&global, "That is its global ID. The local ID counts only within one group."),
            (&size, "That is the local size. Local IDs count from 0, and stay below it."),
        ]),
        explain: format!("The item is in «group:group {group}», where its place is «local:{local}»."),
    })
}

fn about_kernel(report: &Report) -> Option<Question> {
    if !report.run.findings.is_empty() {
        return Some(Question {
            title: "Find the bug",
            ask: "What do the checks find?".into(),
            probe: "first finding".into(),
            wrong: wrong([
                ("Nothing", "It may seem to work, but its result is undefined."),
                ("A race", "That is not the first thing that the checks find."),
                ("An access out of bounds", "That is not the first thing that the checks find."),
            ]),
            explain: report.explain(0),
        });
    }
    let results = results_of(report);
    let buffer = leading(&results).filter(|buffer| buffer.after.element_count() > 0)?;
    let name = &buffer.name;
    let index = buffer.after.differences(&buffer.before).take(6).last().unwrap_or(0);
    let neighbour = |other: u32| (buffer.after.element_text(other), format!("That is `{name}[{other}]`."));
    let before = (buffer.before.element_text(index), "That is what it held before the run.".into());
    Some(Question {
        title: "Predict the result",
        ask: format!("What is `{name}[{index}]` after the run?"),
        probe: format!("{name}[{index}]"),
        wrong: vec![
            neighbour(index.saturating_sub(1)),
            neighbour(index + 1),
            before,
            ("Undefined".into(), "The checks find no bug.".into()),
        ],
        explain: "Select that element in the picture to see who wrote it.".into(),
    })
}

fn choice_fields(right: &str, wrong: &[(String, String)]) -> String {
    let mut choices = vec![(right, String::new())];
    for (value, rebuttal) in wrong {
        if choices.len() < 3 && !value.is_empty() && choices.iter().all(|(known, _)| known != value) {
            choices.push((value, format!(" | {rebuttal}")));
        }
    }
    // The right one must not always come first.
    choices.sort();
    choices.into_iter().map(|(value, rebuttal)| field("choice", &format!("{value}{rebuttal}"))).collect()
}

/// The fields that start a new lesson, unless the course's text ends within one, and a name for the step.
fn place_in(course: &Course) -> (String, String) {
    let last_start = course
        .text
        .lines()
        .rfind(|line| ["name:", "chapter:", "unit:", "## "].iter().any(|start| line.starts_with(start)));
    let is_own = |&place: &Place| !course.reused.contains(&Activity::Step(place));
    match course.places().filter(is_own).last().filter(|_| last_start.is_some_and(|line| line.starts_with("## "))) {
        Some(last) => (
            String::new(),
            free_name("step", |name| course.lessons[last.lesson].steps.iter().any(|step| step.name == name)),
        ),
        None => {
            let name = free_name("lesson", |name| course.lessons.iter().any(|lesson| lesson.name == name));
            (field("name", &name) + &field("title", "A new lesson") + "\n", "step".into())
        }
    }
}

/// The course's text, with a step at its end. The error is a sentence for the teacher.
pub async fn with_step(course: &Course, experiment: &Experiment, engine: &impl Ask) -> Result<String, String> {
    let shown = [&Key::OF_DEVICE[..], &[Key::Language, Key::Colour, Key::Item, Key::Launch]].concat();
    let mut launch = run_of(experiment).with_keys_of(&experiment.without_lesson(), &shown);
    // The answer must be the same for everyone.
    if launch.get(Key::Device) == "this" {
        launch.set(Key::Device, "h100");
    }
    let source = KernelText::of(experiment).unpacked().map_err(|problem| problem.message)?;
    launch.set(Key::Source, &source);
    let report = if launch.has_source() { Some(engine.simulate(&launch, Check::Always).await?) } else { None };
    let verdict =
        report.as_ref().map_or_else(|| Verdict::of(&Reading::of(&launch).settings, None), |own| own.verdict.clone());
    let is_refused =
        verdict.status == Status::Invalid && verdict.problems.iter().all(|problem| problem.code.number().is_some());
    let question = match report.as_deref().filter(|report| report.has_run()) {
        _ if is_refused => Some(about_refusal(&verdict)),
        Some(report) => about_kernel(report),
        None => about_ids(&mut launch, &verdict),
    };
    let question =
        question.ok_or_else(|| format!("A step needs a launch with something to ask about. {}", verdict.reasons()))?;

    let pairs = launch.clone().without(&[Key::Source]).pairs();
    if let Some((key, _)) = pairs.iter().find(|(_, text)| text.contains(['&', '\n'])) {
        return Err(format!(
            "A step cannot hold this launch's {key}, because it has an “&”. Put it into the kernel's source."
        ));
    }
    let sizes = Reading::of(&launch).settings.map(|settings| settings.launch).ok().map(|own| {
        let local = own.local.map_or("NULL".into(), |local| shape(&local[..own.axes()]));
        format!(
            "The «global:global size» is {}, and the «local:local size» is {local}.",
            shape(&own.global[..own.axes()])
        )
    });
    let (head, name) = place_in(course);
    let fields = [
        format!("## {name}\n"),
        field("title", question.title),
        field("setup", &joined(pairs.iter().map(|(key, text)| format!("{key}={text}")), "&")),
        if launch.has_source() { field("source", &source) } else { String::new() },
        field("text", &sizes.unwrap_or_default()),
        field("ask", &question.ask),
        field("answer", &question.probe),
    ]
    .concat();

    // The step is read and run as it will be for students, which gives the right choice.
    let trial = Course::read(&format!("name: trial\n{fields}"), &Course::default());
    let step =
        trial.places().next().map(|place| trial.step(place)).ok_or("This launch cannot be written as a step.")?;
    let run = run_step(step, &trial.experiment_at(Place { lesson: 0, step: 0 }), &[], engine).await?;
    let choices = choice_fields(&run.answer.ok_or("This launch gives no answer to ask for.")?.value, &question.wrong);
    Ok(format!("{}\n\n{head}{fields}{choices}{}", course.text.trim_end(), field("explain", &question.explain)))
}
