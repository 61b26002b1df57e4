//! Several launches over named buffers, for so many rounds.

use ndrange_launch::read_sizes;
use ndrange_text::{grouped, quoted};
use serde::{Deserialize, Serialize};

use crate::entries::read_entries;
use crate::key::Key;
use crate::values::Experiment;

/// The launches of all rounds together.
const MAX_LAUNCHES_IN_ALL: u64 = 200_000;
/// What a launch needs of the whole experiment to be judged and run.
const OF_EVERY_LAUNCH: [Key; 11] = [
    Key::Language,
    Key::Source,
    Key::SourceZ,
    Key::NonUniform,
    Key::Device,
    Key::DeviceName,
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
    /// So many rounds are run, which may be fewer than `repeat`. The last of them is shown.
    pub rounds: u32,
    /// Whether the buffers are wanted as they start. One round still runs, for the views of a launch.
    pub stops_at_start: bool,
    /// The index of the launch that is shown.
    pub shown: usize,
}

impl Experiment {
    pub fn is_sequence(&self) -> bool {
        [Key::Launches, Key::Buffers, Key::Repeat, Key::Swap].iter().any(|&key| !self.is_blank(key))
    }

    /// `None` for one plain launch. The error is a sentence for the visitor.
    pub fn sequence(&self) -> Option<Result<Sequence, String>> {
        self.is_sequence().then(|| self.read_sequence())
    }

    fn read_sequence(&self) -> Result<Sequence, String> {
        let launch_count = if self.is_blank(Key::Launches) { 1 } else { read_entries(self.get(Key::Launches))?.len() };
        let repeat = self.read_rounds(Key::Repeat, 1)?.unwrap_or(1);
        if repeat.saturating_mul(launch_count as u64) > MAX_LAUNCHES_IN_ALL {
            let limit = grouped(MAX_LAUNCHES_IN_ALL);
            return Err(format!("These rounds come to more than NDRange Lab's limit of {limit} launches."));
        }
        let swaps = self.read_swaps()?;
        let stop_after = self.read_rounds(Key::StopAfter, 0)?.unwrap_or(repeat);
        Ok(Sequence {
            launches: (0..launch_count).map(|index| self.launch_alone(index)).collect(),
            buffers: self.get(Key::Buffers).into(),
            swaps,
            repeat: repeat as u32,
            rounds: stop_after.clamp(1, repeat) as u32,
            stops_at_start: stop_after == 0,
            shown: self.shown_among(launch_count),
        })
    }

    /// `None` if the key is not given.
    fn read_rounds(&self, key: Key, fewest: u64) -> Result<Option<u64>, String> {
        let text = self.get(key);
        match read_sizes(text, Some(1)).map(|sizes| sizes.axes).as_deref() {
            Ok([]) => Ok(None),
            Ok(&[rounds]) if rounds >= fewest => Ok(Some(rounds)),
            _ => Err(format!(
                "The number of rounds ({}) must be a whole number from {fewest} up, not {}.",
                key.name(),
                quoted(text)
            )),
        }
    }

    fn read_swaps(&self) -> Result<Vec<[String; 2]>, String> {
        if self.is_blank(Key::Swap) {
            return Ok(Vec::new());
        }
        serde_json::from_str(self.get(Key::Swap))
            .map_err(|_| r#"Cannot read swap. It is a list of pairs of names, such as [["a", "b"]]."#.into())
    }

    fn launch_alone(&self, index: usize) -> Self {
        let mut showing = self.without_lesson();
        showing.set(Key::Launch, index.to_string());
        let keys = OF_EVERY_LAUNCH.into_iter().chain(Key::OF_ENTRY).filter(|&key| showing.gives(key));
        Self::from_pairs(keys.map(|key| (key.name(), showing.get(key))))
    }
}
