//! The commands and their options.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use ndrange_experiment::{Experiment, Key};

const EXIT_CODES: &str = "Exit codes:
  0  Nothing was found
  1  A finding: a bug in the kernel, a mistake in the course, or an answer that is not right
  2  A failure: the command could not do its job, as with a wrong option or a missing file
  3  The kernel did not run: it does not compile, its launch is refused, or it was stopped";

/// Runs, checks and marks OpenCL C, CUDA and WGSL kernels on a simulator. It needs no GPU.
#[derive(Parser)]
#[command(name = "ndrange", version, after_help = EXIT_CODES)]
pub struct Options {
    #[command(subcommand)]
    pub command: Command,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a kernel, and print its buffers
    Run(Launch),
    /// Look for races, stray accesses and other bugs in a kernel
    Check(Launch),
    /// Count what a kernel costs on a model of a GPU
    Cost(Launch),
    /// Work on a course file
    #[command(subcommand)]
    Course(CourseCommand),
    /// Mark the files that students handed in
    Grade(Class),
}

#[derive(Subcommand)]
pub enum CourseCommand {
    /// Check that each reference passes, each starter fails, and each step's run gives the right choice
    Check { course: PathBuf },
    /// Print the student's copy, which has expected results and no reference
    Copy { course: PathBuf },
}

#[derive(Args)]
pub struct Launch {
    /// A kernel, a host file with its kernel, or an experiment that the page saved. "-" is the standard input
    pub file: PathBuf,
    /// The global size, such as 1024 or 640x480. Without it, a launch is guessed
    #[arg(long)]
    global: Option<String>,
    /// The number of groups, in place of --global: CUDA's grid, or WebGPU's dispatch
    #[arg(long, conflicts_with = "global")]
    groups: Option<String>,
    /// The local size, or CUDA's block
    #[arg(long)]
    local: Option<String>,
    /// The kernel to run, if the file has several
    #[arg(long)]
    pub kernel: Option<String>,
    /// The arguments as JSON, such as '[{"length":64,"fill":"index"},null]'. Without it, they are guessed
    #[arg(long)]
    args: Option<String>,
    /// Define a macro, or a WGSL override
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    defines: Vec<String>,
    /// Give any other key of a link, such as fit=pad or device=h100
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = setting)]
    settings: Vec<(Key, String)>,
}

#[derive(Args)]
pub struct Class {
    /// The teacher's own copy of the course
    pub course: PathBuf,
    /// The files that students saved with "Hand in", or folders of them
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    /// Print the table as CSV, as the page saves it
    #[arg(long, conflicts_with_all = ["json", "gradescope"])]
    pub csv: bool,
    /// Print one student's marks as Gradescope's results.json
    #[arg(long, conflicts_with = "json")]
    pub gradescope: bool,
}

fn setting(text: &str) -> Result<(Key, String), String> {
    let (name, value) = text.split_once('=').ok_or("it needs the form KEY=VALUE")?;
    let key = Key::named(name).ok_or_else(|| format!("a link has no key called {name}"))?;
    Ok((key, value.into()))
}

impl Launch {
    /// Puts what the options say over what the file says.
    pub fn apply_to(&self, experiment: &mut Experiment) {
        let options = [
            (Key::Global, &self.global),
            (Key::Groups, &self.groups),
            (Key::Local, &self.local),
            (Key::Kernel, &self.kernel),
            (Key::Args, &self.args),
        ];
        let mut settings = Vec::new();
        for (key, text) in options {
            if let Some(text) = text {
                settings.push((key, text.clone()));
            }
        }
        settings.extend_from_slice(&self.settings);
        if !settings.is_empty() {
            experiment.release_guesses();
        }
        for (key, text) in settings {
            experiment.set(key, text);
        }
        for define in &self.defines {
            experiment.set(Key::Options, format!("{} -D {define}", experiment.get(Key::Options)));
        }
    }
}
