use ndrange_content::CONTENT;
use ndrange_cost::{WaveModel, card_of, occupancy_of};
use ndrange_course::{CostEvidence, Evidence, Probe, Progress, Show};
use ndrange_engine::Engine;
use ndrange_experiment::{Experiment, Key, Reading, Verdict};
use ndrange_findings::CostModel;
use ndrange_gpu::Recorder;
use ndrange_protocol::{CheckResult, Request, element_of};
use ndrange_trace::{Provenance, Trace};

use crate::common::simulate;
use crate::kernels::run_on;
use crate::support::{gpu, plan, record};

fn opened(link: &str) -> Experiment {
    CONTENT.course.attach(Experiment::from_link(link))
}

#[test]
fn with_or_without_a_gpu_each_run_gives_the_one_choice_that_has_no_rebuttal() {
    let gpu = gpu();
    let limits = gpu.adapter.limits;
    let mut recorder = Recorder::new(gpu.clone());
    for (place, adapter) in CONTENT.course.places().flat_map(|place| [(place, None), (place, Some(&limits))]) {
        let step = CONTENT.course.step(place);
        let experiment = CONTENT.course.experiment_at(place);
        let reading = Reading::of(&experiment);
        let verdict = Verdict::of(&reading.settings, adapter);
        let trace = verdict.job.as_ref().map(|job| match job.not_on_gpu {
            None => record(&mut recorder, &job.range.plan, false),
            Some(_) => Trace::computed(job.range.clone()),
        });
        let run = trace
            .as_ref()
            .map(|trace| (trace, reading.item.map_or([0; 3], |id| trace.range.position_of_id(id).unwrap())));
        let units = reading.settings.unwrap().device.compute_units();
        let wave_model =
            trace.as_ref().zip(units).map(|(trace, units)| WaveModel { range: trace.range.clone(), units, width: 32 });
        let measurement = if let Show::Study(study) = step.show { CONTENT.stored_run(study) } else { None };

        let report = step.setup.get(&Key::Source).map(|source| {
            let link = experiment.without_lesson().link();
            if adapter.is_some() { run_on(&gpu, &link, source) } else { simulate(&link, source) }
        });
        let checks = report.as_ref().map_or(CheckResult::Unchecked, |report| report.check_result());
        assert!(report.is_none() || checks != CheckResult::Unchecked, "a lesson's kernel is checked");
        if report.is_some() && step.probe != Probe::FirstFinding {
            assert_eq!(checks, CheckResult::Clean, "{}", experiment.link());
        }
        let profile = (step.show == Show::Counts).then(|| {
            Engine::default().profile(&Request::of(&experiment, None).unwrap(), CostModel::default(), false).unwrap()
        });
        let items = verdict.plan.as_ref().map_or(0, |plan| plan.local()[0] as u32);
        let occupancy = card_of(&experiment).unwrap().map(|card| occupancy_of(&experiment, card, items, None).unwrap());
        let cost = CostEvidence { profile: profile.as_ref(), occupancy, timing: step.stored_timing.as_ref() };
        let wave_model = wave_model.as_ref();
        let element = &|buffer: &str, index| element_of(report.as_ref()?, buffer, index);
        let evidence = Evidence { verdict: &verdict, run, wave_model, measurement, checks, element, cost };
        let found = step.probe.answer(&evidence).map(|answer| answer.value);
        let unrebutted =
            step.choices.iter().filter(|choice| choice.rebuttal.is_none()).map(|choice| choice.value.clone());
        assert_eq!(Vec::from_iter(found), Vec::from_iter(unrebutted), "{}", experiment.link());
    }
}

#[test]
fn an_answer_about_subgroups_is_the_models_whatever_the_adapter_recorded() {
    let verdict = Verdict::of(&Reading::of(&opened("global=99&local=99&device=h100")).settings, None);
    let trace = record(&mut Recorder::new(gpu()), verdict.plan.as_ref().unwrap(), false);
    let evidence = Evidence {
        verdict: &verdict,
        run: Some((&trace, [98, 0, 0])),
        wave_model: None,
        measurement: None,
        checks: CheckResult::Unchecked,
        element: &|_, _| None,
        cost: CostEvidence::default(),
    };
    for (name, value) in [("get_num_sub_groups()", "4"), ("get_sub_group_id()", "3"), ("idle lanes", "29")] {
        let answer = Probe::named(name).unwrap().answer(&evidence).unwrap();
        assert_eq!((answer.value.as_str(), answer.provenance), (value, Provenance::Modelled));
    }
}

#[test]
fn all_content_is_read_without_a_mistake() {
    assert_eq!(CONTENT.mistakes, []);
    let files = |folder| std::fs::read_dir(format!("content/{folder}")).unwrap().count();
    assert_eq!(
        [
            CONTENT.course.lessons.len(),
            CONTENT.course.exercises.len(),
            CONTENT.gallery.len(),
            CONTENT.stored_runs.len()
        ],
        ["lessons", "exercises", "gallery", "runs"].map(files)
    );
    assert_eq!(CONTENT.glossary.len(), include_str!("../../content/glossary.txt").lines().count());
}

#[test]
fn every_step_is_short_and_names_its_device() {
    assert_eq!(CONTENT.course.lessons.iter().filter(|lesson| lesson.question.is_some()).count(), 3);
    for place in CONTENT.course.places() {
        let lesson = &CONTENT.course.lessons[place.lesson].name;
        let step = CONTENT.course.step(place);
        let name = &step.name;
        assert!(step.text.split_whitespace().count() <= 60 && step.choices.len() >= 2, "{name}");
        assert!(step.setup.get(&Key::Device).is_some_and(|device| device != "this"), "{name}");
        assert_eq!(CONTENT.course.experiment_at(place).link(), format!("lesson={lesson}&step={name}"));
    }
}

#[test]
fn other_keys_override_a_steps_even_with_a_default() {
    let link = "lesson=groups&step=repeat&global=2048&local=NULL&device=this";
    assert_eq!(opened(link).link(), link);
    let plan = plan(&opened(link).without_lesson().link());
    assert_eq!((plan.item_count(), plan.driver_chose()), (2048, true));
    assert_eq!(
        opened("lesson=groups&local=64").without_lesson().link(),
        "global=1024&local=64&device=gtx-1650-ti&item=256"
    );
}

#[test]
fn unknown_lessons_and_steps_get_a_notice() {
    let notice = |link| Reading::of(&opened(link)).notices.concat();
    assert!(notice("lesson=nope").contains("no lesson called “nope”"));
    assert!(notice("lesson=groups&step=nope").contains("opens at its first"));
    assert_eq!(notice("lesson=groups"), "");
}

#[test]
fn progress_and_links_of_version_1_name_steps_that_still_exist() {
    let saved = include_str!("../data/progress-1.txt");
    let progress = Progress::read(saved).unwrap();
    assert_eq!(
        CONTENT.course.places().filter(|&place| progress.has(&CONTENT.course, place)).count(),
        saved.lines().count() - 1
    );
    assert_eq!(Progress::read(&progress.text()), Some(progress));
    assert_eq!(Progress::read("ndrange-lab progress 2\nx"), None);
    assert!(Progress::read("ndrange-lab progress 1\nlater/step").unwrap().text().ends_with("later/step"));
}

#[test]
fn the_next_exercise_is_the_first_unsolved_one_in_the_order_that_learn_shows() {
    let next_after = |solved: &[&str]| &CONTENT.course.next_exercise(|name| solved.contains(&name)).unwrap().name;
    assert_eq!(next_after(&[]), "own-id");
    assert_eq!(next_after(&["own-id", "from-the-parts"]), "rows-and-columns");
    assert_eq!(CONTENT.course.next_exercise(|_| true).unwrap().name, "own-id");
}
