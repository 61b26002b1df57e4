//! Grading answers to the built-in exercises.

use std::collections::BTreeMap;

use ndrange_course::{Content, Exercise};
use ndrange_engine::{Budgets, Effort, Engine};
use ndrange_experiment::{Experiment, Language};
use ndrange_protocol::{Reason, Request};

use crate::common::engine;

fn exercises() -> Vec<Exercise> {
    let mut files = BTreeMap::new();
    for entry in std::fs::read_dir("../../content/exercises").unwrap() {
        let path = entry.unwrap().path();
        let name = format!("exercises/{}", path.file_name().unwrap().display());
        files.insert(name, std::fs::read_to_string(path).unwrap());
    }
    let content = Content::read(&files);
    assert!(content.mistakes.is_empty() && content.course.exercises.len() >= 10, "{:?}", content.mistakes);
    content.course.exercises
}

fn guard() -> Exercise {
    exercises().into_iter().find(|exercise| exercise.name == "guard").unwrap()
}

/// The reason given for the first launch that fails.
fn reason(exercise: &Exercise, source: &str) -> Option<Reason> {
    engine(Budgets::default())
        .grade(exercise.rubric_for(source), source)
        .into_iter()
        .find_map(|grade| Some(grade.failure?.reason))
}

#[test]
fn each_reference_passes_and_each_starter_and_wrong_answer_fails_for_its_reason() {
    let mut surprises = Vec::new();
    for exercise in exercises() {
        let Exercise { name, rubric, wrong_answers, .. } = &exercise;
        let reference = &rubric.reference;
        assert!(
            exercise.rubric.launches.len() >= 3 && exercise.hints.len() >= 2 && wrong_answers.len() >= 2,
            "{name} needs three launches, two hints and two wrong answers"
        );
        let mut cases = vec![(reference.clone(), None), (exercise.starter.clone(), Some(exercise.starter_fails))];
        cases.extend(
            wrong_answers.iter().map(|wrong| (reference.replacen(&wrong.old, &wrong.new, 1), Some(wrong.reason))),
        );
        for (source, expected) in cases {
            let actual = reason(&exercise, &source);
            if actual != expected {
                surprises.push(format!("{name}: {actual:?}, not {expected:?}:\n{source}"));
            }
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

#[test]
fn a_failure_names_its_launch_and_the_first_wrong_element() {
    let guard = guard();
    let reference = &guard.rubric.reference;
    let grade = Engine::default().grade(&guard.rubric, &reference.replace("i < n", "i < n - 1")).remove(0);
    assert!(grade.link.starts_with("exercise=guard&global=29&local=8&fit=pad&args="), "{}", grade.link);
    assert_eq!(grade.failure.unwrap().element, Some(("sum".into(), 28)));
    assert_eq!(reason(&guard, &reference.replace("int n", "int limit").replace("< n", "< limit")), None);
    assert_eq!(reason(&guard, &reference.replace(", int n", "").replace("< n", "< 29")), Some(Reason::Signature));
    assert_eq!(reason(&guard, &reference.replace("if (", "while (")), Some(Reason::Refused));
    assert_eq!(reason(&guard, ""), Some(Reason::Refused));
}

#[test]
fn the_answer_and_the_reference_are_compiled_once_for_all_launches() {
    let guard = guard();
    let mut engine = Engine::default();
    engine.grade(&guard.rubric, &guard.starter);
    assert_eq!(
        engine.effort(),
        Effort { builds: 2, simulations: 2 * guard.rubric.launches.len() as u32, ..Effort::default() }
    );
}

#[test]
fn every_exercise_comes_in_cuda_and_the_first_six_in_wgsl_with_the_same_results() {
    let buffers = |launch: &Experiment, source: &str| {
        let report =
            engine(Budgets::default()).simulate(&Request::for_source(launch, source, None), Budgets::default());
        Vec::from_iter(report.run.buffers.iter().flatten().map(|bytes| bytes.to_vec()))
    };
    for (index, exercise) in exercises().iter().enumerate() {
        let languages = Vec::from_iter(exercise.translations.iter().map(|translation| translation.rubric.language));
        assert_eq!(
            languages,
            [Language::Cuda, Language::Wgsl][..if index < 6 { 2 } else { 1 }],
            "the translations of {}",
            exercise.name
        );
        for translation in &exercise.translations {
            assert_eq!(reason(exercise, &translation.rubric.reference), None, "{}", translation.rubric.reference);
            assert_eq!(reason(exercise, &translation.starter), Some(exercise.starter_fails), "{}", translation.starter);
            assert!(
                translation
                    .hints
                    .iter()
                    .chain([&translation.task])
                    .all(|text| !text.contains("get_") && !text.contains("CLK_")),
                "{translation:?}"
            );
            for (launch, original) in translation.rubric.launches.iter().zip(&exercise.rubric.launches) {
                assert!(
                    buffers(launch, &translation.rubric.reference) == buffers(original, &exercise.rubric.reference),
                    "{}",
                    translation.rubric.reference
                );
            }
        }
    }
}

#[test]
fn an_answer_may_choose_its_own_types_and_shared_memory() {
    let exercises = exercises();
    let named = |name: &str| exercises.iter().find(|exercise| exercise.name == name).unwrap();
    let unsigned = "@group(0) @binding(0) var<storage, read_write> ids: array<u32>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { if id.x < arrayLength(&ids) { ids[id.x] = id.x; } }";
    assert_eq!(reason(named("own-id"), unsigned), None);
    assert_eq!(reason(named("from-the-parts"), unsigned), Some(Reason::MissingCall));
    assert_eq!(reason(named("guard"), unsigned), Some(Reason::Signature));
    assert_eq!(reason(named("reverse"), unsigned), Some(Reason::Refused));
    let reference = &named("reverse").closest_to(Language::Cuda).rubric.reference;
    assert_eq!(
        reason(named("reverse"), &reference.replace("extern __shared__ int tile[]", "__shared__ int tile[256]")),
        None
    );
}
