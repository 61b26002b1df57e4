//! An experiment as the part of a link after `#`.

use ndrange_launch::write_sizes;
use ndrange_text::joined;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::key::Key;
use crate::reading::Reading;
use crate::values::Experiment;

/// What JavaScript's `encodeURIComponent` escapes.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

impl Experiment {
    pub fn from_link(fragment: &str) -> Self {
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let pairs = fragment.trim_start_matches('#').split('&').filter(|pair| !pair.is_empty());
        Self::from_pairs(pairs.map(|pair| {
            let (name, text) = pair.split_once('=').unwrap_or((pair, ""));
            (decoded(name), decoded(text))
        }))
    }

    /// Sizes are written so that they have one reading. Text that cannot be read is kept as it is.
    pub fn link(&self) -> String {
        let mut written = self.clone();
        // The sizes of a sequence may depend on the round.
        for echo in Reading::of(self).echoes.into_iter().filter(|_| !self.is_sequence()) {
            match echo.sizes {
                Ok(axes) if axes.is_empty() && echo.key == Key::Offset => written.set(echo.key, ""),
                Ok(axes) => written.set(echo.key, write_sizes(&axes)),
                Err(_) => {}
            }
        }
        // A link names its global size even if that is the default, unless it only leads to a place or to saved work.
        let leads_on = [Key::View, Key::Exercise, Key::Saved]
            .iter()
            .chain(&Key::OF_COURSE)
            .any(|key| self.values.contains_key(key));
        let names_size = self.step.is_none() && (self.values.contains_key(&Key::Global) || !leads_on);
        let always = |key: Key| key == Key::Global && names_size;
        let pairs = written.values.iter().filter(|(key, text)| always(**key) || ***text != *self.inherited(**key));
        joined(pairs.map(|(key, text)| format!("{}={}", key.name(), utf8_percent_encode(text, ESCAPED))), "&")
    }
}
