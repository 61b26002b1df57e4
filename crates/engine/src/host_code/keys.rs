//! The keys that set up the launch of a source's own host code.

use ndrange_experiment::{Experiment, Key, Parameter};
use ndrange_protocol::Request;

use super::arguments::Stated;
use super::launch::launch_for;
use crate::build::Build;

/// `None` if the source makes no launch at all.
pub fn stated_launch(request: &Request, build: &Build, kernel: &str, parameters: &[Parameter]) -> Option<Experiment> {
    build.host.launches.first()?;
    let program = build.program().ok()?;
    let launch = launch_for(request, build, kernel);
    let Some(launch) = launch.filter(|launch| !Stated::of(&launch.arguments, program, parameters).is_too_large) else {
        // A launch with no sizes leaves them all to a guess.
        return Some(Experiment::from_pairs([(Key::Dim.name(), ""), (Key::SharedBytes.name(), "")]));
    };
    let mut stated = launch.pasted.experiment().without(&[Key::Item, Key::Language]);
    // Template arguments that the visitor typed stay.
    if !stated.get(Key::Kernel).contains('<') || !request.source.instance.is_empty() {
        stated = stated.without(&[Key::Kernel]);
    }
    let takes_shared_bytes = build.source.text.contains("extern __shared__");
    if !stated.gives(Key::SharedBytes) || (stated.get(Key::SharedBytes) == "0" && !takes_shared_bytes) {
        stated.set(Key::SharedBytes, "");
    }
    Some(stated)
}
