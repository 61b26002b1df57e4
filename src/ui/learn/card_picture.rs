//! The small pictures on the path's cards. They hint at a topic, and show no data.

use leptos::prelude::*;
use ndrange_course::CardPicture;

const COLUMNS: u32 = 24;
const ROWS: u32 = 4;

/// A colour of the style sheet, and how much of it to mix into a pale ground. `None` is an unused cell.
fn tint(picture: CardPicture, x: u32, y: u32) -> Option<(&'static str, u32)> {
    let teal = |step: u32, of: u32| Some(("teal", 15 + 85 * step / (of - 1)));
    match picture {
        CardPicture::Ramp => teal(x, COLUMNS),
        CardPicture::Groups => teal(x % 6, 6),
        CardPicture::Waves => (y < 2 || x < 7).then_some(("group-border", 70)),
        CardPicture::Lanes => (x % 8 < 8 - 2 * y).then_some(("subgroup", 60)),
        CardPicture::Tiles => teal(x % 4 + 4 * (y % 2), 8),
        CardPicture::Padding => {
            if x < 21 {
                teal(x % 8, 8)
            } else {
                None
            }
        }
        CardPicture::Limits if y == 2 => Some((if x < 20 { "teal" } else { "wrong" }, 80)),
        CardPicture::Limits => (x < [8, 14, 0, 5][y as usize]).then_some(("teal", 60)),
        CardPicture::Names => Some((["global", "group-border", "teal"][x as usize / 8], 30 + 20 * y)),
        CardPicture::Barrier if x == 14 => Some(("ink", 80)),
        CardPicture::Barrier => (x < [14, 9, 14, 12][y as usize]).then_some(("teal", 60)),
        CardPicture::Race => Some(if x.div_ceil(2) == 2 * y + 3 { ("wrong", 100) } else { ("teal", 15) }),
        CardPicture::Tree => (x < COLUMNS >> y).then_some(("teal", 75)),
        CardPicture::Stride => x.is_multiple_of(1 << y).then_some(("global", 65)),
        CardPicture::Banks if x == 4 => Some(("wrong", 90)),
        CardPicture::Banks => Some(("teal", if x == 14 + y { 90 } else { 12 })),
        CardPicture::Bars => (3 - y < [4, 3, 2, 1, 1, 1, 2, 2][x as usize / 3] && x % 3 < 2).then_some(("teal", 70)),
        CardPicture::Transpose => teal(if x < 12 { x % 4 } else { y }, 4),
    }
}

#[component]
pub fn PictureOfCard(picture: CardPicture) -> impl IntoView {
    let cell = |index: u32| {
        let (colour, share) = tint(picture, index % COLUMNS, index / COLUMNS).unwrap_or(("ink", 7));
        view! { <i style=format!("background: color-mix(in oklab, var(--{colour}) {share}%, var(--paper))") /> }
    };
    view! { <span class="motif" aria-hidden="true">{(0..COLUMNS * ROWS).map(cell).collect_view()}</span> }
}
