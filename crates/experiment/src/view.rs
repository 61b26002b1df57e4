//! Which of the page's four places an experiment opens in, and how the page is shown.

use strum::{EnumString, IntoStaticStr};

use crate::key::Key;
use crate::values::Experiment;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum View {
    Explore,
    Learn,
    Code,
    Gpu,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Mode {
    Present,
    Embed,
}

impl View {
    pub const ALL: [Self; 4] = [Self::Explore, Self::Learn, Self::Code, Self::Gpu];

    pub fn key(self) -> &'static str {
        self.into()
    }
}

impl Mode {
    pub fn key(self) -> &'static str {
        self.into()
    }
}

impl Experiment {
    pub fn view(&self) -> View {
        self.get(Key::View).trim().parse().unwrap_or_else(|_| self.implied_view())
    }

    fn implied_view(&self) -> View {
        let has = |key| !self.get(key).is_empty();
        if has(Key::Lesson) || has(Key::Exercise) || self.course_key().is_some() {
            View::Learn
        } else if self.has_source() || has(Key::Saved) {
            View::Code
        } else if has(Key::UnevenSize) || self.get(Key::UnevenKernel) != Key::UnevenKernel.default_text() {
            View::Gpu
        } else {
            View::Explore
        }
    }

    /// It names the view only if the other keys would decide otherwise.
    pub fn in_view(self, view: View) -> Self {
        let mut experiment = self.without(&[Key::View]);
        if experiment.implied_view() != view {
            experiment.set(Key::View, view.key());
        }
        experiment
    }

    pub fn mode(&self) -> Option<Mode> {
        self.get(Key::Mode).trim().parse().ok()
    }
}
