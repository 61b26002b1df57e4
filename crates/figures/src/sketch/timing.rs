//! What is about to be timed, with a question mark for each time.

use ndrange_launch::GroupLimits;
use ndrange_protocol::{Sketch, Tone};

use super::pencil::Pencil;

const BAR_LENGTH: usize = 16;
const ROW_PITCH: f64 = 1.25;

/// A bar for each of the two kernels. `heading` says how they differ.
pub fn timing_question(heading: String) -> Sketch {
    let mut pencil = Pencil::for_rows("", BAR_LENGTH, ROW_PITCH + 1.0);
    for (y, name) in [(0.0, "the baseline"), (ROW_PITCH, "this kernel")] {
        pencil.name_row(y, name.into());
        pencil.fill_with_text(Tone::Unknown, [0.0, y, BAR_LENGTH as f64, 1.0], "How long?".into());
    }
    Sketch { heading, panels: vec![pencil.0], caption: String::new() }
}

/// A cell for each shape of group whose sides are powers of two.
pub fn sweep_question(dim: usize, limits: &GroupLimits) -> Sketch {
    let powers_up_to = |most: u64| 0..=most.min(limits.items).max(1).ilog2();
    let mut pencil = Pencil::for_rows("", 1, 1.0);
    for row in powers_up_to(if dim > 1 { limits.sizes[1] } else { 1 }) {
        let y = 1_u64 << row;
        let name =
            |column: u32| if dim > 1 { format!("{}×{y}", 1_u64 << column) } else { (1_u64 << column).to_string() };
        let cells = Vec::from_iter(powers_up_to(limits.sizes[0].min(limits.items / y)).map(|x| (Tone::Blank, name(x))));
        pencil.0.width = pencil.0.width.max(cells.len() as f64);
        pencil.0.height = f64::from(row + 1);
        pencil.row(row.into(), cells);
    }
    let heading = "Each «local:local size» is timed. How far apart will they be?".into();
    Sketch { heading, panels: vec![pencil.0], caption: String::new() }
}
