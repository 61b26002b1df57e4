//! `ndrange`: the page's engine on a command line. `docs/command-line.md` describes it.

mod class_files;
mod course;
mod diagnostics;
mod engine;
mod files;
mod grade;
mod headers;
mod input;
mod kernel;
mod options;
mod outcome;
mod reports;

use std::io::BufWriter;
use std::process::ExitCode;

use clap::Parser;
use ndrange_text::printable;
use serde_json::json;

use crate::options::{Command, CourseCommand, Options};
use crate::outcome::{Exit, Outcome};

/// The compiler recurses over a source, as deep as its limits allow.
const STACK_BYTES: usize = 16 << 20;

fn carry_out(Options { command, json }: &Options) -> Result<Outcome, String> {
    match command {
        Command::Run(launch) => kernel::run(launch, *json),
        Command::Check(launch) => kernel::check(launch, *json),
        Command::Cost(launch) => kernel::cost(launch, *json),
        Command::Course(CourseCommand::Check { course }) => course::check(course, *json),
        Command::Course(CourseCommand::Copy { course }) => course::copy(course),
        Command::Grade(class) => grade::grade(class, *json),
    }
}

/// Every thread that may compile needs a deep stack, which the main thread lacks.
fn carry_out_on_pool(options: &Options) -> Result<Outcome, String> {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().map_err(|cause| cause.to_string())?;
    pool.install(|| carry_out(options))
}

fn main() -> ExitCode {
    let options = match Options::try_parse() {
        Ok(options) => options,
        // Clap's message repeats the argument, which may be the name of a student's file.
        Err(mistake) if mistake.use_stderr() => {
            eprint!("{}", printable(&mistake.to_string()));
            return ExitCode::from(Exit::Failure as u8);
        }
        Err(help) => help.exit(),
    };
    let outcome = match carry_out_on_pool(&options) {
        Ok(outcome) => outcome,
        Err(cause) => {
            eprintln!("error: {}", printable(&cause));
            if options.json {
                Outcome::json(&json!({ "error": cause }), Exit::Failure)
            } else {
                Outcome::text(String::new(), Exit::Failure)
            }
        }
    };
    match outcome.write(&mut BufWriter::new(std::io::stdout().lock())) {
        // A reader such as `head` may stop early.
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            eprintln!("error: Cannot write the result: {cause}.");
            ExitCode::from(Exit::Failure as u8)
        }
        _ => ExitCode::from(outcome.exit as u8),
    }
}
