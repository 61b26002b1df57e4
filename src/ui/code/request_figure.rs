//! One request of a subgroup: a curve from each lane to its sector, its bank, its address or its way at a branch.

use leptos::prelude::*;
use ndrange_cost::Rating;
use ndrange_findings::{BANK_BYTES, BANKS, CostModel, CostSite, SiteAccess, Verb};
use ndrange_text::{counted, joined};

use crate::ui::widgets::InTerms;

const WIDTH: f64 = 640.0;
const LANES_TOP: u32 = 2;
const TARGETS_TOP: u32 = 92;
/// The lower row has at least so many cells, so that few sectors look few.
const FEWEST_CELLS: usize = 32;

/// What the lanes lead to, which is the figure's lower row.
struct Targets {
    /// The cell of each lane, or `None` for a lane that takes no part.
    cells: Vec<Option<usize>>,
    count: usize,
    caption: String,
}

impl Targets {
    fn of(site: &CostSite, model: CostModel) -> Self {
        match &site.access {
            None => Self {
                cells: site.example.iter().map(|holds| holds.map(|holds| usize::from(holds == 0))).collect(),
                count: 2,
                caption: "the test holds (left) or fails (right)".into(),
            },
            Some(SiteAccess { verb: Verb::Updates, .. }) => Self::in_order(site, 1, "element", "that they update"),
            Some(SiteAccess { is_local: true, .. }) => {
                let bank = |byte: i32| byte.div_euclid(BANK_BYTES as i32).rem_euclid(BANKS as i32) as usize;
                Self {
                    cells: site.example.iter().map(|byte| byte.map(bank)).collect(),
                    count: BANKS as usize,
                    caption: format!("the {BANKS} banks"),
                }
            }
            Some(_) => {
                let ending = format!("of {} bytes in which their elements start", model.sector_bytes);
                Self::in_order(site, model.sector_bytes, "sector", &ending)
            }
        }
    }

    /// One cell for each unit of memory that is touched, in the order of their addresses.
    fn in_order(site: &CostSite, unit_bytes: u32, noun: &str, ending: &str) -> Self {
        let units = Vec::from_iter(site.example.iter().map(|byte| byte.map(|byte| byte.div_euclid(unit_bytes as i32))));
        let mut distinct = Vec::from_iter(units.iter().flatten().copied());
        distinct.sort_unstable();
        distinct.dedup();
        Self {
            cells: units.iter().map(|unit| distinct.binary_search(unit.as_ref()?).ok()).collect(),
            count: distinct.len().max(FEWEST_CELLS),
            caption: format!("the {} {ending}", counted(distinct.len() as u32, noun)),
        }
    }
}

/// The SVG path of some of a row's cells.
fn row(count: usize, y: u32, is_drawn: impl Fn(usize) -> bool) -> String {
    let pitch = WIDTH / count as f64;
    let width = (pitch - 5.0).max(0.5);
    let cell = |cell: usize| format!("M{:.1} {y}h{width:.1}v14h-{width:.1}z", cell as f64 * pitch + 2.0);
    joined((0..count).filter(|&cell| is_drawn(cell)).map(cell), "")
}

#[component]
pub fn RequestFigure(site: CostSite, rating: Rating, model: CostModel) -> impl IntoView {
    let Targets { cells, count, caption } = Targets::of(&site, model);
    let lanes = model.width as usize;
    let middle = |cell: usize, of: usize| (cell as f64 + 0.5) * WIDTH / of as f64;
    let curve = |(lane, cell): (usize, &Option<usize>)| {
        let from = middle(lane, lanes);
        let to = middle((*cell)?, count);
        Some(format!("M{from:.1} 17C{from:.1} 62 {to:.1} 46 {to:.1} 91"))
    };
    let paths = [
        ("cell", row(lanes, LANES_TOP, |_| true) + &row(count, TARGETS_TOP, |_| true)),
        ("cell busy", row(lanes, LANES_TOP, |lane| cells.get(lane).is_some_and(Option::is_some))),
        ("curve", joined(cells.iter().enumerate().filter_map(curve), "")),
        ("cell hit", row(count, TARGETS_TOP, |cell| cells.contains(&Some(cell)))),
    ];
    view! {
        <figure class=format!("request {}", rating.key())>
            <span class="subgroup">
                <InTerms words=|terms| format!("the lanes of one {}, in the costliest request", terms.subgroup) />
            </span>
            <svg viewBox="0 0 640 108" aria-hidden="true">
                {paths.map(|(class, path)| view! { <path class=class d=path /> }).collect_view()}
            </svg>
            <figcaption class="faint">{caption}</figcaption>
        </figure>
    }
}
