//! Drafts an exercise from a kernel, for its teacher to reword.

use ndrange_cost::Figure;
use ndrange_course::{Builtin, Course};
use ndrange_experiment::{Experiment, KernelText, Key};
use ndrange_findings::Profile;
use ndrange_protocol::{Ask, Report, buffers_of, results_of};
use ndrange_text::{capitalised, counted, joined};

use crate::draft_launches::{Trial, launches_like};
use crate::starter::with_body;
use crate::writing::{field, free_name, keys_text, run_of};

const BUDGETS: [(&str, &str); 2] = [
    ("(globalLoads + globalStores + globalAtomics) / items", "each item makes too many global accesses"),
    (
        "(globalLoadSectors + globalStoreSectors) / (globalLoadRequests + globalStoreRequests)",
        "each request touches too many sectors",
    ),
];
/// A budget leaves room for answers that are written another way.
const ALLOWANCE: f64 = 2.0;

/// One text that stands for all of `texts`, with `$1`, `$2`, … where their numbers differ, and each one's own numbers.
fn pattern_of(texts: &[&str]) -> Option<(String, Vec<String>)> {
    let pieces = |text: &&str| Vec::from_iter(text.split_inclusive([':', ',', '}', ']']).map(String::from));
    let all = Vec::from_iter(texts.iter().map(pieces));
    let mut pattern = String::new();
    let mut columns = Vec::<Vec<&str>>::new();
    for (place, piece) in all[0].iter().enumerate() {
        let column = all.iter().map(|own| own.get(place).map(|piece| piece.trim_end_matches([',', '}', ']'])));
        let column = column.collect::<Option<Vec<_>>>().filter(|_| all.iter().all(|own| own.len() == all[0].len()))?;
        if column.iter().all(|own| *own == column[0]) {
            pattern += piece;
            continue;
        }
        column.iter().try_for_each(|own| own.parse::<f64>().ok().map(drop))?;
        let known = columns.iter().position(|known| *known == column).unwrap_or(columns.len());
        pattern += &format!("${}{}", known + 1, &piece[column[0].len()..]);
        columns.extend((known == columns.len()).then_some(column));
    }
    let numbers = (0..texts.len()).map(|row| joined(columns.iter().map(|column| column[row]), " "));
    (columns.len() < 10).then(|| (pattern, numbers.collect()))
}

fn launch_fields(trials: &[&Trial], shown: usize) -> String {
    let shared = [Key::Kernel, Key::Options, Key::Files, Key::Data];
    let setup = keys_text(&Experiment::from_link("view=learn").with_keys_of(&trials[0].launch, &shared));
    let arguments = Vec::from_iter(trials.iter().map(|trial| trial.launch.get(Key::Args)));
    // A launch for marking may have other kinds of data, and then spells out its own arguments.
    let pattern = pattern_of(&arguments).or_else(|| pattern_of(&arguments[..shown]));
    let pattern = pattern.filter(|(pattern, _)| !pattern.is_empty() && !trials[0].launch.is_sequence());
    let mut text = if setup.is_empty() { String::new() } else { field("setup", &setup) };
    text.extend(pattern.iter().map(|(pattern, _)| field("args", pattern)));
    for (place, Trial { launch, .. }) in trials.iter().enumerate() {
        let own = launch.clone().without(&shared);
        let line = match pattern.as_ref().and_then(|(_, numbers)| numbers.get(place)) {
            Some(numbers) => format!("{} | {numbers}", keys_text(&own.without(&[Key::Args]))),
            None => keys_text(&own),
        };
        text += &field(if place < shown { "launch" } else { "marking launch" }, line.trim_end_matches([' ', '|']));
    }
    text
}

fn budget_fields(profiles: &[Box<Profile>]) -> String {
    let budget = |(name, words): (&str, &str)| {
        let figure = Figure::named(name)?;
        let most = profiles.iter().filter_map(|profile| figure.of(profile)).reduce(f64::max)?;
        Some(field("budget", &format!("{name} <= {} | {words}", (most * ALLOWANCE).ceil())))
    };
    BUDGETS.into_iter().filter_map(budget).collect()
}

/// A tolerance is a share of at least 1, so tiny results need a smaller one.
fn tolerance_field(report: &Report) -> String {
    let floats = results_of(report).into_iter().filter(|own| own.has_changed && own.after.scalar.is_float());
    let ends =
        floats.filter_map(|own| own.after.summary()).map(|own| own.least.to_f64().abs().max(own.most.to_f64().abs()));
    let largest = ends.filter(|&end| end > 0.0).reduce(f64::min);
    largest
        .map(|largest| field("tolerance", &format!("1e{}", largest.min(1.0).log10().ceil() as i32 - 4)))
        .unwrap_or_default()
}

/// What can be said of the reference without giving it away.
fn wording(report: &Report, kernel: &str, [source, starter]: [&str; 2], builtins: &[Builtin]) -> String {
    let results = buffers_of(report);
    let names = |is_written| {
        joined(results.iter().filter(|own| own.has_changed == is_written).map(|own| format!("`{}`", own.name)), " and ")
    };
    let reading = if names(false).is_empty() { String::new() } else { format!(" It may read {}.", names(false)) };
    let is_used =
        |name: &&str| source.matches(&format!("{name}(")).count() > starter.matches(&format!("{name}(")).count();
    let calls = joined(
        builtins.iter().map(|builtin| builtin.name.as_str()).filter(is_used).map(|name| format!("`{name}`")),
        ", ",
    );
    let lines = counted((source.lines().count() + 1).saturating_sub(starter.lines().count()).max(1) as u32, "line");
    let first_hint =
        format!("Pick one element of the result, and ask which {} should write it.", report.language.terms().work_item);
    field(
        "task",
        &format!("Write the body of `{kernel}`, so that it leaves the expected values in {}.{reading}", names(true)),
    ) + &field("hint", &first_hint)
        + &field(
            "hint",
            &format!(
                "One solution has {lines}{}.",
                if calls.is_empty() { calls } else { format!(", and calls {calls}") }
            ),
        )
}

/// The course's text, with an exercise at its end. The error is a sentence for the teacher.
pub async fn with_exercise(
    course: &Course,
    experiment: &Experiment,
    builtins: &[Builtin],
    engine: &impl Ask,
) -> Result<String, String> {
    let typed = run_of(experiment);
    let source = KernelText::of(experiment).unpacked().map_err(|problem| problem.message)?;
    let own = Trial::of(typed.clone(), &source, engine).await?;
    let Some(kernel) = own.report.kernel.clone().filter(|_| own.report.has_run()) else {
        return Err(format!("An exercise needs a kernel that runs. {}", own.report.verdict.reasons()));
    };
    let source = own.report.wrapper.clone().unwrap_or(source);
    let starter = with_body(&source, &kernel, "Your code goes here.").unwrap_or(source.clone());
    let name = free_name(&kernel, |name| course.exercise(name).is_some());
    let wording = wording(&own.report, &kernel, [&source, &starter], builtins);
    // A kernel that is never launched is often another solution.
    let launched = own.report.sequence.as_ref().map_or(vec![kernel.clone()], |sequence| sequence.kernels.clone());
    let unused = own.report.kernels.iter().filter(|name| !launched.contains(name));
    let starter =
        unused.fold(starter, |text, name| with_body(&text, name, "This exercise does not use it.").unwrap_or(text));

    let [shown, hidden] = launches_like(own, &typed, &source, engine).await;
    let trials = Vec::from_iter(shown.iter().chain(&hidden));
    let mut profiles = Vec::new();
    for trial in &trials {
        profiles.extend(engine.count(&trial.launch).await);
    }
    let fields = [
        field("name", &name),
        field("title", &capitalised(&kernel.replace('_', " "))),
        wording,
        launch_fields(&trials, shown.len()),
        tolerance_field(&shown[0].report),
        budget_fields(&profiles),
        field("starter", &starter),
        field("reference", &source),
    ];
    Ok(format!("{}\n\n{}", course.text.trim_end(), fields.concat()))
}
