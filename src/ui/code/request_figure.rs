//! One request of a subgroup: a curve from each lane to its sector, its bank, its address or its way at a branch.

use leptos::prelude::*;
use ndrange_cost::Rating;
use ndrange_findings::{BANK_BYTES, BANKS, CostModel, CostSite, SiteAccess, Verb};
use ndrange_text::{counted, joined};

use crate::ui::widgets::InTerms;

const WIDTH: f64 = 640.0;
/// The lower row has at least so many cells, so that few sectors look few.
const FEWEST_CELLS: usize = 32;

/// The cell in the lower row for each lane, the number of those cells, and what they are.
fn targets(site: &CostSite, model: CostModel) -> (Vec<Option<usize>>, usize, String) {
    let ranked = |unit_bytes: u32, noun: &str| {
        let units = Vec::from_iter(site.example.iter().map(|byte| byte.map(|byte| byte.div_euclid(unit_bytes as i32))));
        let mut distinct = Vec::from_iter(units.iter().flatten().copied());
        distinct.sort_unstable();
        distinct.dedup();
        let cells = units.iter().map(|unit| distinct.binary_search(unit.as_ref()?).ok()).collect();
        (cells, distinct.len().max(FEWEST_CELLS), counted(distinct.len() as u32, noun))
    };
    match &site.access {
        None => (
            site.example.iter().map(|holds| holds.map(|holds| usize::from(holds == 0))).collect(),
            2,
            "the test holds (left) or fails (right)".into(),
        ),
        Some(SiteAccess { verb: Verb::Updates, .. }) => {
            let (cells, count, caption) = ranked(1, "element");
            (cells, count, format!("the {caption} that they update"))
        }
        Some(SiteAccess { is_local: true, .. }) => {
            let bank = |byte: i32| byte.div_euclid(BANK_BYTES as i32).rem_euclid(BANKS as i32) as usize;
            (site.example.iter().map(|byte| byte.map(bank)).collect(), BANKS as usize, format!("the {BANKS} banks"))
        }
        Some(_) => {
            let (cells, count, caption) = ranked(model.sector_bytes, "sector");
            (cells, count, format!("the {caption} of {} bytes in which their elements start", model.sector_bytes))
        }
    }
}

fn row(count: usize, y: u32, is_drawn: impl Fn(usize) -> bool) -> String {
    let pitch = WIDTH / count as f64;
    joined(
        (0..count)
            .filter(|&cell| is_drawn(cell))
            .map(|cell| format!("M{:.1} {y}h{:.1}v14h-{1:.1}z", cell as f64 * pitch + 2.0, (pitch - 5.0).max(0.5))),
        "",
    )
}

#[component]
pub fn RequestFigure(site: CostSite, rating: Rating, model: CostModel) -> impl IntoView {
    let (cells, count, caption) = targets(&site, model);
    let lanes = model.width as usize;
    let middle = |cell: usize, of: usize| (cell as f64 + 0.5) * WIDTH / of as f64;
    let curve = |(lane, cell): (usize, &Option<usize>)| {
        let from = middle(lane, lanes);
        let to = middle((*cell)?, count);
        Some(format!("M{from:.1} 17C{from:.1} 62 {to:.1} 46 {to:.1} 91"))
    };
    let paths = [
        ("cell", row(lanes, 2, |_| true) + &row(count, 92, |_| true)),
        ("cell busy", row(lanes, 2, |lane| cells.get(lane).is_some_and(Option::is_some))),
        ("curve", joined(cells.iter().enumerate().filter_map(curve), "")),
        ("cell hit", row(count, 92, |cell| cells.contains(&Some(cell)))),
    ];
    view! {
        <figure class=format!("request {}", rating.key())>
            <span class="subgroup"><InTerms words=|terms| format!("the lanes of one {}, in the costliest request", terms.subgroup) /></span>
            <svg viewBox="0 0 640 108" aria-hidden="true">{paths.map(|(class, path)| view! { <path class=class d=path /> }).collect_view()}</svg>
            <figcaption class="faint">{caption}</figcaption>
        </figure>
    }
}
