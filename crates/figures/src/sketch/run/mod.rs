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

/// The error is a sentence for the teacher, which says why this kernel has no such figure.
pub fn draw(subject: &Subject, simulation: &mut dyn Simulation) -> Result<StepSketches, String> {
    match subject.kind {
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
    }
}
