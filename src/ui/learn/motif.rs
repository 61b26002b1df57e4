//! The small pictures on the path's cards. They hint at a topic, and show no data.

use leptos::prelude::*;
use ndrange_course::Motif;

const COLUMNS: u32 = 24;
const ROWS: u32 = 4;

/// A colour of the style sheet, and how much of it to mix into a pale ground. `None` is an unused cell.
fn tint(motif: Motif, x: u32, y: u32) -> Option<(&'static str, u32)> {
    let teal = |step: u32, of: u32| Some(("teal", 15 + 85 * step / (of - 1)));
    match motif {
        Motif::Ramp => teal(x, COLUMNS),
        Motif::Groups => teal(x % 6, 6),
        Motif::Waves => (y < 2 || x < 7).then_some(("group-border", 70)),
        Motif::Lanes => (x % 8 < 8 - 2 * y).then_some(("subgroup", 60)),
        Motif::Tiles => teal(x % 4 + 4 * (y % 2), 8),
        Motif::Padding => {
            if x < 21 {
                teal(x % 8, 8)
            } else {
                None
            }
        }
        Motif::Limits if y == 2 => Some((if x < 20 { "teal" } else { "wrong" }, 80)),
        Motif::Limits => (x < [8, 14, 0, 5][y as usize]).then_some(("teal", 60)),
        Motif::Names => Some((["global", "group-border", "teal"][x as usize / 8], 30 + 20 * y)),
        Motif::Barrier if x == 14 => Some(("ink", 80)),
        Motif::Barrier => (x < [14, 9, 14, 12][y as usize]).then_some(("teal", 60)),
        Motif::Race => Some(if x.div_ceil(2) == 2 * y + 3 { ("wrong", 100) } else { ("teal", 15) }),
        Motif::Tree => (x < COLUMNS >> y).then_some(("teal", 75)),
        Motif::Stride => x.is_multiple_of(1 << y).then_some(("global", 65)),
        Motif::Banks if x == 4 => Some(("wrong", 90)),
        Motif::Banks => Some(("teal", if x == 14 + y { 90 } else { 12 })),
        Motif::Bars => (3 - y < [4, 3, 2, 1, 1, 1, 2, 2][x as usize / 3] && x % 3 < 2).then_some(("teal", 70)),
        Motif::Transpose => teal(if x < 12 { x % 4 } else { y }, 4),
    }
}

#[component]
pub fn MotifPicture(motif: Motif) -> impl IntoView {
    let cell = |index: u32| {
        let (colour, share) = tint(motif, index % COLUMNS, index / COLUMNS).unwrap_or(("ink", 7));
        view! { <i style=format!("background: color-mix(in oklab, var(--{colour}) {share}%, var(--paper))") /> }
    };
    view! { <span class="motif" aria-hidden="true">{(0..COLUMNS * ROWS).map(cell).collect_view()}</span> }
}
