use std::collections::BTreeMap;

use ndrange_engine::{Effort, Engine};
use ndrange_lab_core::content::{Content, Exercise, Reason};

fn exercises() -> Vec<Exercise> {
    let paths = std::fs::read_dir("../../content/exercises").unwrap().map(|entry| entry.unwrap().path());
    let file = |path: std::path::PathBuf| {
        (format!("exercises/{}", path.file_name().unwrap().display()), std::fs::read_to_string(path).unwrap())
    };
    let content = Content::read(&BTreeMap::from_iter(paths.map(file)));
    assert!(content.mistakes.is_empty() && content.exercises.len() >= 10, "{:?}", content.mistakes);
    content.exercises
}

fn guard() -> Exercise {
    exercises().into_iter().find(|exercise| exercise.name == "guard").unwrap()
}

/// The reason given for the first launch that fails.
fn reason(exercise: &Exercise, source: &str) -> Option<Reason> {
    Engine::default().grade(exercise, source).into_iter().find_map(|grade| Some(grade.failure?.reason))
}

#[test]
fn each_reference_passes_and_each_starter_and_wrong_answer_fails_for_its_reason() {
    let mut surprises = Vec::new();
    for exercise in exercises() {
        let Exercise { name, reference, wrong_answers, .. } = &exercise;
        assert!(exercise.launches.len() >= 3 && exercise.hints.len() >= 2 && wrong_answers.len() >= 2, "{name}");
        let mut cases = vec![(reference.clone(), None), (exercise.starter.clone(), Some(exercise.starter_fails))];
        cases.extend(
            wrong_answers.iter().map(|wrong| (reference.replacen(&wrong.old, &wrong.new, 1), Some(wrong.reason))),
        );
        for (source, expected) in cases {
            let found = reason(&exercise, &source);
            surprises.extend((found != expected).then(|| format!("{name}: {found:?}, not {expected:?}:\n{source}")));
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

#[test]
fn a_failure_names_its_launch_and_the_first_wrong_element() {
    let guard = guard();
    let reference = &guard.reference;
    let grade = Engine::default().grade(&guard, &reference.replace("i < n", "i < n - 1")).remove(0);
    assert!(grade.link.starts_with("exercise=guard&global=29&local=8&fit=pad&args="), "{}", grade.link);
    assert_eq!(grade.failure.unwrap().element, Some(("sum".into(), 28)));
    assert_eq!(reason(&guard, &reference.replace("int n", "int limit").replace("< n", "< limit")), None);
    assert_eq!(reason(&guard, &reference.replace(", int n", "").replace("< n", "< 29")), Some(Reason::Signature));
    assert_eq!(reason(&guard, &reference.replace("if (", "while (")), Some(Reason::Refused));
    assert_eq!(reason(&guard, ""), Some(Reason::Refused));
}

#[test]
fn the_answer_and_the_reference_are_compiled_once_for_all_launches() {
    let (guard, mut engine) = (guard(), Engine::default());
    engine.grade(&guard, &guard.starter);
    assert_eq!(engine.effort(), Effort { builds: 2, simulations: 2 * guard.launches.len() as u32 });
}
