//! Turns an experiment's text into settings, and says how each size was read.

use ndrange_launch::{Device, Driver, Fit, GroupLimits, Launch, SizeReading, Sizes, per_axis, read_sizes, write_sizes};
use ndrange_text::{AXIS_NAMES, joined, point, quoted, shape};
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::colouring::Colouring;
use crate::entries::in_round;
use crate::kernel_text::KernelText;
use crate::key::Key;
use crate::language::Language;
use crate::problem::{Code, Problem};
use crate::values::{Experiment, Suggestion};
use crate::view::View;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum EngineChoice {
    #[default]
    Auto,
    Gpu,
    Simulator,
}

impl EngineChoice {
    pub const ALL: [Self; 3] = [Self::Auto, Self::Gpu, Self::Simulator];

    pub fn key(self) -> &'static str {
        self.into()
    }
}

/// When the simulator looks for bugs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Default, Deserialize, Serialize, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Check {
    #[default]
    Auto,
    Always,
    Never,
}

impl Check {
    const ALL: [Self; 3] = [Self::Auto, Self::Always, Self::Never];

    fn key(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Settings {
    pub language: Language,
    pub launch: Launch,
    /// Whether `launch` counts workgroups, since only the shader knows their size.
    counts_workgroups: bool,
    /// CUDA's dynamic shared memory. `None` leaves it to a guess.
    pub shared_bytes: Option<u32>,
    pub device: Device,
    max_group: Option<u64>,
    /// Axes left out keep the device's own limit.
    max_sizes: Vec<u64>,
    pub engine: EngineChoice,
    pub check: Check,
    pub arrival: bool,
}

impl Settings {
    pub fn has_typed_limits(&self) -> bool {
        self.max_group.is_some() || !self.max_sizes.is_empty()
    }

    /// A kernel's `reqd_work_group_size` takes the place of NULL.
    pub fn with_local_for_null(mut self, required: Option<Sizes>) -> Self {
        self.launch.local = self.launch.local.or(required);
        self
    }

    /// A shader's `@workgroup_size` takes the place of any local size.
    pub fn with_workgroup_size(mut self, size: Sizes) -> Self {
        if std::mem::take(&mut self.counts_workgroups) {
            self.launch.global = per_axis(|axis| self.launch.global[axis].saturating_mul(size[axis]));
        }
        self.launch.dim = self.launch.dim.max(size.iter().rposition(|&side| side > 1).unwrap_or(0) as u64 + 1);
        self.launch.local = Some(size);
        self
    }

    pub fn limits(&self, adapter: Option<GroupLimits>) -> GroupLimits {
        // A CUDA launch is meant for an NVIDIA card, whatever runs it here.
        let mut limits =
            self.device.limits(if self.language == Language::Cuda { Some(GroupLimits::NVIDIA) } else { adapter });
        limits.items = self.max_group.unwrap_or(limits.items);
        limits.sizes[..self.max_sizes.len()].copy_from_slice(&self.max_sizes);
        limits
    }
}

/// How one of the three size fields was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Echo {
    pub key: Key,
    /// The axes as typed, none for NULL; or why they cannot be read.
    pub sizes: Result<Vec<u64>, String>,
    /// The axes that work_dim reads, and a word on any that it ignores or lacks.
    pub text: String,
    pub suggestions: Vec<Suggestion>,
}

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
    pub notices: Vec<String>,
}

impl Reading {
    pub fn of(experiment: &Experiment) -> Self {
        let kernel = experiment.has_source().then(|| KernelText::of(experiment));
        let sequence = kernel.as_ref().and_then(|kernel| kernel.sequence.as_ref());
        let round = sequence.and_then(|sequence| Some(sequence.as_ref().ok()?.rounds - 1));
        let mut reader = Reader { experiment, round, problems: Vec::new() };
        let language = experiment.language();
        if let Some(Err(cause)) = sequence {
            reader.refuse(cause.clone());
        }
        let is_shader = language == Language::Wgsl && experiment.has_source();
        let given_dim = reader.dim();
        let extent_key = experiment.extent_key();
        let global = reader.sizes(extent_key, given_dim);
        let axes =
            |sizes: &Result<SizeReading, String>| sizes.as_ref().ok().map(|sizes| sizes.axes.len().max(1) as u64);
        // A grid and its blocks need not name the same number of axes.
        let of_block = (extent_key == Key::Groups)
            .then(|| axes(&read_sizes(&reader.size_text(Key::Local), None).map_err(|error| error.to_string())));
        let dim = given_dim.or(axes(&global).max(of_block.flatten()));
        let [local, offset] = [Key::Local, Key::Offset].map(|key| reader.sizes(key, dim));
        let dim = dim.unwrap_or(1);
        let filled = |sizes: &Result<SizeReading, String>, missing| sizes.as_ref().ok()?.filled(missing);
        // Since OpenCL 2.1 a NULL global size, like a size of 0, runs nothing.
        let mut extent = filled(&global, 1).unwrap_or([0, 1, 1]);
        let counts_workgroups = is_shader && extent_key == Key::Groups;
        let group = if is_shader { counts_workgroups.then_some([1; 3]) } else { filled(&local, 1) };
        match (extent_key, group) {
            (Key::Groups, Some(local)) => extent = per_axis(|axis| extent[axis].saturating_mul(local[axis])),
            (Key::Groups, None) if local.is_ok() => {
                reader.refuse("A launch that counts its groups needs their size too, such as 256.".into())
            }
            _ => {}
        }
        if !experiment.get(Key::Language).trim().is_empty() {
            reader.choice(Key::Language, &Language::ALL, Language::key);
        }

        let mut notices = Vec::new();
        let colouring = choice(experiment, Key::Colour, &Colouring::ALL, Colouring::key).unwrap_or_else(|message| {
            notices.push(message);
            Colouring::default()
        });
        if !experiment.get(Key::Mode).trim().is_empty() {
            notices.extend(choice(experiment, Key::Mode, &["present", "embed"], |mode| mode).err());
        }
        if !experiment.get(Key::View).trim().is_empty() {
            notices.extend(choice(experiment, Key::View, &View::ALL, View::key).err());
        }
        let [lesson, step] = [Key::Lesson, Key::Step].map(|key| experiment.get(key));
        match &experiment.step {
            None if !lesson.is_empty() => notices.push(format!("There is no lesson called {}.", quoted(lesson))),
            Some(found) if !step.is_empty() && step != found.name => {
                notices.push(format!("This lesson has no step called {}, so it opens at its first.", quoted(step)));
            }
            _ => {}
        }
        let item = read_sizes(experiment.get(Key::Item), dim.into()).unwrap_or_else(|cause| {
            notices.push(format!("Cannot read the selected item. {cause}"));
            SizeReading::default()
        });
        if !experiment.unknown_keys.is_empty() {
            let names = joined(experiment.unknown_keys.iter().take(5).map(|name| quoted(name)), ", ");
            let more = if experiment.unknown_keys.len() > 5 { " and more" } else { "" };
            notices.push(format!("Ignored, as this page has no such setting: {names}{more}."));
        }

        let settings = Settings {
            language,
            counts_workgroups,
            shared_bytes: reader.bytes(Key::SharedBytes),
            launch: Launch {
                dim,
                global: extent,
                local: group,
                offset: filled(&offset, 0).unwrap_or_default(),
                // The other two APIs launch only whole groups.
                fit: if language == Language::OpenCl { reader.choice(Key::Fit, &Fit::ALL, Fit::key) } else { Fit::Pad },
                non_uniform: reader.flag(Key::NonUniform) && language == Language::OpenCl,
                driver: reader.choice(Key::Driver, &Driver::ALL, Driver::key),
            },
            device: reader.choice(Key::Device, &Device::ALL, Device::key),
            max_group: reader.limit(Key::MaxGroup, 1).first().copied(),
            max_sizes: reader.limit(Key::MaxSizes, 3),
            engine: reader.choice(Key::Engine, &EngineChoice::ALL, EngineChoice::key),
            check: reader.choice(Key::Check, &Check::ALL, Check::key),
            arrival: reader.flag(Key::Arrival) || colouring == Colouring::Arrival,
        };
        reader.version();
        Self {
            echoes: [(extent_key, global), (Key::Local, local), (Key::Offset, offset)]
                .map(|(key, sizes)| echo(key, sizes, dim)),
            dim,
            language: settings.language,
            settings: if reader.problems.is_empty() { Ok(settings) } else { Err(reader.problems) },
            kernel,
            colouring,
            item: item.filled(0),
            notices,
        }
    }
}

struct Reader<'a> {
    experiment: &'a Experiment,
    /// Of a sequence, the one that is shown.
    round: Option<u32>,
    problems: Vec<Problem>,
}

impl Reader<'_> {
    fn refuse(&mut self, message: String) {
        self.problems.push(Problem::new(Code::Unreadable, message));
    }

    fn refuse_text(&mut self, key: Key, cause: &str) {
        self.refuse(format!("Cannot read {} = {}. {cause}", key.name(), quoted(self.experiment.get(key))));
    }

    fn size_text(&self, key: Key) -> String {
        self.round.map_or_else(|| self.experiment.get(key).into(), |round| in_round(self.experiment.get(key), round))
    }

    fn sizes(&mut self, key: Key, dim: Option<u64>) -> Result<SizeReading, String> {
        let text = &self.size_text(key);
        let sizes = match key {
            Key::Global | Key::Groups if text.trim().is_empty() => Err("Type a size, such as 1024 or 640x480.".into()),
            _ => read_sizes(text, dim).map_err(|error| error.to_string()),
        };
        sizes.inspect_err(|cause| self.refuse_text(key, cause))
    }

    fn dim(&mut self) -> Option<u64> {
        match self.sizes(Key::Dim, Some(1)).ok()?.axes[..] {
            [] => return None,
            [dim] => return Some(dim),
            _ => self.refuse_text(Key::Dim, "work_dim is one number: 1, 2 or 3."),
        }
        None
    }

    fn limit(&mut self, key: Key, axes: usize) -> Vec<u64> {
        let limit = self.sizes(key, Some(axes as u64)).unwrap_or_default().axes;
        if limit.len() > axes {
            self.refuse_text(key, "This limit is one number.");
        } else if limit.iter().any(|size| !(1..=u32::MAX.into()).contains(size)) {
            self.refuse_text(key, "A limit lies between 1 and 4,294,967,295.");
        }
        limit
    }

    fn bytes(&mut self, key: Key) -> Option<u32> {
        let bytes = match self.sizes(key, Some(1)).ok()?.axes[..] {
            [] => return None,
            [bytes] => u32::try_from(bytes).ok(),
            _ => None,
        };
        if bytes.is_none() {
            self.refuse_text(key, "It is one number of bytes, up to 4,294,967,295.");
        }
        bytes
    }

    fn choice<T: Copy>(&mut self, key: Key, options: &[T], name: fn(T) -> &'static str) -> T {
        choice(self.experiment, key, options, name).unwrap_or_else(|message| {
            self.refuse(message);
            options[0]
        })
    }

    fn flag(&mut self, key: Key) -> bool {
        match self.experiment.get(key).trim() {
            "1" => true,
            "0" => false,
            _ => self.choice(key, &[false, true], |flag| if flag { "true" } else { "false" }),
        }
    }

    fn version(&mut self) {
        if !matches!(self.experiment.get(Key::Version).trim(), "" | "1") {
            self.refuse_text(Key::Version, "This page reads links of version 1. Reload to get its newest release.");
        }
    }
}

fn choice<T: Copy>(experiment: &Experiment, key: Key, options: &[T], name: fn(T) -> &'static str) -> Result<T, String> {
    let text = Some(experiment.get(key).trim()).filter(|text| !text.is_empty()).unwrap_or(key.default_text());
    options.iter().copied().find(|&option| name(option).eq_ignore_ascii_case(text)).ok_or_else(|| {
        let names = joined(options.iter().map(|&option| name(option)), ", ");
        format!("Cannot read {} = {}. It is one of: {names}.", key.name(), quoted(text))
    })
}

fn echo(key: Key, reading: Result<SizeReading, String>, dim: u64) -> Echo {
    let reading = match reading {
        Ok(reading) => reading,
        Err(cause) => return Echo { key, text: cause.clone(), sizes: Err(cause), suggestions: Vec::new() },
    };
    let written = |axes: &[u64]| if key == Key::Offset { point(axes) } else { shape(axes) };
    let missing = u64::from(key != Key::Offset);
    let typed = reading.axes.len();
    let read = if (1..=3).contains(&dim) { dim as usize } else { reading.axes.len() };
    let mut suggestions: Vec<_> = reading
        .other
        .iter()
        .map(|other| Suggestion::one(format!("Read as {}", written(other)), key, write_sizes(other)))
        .collect();
    let text = match reading.filled(missing) {
        None if matches!(key, Key::Global | Key::Groups) => "NULL: nothing runs".into(),
        None if key == Key::Offset => "no offset".into(),
        None => "NULL".into(),
        Some(sizes) => {
            let unmatched = &AXIS_NAMES[typed.min(read)..typed.max(read)];
            let axes = format!("{} {}", unmatched.join(" and "), if unmatched.len() == 1 { "is" } else { "are" });
            let remark = if typed > read {
                if sizes[read..typed].iter().all(|&size| size > 0 || key == Key::Offset) {
                    suggestions.push(Suggestion::one(format!("Use work_dim {typed}"), Key::Dim, typed.to_string()));
                }
                format!("; {axes} ignored, as work_dim is {dim}")
            } else if typed < read {
                format!("; {axes} missing, and taken as {missing}")
            } else {
                String::new()
            };
            written(&sizes[..read]) + &remark
        }
    };
    Echo { key, sizes: Ok(reading.axes), text, suggestions }
}
