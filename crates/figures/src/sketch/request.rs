//! One request of a subgroup: a curve from each lane to its sector, its bank, its address or its way at a branch.

use ndrange_cost::Rating;
use ndrange_findings::{BANK_BYTES, BANKS, CostModel, CostSite, SiteAccess, Verb};
use ndrange_protocol::{Sketch, Tone};
use ndrange_text::counted;

use super::pencil::Pencil;

const TARGETS_TOP: f64 = 4.0;
/// The lower row has at least so many cells, so that few sectors look few.
const FEWEST_CELLS: usize = 32;

/// What the lanes lead to, which is the figure's lower row.
pub(super) struct Targets {
    /// The cell of each lane, or `None` for a lane that takes no part.
    pub cells: Vec<Option<usize>>,
    count: usize,
    caption: String,
}

impl Targets {
    pub fn of(site: &CostSite, model: CostModel) -> Self {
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
        let mut distinct = Vec::new();
        for &unit in units.iter().flatten() {
            if let Err(index) = distinct.binary_search(&unit) {
                distinct.insert(index, unit);
            }
        }
        Self {
            cells: units.iter().map(|unit| distinct.binary_search(unit.as_ref()?).ok()).collect(),
            count: distinct.len().max(FEWEST_CELLS),
            caption: format!("the {} {ending}", counted(distinct.len() as u32, noun)),
        }
    }

    /// Without a rating it is a question, which does not say where the lanes lead. `text_of` labels a target.
    pub fn draw(&self, model: CostModel, rating: Option<Rating>, text_of: &dyn Fn(usize) -> String) -> Pencil {
        let lanes = model.width as usize;
        let span = lanes as f64 / self.count as f64;
        let mut pencil = Pencil::for_rows("", lanes, TARGETS_TOP + 1.0);
        let tone = rating.map(|rating| match rating {
            Rating::Good => Tone::Good,
            Rating::Fair => Tone::Fair,
            Rating::Poor => Tone::Wrong,
        });
        for lane in 0..lanes {
            let target = self.cells.get(lane).copied().flatten();
            pencil.cell(if target.is_some() { Tone::Lane } else { Tone::Blank }, lane as f64, 0.0);
            if let (Some(target), Some(tone)) = (target, tone) {
                pencil.curve(tone, [lane as f64 + 0.5, 0.0], [(target as f64 + 0.5) * span, TARGETS_TOP]);
            }
        }
        for target in 0..self.count {
            let area = [target as f64 * span, TARGETS_TOP, span, 1.0];
            match tone {
                Some(tone) if self.cells.contains(&Some(target)) => pencil.fill_with_text(tone, area, text_of(target)),
                _ => pencil.fill(Tone::Blank, area),
            }
        }
        if tone.is_none() {
            pencil.text(Tone::Unknown, [0.0, 1.0, lanes as f64, TARGETS_TOP - 1.0], "Where to?".into(), 9);
        }
        pencil
    }
}

/// A site's costliest request.
pub fn request(site: &CostSite, model: CostModel, rating: Rating, subgroup: &str) -> Sketch {
    let targets = Targets::of(site, model);
    let mut panel = targets.draw(model, Some(rating), &|_| String::new()).0;
    panel.caption = format!("«subgroup:the lanes of one {subgroup}, in the costliest request»");
    Sketch { heading: String::new(), panels: vec![panel], caption: targets.caption }
}
