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
use ndrange_protocol::{StepSketches, Subject, SubjectKind};

pub use simulation::{Simulation, Turn};

/// Of all the paths of one sketch. A browser would be slow to paint more, and nobody could read it.
const MOST_BYTES: usize = 2_000_000;

/// The error is a sentence for the teacher, which says why this kernel has no such figure.
pub fn draw(subject: &Subject, simulation: &mut dyn Simulation) -> Result<StepSketches, String> {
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
        SubjectKind::Lanes => lanes::draw(simulation),
    }?;
    let paths = sketches.answer.panels.iter().flat_map(|panel| &panel.paths);
    if paths.map(|path| path.data.len()).sum::<usize>() > MOST_BYTES {
        return Err("It would have too many cells and lines.".into());
    }
    Ok(sketches)
}
