//! What the stepper says of a phase, which is the time between two barriers.

use ndrange_findings::{Inspection, Moment, Stop, Visit};

/// A name and its value.
type Variable = (String, String);

/// The moments at which the whole group meets, at a barrier or at the end. Each ends a phase.
pub(super) fn phase_ends(inspection: &Inspection) -> Vec<&Moment> {
    inspection.moments.iter().filter(|moment| moment.stop != Stop::Line).collect()
}

/// The accesses that the selected item makes in a phase.
pub fn visits_in_phase(inspection: &Inspection, phase: usize) -> &[Visit] {
    let start = |phase: usize| inspection.phases.get(phase).map_or(inspection.by_item.len(), |phase| phase.first_visit);
    &inspection.by_item[start(phase)..start(phase + 1)]
}

/// The variable that counts the turns of the loop that a phase is in, as it was when the phase's writes began.
///
/// It is the last one that differs between visits to the barrier that starts the phase, or to the one that ends it.
pub(super) fn turn_counter(inspection: &Inspection, phase: usize) -> Option<&Variable> {
    let ends = phase_ends(inspection);
    let at_first_write = &inspection.phases.get(phase)?.at_first_write;
    for barrier in ends.iter().take(phase + 1).skip(phase.saturating_sub(1)) {
        let visits = ends.iter().filter(|other| other.line == barrier.line && other.stop == Stop::Barrier);
        for variable in barrier.variables.iter().rev() {
            let counts = visits.clone().any(|visit| !visit.variables.contains(variable));
            let when_written = at_first_write.iter().find(|(name, _)| *name == variable.0);
            if counts && when_written.is_some() {
                return when_written;
            }
        }
    }
    None
}

/// The values with which the selected item makes a phase's accesses.
///
/// An item that makes none has those of the barrier before or after, whichever is in the turn that its group works in.
pub fn variables_in_phase(inspection: &Inspection, phase: usize) -> &[Variable] {
    if !visits_in_phase(inspection, phase).is_empty() {
        return &inspection.phases[phase].variables;
    }
    let ends = phase_ends(inspection);
    if let Some(start) = phase.checked_sub(1).and_then(|before| ends.get(before))
        && turn_counter(inspection, phase).is_some_and(|counter| start.variables.contains(counter))
    {
        return &start.variables;
    }
    ends.get(phase).map_or(&[], |end| &end.variables)
}
