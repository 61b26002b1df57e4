//! A launch at the size that was guessed, beside one at the size that shows a fault.

use ndrange_launch::{Ids, Sizes};
use ndrange_protocol::{Sketch, Tone};
use ndrange_text::{Terms, shape};

use super::blocks::{Block, MOST_CELLS};

pub struct Sizing {
    /// Of the problem.
    pub sizes: Sizes,
    /// Of the launch, with its padding.
    pub extent: Sizes,
    pub at_fault: Vec<Ids>,
}

/// `None` if they have too many items to draw each. `is_listed_whole` tells whether all that are at fault are known.
pub fn sizes_compared(cases: &[Sizing; 2], group: &[u64], is_listed_whole: bool, terms: &Terms) -> Option<Sketch> {
    if cases.iter().any(|case| case.extent.iter().product::<u64>() > MOST_CELLS) {
        return None;
    }
    let dim = group.len();
    let [guessed, awkward] = cases;
    let is_ragged = awkward.sizes != awkward.extent;
    let remark =
        if is_ragged { format!("which {} does not divide", shape(group)) } else { "with unequal sides".into() };
    let mut panels = Vec::new();
    for (case, remark) in [(guessed, "as guessed"), (awkward, &remark)] {
        let tone_of = |id: Sizes| {
            if case.at_fault.contains(&id.map(|part| part as u32)) {
                Tone::Wrong
            } else if (0..3).all(|axis| id[axis] < case.sizes[axis]) {
                Tone::Good
            } else {
                Tone::Blank
            }
        };
        let caption = format!("{}, {remark}", shape(&case.sizes[..dim]));
        let block = Block::new(case.extent, dim).rewrapped(64);
        panels.push(block.draw(caption, &tone_of).0);
    }
    let which = if is_listed_whole { "those" } else { "the first" };
    let padding = if is_ragged { " The grey ones are padding." } else { "" };
    let caption = format!("The red {}s are {which} that go wrong.{padding}", terms.item);
    Some(Sketch { heading: String::new(), panels, caption })
}
