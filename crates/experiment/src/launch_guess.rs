//! Fills in the sizes of a launch that nobody gave, around those that are known.

use ndrange_launch::{Launch, Sizes, per_axis, read_sizes, write_sizes};

use crate::key::Key;
use crate::language::Language;
use crate::origin::{Origin, Setting};
use crate::reading::Reading;
use crate::values::{Experiment, Suggestion};

/// A group for a launch of one, two or three axes.
pub(crate) const USUAL_GROUPS: [Sizes; 3] = [[256, 1, 1], [16, 16, 1], [4, 4, 4]];
/// One group alone would hide the races between groups.
const USUAL_GROUPS_PER_AXIS: u64 = 4;

impl Experiment {
    /// Whether the page is to guess a size for the kernel. The guesses that a link spelled out wait for an edit.
    pub fn wants_launch_guess(&self) -> bool {
        let has_guess = Setting::OF_LAUNCH.into_iter().any(|setting| self.origin(setting) == Origin::Guess);
        has_guess && self.is_blank(Key::Guessed) && !self.is_sequence()
    }

    /// Whether nobody chose this size of the launch. The default is nobody's choice either.
    pub fn is_guessed(&self, size: Setting) -> bool {
        let is_default = !self.has_launch() && self.step.is_none() && !self.is_sequence();
        is_default || self.origin(size) == Origin::Guess
    }

    pub fn has_guessed_launch(&self) -> bool {
        Setting::OF_LAUNCH.into_iter().any(|size| self.is_guessed(size))
    }

    pub fn has_spelled_out_guesses(&self) -> bool {
        !self.is_blank(Key::Guessed)
    }

    /// `suited` is the launch that the engine finds to suit the kernel, if there is one. Earlier guesses play no part.
    pub fn with_guessed_launch(mut self, suited: Option<&Suggestion>) -> Self {
        let mut guess = Self::default();
        if let Some(suited) = suited {
            guess.apply(suited);
        }
        let launch = suited.and_then(|_| self.launch_in(&guess));
        match Setting::OF_LAUNCH.map(|setting| self.origin(setting) == Origin::Guess) {
            [true, true] if suited.is_some() => {
                self = self.with_keys_of(&guess, &[Key::Global, Key::Groups, Key::Local, Key::Dim]);
            }
            [true, true] if self.has_launch() => {
                self.set(Key::Local, "");
                self.guess_extent(None);
            }
            [true, false] => self.guess_extent(launch),
            [false, true] => self.guess_local(launch),
            _ => {}
        }
        self
    }

    fn launch_in(&self, guess: &Self) -> Option<Launch> {
        let with_source = guess.clone().with_keys_of(self, &[Key::Source, Key::SourceZ, Key::Language]);
        Some(Reading::of(&with_source).settings.ok()?.launch)
    }

    fn axes_of(&self, key: Key) -> Vec<u64> {
        read_sizes(self.get(key), None).unwrap_or_default().axes
    }

    /// The work_dim that was given, or else enough for the known sizes and for the kernel.
    fn dim_for(&self, known: &[u64], suited: Option<Launch>) -> usize {
        let needed = known.len().max(suited.map_or(1, |launch| launch.axes()));
        self.axes_of(Key::Dim).first().map_or(needed, |&dim| dim as usize).clamp(1, 3)
    }

    fn guess_extent(&mut self, suited: Option<Launch>) {
        let known = self.axes_of(Key::Local);
        let dim = self.dim_for(&known, suited);
        let local = per_axis(|axis| known.get(axis).copied().unwrap_or(1));
        let local = if known.is_empty() { USUAL_GROUPS[dim - 1] } else { local };
        let mut groups = match suited {
            Some(Launch { global, local: Some(group), .. }) => per_axis(|axis| global[axis].div_ceil(group[axis])),
            _ => [USUAL_GROUPS_PER_AXIS; 3],
        };
        // A kernel with one size for both sides needs a square, whatever the shape of its groups.
        if dim == 2 && suited.is_some_and(|launch| launch.global[0] == launch.global[1]) {
            let side = groups[0].saturating_mul(local[0].max(local[1]));
            groups = [side.div_ceil(local[0].max(1)), side.div_ceil(local[1].max(1)), 1];
        }
        if self.language() == Language::OpenCl || known.is_empty() {
            self.set(Key::Global, write_sizes(&per_axis(|axis| groups[axis].saturating_mul(local[axis]))[..dim]));
        } else {
            self.set(Key::Groups, write_sizes(&groups[..dim]));
        }
    }

    fn guess_local(&mut self, suited: Option<Launch>) {
        let extent = self.axes_of(self.extent_key());
        let dim = self.dim_for(&extent, suited);
        let local = suited.filter(|launch| launch.axes() == dim).and_then(|launch| launch.local);
        let divides = |local: &Sizes| extent.iter().zip(local).all(|(size, side)| size.is_multiple_of(*side));
        let local = match self.extent_key() {
            Key::Groups => Some(local.unwrap_or(USUAL_GROUPS[dim - 1])),
            _ => local.filter(|local| extent.len() == dim && divides(local)),
        };
        self.set(Key::Local, write_sizes(local.as_ref().map_or(&[], |local| &local[..dim])));
    }
}
