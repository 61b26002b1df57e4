//! Gathers the values with which the accesses between two barriers were made.

use ndrange_findings::Phase;

/// Of more values than this, only the first two and the last are listed.
const MOST_LISTED: usize = 3;

#[derive(Default)]
pub struct PhaseTracker {
    first_visit: usize,
    /// Each variable's name, and the values that it has had in turn.
    values: Vec<(String, Vec<String>)>,
    pub at_first_write: Option<Vec<(String, String)>>,
}

impl PhaseTracker {
    /// Takes the variables of one access of the selected item.
    pub fn note_access(&mut self, variables: Vec<(String, String)>) {
        for (name, value) in variables {
            match self.values.iter_mut().find(|(known, _)| *known == name) {
                Some((_, values)) if values.last() == Some(&value) => {}
                Some((_, values)) => values.push(value),
                None => self.values.push((name, vec![value])),
            }
        }
    }

    /// Starts the next phase. `visits` counts the selected item's accesses so far.
    pub fn end(&mut self, visits: usize) -> Phase {
        let ended = std::mem::replace(self, Self { first_visit: visits, ..Self::default() });
        Phase {
            first_visit: ended.first_visit,
            variables: ended.values.into_iter().map(|(name, values)| (name, listed(&values))).collect(),
            at_first_write: ended.at_first_write.unwrap_or_default(),
        }
    }
}

fn listed(values: &[String]) -> String {
    match values {
        [first, second, .., last] if values.len() > MOST_LISTED => format!("{first}, {second}, …, {last}"),
        _ => values.join(", "),
    }
}
