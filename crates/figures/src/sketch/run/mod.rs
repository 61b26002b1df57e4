//! The figures of a step with a kernel, which are drawn from its simulation. Each file draws one kind of subject.

mod access_table;
mod accesses;
mod atomics;
mod branches;
mod lanes;
mod loads;
mod phases;
mod requests;
mod simulation;
mod values;

use ndrange_findings::Verb;
use ndrange_protocol::{StepSketches, Subject, SubjectKind, buffers_of, results_of};
use ndrange_text::quoted;

pub use simulation::{Simulation, Turn};

/// Of all the paths of one sketch. A browser would be slow to paint more, and nobody could read it.
const MOST_BYTES: usize = 2_000_000;

/// The error is a sentence for the teacher, which says why this kernel has no such figure.
pub fn draw(subject: &Subject, simulation: &mut dyn Simulation) -> Result<StepSketches, String> {
    check_buffers(subject, simulation)?;
    let sketches = match subject.kind {
        SubjectKind::Accesses => accesses::draw(subject, simulation),
        SubjectKind::Values => values::draw(subject, simulation),
        SubjectKind::LoadSectors => requests::draw(subject, simulation, Verb::Reads, false),
        SubjectKind::StoreSectors => requests::draw(subject, simulation, Verb::Writes, false),
        SubjectKind::LoadBanks => requests::draw(subject, simulation, Verb::Reads, true),
        SubjectKind::StoreBanks => requests::draw(subject, simulation, Verb::Writes, true),
        SubjectKind::Loads => loads::draw(subject, simulation),
        SubjectKind::Atomics => atomics::draw(subject, simulation),
        SubjectKind::Branches => branches::draw(subject, simulation),
        SubjectKind::Phases => phases::draw(subject, simulation),
        SubjectKind::Lanes => lanes::draw(subject, simulation),
    }?;
    let paths = sketches.answer.panels.iter().flat_map(|panel| &panel.paths);
    if paths.map(|path| path.data.len()).sum::<usize>() > MOST_BYTES {
        return Err("It would have too many cells and lines.".into());
    }
    Ok(sketches)
}

/// A misspelt name must not pass because another name beside it is right.
fn check_buffers(subject: &Subject, simulation: &mut dyn Simulation) -> Result<(), String> {
    // These two are of all the launches of a sequence, and look for the names there.
    if subject.buffers.is_empty() || matches!(subject.kind, SubjectKind::Accesses | SubjectKind::Values) {
        return Ok(());
    }
    let report = simulation.report();
    let mut known = Vec::from_iter(buffers_of(report).into_iter().chain(results_of(report)).map(|buffer| buffer.name));
    if subject.buffers.iter().any(|name| !known.contains(name)) {
        // Only its accesses tell of an array in local memory.
        known.extend(simulation.profile()?.sites.into_iter().filter_map(|site| Some(site.access?.buffer)));
    }
    match subject.buffers.iter().find(|name| !known.contains(name)) {
        Some(name) => Err(format!("The kernel has no buffer called {}.", quoted(name))),
        None => Ok(()),
    }
}
