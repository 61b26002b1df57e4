//! What the readers of pasted text share.

use ndrange_experiment::Key;
use ndrange_protocol::Pasted;

pub(super) const MAX_PASTED: usize = 16;

/// What a launch leaves unsaid must not linger from the last one.
pub(super) fn launch(title: impl Into<String>) -> Pasted {
    let mut pasted = Pasted::new(title);
    [Key::Dim, Key::Offset, Key::Fit, Key::NonUniform, Key::Item].into_iter().for_each(|key| pasted.set(key, ""));
    pasted
}

/// The whole numbers of a text that holds only sizes, whatever parts them: `1024 / 1024 / 64`, `(16,1,1)`, `8x8`.
pub(super) fn numbers_in(text: &str) -> Vec<u64> {
    text.split(|next: char| !next.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}
