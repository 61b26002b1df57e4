//! A refused launch, with the items that break the rule: those over a limit, or those that are left over.

use ndrange_launch::{Fit, GroupLimits, Launch, Sizes, product};
use ndrange_protocol::{Sketch, Tone};
use ndrange_text::{AXIS_NAMES, Terms, counted, grouped};

use super::blocks::{Block, LONGEST_SIDE, MOST_CELLS, size_text, wrapped_width};
use super::pencil::Pencil;

/// Of more whole groups along an axis, only the last so many are drawn.
const MOST_GROUPS: u64 = 48;

/// `None` if its groups are within the limits and divide it, so that it was refused for something else.
pub fn refusal(launch: &Launch, limits: &GroupLimits, terms: &Terms) -> Option<Sketch> {
    let local = launch.local?;
    let dim = launch.axes();
    if dim == 0 || local.contains(&0) {
        return None;
    }
    if !limits.allow(local) {
        return Some(oversized_group(local, dim, limits, terms));
    }
    let uneven_axis = (0..dim).find(|&axis| !launch.global[axis].is_multiple_of(local[axis]))?;
    if launch.fit != Fit::Exact || launch.non_uniform {
        return None;
    }
    let global = launch.global;
    let Terms { item, group, .. } = terms;
    let whole = counted(global[uneven_axis] / local[uneven_axis], &format!("whole {group}"));
    let rest = grouped(global[uneven_axis] % local[uneven_axis]);
    let along = if dim > 1 { format!("Along {}, ", AXIS_NAMES[uneven_axis]) } else { String::new() };
    let heading = format!(
        "{along}«global:{}» make «group:{whole}» of «local:{}», with {rest} left over.",
        counted(global[uneven_axis], item),
        grouped(local[uneven_axis])
    );
    let axes = [0, uneven_axis.max(1)];
    let mut pencil = if dim == 1 {
        groups_in_a_line(global[0], local[0])
    } else {
        groups_in_a_plane(axes.map(|axis| global[axis]), axes.map(|axis| local[axis]))
    };
    let is_cut = axes.iter().any(|&axis| global[axis] / local[axis] > MOST_GROUPS);
    let part = if is_cut { "the far end of the launch" } else { "the launch" };
    let slice = if dim == 3 { format!(", seen along x and {}", AXIS_NAMES[axes[1]]) } else { String::new() };
    pencil.0.caption = format!("{part}: «global:{}»{slice}", size_text(&global[..dim], item));
    Some(Sketch { heading, panels: vec![pencil.0], caption: format!("The red {item}s fill no whole {group}.") })
}

fn oversized_group(local: Sizes, dim: usize, limits: &GroupLimits, terms: &Terms) -> Sketch {
    let Terms { item, group, .. } = terms;
    let long_axis = (0..3).find(|&axis| local[axis] > limits.sizes[axis]);
    let long_axis = long_axis.filter(|_| product(local) <= limits.items.into());
    let (size, limit, along) = match long_axis {
        Some(axis) => (local[axis].into(), limits.sizes[axis], format!(" along {}", AXIS_NAMES[axis])),
        None => (product(local), limits.items, String::new()),
    };
    let heading =
        format!("This {group} has «local:{}»{along}, and the limit is {}.", counted(size, item), grouped(limit));
    let tone_of = |id: Sizes| {
        let rows_before = id[2].saturating_mul(local[1]).saturating_add(id[1]);
        let place = long_axis.map_or(rows_before.saturating_mul(local[0]).saturating_add(id[0]), |axis| id[axis]);
        if place < limit { Tone::Member } else { Tone::Wrong }
    };
    let slices = if dim == 3 { ", in slices along z" } else { "" };
    let caption = format!("one {group}: «local:{}»{slices}", size_text(&local[..dim], item));
    let panel = Block::new(local, dim).draw_group(caption, &tone_of);
    Sketch { heading, panels: vec![panel], caption: format!("The red {item}s are over the limit.") }
}

/// As cells if the panel is small enough for them, and else as one shape.
fn items(pencil: &mut Pencil, tone: Tone, [left, top]: [u64; 2], [columns, rows]: [u64; 2]) {
    if pencil.0.width * pencil.0.height <= MOST_CELLS as f64 {
        for cell in 0..columns * rows {
            pencil.cell(tone, (left + cell % columns) as f64, (top + cell / columns) as f64);
        }
    } else if columns > 0 && rows > 0 {
        pencil.fill(tone, [left, top, columns, rows].map(|number| number as f64));
    }
}

/// Each group is a tile, and the tiles wrap like text.
fn groups_in_a_line(global: u64, local: u64) -> Pencil {
    let whole = (global / local).min(MOST_GROUPS);
    let rest = (global % local).min(LONGEST_SIDE);
    let local = local.min(LONGEST_SIDE);
    let columns = wrapped_width(local);
    let rows = local.div_ceil(columns);
    let in_a_row = (3 * (whole + 1) * (rows + 1) / (columns + 1)).isqrt().clamp(1, whole + 1);
    let width = in_a_row * (columns + 1) - 1;
    let height = (whole + 1).div_ceil(in_a_row) * (rows + 1) - 1;
    let mut pencil = Pencil::new("", width as f64, height as f64);
    for tile in 0..=whole {
        let left = tile % in_a_row * (columns + 1);
        let top = tile / in_a_row * (rows + 1);
        let (count, tone, border) =
            if tile < whole { (local, Tone::Member, Tone::Group) } else { (rest, Tone::Wrong, Tone::Unknown) };
        items(&mut pencil, tone, [left, top], [columns, count / columns]);
        items(&mut pencil, tone, [left, top + count / columns], [count % columns, 1]);
        pencil.frame(border, [left as f64 - 0.15, top as f64 - 0.15, columns as f64 + 0.3, rows as f64 + 0.3]);
    }
    pencil
}

fn groups_in_a_plane(global: [u64; 2], local: [u64; 2]) -> Pencil {
    let whole = [0, 1].map(|axis| (global[axis] / local[axis]).min(MOST_GROUPS));
    let rest = [0, 1].map(|axis| (global[axis] % local[axis]).min(LONGEST_SIDE));
    let local = local.map(|side| side.min(LONGEST_SIDE));
    let [covered_x, covered_y] = [0, 1].map(|axis| whole[axis] * local[axis]);
    let [columns, rows] = [0, 1].map(|axis| whole[axis] + u64::from(rest[axis] > 0));
    let mut pencil = Pencil::new("", (columns * local[0]).max(1) as f64, (rows * local[1]).max(1) as f64);
    items(&mut pencil, Tone::Member, [0, 0], [covered_x, covered_y]);
    items(&mut pencil, Tone::Wrong, [covered_x, 0], [rest[0], covered_y]);
    items(&mut pencil, Tone::Wrong, [0, covered_y], [covered_x + rest[0], rest[1]]);
    for row in 0..rows {
        for column in 0..columns {
            let border = if column < whole[0] && row < whole[1] { Tone::Group } else { Tone::Unknown };
            pencil.frame(border, [column * local[0], row * local[1], local[0], local[1]].map(|number| number as f64));
        }
    }
    pencil
}
