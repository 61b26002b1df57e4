//! Reads the files that a command is given.

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path};

use ndrange_engine::Engine;
use ndrange_experiment::{Experiment, Key};
use ndrange_import::read_pasted;
use ndrange_protocol::{Pasted, Request};
use ndrange_saved::SavedFile;
use ndrange_source::{DiagnosticKind, MAX_HEADERS, MAX_SOURCE_BYTES};

use crate::options::Launch;

const MAX_FILE_BYTES: u64 = 64 << 20;

/// As the page reads a file: as UTF-8, unless it starts with a byte-order mark.
pub fn read_text(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read = match path.to_str() {
        Some("-") => std::io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes),
        _ if path.is_dir() => return Err(format!("{} is a folder, where a file is needed.", path.display())),
        _ => File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)),
    };
    match read.map_err(|cause| format!("Cannot read {}: {cause}.", path.display()))? as u64 {
        ..=MAX_FILE_BYTES => Ok(encoding_rs::UTF_8.decode(&bytes).0.into()),
        _ => Err(format!("{} is larger than the limit of 64 MiB.", path.display())),
    }
}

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
        input.add_headers(launch.file.parent().unwrap_or(Path::new("")), engine);
        input.guess_launch(engine);
        Ok(input)
    }

    /// A host file gives its kernel and its launch, as it does in the page's Open.
    fn of_code(text: String, name: String, kernel: Option<&str>) -> Self {
        let is_wanted =
            |reading: &Pasted| kernel.is_none_or(|name| ["", name].contains(&reading.experiment().get(Key::Kernel)));
        let Some(host) = read_pasted(&text)
            .unwrap_or_default()
            .into_iter()
            .find(|reading| reading.has_embedded_kernel() && is_wanted(reading))
        else {
            return Self {
                experiment: Experiment::from_pairs([(Key::Source.name(), text)]),
                name,
                assumptions: Vec::new(),
            };
        };
        let experiment = host.experiment();
        let mut assumptions = host.unresolved;
        assumptions
            .extend(host.assumed.iter().map(|name| format!("The launch assumes the file's own value for {name}.")));
        let is_whole_file = experiment.get(Key::Source).lines().count() == text.lines().count();
        Self { experiment, name: if is_whole_file { name } else { format!("the kernel in {name}") }, assumptions }
    }

    /// Fetches what the source includes from its own folder. The compiler names a header that is not there.
    fn add_headers(&mut self, folder: &Path, engine: &mut Engine) {
        // A student's kernel must not read, and then print, a file from elsewhere on the marker's machine.
        let is_within = |name: &str| {
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        };
        for _ in 0..MAX_HEADERS {
            let (Ok(request), mut headers) = (Request::of(&self.experiment, None), self.experiment.headers()) else {
                return;
            };
            let found = engine.diagnose(&request.source).into_iter().find_map(|diagnostic| match diagnostic.kind {
                DiagnosticKind::NeedsFile(name) if is_within(&name) => {
                    Some((read_text(&folder.join(".").join(&name)).ok()?, name))
                }
                _ => None,
            });
            let Some((text, name)) = found else { return };
            headers.0.insert(name, text);
            self.experiment.set_headers(&headers);
        }
    }

    fn guess_launch(&mut self, engine: &mut Engine) {
        let experiment = &mut self.experiment;
        if experiment.gives(Key::Global) || experiment.gives(Key::Groups) || experiment.is_sequence() {
            return;
        }
        // A guess goes with its own local size, so one that was given keeps the default global size.
        let request = Request::of(experiment, None).ok().filter(|_| !experiment.gives(Key::Local));
        if let Some(launch) = request.and_then(|request| engine.suit_launch(&request)) {
            experiment.apply(&launch);
        }
        self.assumptions.push("The launch is a guess. Give yours with --global and --local.".into());
    }
}
