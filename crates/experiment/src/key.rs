//! The names of an experiment's settings. They are public: links and scripts depend on them.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

/// A link lists them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, EnumString, IntoStaticStr)]
#[strum(serialize_all = "camelCase")]
pub enum Key {
    #[strum(serialize = "v")]
    Version,
    View,
    Course,
    SavedCourse,
    Lesson,
    Step,
    Exercise,
    AnswerOf,
    Language,
    Global,
    Groups,
    Local,
    SharedBytes,
    Offset,
    OpenclOffset,
    Dim,
    Fit,
    NonUniform,
    Device,
    DeviceName,
    MaxGroup,
    MaxSizes,
    Driver,
    Engine,
    Arrival,
    Colour,
    Item,
    ShownAs,
    ShownWidth,
    Units,
    Card,
    Registers,
    LocalBytes,
    UnevenSize,
    UnevenKernel,
    Source,
    SourceZ,
    Files,
    Kernel,
    Options,
    Args,
    HostArgs,
    Guessed,
    Origins,
    Buffers,
    Launches,
    Repeat,
    Swap,
    Launch,
    StopAfter,
    Data,
    Check,
    Profile,
    SubgroupWidth,
    SectorBytes,
    Baseline,
    Saved,
    CourseZ,
    Mode,
    Report,
}

impl Key {
    /// Any one of them names a course: by its address, as a copy that this browser keeps, or as its packed text.
    pub const OF_COURSE: [Self; 3] = [Self::Course, Self::SavedCourse, Self::CourseZ];
    /// They change what is shown of a run, and not the run.
    pub const OF_DISPLAY: [Self; 6] =
        [Self::Item, Self::Colour, Self::ShownAs, Self::ShownWidth, Self::Mode, Self::Report];
    /// They say how the page is shown, and outlast the experiment.
    pub const OF_FRAME: [Self; 2] = [Self::Mode, Self::Report];
    /// Together they give a launch's sizes, and say what to do if those do not divide.
    pub const OF_LAUNCH: [Self; 7] =
        [Self::Global, Self::Groups, Self::Local, Self::Offset, Self::Dim, Self::Fit, Self::NonUniform];
    /// Together they describe the device that judges a launch.
    pub const OF_DEVICE: [Self; 4] = [Self::Device, Self::DeviceName, Self::MaxGroup, Self::MaxSizes];
    /// A device that was pasted also brings its driver and its compute units.
    pub const OF_PASTED_DEVICE: [Self; 6] =
        [Self::Device, Self::DeviceName, Self::MaxGroup, Self::MaxSizes, Self::Driver, Self::Units];
    /// Together they give the kernel and its data.
    pub const OF_KERNEL: [Self; 20] = [
        Self::Files,
        Self::Data,
        Self::Buffers,
        Self::Launches,
        Self::Repeat,
        Self::Swap,
        Self::Launch,
        Self::StopAfter,
        Self::Language,
        Self::SharedBytes,
        Self::Source,
        Self::SourceZ,
        Self::Kernel,
        Self::Options,
        Self::Args,
        Self::HostArgs,
        Self::Guessed,
        Self::Check,
        Self::ShownAs,
        Self::ShownWidth,
    ];
    /// They make an experiment a sequence, and say which part of it is shown.
    pub const OF_SEQUENCE: [Self; 6] =
        [Self::Buffers, Self::Launches, Self::Repeat, Self::Swap, Self::Launch, Self::StopAfter];
    /// Those that each entry of `launches` has for itself.
    pub const OF_ENTRY: [Self; 9] = [
        Self::Kernel,
        Self::Global,
        Self::Groups,
        Self::Local,
        Self::Offset,
        Self::Dim,
        Self::Fit,
        Self::SharedBytes,
        Self::Args,
    ];
    /// Their text is JSON.
    pub const IN_JSON: [Self; 10] = [
        Self::Args,
        Self::HostArgs,
        Self::Baseline,
        Self::Files,
        Self::Data,
        Self::Buffers,
        Self::Launches,
        Self::Swap,
        Self::ShownAs,
        Self::ShownWidth,
    ];

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn named(name: &str) -> Option<Self> {
        name.parse().ok()
    }

    /// What an absent key means.
    pub(crate) fn default_text(self) -> &'static str {
        match self {
            Self::Global => "1024",
            Self::Local => "NULL",
            Self::Fit => "exact",
            Self::NonUniform | Self::Arrival | Self::Profile => "false",
            Self::SubgroupWidth | Self::SectorBytes | Self::Registers => "32",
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
