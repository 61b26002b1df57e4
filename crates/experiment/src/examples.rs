//! The one-click examples.

use crate::language::Language;
use crate::values::Experiment;

const INVALID: &str = "Invalid";

pub struct Example {
    pub name: &'static str,
    /// As the page writes it.
    pub link: &'static str,
}

impl Example {
    pub fn experiment(&self) -> Experiment {
        Experiment::from_link(self.link)
    }

    /// Only OpenCL refuses a remainder, so the others get a group that is too large.
    pub fn for_api(&self, api: Language) -> Experiment {
        if self.name == INVALID && api != Language::OpenCl {
            return Experiment::from_link("global=4096&local=2048");
        }
        self.experiment()
    }
}

pub const EXAMPLES: [Example; 6] = [
    Example { name: "1D", link: "global=1024" },
    Example { name: "2D", link: "global=24x12&local=8x4" },
    Example { name: "3D", link: "global=8x8x8&local=4x4x4" },
    Example { name: "Prime size", link: "global=251&local=64&fit=pad" },
    Example { name: "Offset", link: "global=40&local=8&offset=960&colour=global" },
    Example { name: INVALID, link: "global=1000&local=256" },
];
