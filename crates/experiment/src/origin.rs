//! Where each value came from. `survival.rs` decides from that what becomes of it.

use ndrange_text::joined;
use strum::{EnumString, IntoStaticStr};

use crate::key::Key;
use crate::values::Experiment;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "camelCase")]
pub enum Origin {
    /// A link, a lesson or the gallery gave it. So it is for any value of which nothing else is noted.
    Link,
    /// The visitor typed it or chose it.
    Typed,
    HostCode,
    /// It follows a picture or a table.
    File,
    Guess,
}

/// A value that has an origin of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// The global size or the number of groups, with the offset and all else of a launch but its local size.
    Extent,
    Local,
    Source,
    Options,
    /// The compute units in the model.
    Units,
    /// Which arguments take the files in `data`.
    Data,
    /// An entry of `args`, by its index.
    Argument(usize),
}

impl Setting {
    pub(crate) const OF_LAUNCH: [Self; 2] = [Self::Extent, Self::Local];

    /// The one that a key of the launch belongs to.
    pub fn of_launch_key(key: Key) -> Self {
        if key == Key::Local { Self::Local } else { Self::Extent }
    }

    /// What the keys `origins` and `guessed` call it.
    pub(crate) fn name(self) -> String {
        match self {
            Self::Extent => "global".into(),
            Self::Local => "local".into(),
            Self::Source => "source".into(),
            Self::Options => "options".into(),
            Self::Units => "units".into(),
            Self::Data => "data".into(),
            Self::Argument(index) => index.to_string(),
        }
    }
}

impl Experiment {
    pub fn origin(&self, setting: Setting) -> Origin {
        let name = setting.name();
        if self.get(Key::Guessed).split('-').any(|guessed| guessed == name) {
            return Origin::Guess;
        }
        let noted = self.noted_origins().find(|(noted_name, _)| *noted_name == name);
        noted.and_then(|(_, origin)| origin.parse().ok()).unwrap_or(Origin::Link)
    }

    /// The text of `origins` is like `global.typed-local.guess`.
    fn noted_origins(&self) -> impl Iterator<Item = (&str, &str)> {
        self.get(Key::Origins).split('-').filter_map(|note| note.split_once('.'))
    }

    pub fn set_origin(&mut self, setting: Setting, origin: Origin) {
        let name = setting.name();
        let mut notes = Vec::from_iter(self.noted_origins().filter(|(other, _)| *other != name));
        if origin != Origin::Link {
            // They are kept in order, so that equal experiments have equal texts.
            notes.insert(notes.partition_point(|(other, _)| *other < name.as_str()), (&name, origin.into()));
        }
        let text = joined(notes.iter().map(|(name, origin)| format!("{name}.{origin}")), "-");
        if text.is_empty() {
            self.values.remove(&Key::Origins);
        } else {
            self.values.insert(Key::Origins, text.into());
        }
    }

    pub fn set_launch_origin(&mut self, origin: Origin) {
        for setting in Setting::OF_LAUNCH {
            self.set_origin(setting, origin);
        }
    }

    /// A guess beside that size has then been seen, and taken as it is.
    pub fn mark_as_typed(&mut self, size: Setting) {
        for setting in Setting::OF_LAUNCH {
            if self.origin(setting) == Origin::Guess {
                self.set_origin(setting, Origin::Link);
            }
        }
        self.set_origin(size, Origin::Typed);
    }

    /// Gives `origin` to whatever differs from `before`. All else keeps the origin that it had there.
    pub fn credit_changes(&mut self, before: &Self, origin: Origin) {
        self.values.remove(&Key::Origins);
        let differs = |key: Key| self.get(key) != before.get(key);
        let changes = [
            (Setting::Extent, Key::OF_LAUNCH.into_iter().any(|key| key != Key::Local && differs(key))),
            (Setting::Local, differs(Key::Local)),
            (Setting::Source, differs(Key::Source)),
            (Setting::Options, differs(Key::Options)),
        ];
        let has_new_launch = Key::OF_LAUNCH.into_iter().any(differs);
        for (setting, is_changed) in changes {
            let new_origin = match before.origin(setting) {
                _ if is_changed => origin,
                // Whoever changes one size has seen the guess beside it, which is then guessed no more.
                Origin::Guess if has_new_launch => Origin::Link,
                old_origin => old_origin,
            };
            self.set_origin(setting, new_origin);
        }
        // Another device brings units of its own.
        if self.get(Key::DeviceName) == before.get(Key::DeviceName) {
            let is_changed = self.get(Key::Units) != before.get(Key::Units);
            self.set_origin(Setting::Units, if is_changed { origin } else { before.origin(Setting::Units) });
        }
        if self.shared_text(Key::Data) == before.shared_text(Key::Data) {
            self.set_origin(Setting::Data, before.origin(Setting::Data));
        }
        self.credit_arguments(before, origin);
    }

    /// An entry keeps its origin when it follows its parameter to another place.
    fn credit_arguments(&mut self, before: &Self, origin: Origin) {
        let old_entries = before.typed_arguments();
        let entries = self.typed_arguments();
        let have_moved = entries.len() != old_entries.len();
        for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| entry.is_some()) {
            let old_index = if old_entries.get(index) == Some(entry) {
                Some(index)
            } else if have_moved {
                old_entries.iter().position(|old_entry| old_entry == entry)
            } else {
                None
            };
            let old_origin = old_index.map(|old_index| before.origin(Setting::Argument(old_index)));
            self.set_origin(Setting::Argument(index), old_origin.unwrap_or(origin));
        }
    }
}
