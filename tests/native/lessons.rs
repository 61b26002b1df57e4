use std::collections::HashSet;

use ndrange_lab::experiment::{Experiment, Key, Reading, Verdict};
use ndrange_lab::gpu::Recorder;
use ndrange_lab::lessons::{Evidence, LESSONS, Place, Progress, Show, answer, glossary};
use ndrange_lab::measure::Report;
use ndrange_lab::schedule::Schedule;
use ndrange_lab::trace::Trace;

use crate::kernels::{run_on, simulate};
use crate::support::{gpu, plan, record};

#[test]
fn with_or_without_a_gpu_each_run_gives_the_one_choice_that_has_no_rebuttal() {
    let gpu = gpu();
    let limits = gpu.adapter.limits;
    let mut recorder = Recorder::new(gpu.clone());
    for (place, adapter) in Place::all().flat_map(|place| [(place, None), (place, Some(&limits))]) {
        let (step, reading) = (place.step(), Reading::of(&Experiment::at(place)));
        let verdict = Verdict::of(&reading.settings, adapter);
        let trace = verdict.job.as_ref().map(|job| match job.not_on_gpu {
            None => record(&mut recorder, &job.range.plan, false),
            Some(_) => Trace::computed(job.range.clone()),
        });
        let run = trace
            .as_ref()
            .map(|trace| (trace, reading.item.map_or([0; 3], |id| trace.range.position_of_id(id).unwrap())));
        let units = reading.settings.unwrap().device.compute_units();
        let schedule =
            trace.as_ref().zip(units).map(|(trace, units)| Schedule { range: trace.range.clone(), units, width: 32 });
        let report = if let Show::Study(study) = step.show() { Report::stored(study) } else { None };

        let finding = step.setting("source").map(|source| {
            let link = Experiment::at(place).link();
            let answer = if adapter.is_some() { run_on(&gpu, &link, source) } else { simulate(&link, source) };
            assert_eq!(answer.unchecked, None);
            answer.run.findings.first().map_or("", |finding| finding.fault.kind())
        });
        let evidence =
            Evidence { verdict: &verdict, run, schedule: schedule.as_ref(), report: report.as_ref(), finding };
        let found = answer(step.field("answer"), &evidence).map(|answer| answer.value);
        let unrebutted: Vec<_> =
            step.choices().filter(|choice| choice.rebuttal.is_none()).map(|choice| choice.value).collect();
        assert_eq!(Vec::from_iter(found), unrebutted, "{}/{}", place.lesson().name, step.name);
    }
}

#[test]
fn every_step_is_complete_short_and_names_its_device() {
    assert_eq!(LESSONS.len(), std::fs::read_dir("lessons").unwrap().count());
    assert_eq!(LESSONS.iter().filter(|lesson| lesson.question.is_some()).count(), 3);
    for place in Place::all() {
        let (step, name) = (place.step(), place.step().name);
        assert_eq!(Place::named(place.lesson().name, name), Some(place), "{name} is not unique");
        let required = HashSet::from(["title", "setup", "text", "ask", "answer", "choice", "explain"]);
        assert_eq!(
            step.field_names().filter(|field| !["code", "show", "source"].contains(field)).collect::<HashSet<_>>(),
            required,
            "{name}"
        );
        assert!(step.field("text").split_whitespace().count() <= 60 && step.choices().count() >= 2, "{name}");
        assert!(step.settings().all(|(key, _)| Key::named(key).is_some()), "{name}");
        assert!(step.setting("device").is_some_and(|device| device != "this"), "{name}");
        assert_eq!(Experiment::at(place).link(), format!("lesson={}&step={name}", place.lesson().name));
    }
}

#[test]
fn other_keys_override_a_steps_even_with_a_default() {
    let link = "lesson=groups&step=repeat&global=2048&local=NULL&device=this";
    assert_eq!(Experiment::from_link(link).link(), link);
    assert_eq!((plan(link).item_count(), plan(link).driver_chose()), (2048, true));
    assert_eq!(
        Experiment::from_link("lesson=groups&local=64").without_lesson().link(),
        "global=1024&local=64&device=gtx-1650-ti&item=256"
    );
}

#[test]
fn unknown_lessons_and_steps_get_a_notice() {
    let notice = |link| Reading::of(&Experiment::from_link(link)).notices.concat();
    assert!(notice("lesson=nope").contains("no lesson called “nope”"));
    assert!(notice("lesson=groups&step=nope").contains("opens at its first"));
    assert_eq!(notice("lesson=groups"), "");
}

#[test]
fn progress_and_links_of_version_1_name_steps_that_still_exist() {
    let saved = include_str!("../data/progress-1.txt");
    let progress = Progress::read(saved).unwrap();
    assert_eq!(Place::all().filter(|&place| progress.has(place)).count(), saved.lines().count() - 1);
    assert_eq!(Progress::read(&progress.text()), Some(progress));
    assert_eq!(Progress::read("ndrange-lab progress 2\nx"), None);
    assert!(Progress::read("ndrange-lab progress 1\nlater/step").unwrap().text().ends_with("later/step"));
}

#[test]
fn every_line_of_the_glossary_is_a_term() {
    assert_eq!(glossary().count(), include_str!("../../data/glossary.txt").lines().count());
}
