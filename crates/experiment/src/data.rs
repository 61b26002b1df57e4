//! The files that an experiment keeps for its arguments, and a launch that follows one.

use std::collections::BTreeMap;

use ndrange_launch::{Plan, write_sizes};

use crate::data_file::{DataFile, DataShape};
use crate::key::Key;
use crate::language::Language;
use crate::values::Experiment;

impl Experiment {
    /// Its entries that an argument names. It reads all of them, so it is slow for a large picture.
    fn used_files(&self) -> BTreeMap<String, DataFile> {
        let mut files: BTreeMap<String, DataFile> = serde_json::from_str(self.get(Key::Data)).unwrap_or_default();
        let naming = [Key::Args, Key::Buffers, Key::Launches, Key::Baseline].map(|key| self.get(key).replace('\\', ""));
        files.retain(|name, _| {
            naming.iter().any(|text| text.contains(&serde_json::json!(name).to_string().replace('\\', "")))
        });
        files
    }

    /// Adds a file, and drops those that are no longer used. The name gets a number if another file has it.
    pub fn add_file(&mut self, name: &str, file: DataFile, name_it: impl FnOnce(&mut Self, &str)) {
        let mut files = self.used_files();
        let mut names = [name.to_owned()].into_iter().chain((2..).map(|number| format!("{name} ({number})")));
        let name = names.find(|name| files.get(name).is_none_or(|known| *known == file)).unwrap_or_default();
        files.insert(name.clone(), file);
        self.set(Key::Data, serde_json::to_string(&files).unwrap_or_default());
        name_it(self, &name);
        self.drop_unused_files();
    }

    pub fn drop_unused_files(&mut self) {
        if !self.get(Key::Data).is_empty() {
            let files = self.used_files();
            self.set(
                Key::Data,
                if files.is_empty() { String::new() } else { serde_json::to_string(&files).unwrap_or_default() },
            );
        }
    }

    /// Gives one work-item to each pixel or element. `plan` is the shown launch's, and others of its size follow too.
    /// A kernel that cannot know the data's size has no guard, so it gets smaller groups instead of padding.
    pub fn follow(&mut self, data: DataShape, plan: &Plan, may_know_size: bool) {
        let sizes = match (plan.dim(), data.size) {
            (1, _) => vec![data.elements()],
            (2, [width, height]) if height > 1 => vec![width.into(), height.into()],
            _ => return,
        };
        let shown = self.get(Key::Launch).to_owned();
        let old = self.get(self.extent_key()).to_owned();
        let counts_groups = self.language() != Language::OpenCl || self.extent_key() == Key::Groups;
        let mut local = plan.local();
        let count = self.entries().len();
        if !may_know_size && self.language() != Language::Wgsl {
            for (local, size) in local.iter_mut().zip(&sizes) {
                *local = (1..=*local).rev().find(|divisor| *local % divisor == 0 && size % divisor == 0).unwrap_or(1);
            }
        }
        for place in 0..count.max(1) {
            if count > 0 {
                self.set(Key::Launch, place.to_string());
            }
            if self.get(self.extent_key()) != old {
                continue;
            } else if counts_groups {
                self.set(
                    Key::Groups,
                    write_sizes(&Vec::from_iter(sizes.iter().zip(local).map(|(size, local)| size.div_ceil(local)))),
                );
                self.set(Key::Local, write_sizes(&local[..sizes.len()]));
            } else {
                self.set(Key::Global, write_sizes(&sizes));
                if !plan.driver_chose() && local != plan.local() {
                    self.set(Key::Local, write_sizes(&local[..sizes.len()]));
                }
                if !plan.driver_chose()
                    && self.get(Key::Fit) == Key::Fit.default_text()
                    && sizes.iter().zip(local).any(|(size, local)| size % local != 0)
                {
                    self.set(Key::Fit, "pad");
                }
            }
        }
        self.set(Key::Launch, shown);
    }
}
