//! The launch that a source's own host code makes of a kernel.

use ndrange_experiment::Key;
use ndrange_import::HostLaunch;
use ndrange_protocol::Request;

use crate::build::{Build, is_called};

/// `launched` is the name that host code uses, which is empty if it is not known.
pub(super) fn is_for_kernel(launched: &str, kernel: &str) -> bool {
    launched.is_empty() || is_called(kernel, launched.split('<').next().unwrap_or_default())
}

fn launches_of<'a>(build: &'a Build, kernel: &str) -> Vec<&'a HostLaunch> {
    let is_only_kernel = build.kernel_names().len() == 1;
    let is_its_own = |launch: &&HostLaunch| match launch.pasted.experiment().get(Key::Kernel) {
        "" => is_only_kernel,
        // PyOpenCL's launch goes by the name of a variable, which may be any.
        name => is_for_kernel(name, kernel) || (is_only_kernel && build.host.kernel_text.is_some()),
    };
    build.host.launches.iter().filter(is_its_own).collect()
}

/// Whether the request has the sizes of this launch.
fn has_its_sizes(request: &Request, launch: &HostLaunch) -> bool {
    let mut stated = launch.pasted.experiment();
    stated.set(Key::Language, request.source.language.key());
    let sizes = |request: &Request| {
        let plan = request.launch.verdict.plan.as_ref()?;
        Some((plan.extent(), request.launch.settings.as_ref()?.launch.local))
    };
    launch.pasted.unresolved.is_empty() && sizes(&request.with_launch(&stated)) == sizes(request)
}

/// The one with the request's sizes, or else the first.
pub(super) fn launch_for<'a>(request: &Request, build: &'a Build, kernel: &str) -> Option<&'a HostLaunch> {
    match &launches_of(build, kernel)[..] {
        [only] => Some(only),
        launches => launches.iter().find(|launch| has_its_sizes(request, launch)).or(launches.first()).copied(),
    }
}

pub fn is_stated_launch(request: &Request, build: &Build, kernel: &str) -> bool {
    launches_of(build, kernel).iter().any(|launch| has_its_sizes(request, launch))
}
