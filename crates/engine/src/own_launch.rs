//! The launch of a kernel for which nobody gave the number of work-items.

use ndrange_experiment::{Experiment, Key, Origin, Setting};
use ndrange_protocol::Request;

use crate::engine::Engine;

impl Engine {
    /// With the launch of the source's host code, and guesses for what that leaves open. Sizes that it has stay.
    pub fn with_own_launch(&mut self, given: Experiment) -> Experiment {
        let mut experiment = given.clone();
        let stated = Request::of(&given, None).ok().and_then(|request| self.read_launch(&request));
        if let Some(stated) = stated {
            let kept = [Key::Local, Key::SharedBytes, Key::Offset].into_iter().filter(|&key| given.gives(key));
            experiment = experiment.with_host_code(&stated).with_keys_of(&given, &Vec::from_iter(kept));
        } else {
            experiment.set_origin(Setting::Extent, Origin::Guess);
            experiment.set_origin(Setting::Local, Origin::Guess);
        }
        if given.gives(Key::Local) {
            experiment.set_origin(Setting::Local, Origin::Typed);
        }
        if !experiment.wants_launch_guess() {
            return experiment;
        }
        let request = Request::of(&experiment.clone().without(&Key::OF_LAUNCH), None);
        let suited = request.ok().and_then(|request| self.guess_launch(&request));
        experiment.with_guessed_launch(suited.as_ref())
    }
}
