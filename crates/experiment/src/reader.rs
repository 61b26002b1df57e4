//! Reads an experiment's keys one at a time, and collects the problems with them.

use ndrange_launch::{SizeReading, read_sizes};
use ndrange_text::{joined, quoted};

use crate::key::Key;
use crate::problem::{Code, Problem};
use crate::round::in_round;
use crate::values::Experiment;

pub struct Reader<'a> {
    pub experiment: &'a Experiment,
    /// The round that is shown, if the experiment is a sequence.
    pub round: Option<u32>,
    pub problems: Vec<Problem>,
}

impl Reader<'_> {
    pub fn refuse(&mut self, message: String) {
        self.problems.push(Problem::new(Code::Unreadable, message));
    }

    fn refuse_text(&mut self, key: Key, cause: &str) {
        self.refuse(format!("Cannot read {} = {}. {cause}", key.name(), quoted(self.experiment.get(key))));
    }

    pub fn size_text(&self, key: Key) -> String {
        let text = self.experiment.get(key);
        match self.round {
            Some(round) => in_round(text, round),
            None => text.into(),
        }
    }

    pub fn sizes(&mut self, key: Key, dim: Option<u64>) -> Result<SizeReading, String> {
        let text = &self.size_text(key);
        let sizes = match key {
            Key::Global | Key::Groups if text.trim().is_empty() => Err("Type a size, such as 1024 or 640x480.".into()),
            _ => read_sizes(text, dim).map_err(|error| error.to_string()),
        };
        sizes.inspect_err(|cause| self.refuse_text(key, cause))
    }

    pub fn dim(&mut self) -> Option<u64> {
        match self.sizes(Key::Dim, Some(1)).ok()?.axes[..] {
            [] => None,
            [dim] => Some(dim),
            _ => {
                self.refuse_text(Key::Dim, "work_dim is one number: 1, 2 or 3.");
                None
            }
        }
    }

    pub fn limit(&mut self, key: Key, axes: usize) -> Vec<u64> {
        let limit = self.sizes(key, Some(axes as u64)).unwrap_or_default().axes;
        if limit.len() > axes {
            self.refuse_text(key, "This limit is one number.");
        } else if limit.iter().any(|size| !(1..=u32::MAX.into()).contains(size)) {
            self.refuse_text(key, "A limit lies between 1 and 4,294,967,295.");
        }
        limit
    }

    pub fn bytes(&mut self, key: Key) -> Option<u32> {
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

    pub fn choice<T: Copy>(&mut self, key: Key, options: &[T], name: fn(T) -> &'static str) -> T {
        choice(self.experiment, key, options, name).unwrap_or_else(|message| {
            self.refuse(message);
            options[0]
        })
    }

    pub fn flag(&mut self, key: Key) -> bool {
        match self.experiment.get(key).trim() {
            "1" => true,
            "0" => false,
            _ => self.choice(key, &[false, true], |flag| if flag { "true" } else { "false" }),
        }
    }

    pub fn check_version(&mut self) {
        if !matches!(self.experiment.get(Key::Version).trim(), "" | "1") {
            self.refuse_text(Key::Version, "This page reads links of version 1. Reload to get its newest release.");
        }
    }
}

/// The option that `key` names. An empty text names the default.
pub fn choice<T: Copy>(
    experiment: &Experiment,
    key: Key,
    options: &[T],
    name: fn(T) -> &'static str,
) -> Result<T, String> {
    let text = if experiment.is_blank(key) { key.default_text() } else { experiment.get(key).trim() };
    options.iter().copied().find(|&option| name(option).eq_ignore_ascii_case(text)).ok_or_else(|| {
        let names = joined(options.iter().map(|&option| name(option)), ", ");
        format!("Cannot read {} = {}. It is one of: {names}.", key.name(), quoted(text))
    })
}
