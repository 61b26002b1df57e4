//! `run`, `check` and `cost`.

use codespan_reporting::diagnostic::Severity;
use ndrange_cost::{RATIOS, Rating, TOTALS, cost_model, verdicts};
use ndrange_engine::{Engine, NoGpu};
use ndrange_experiment::{Check, Key, Status};
use ndrange_findings::Profile;
use ndrange_protocol::{Buffer, Diagnosis, Report, Request, Standing, Unchecked, json, results_of};
use ndrange_text::{Terms, capitalised, counted, grouped, joined, shape};
use ndrange_values::Values;
use pollster::block_on;
use serde_json::{Value, json};

use crate::diagnostics::{Remark, remarks_on};
use crate::engine::new_engine;
use crate::input::Input;
use crate::options::Launch;
use crate::outcome::{Exit, Outcome};

const SHOWN_ELEMENTS: u32 = 8;

/// A launch as the options give it.
struct Work {
    input: Input,
    engine: Engine,
    request: Request,
}

impl Work {
    fn of(launch: &Launch, must_check: bool) -> Result<Self, String> {
        let mut engine = new_engine();
        let mut input = Input::read(launch, &mut engine)?;
        if must_check {
            input.experiment.set(Key::Check, "always");
        }
        let mut request = Request::of(&input.experiment, None).map_err(|problem| problem.message)?;
        request.observers.history = false;
        Ok(Self { input, engine, request })
    }

    fn run(mut self) -> Run {
        let report = block_on(self.engine.run(&self.request, &NoGpu));
        self.diagnosed(report, true)
    }

    fn diagnosed(mut self, report: Report, is_whole: bool) -> Run {
        let diagnosis = self.engine.diagnosis_of(&self.request, &self.input.experiment, &report);
        Run { input: self.input, request: self.request, report, diagnosis, is_whole }
    }

    /// A launch whose counts come from a sample is not run in full for them, unless its check is asked for.
    fn count(mut self) -> Result<(Run, Option<Profile>), String> {
        let model = cost_model(&self.input.experiment)?;
        let profile = self.engine.profile(&self.request, model, false);
        let is_sampled = profile.as_ref().is_ok_and(Profile::is_sampled);
        let run = if is_sampled && self.request.sequence.is_none() && self.request.observers.check != Check::Always {
            let report = block_on(self.engine.check_quickly(&self.request));
            self.diagnosed(report, false)
        } else {
            self.run()
        };
        let profile = if run.report.has_run() { Some(profile?) } else { None };
        Ok((run, profile))
    }
}

struct Run {
    input: Input,
    request: Request,
    report: Report,
    diagnosis: Diagnosis,
    /// Whether every group ran.
    is_whole: bool,
}

impl Run {
    fn exit(&self) -> Exit {
        match self.report.verdict.status {
            Status::Ran => match self.diagnosis.standing() {
                Standing::Bug => Exit::Finding,
                Standing::Question => Exit::Question,
                Standing::Condition | Standing::Clean => Exit::Clean,
            },
            Status::Unreadable => Exit::Failure,
            _ => Exit::NotRun,
        }
    }

    fn json(&self) -> Value {
        let Self { report, input, diagnosis, .. } = self;
        json!({
            "status": report.verdict.status.key(),
            "engine": "simulator",
            "kernel": report.kernel,
            "assumptions": input.assumptions,
            "args": report.specs,
            "errors": json::errors(&report.verdict.problems, &report.headers),
            "enqueues": json::enqueues(report.verdict.plan.as_ref()),
            "checked": report.has_run() && report.unchecked.is_none(),
            "findings": json::findings(report, diagnosis),
            "verdict": json::verdict(report, diagnosis),
            "notes": json::notes(report),
            "printed": report.run.printed,
        })
    }

    fn show(&self, remark: Remark) {
        remark.show_in(&self.report, &self.input.name, &self.request.source.text);
    }

    /// Shows the diagnostics, and gives the sentences that say what ran and what the checks found.
    fn summary(&self) -> Vec<String> {
        let report = &self.report;
        for assumption in &self.input.assumptions {
            self.show(Remark::new(Severity::Note, None, assumption, None));
        }
        for remark in remarks_on(report, &self.diagnosis) {
            self.show(remark);
        }
        let Some(launch) = launch_in_words(report, if self.is_whole { "ran" } else { "was sampled" }) else {
            return vec!["The kernel did not run to its end.".into()];
        };
        let Diagnosis { headline, guesses, .. } = &self.diagnosis;
        let lines = [
            &format!("{launch}, modelled on the simulator."),
            &checks_in_words(report, &self.diagnosis),
            headline,
            guesses,
        ];
        lines.into_iter().filter(|line| !line.is_empty()).cloned().collect()
    }
}

/// `None` if it did not run to its end.
fn launch_in_words(report: &Report, verb: &str) -> Option<String> {
    if !report.has_run() {
        return None;
    }
    let range = report.range.as_ref()?;
    if let Some(sequence) = &report.sequence {
        return Some(format!("{} ran for {}", joined(&sequence.kernels, ", "), counted(sequence.rounds, "round")));
    }
    let Terms { work_item, group, .. } = report.language.terms();
    let kernel = report.kernel.as_deref().unwrap_or_default();
    let global = shape(&range.wanted[..range.dim()]);
    let local = shape(&range.group[..range.dim()]);
    Some(format!("{kernel} {verb} as {global} {work_item}s in {group}s of {local}"))
}

fn checks_in_words(report: &Report, diagnosis: &Diagnosis) -> String {
    match (diagnosis.count(Standing::Bug), report.unchecked) {
        (0, Some(Unchecked::OnlyASample { groups, of })) => format!(
            "The checks found no bug in {} of its {}. With --set check=always, they go through all.",
            grouped(groups),
            counted(of, report.language.terms().group)
        ),
        (0, Some(unchecked)) => format!("It was not checked for bugs, because {}.", unchecked.reason()),
        (0, None) if diagnosis.standing() == Standing::Question => "The checks found no certain bug.".into(),
        (0, None) => "The checks found no bug.".into(),
        (count, _) => format!("The checks found {}.", counted(count, "bug")),
    }
}

fn buffer_line(Buffer { name, after, .. }: &Buffer) -> String {
    let count = after.element_count();
    let first = joined((0..count.min(SHOWN_ELEMENTS)).map(|index| after.element_text(index)), ", ");
    format!("{name}[{count}] = {first}{}", if count > SHOWN_ELEMENTS { ", …" } else { "" })
}

pub fn run(launch: &Launch, as_json: bool) -> Result<Outcome, String> {
    let run = Work::of(launch, false)?.run();
    let buffers = if run.report.has_run() { results_of(&run.report) } else { Vec::new() };
    if as_json {
        let numbers = |buffer: Buffer| (buffer.name, Values { scalar: buffer.counted_in, ..buffer.after });
        let buffers = Some(buffers.into_iter().map(numbers).collect());
        return Ok(Outcome { buffers, ..Outcome::json(&run.json(), run.exit()) });
    }
    let mut lines = Vec::from_iter(run.report.run.printed.lines().map(String::from));
    lines.extend(buffers.iter().map(buffer_line));
    lines.extend(run.summary());
    Ok(Outcome::lines(&lines, run.exit()))
}

pub fn check(launch: &Launch, as_json: bool) -> Result<Outcome, String> {
    let run = Work::of(launch, true)?.run();
    // A check that could not be finished must not look like one that found nothing.
    let exit = if run.exit() == Exit::Clean && run.report.unchecked.is_some() { Exit::Failure } else { run.exit() };
    Ok(if as_json { Outcome::json(&run.json(), exit) } else { Outcome::lines(&run.summary(), exit) })
}

pub fn cost(launch: &Launch, as_json: bool) -> Result<Outcome, String> {
    let (run, profile) = Work::of(launch, false)?.count()?;
    if as_json {
        let mut result = run.json();
        result["profile"] = profile.map(|profile| json::profile(&profile, &run.report.headers)).into();
        return Ok(Outcome::json(&result, run.exit()));
    }
    let mut lines = run.summary();
    let terms = run.report.language.terms();
    let Some(profile) = profile else { return Ok(Outcome::lines(&lines, run.exit())) };
    for verdict in verdicts(&profile, terms) {
        let severity = if verdict.rating == Rating::Poor { Severity::Warning } else { Severity::Note };
        let message = format!("{}. {} {}", verdict.label, capitalised(&verdict.observation), verdict.remedy);
        run.show(Remark::new(severity, None, message, Some(verdict.site.line)));
    }
    let model = profile.model;
    lines.push(format!("\nModelled with {} lanes and sectors of {} bytes:", model.width, model.sector_bytes));
    for row in TOTALS.iter().chain(&RATIOS) {
        if let Some(value) = row.of(&profile) {
            lines.push(format!("{:>13}  {}", row.text(value), row.label(terms)));
        }
    }
    if profile.is_sampled() {
        let sampled = grouped(profile.counted_groups);
        lines.push(format!("They are scaled up from {sampled} of {} {}s.", grouped(profile.groups), terms.group));
    }
    Ok(Outcome::lines(&lines, run.exit()))
}
