//! When a launch follows the host code that stands in its own source.

use crate::kernel_text::KernelText;
use crate::key::Key;
use crate::origin::{Origin, Setting};
use crate::values::Experiment;

const SIGNS_OF_HOST_CODE: [&str; 9] =
    ["<<<", "<< <", "clCreate", "queue", "cl::", "pyopencl", "pycuda", "createShaderModule", "dispatchWorkgroups"];

/// A source for which this is false is spared the reading.
pub fn may_have_host_code(source: &str) -> bool {
    SIGNS_OF_HOST_CODE.iter().any(|sign| source.contains(sign))
}

impl Experiment {
    /// Whether its source may state a launch. Arguments that came from another text go with that text's launch.
    pub(crate) fn may_state_its_launch(&self) -> bool {
        self.is_blank(Key::HostArgs) && KernelText::of(self).unpacked().is_ok_and(|source| may_have_host_code(&source))
    }

    /// Whether the engine is to be asked for the launch in its source. Sizes that someone chose stay as they are.
    pub fn follows_host_code(&self) -> bool {
        let is_open = |setting| matches!(self.origin(setting), Origin::HostCode | Origin::Guess);
        let has_open_launch = Setting::OF_LAUNCH.into_iter().all(is_open) || !self.has_launch();
        let is_settled = !self.is_blank(Key::Guessed) || self.is_sequence() || self.step.is_some();
        has_open_launch && !is_settled && self.may_state_its_launch()
    }
}
