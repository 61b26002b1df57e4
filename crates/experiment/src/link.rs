//! An experiment as the part of a link after `#`.

use ndrange_launch::write_sizes;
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
        // The sizes of a sequence may depend on the round, so they stay as they were typed.
        let written = if self.is_sequence() { self.clone() } else { self.with_plain_sizes() };
        let mut pairs = Vec::new();
        for (&key, text) in &written.values {
            if **text != *self.inherited(key) || (key == Key::Global && self.link_names_size()) {
                pairs.push(format!("{}={}", key.name(), utf8_percent_encode(text, ESCAPED)));
            }
        }
        pairs.join("&")
    }

    fn with_plain_sizes(&self) -> Self {
        let mut plain = self.clone();
        for echo in Reading::of(self).echoes {
            match echo.sizes {
                Ok(axes) if axes.is_empty() && echo.key == Key::Offset => plain.set(echo.key, ""),
                Ok(axes) => plain.set(echo.key, write_sizes(&axes)),
                Err(_) => {}
            }
        }
        plain
    }

    /// A link names its global size even if that is the default, unless it only leads to a place or to saved work.
    fn link_names_size(&self) -> bool {
        let has = |key: &Key| self.values.contains_key(key);
        let leads_elsewhere = [Key::View, Key::Exercise, Key::Saved].iter().any(has) || Key::OF_COURSE.iter().any(has);
        self.step.is_none() && (has(&Key::Global) || !leads_elsewhere)
    }
}
