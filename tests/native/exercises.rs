use std::collections::HashSet;

use ndrange_lab_worker::exercises::{Exercise, exercises};

/// The reason given for the first launch that fails.
fn reason(exercise: &Exercise, source: &str) -> Option<&'static str> {
    exercise.grade(source).into_iter().find_map(|outcome| Some(outcome.failure?.reason))
}

#[test]
fn each_reference_passes_and_each_starter_and_wrong_answer_fails_for_its_reason() {
    let mut surprises = Vec::new();
    for exercise in exercises() {
        let (name, reference) = (exercise.field("name"), exercise.source("reference"));
        assert!(
            exercise.launches().count() >= 3 && exercise.all("hint").count() >= 2 && exercise.all("wrong").count() >= 2,
            "{name}"
        );
        let starter_fails = exercise.all("starter fails").next().unwrap_or("wrong-value");
        let mut cases = vec![(reference.clone(), None), (exercise.source("starter"), Some(starter_fails))];
        for wrong in exercise.all("wrong") {
            let (expected, edit) = wrong.split_once(" | ").unwrap();
            let (old, new) = edit.split_once(" => ").unwrap();
            cases.push((reference.replacen(old, new, 1), Some(expected)));
        }
        for (source, expected) in cases {
            let found = reason(&exercise, &source);
            surprises.extend((found != expected).then(|| format!("{name}: {found:?}, not {expected:?}:\n{source}")));
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
    let names: HashSet<_> = exercises().map(|exercise| exercise.field("name")).collect();
    assert!(names.len() >= 10 && names.len() == std::fs::read_dir("exercises").unwrap().count());
}

#[test]
fn a_failure_names_its_launch_and_the_first_wrong_element() {
    let guard = exercises().find(|exercise| exercise.field("name") == "guard").unwrap();
    let reference = guard.source("reference");
    let outcome = guard.grade(&reference.replace("i < n", "i < n - 1")).remove(0);
    assert!(outcome.link.starts_with("exercise=guard&global=29&local=8&fit=pad&args="), "{}", outcome.link);
    assert_eq!(outcome.failure.unwrap().element, Some(("sum".into(), 28)));
    assert_eq!(reason(&guard, &reference.replace("int n", "int limit").replace("< n", "< limit")), None);
    assert_eq!(reason(&guard, &reference.replace(", int n", "").replace("< n", "< 29")), Some("signature"));
    assert_eq!(reason(&guard, &reference.replace("if (", "while (")), Some("refused"));
    assert_eq!(reason(&guard, ""), Some("refused"));
}
