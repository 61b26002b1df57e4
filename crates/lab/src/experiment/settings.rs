//! Every setting, as the text that was given.

use std::collections::BTreeMap;

use crate::lessons::Place;

macro_rules! keys {
    ($($key:ident = $name:literal,)*) => {
        /// The names are public: links and scripts depend on them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Key { $($key,)* }

        impl Key {
            pub fn name(self) -> &'static str {
                match self { $(Self::$key => $name,)* }
            }

            pub fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$key),)* _ => None }
            }
        }
    };
}

keys! {
    Version = "v",
    Lesson = "lesson",
    Step = "step",
    Exercise = "exercise",
    Global = "global",
    Local = "local",
    Offset = "offset",
    Dim = "dim",
    Fit = "fit",
    NonUniform = "nonUniform",
    Device = "device",
    DeviceName = "deviceName",
    MaxGroup = "maxGroup",
    MaxSizes = "maxSizes",
    Driver = "driver",
    Engine = "engine",
    Arrival = "arrival",
    Colour = "colour",
    Item = "item",
    Units = "units",
    UnevenSize = "unevenSize",
    UnevenKernel = "unevenKernel",
    Source = "source",
    SourceZ = "sourceZ",
    Kernel = "kernel",
    Options = "options",
    Args = "args",
    Check = "check",
    Mode = "mode",
}

impl Key {
    /// What an absent key means.
    pub(super) fn default_text(self) -> &'static str {
        match self {
            Self::Global => "1024",
            Self::Local => "NULL",
            Self::Fit => "exact",
            Self::NonUniform | Self::Arrival => "false",
            Self::Device => "this",
            Self::Driver => "nvidia",
            Self::Engine | Self::Check => "auto",
            Self::Colour => "local",
            Self::Version => "1",
            Self::UnevenKernel => "light",
            _ => "",
        }
    }
}

/// Every setting as the text that was given, so that nothing is lost when some of it is unreadable.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Experiment {
    pub(super) values: BTreeMap<Key, String>,
    pub(super) unknown_keys: Vec<String>,
}

impl Experiment {
    pub fn from_pairs<Name: AsRef<str>, Text: Into<String>>(pairs: impl IntoIterator<Item = (Name, Text)>) -> Self {
        let mut experiment = Self::default();
        for (name, text) in pairs {
            match Key::named(name.as_ref()) {
                Some(key) => experiment.set(key, text),
                None => experiment.unknown_keys.push(name.as_ref().into()),
            }
        }
        experiment
    }

    pub fn get(&self, key: Key) -> &str {
        self.values.get(&key).map_or_else(|| self.inherited(key), String::as_str)
    }

    /// What `key` is unless this experiment says otherwise: the lesson step's setting, or the default.
    pub(super) fn inherited(&self, key: Key) -> &'static str {
        let setting = self.place().and_then(|place| place.step().setting(key.name()));
        setting.unwrap_or(key.default_text())
    }

    /// Whether it runs the visitor's kernel in place of the ID recorder.
    pub fn has_source(&self) -> bool {
        [Key::Source, Key::SourceZ].iter().any(|&key| !self.get(key).trim().is_empty())
    }

    /// The lesson step that this experiment builds on.
    pub fn place(&self) -> Option<Place> {
        Place::named(self.values.get(&Key::Lesson)?, self.values.get(&Key::Step).map_or("", String::as_str))
    }

    pub fn at(place: Place) -> Self {
        Self::from_pairs([(Key::Lesson.name(), place.lesson().name), (Key::Step.name(), place.step().name)])
    }

    /// The same settings, without the lesson.
    pub fn without_lesson(&self) -> Self {
        let mut plain = Self::from_pairs(self.place().into_iter().flat_map(|place| place.step().settings()));
        plain.values.extend(self.values.clone());
        plain.values.retain(|key, _| !matches!(key, Key::Lesson | Key::Step));
        plain
    }

    pub fn set(&mut self, key: Key, text: impl Into<String>) {
        self.values.insert(key, text.into());
    }

    pub fn apply(&mut self, suggestion: &Suggestion) {
        for (key, text) in &suggestion.changes {
            self.set(*key, text);
        }
    }
}

/// A change that one click makes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion {
    pub label: String,
    pub changes: Vec<(Key, String)>,
}

impl Suggestion {
    pub fn one(label: impl Into<String>, key: Key, text: impl Into<String>) -> Self {
        Self { label: label.into(), changes: vec![(key, text.into())] }
    }
}

/// Why an experiment did not run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// OpenCL's name where it has one; the page's own never start with `CL_`.
    pub code: String,
    /// OpenCL's number for the code.
    pub number: Option<i32>,
    pub message: String,
    /// In the kernel's source.
    pub line: Option<u32>,
}

impl Problem {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.into(), number: None, message: message.into(), line: None }
    }
}
