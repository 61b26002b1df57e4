//! Turns an experiment's text into settings, and says how each size was read.

use ndrange_launch::{Device, Driver, Fit, Launch, SizeReading, Sizes, per_axis, read_sizes};
use ndrange_text::{joined, quoted};

use crate::colouring::Colouring;
use crate::echo::Echo;
use crate::kernel_text::KernelText;
use crate::key::Key;
use crate::language::Language;
use crate::problem::Problem;
use crate::reader::{Reader, choice};
use crate::settings::{Check, EngineChoice, Settings};
use crate::values::Experiment;
use crate::view::{Mode, View};

const MOST_UNKNOWN_KEYS_NAMED: usize = 5;

/// All that an experiment's text was read as.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    /// Global or groups, local and offset.
    pub echoes: [Echo; 3],
    pub dim: u64,
    pub language: Language,
    pub settings: Result<Settings, Vec<Problem>>,
    /// `None` if the ID recorder is to run.
    pub kernel: Option<KernelText>,
    pub colouring: Colouring,
    /// The global ID of the selected item, if one was chosen.
    pub item: Option<Sizes>,
    /// Sentences about what could not be read, but does not stop a run.
    pub notices: Vec<String>,
}

impl Reading {
    pub fn of(experiment: &Experiment) -> Self {
        let kernel = experiment.has_source().then(|| KernelText::of(experiment));
        let mut reader = Reader { experiment, round: None, problems: Vec::new() };
        match kernel.as_ref().and_then(|kernel| kernel.sequence.as_ref()) {
            Some(Ok(sequence)) => reader.round = Some(sequence.rounds - 1),
            Some(Err(cause)) => reader.refuse(cause.clone()),
            None => {}
        }
        let language = experiment.language();
        let fields = SizeFields::read(&mut reader);
        let dim = fields.dim;

        let mut notices = Vec::new();
        let colouring = choice(experiment, Key::Colour, &Colouring::ALL, Colouring::key).unwrap_or_else(|message| {
            notices.push(message);
            Colouring::default()
        });
        add_notices_about_place(experiment, &mut notices);
        let item = read_sizes(experiment.get(Key::Item), Some(dim)).unwrap_or_else(|cause| {
            notices.push(format!("Cannot read the selected item. {cause}"));
            SizeReading::default()
        });
        if !experiment.unknown_keys.is_empty() {
            notices.push(unknown_keys_notice(&experiment.unknown_keys));
        }

        let mut settings = read_settings(&mut reader, language, &fields);
        settings.arrival |= colouring == Colouring::Arrival;
        reader.check_version();
        Self {
            echoes: [
                Echo::new(fields.extent_key, fields.extent, dim),
                Echo::new(Key::Local, fields.local, dim),
                Echo::new(Key::Offset, fields.offset, dim),
            ],
            dim,
            language,
            settings: if reader.problems.is_empty() { Ok(settings) } else { Err(reader.problems) },
            kernel,
            colouring,
            item: item.filled(0),
            notices,
        }
    }
}

/// A size field's axes, or why they cannot be read.
type SizeField = Result<SizeReading, String>;

/// The three size fields, and the work_dim that was given or that follows from them.
struct SizeFields {
    dim: u64,
    /// Whether `extent` is the global size or the number of groups.
    extent_key: Key,
    extent: SizeField,
    local: SizeField,
    offset: SizeField,
}

impl SizeFields {
    fn read(reader: &mut Reader) -> Self {
        let given_dim = reader.dim();
        let extent_key = reader.experiment.extent_key();
        let extent = reader.sizes(extent_key, given_dim);
        let axis_count = |sizes: &SizeReading| sizes.axes.len().max(1) as u64;
        let mut implied_dim = extent.as_ref().ok().map(axis_count);
        // A grid and its blocks need not name the same number of axes.
        if extent_key == Key::Groups
            && let Ok(block) = read_sizes(&reader.size_text(Key::Local), None)
        {
            implied_dim = implied_dim.max(Some(axis_count(&block)));
        }
        let dim = given_dim.or(implied_dim);
        let local = reader.sizes(Key::Local, dim);
        let offset = reader.sizes(Key::Offset, dim);
        Self { dim: dim.unwrap_or(1), extent_key, extent, local, offset }
    }
}

/// `None` for NULL, and for a field that cannot be read.
fn all_axes(field: &SizeField, missing: u64) -> Option<Sizes> {
    field.as_ref().ok()?.filled(missing)
}

/// The visitor sees the problems in the order in which the keys are read here.
fn read_settings(reader: &mut Reader, language: Language, fields: &SizeFields) -> Settings {
    let counts_groups = fields.extent_key == Key::Groups;
    let is_shader = language == Language::Wgsl && reader.experiment.has_source();
    let counts_workgroups = is_shader && counts_groups;
    // A shader's own size comes later, through `Settings::with_workgroup_size`.
    let local = if is_shader { counts_workgroups.then_some([1; 3]) } else { all_axes(&fields.local, 1) };
    // Since OpenCL 2.1 a NULL global size, like a size of 0, runs nothing.
    let mut global = all_axes(&fields.extent, 1).unwrap_or([0, 1, 1]);
    if counts_groups {
        if let Some(local) = local {
            global = per_axis(|axis| global[axis].saturating_mul(local[axis]));
        } else if fields.local.is_ok() {
            reader.refuse("A launch that counts its groups needs their size too, such as 256.".into());
        }
    }
    if !reader.experiment.is_blank(Key::Language) {
        reader.choice(Key::Language, &Language::ALL, Language::key);
    }
    let is_opencl = language == Language::OpenCl;
    Settings {
        language,
        counts_workgroups,
        source_fixes_local: is_shader,
        shared_bytes: reader.bytes(Key::SharedBytes),
        launch: Launch {
            dim: fields.dim,
            global,
            local,
            offset: all_axes(&fields.offset, 0).unwrap_or_default(),
            // The other two APIs launch only whole groups.
            fit: if is_opencl { reader.choice(Key::Fit, &Fit::ALL, Fit::key) } else { Fit::Pad },
            non_uniform: reader.flag(Key::NonUniform) && is_opencl,
            driver: reader.choice(Key::Driver, &Driver::ALL, Driver::key),
        },
        device: reader.choice(Key::Device, &Device::ALL, Device::key),
        device_name: reader.experiment.get(Key::DeviceName).trim().into(),
        max_group: reader.limit(Key::MaxGroup, 1).first().copied(),
        max_sizes: reader.limit(Key::MaxSizes, 3),
        engine: reader.choice(Key::Engine, &EngineChoice::ALL, EngineChoice::key),
        check: reader.choice(Key::Check, &Check::ALL, Check::key),
        arrival: reader.flag(Key::Arrival),
    }
}

/// They are about a mode, a view, a lesson or a step that does not exist.
fn add_notices_about_place(experiment: &Experiment, notices: &mut Vec<String>) {
    if !experiment.is_blank(Key::Mode)
        && let Err(message) = choice(experiment, Key::Mode, &[Mode::Present, Mode::Embed], Mode::key)
    {
        notices.push(message);
    }
    if !experiment.is_blank(Key::View)
        && let Err(message) = choice(experiment, Key::View, &View::ALL, View::key)
    {
        notices.push(message);
    }
    let lesson = experiment.get(Key::Lesson);
    let step = experiment.get(Key::Step);
    match &experiment.step {
        None if !lesson.is_empty() => notices.push(format!("There is no lesson called {}.", quoted(lesson))),
        Some(opened) if !step.is_empty() && step != opened.name => {
            notices.push(format!("This lesson has no step called {}, so it opens at its first.", quoted(step)));
        }
        _ => {}
    }
}

fn unknown_keys_notice(keys: &[String]) -> String {
    let names = joined(keys.iter().take(MOST_UNKNOWN_KEYS_NAMED).map(|name| quoted(name)), ", ");
    let more = if keys.len() > MOST_UNKNOWN_KEYS_NAMED { " and more" } else { "" };
    format!("Ignored, as this page has no such setting: {names}{more}.")
}
