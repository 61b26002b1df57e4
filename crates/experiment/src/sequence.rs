//! Several launches over named buffers, for so many rounds.

use ndrange_launch::read_sizes;
use ndrange_text::{grouped, quoted};
use serde::{Deserialize, Serialize};

use crate::entries::read_entries;
use crate::key::Key;
use crate::values::Experiment;

/// For all launches in all rounds.
const MAX_TURNS: u64 = 200_000;
/// What a launch needs of the whole experiment to be judged and run.
const OF_EVERY_LAUNCH: [Key; 10] = [
    Key::Language,
    Key::Source,
    Key::SourceZ,
    Key::NonUniform,
    Key::Device,
    Key::MaxGroup,
    Key::MaxSizes,
    Key::Driver,
    Key::Engine,
    Key::Check,
];

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Sequence {
    /// Each as an experiment of its own, whose texts may mention `round`.
    pub launches: Vec<Experiment>,
    /// The text of `buffers`.
    pub buffers: String,
    pub swaps: Vec<[String; 2]>,
    pub repeat: u32,
    /// So many are run. The launch that is shown is that of the last.
    pub rounds: u32,
    pub shown: usize,
}

impl Experiment {
    pub fn is_sequence(&self) -> bool {
        [Key::Launches, Key::Buffers, Key::Repeat, Key::Swap].iter().any(|&key| !self.get(key).trim().is_empty())
    }

    /// `None` for one plain launch. The error is a sentence for the visitor.
    pub fn sequence(&self) -> Option<Result<Sequence, String>> {
        self.is_sequence().then(|| self.read_sequence())
    }

    fn read_sequence(&self) -> Result<Sequence, String> {
        let given = |key| Some(self.get(key)).filter(|text| !text.trim().is_empty());
        let count = given(Key::Launches).map_or(Ok(1), |text| read_entries(text).map(|entries| entries.len()))?;
        let rounds =
            |key: Key, missing: u64| match read_sizes(self.get(key), Some(1)).map(|sizes| sizes.axes).as_deref() {
                Ok([]) => Ok(missing),
                Ok(&[rounds]) if rounds > 0 => Ok(rounds),
                _ => Err(format!(
                    "The number of rounds ({}) must be a whole number from 1 up, not {}.",
                    key.name(),
                    quoted(self.get(key))
                )),
            };
        let repeat = rounds(Key::Repeat, 1)?;
        if repeat.saturating_mul(count as u64) > MAX_TURNS {
            return Err(format!(
                "These rounds come to more than NDRange Lab's limit of {} launches.",
                grouped(MAX_TURNS)
            ));
        }
        let swaps = given(Key::Swap).map_or(Ok(Vec::new()), serde_json::from_str);
        Ok(Sequence {
            launches: (0..count).map(|place| self.launch_alone(place)).collect(),
            buffers: self.get(Key::Buffers).into(),
            swaps: swaps.map_err(|_| r#"Cannot read swap. It is a list of pairs of names, such as [["a", "b"]]."#)?,
            repeat: repeat as u32,
            rounds: rounds(Key::StopAfter, repeat)?.min(repeat) as u32,
            shown: self.shown_among(count),
        })
    }

    fn launch_alone(&self, place: usize) -> Self {
        let mut showing = self.without_lesson();
        showing.set(Key::Launch, place.to_string());
        let keys = OF_EVERY_LAUNCH.into_iter().chain(Key::OF_ENTRY).filter(|&key| showing.gives(key));
        Self::from_pairs(keys.map(|key| (key.name(), showing.get(key))))
    }
}
