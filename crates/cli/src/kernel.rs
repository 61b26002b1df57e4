//! `run`, `check` and `cost`.

use codespan_reporting::diagnostic::Severity;
use ndrange_cost::{Rating, SUMMARY, cost_model, verdicts};
use ndrange_engine::{Engine, NoGpu};
use ndrange_experiment::{Key, Status};
use ndrange_protocol::{Buffer, Report, Request, json, results_of};
use ndrange_text::{Terms, capitalised, counted, grouped, joined, shape};
use ndrange_values::{Number, Values};
use serde_json::{Value, json};

use crate::diagnostics::{Remark, remarks_on};
use crate::engine::new_engine;
use crate::input::Input;
use crate::options::Launch;
use crate::outcome::{Exit, Outcome};

const SHOWN_ELEMENTS: u32 = 8;

struct Run {
    input: Input,
    engine: Engine,
    request: Request,
    report: Report,
}

impl Run {
    fn of(launch: &Launch, must_check: bool) -> Result<Self, String> {
        let mut engine = new_engine();
        let mut input = Input::read(launch, &mut engine)?;
        if must_check {
            input.experiment.set(Key::Check, "always");
        }
        let mut request = Request::of(&input.experiment, None).map_err(|problem| problem.message)?;
        request.observers.history = false;
        let report = pollster::block_on(engine.run(&request, &NoGpu));
        Ok(Self { input, engine, request, report })
    }

    fn exit(&self) -> Exit {
        match self.report.verdict.status {
            Status::Ran => Exit::unless_clean(self.report.run.findings.is_empty()),
            Status::Unreadable => Exit::Failure,
            _ => Exit::NotRun,
        }
    }

    fn json(&self) -> Value {
        let Self { report, input, .. } = self;
        json!({
            "status": report.verdict.status.key(),
            "engine": "simulator",
            "kernel": report.kernel,
            "assumptions": input.assumptions,
            "args": report.specs,
            "errors": json::errors(&report.verdict.problems, &report.headers),
            "enqueues": json::enqueues(report.verdict.plan.as_ref()),
            "checked": report.has_run() && report.unchecked.is_none(),
            "findings": json::findings(report),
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
        let assumptions = self.input.assumptions.iter().map(|text| Remark::new(Severity::Note, None, text, None));
        assumptions.chain(remarks_on(report)).for_each(|remark| self.show(remark));
        let Some(range) = report.range.as_ref().filter(|_| report.has_run()) else {
            return vec!["The kernel did not run to its end.".into()];
        };
        let [global, local] = [range.wanted, range.group].map(|sizes| shape(&sizes[..range.dim()]));
        let launch = match &report.sequence {
            Some(sequence) => {
                format!("{} ran for {}", joined(&sequence.kernels, ", "), counted(sequence.rounds, "round"))
            }
            None => {
                let Terms { work_item, group, .. } = report.language.terms();
                let sizes = format!("{global} {work_item}s in {group}s of {local}");
                format!("{} ran as {sizes}", report.kernel.as_deref().unwrap_or_default())
            }
        };
        let bugs = match (report.run.findings.len() as u32, report.unchecked) {
            (0, Some(unchecked)) => format!("It was not checked for bugs, because {}.", unchecked.reason()),
            (0, None) => "The checks found no bug.".into(),
            (count, _) => format!("The checks found {}.", counted(count, "bug")),
        };
        vec![format!("{launch}, modelled on the simulator."), bugs]
    }
}

/// JSON has no NaN, and many of its readers lose the last digits of a large integer. Those are strings.
fn number(number: Number) -> Value {
    let is_exact = matches!(number, Number::Float(_) | Number::Double(_)) || number.to_f64().abs() < 2_f64.powi(53);
    serde_json::from_str(&number.to_string()).ok().filter(|_| is_exact).unwrap_or_else(|| number.to_string().into())
}

fn buffer_json(buffer: &Buffer) -> (String, Value) {
    let values = Values { scalar: buffer.counted_in, ..buffer.after.clone() };
    (buffer.name.clone(), values.scalars(0..values.scalar_count()).into_iter().map(number).collect())
}

fn buffer_line(Buffer { name, after, .. }: &Buffer) -> String {
    let count = after.element_count();
    let first = joined((0..count.min(SHOWN_ELEMENTS)).map(|index| after.element_text(index)), ", ");
    format!("{name}[{count}] = {first}{}", if count > SHOWN_ELEMENTS { ", …" } else { "" })
}

pub fn run(launch: &Launch, as_json: bool) -> Result<Outcome, String> {
    let run = Run::of(launch, false)?;
    let buffers = if run.report.has_run() { results_of(&run.report) } else { Vec::new() };
    if as_json {
        let mut result = run.json();
        result["buffers"] = buffers.iter().map(buffer_json).collect();
        return Ok(Outcome::json(&result, run.exit()));
    }
    let printed = run.report.run.printed.lines().map(String::from);
    Ok(Outcome::lines(&Vec::from_iter(printed.chain(buffers.iter().map(buffer_line)).chain(run.summary())), run.exit()))
}

pub fn check(launch: &Launch, as_json: bool) -> Result<Outcome, String> {
    let run = Run::of(launch, true)?;
    // A check that could not be finished is no clean bill.
    let exit = if run.exit() == Exit::Clean && run.report.unchecked.is_some() { Exit::Failure } else { run.exit() };
    Ok(if as_json { Outcome::json(&run.json(), exit) } else { Outcome::lines(&run.summary(), exit) })
}

pub fn cost(launch: &Launch, as_json: bool) -> Result<Outcome, String> {
    let mut run = Run::of(launch, false)?;
    let model = cost_model(&run.input.experiment)?;
    let profile = run.report.has_run().then(|| run.engine.profile(&run.request, model, false)).transpose()?;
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
        let message = format!("{}. {} {}", verdict.label, capitalised(&verdict.finding), verdict.remedy);
        run.show(Remark::new(severity, None, message, Some(verdict.site.line)));
    }
    lines.push(format!("\nModelled with {} lanes and sectors of {} bytes:", model.width, model.sector_bytes));
    lines.extend(
        SUMMARY.iter().filter_map(|row| Some(format!("{:>8}  {}", row.text(row.of(&profile)?), row.label(terms)))),
    );
    if profile.is_sampled() {
        lines.push(format!(
            "They are scaled up from {} of {} {}s.",
            grouped(profile.counted_groups),
            grouped(profile.groups),
            terms.group
        ));
    }
    Ok(Outcome::lines(&lines, run.exit()))
}
