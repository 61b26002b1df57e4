//! What the readers of pasted text share.

use ndrange_experiment::Key;
use ndrange_protocol::Pasted;

/// The most launches, kernels and devices that one text gives.
pub(super) const MAX_PASTED: usize = 16;

/// It clears the keys that a launch may leave unsaid, so that they do not linger from the last one. Its API is OpenCL.
pub(super) fn new_launch(title: impl Into<String>) -> Pasted {
    let mut launch = Pasted::new(title);
    for key in [Key::Language, Key::Dim, Key::Offset, Key::Fit, Key::NonUniform, Key::Item] {
        launch.set(key, "");
    }
    launch
}

/// The whole numbers of a text that holds only sizes, whatever parts them: `1024 / 1024 / 64`, `(16,1,1)`, `8x8`.
pub(super) fn numbers_in(text: &str) -> Vec<u64> {
    text.split(|next: char| !next.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}
