//! Makes the experiment that `run`, `check` and `cost` work on, from a file and the options.

use std::path::Path;

use ndrange_engine::Engine;
use ndrange_experiment::{Experiment, Key};
use ndrange_import::read_pasted;
use ndrange_protocol::Pasted;
use ndrange_saved::SavedFile;
use ndrange_source::MAX_SOURCE_BYTES;

use crate::files::read_text;
use crate::headers::add_headers;
use crate::options::Launch;

pub struct Input {
    pub experiment: Experiment,
    /// What to call the source in a diagnostic.
    pub name: String,
    /// What was assumed on the way, in sentences.
    pub assumptions: Vec<String>,
}

impl Input {
    pub fn read(launch: &Launch, engine: &mut Engine) -> Result<Self, String> {
        let text = read_text(&launch.file)?;
        let name = launch.file.display().to_string();
        let mut input = match SavedFile::read(&text).transpose()? {
            Some(SavedFile::Experiment(experiment)) => {
                Self { experiment, name: format!("the kernel in {name}"), assumptions: Vec::new() }
            }
            Some(SavedFile::Workbook(_)) => {
                return Err(format!("{name} holds all of someone's work. Save one experiment instead."));
            }
            None if text.contains('\0') => return Err(format!("{name} is not text.")),
            None if text.len() > MAX_SOURCE_BYTES => {
                return Err(format!("{name} is longer than the limit of 1 MiB of source."));
            }
            None => Self::of_code(text, name, launch.kernel.as_deref()),
        };
        launch.apply_to(&mut input.experiment);
        if !input.experiment.has_source() {
            return Err(format!("{} holds no kernel.", launch.file.display()));
        }
        input.experiment.set(Key::Engine, "simulator");
        add_headers(&mut input.experiment, launch.file.parent().unwrap_or(Path::new("")), engine);
        if !input.has_extent() {
            input.experiment = engine.with_own_launch(input.experiment);
            if input.experiment.has_guessed_launch() {
                input.assumptions.push("The launch is a guess. Give yours with --global and --local.".into());
            }
        }
        Ok(input)
    }

    fn of_code(text: String, name: String, kernel: Option<&str>) -> Self {
        let mut assumptions = Vec::new();
        if let Some(host) = host_launch(&text, kernel) {
            assumptions = host.unresolved;
            for variable in &host.assumed {
                assumptions.push(format!("The launch assumes the file's own value for {variable}."));
            }
        }
        Self { experiment: Experiment::from_pairs([(Key::Source.name(), text)]), name, assumptions }
    }

    fn has_extent(&self) -> bool {
        self.experiment.gives(Key::Global) || self.experiment.gives(Key::Groups) || self.experiment.is_sequence()
    }
}

/// The first launch in a host file that comes with its kernel, and that is not of another kernel than the one wanted.
fn host_launch(text: &str, wanted: Option<&str>) -> Option<Pasted> {
    let launches = read_pasted(text).ok()?;
    launches.into_iter().filter(Pasted::has_embedded_kernel).find(|launch| {
        let experiment = launch.experiment();
        let kernel = experiment.get(Key::Kernel);
        kernel.is_empty() || wanted.is_none_or(|wanted| wanted == kernel)
    })
}
