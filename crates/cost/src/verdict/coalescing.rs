//! Rates an access to global memory by the sectors that its requests touch.

use std::collections::BTreeMap;

use ndrange_findings::Counter::{
    GlobalBytesUsed, GlobalLoadRequests, GlobalLoadSectors, GlobalLoads, GlobalStoreRequests, GlobalStoreSectors,
    GlobalStores,
};
use ndrange_findings::{CostSite, Counter, SiteAccess};
use ndrange_text::{Terms, grouped};

use super::rating::{Assessment, Rating};
use crate::figure::short;

/// With fewer lanes than this on average, requests count as those of a single lane.
const SINGLE_LANE: f64 = 1.5;
/// A request is coalesced if it touches at most so many times the sectors that could hold its data.
const COALESCED: f64 = 1.3;
const NEARLY_COALESCED: f64 = 1.9;
/// Lanes share elements if the different bytes are less than this share of those that they ask for.
const SHARED_BYTES: f64 = 0.6;
/// Shared elements lie far apart if a request touches more sectors than this, and wastes half of their bytes.
const FAR_APART_SECTORS: f64 = 1.3;

/// The average request at one site.
struct Request {
    lanes: f64,
    sectors: f64,
    /// The fewest sectors that could hold what its lanes ask for.
    fewest_sectors: f64,
    /// Whether many of its lanes ask for the same elements.
    is_shared: bool,
    bytes_moved_per_byte_used: f64,
}

impl Request {
    fn average_at(site: &CostSite, access: &SiteAccess, sector_bytes: u32) -> Self {
        let requests = site.counters.sum(&[GlobalLoadRequests, GlobalStoreRequests]).max(1) as f64;
        let per_request = |counters: &[Counter]| site.counters.sum(counters) as f64 / requests;
        let lanes = per_request(&[GlobalLoads, GlobalStores]);
        let sectors = per_request(&[GlobalLoadSectors, GlobalStoreSectors]);
        let bytes_used = per_request(&[GlobalBytesUsed]);
        let bytes_asked = lanes * f64::from(access.bytes);
        Self {
            lanes,
            sectors,
            fewest_sectors: (bytes_asked / f64::from(sector_bytes)).ceil().max(1.0),
            is_shared: bytes_used < SHARED_BYTES * bytes_asked,
            bytes_moved_per_byte_used: sectors * f64::from(sector_bytes) / bytes_used.max(1.0),
        }
    }

    fn touches_in_words(&self) -> String {
        let plural = if self.sectors == 1.0 { "" } else { "s" };
        format!("a request of {} lanes touches {} sector{plural}", short(self.lanes), short(self.sectors))
    }

    fn waste_in_words(&self) -> String {
        format!("{} bytes move for each byte that is used", short(self.bytes_moved_per_byte_used))
    }
}

pub(super) fn assess_global_access(
    site: &CostSite,
    access: &SiteAccess,
    sector_bytes: u32,
    terms: &Terms,
) -> Assessment {
    let group = terms.group;
    let request = Request::average_at(site, access, sector_bytes);
    if request.lanes < SINGLE_LANE {
        return Assessment {
            rating: Rating::Fair,
            label: "one lane".into(),
            observation: "one lane makes each request, and a whole sector moves for it.".into(),
            remedy: format!("That costs little if it happens once for each {group}."),
        };
    }
    let excess = request.sectors / request.fewest_sectors;
    if excess <= COALESCED {
        return coalesced(&request, terms);
    }
    if excess < NEARLY_COALESCED {
        let fewest = short(request.fewest_sectors);
        return Assessment {
            rating: Rating::Fair,
            label: "nearly coalesced".into(),
            observation: format!("{}, where {fewest} could hold the data.", request.touches_in_words()),
            remedy: format!("Rows that start on a sector, or {group}s that are wider in x, would save the rest."),
        };
    }
    uncoalesced(&request, usual_stride(site, access.bytes), terms)
}

fn coalesced(request: &Request, Terms { group, local_memory, .. }: &Terms) -> Assessment {
    let touches = request.touches_in_words();
    if !request.is_shared {
        return Assessment {
            rating: Rating::Good,
            label: "coalesced".into(),
            observation: format!("neighbouring lanes touch neighbouring elements, so {touches}."),
            remedy: "Almost every byte that moves is used.".into(),
        };
    }
    if request.sectors > FAR_APART_SECTORS && request.bytes_moved_per_byte_used >= 2.0 {
        let waste = request.waste_in_words();
        return Assessment {
            rating: Rating::Fair,
            label: "shared, but far apart".into(),
            observation: format!("lanes share a few elements that lie far apart, so {touches}, and {waste}."),
            remedy: format!(
                "A {group} that is wider in x would ask for fewer, and a tile of {local_memory} would fetch each only once."
            ),
        };
    }
    Assessment {
        rating: Rating::Good,
        label: "shared by lanes".into(),
        observation: format!("lanes ask for the same elements, so {touches}."),
        remedy: "One fetch serves them all.".into(),
    }
}

fn uncoalesced(request: &Request, stride: Option<u32>, terms: &Terms) -> Assessment {
    let Terms { item, local_memory, fastest_id, .. } = terms;
    let observation = format!("{}, so {}.", request.touches_in_words(), request.waste_in_words());
    let Some(stride) = stride else {
        let remedy = format!(
            "Arrange the data so that neighbouring {item}s need neighbouring elements, or gather it in {local_memory} first."
        );
        return Assessment { rating: Rating::Poor, label: "scattered".into(), observation, remedy };
    };
    let remedy = format!(
        "Let `{fastest_id}` pick neighbouring elements: swap the axes, interleave the {item}s' shares, or go through a tile of {local_memory}."
    );
    Assessment { rating: Rating::Poor, label: format!("strided by {}", grouped(stride)), observation, remedy }
}

/// The step between neighbouring lanes that most of them take, in elements.
fn usual_stride(site: &CostSite, element_bytes: u32) -> Option<u32> {
    let addresses = Vec::from_iter(site.example.iter().flatten());
    let mut step_counts = BTreeMap::<u32, usize>::new();
    for pair in addresses.windows(2) {
        *step_counts.entry(pair[1].abs_diff(*pair[0])).or_default() += 1;
    }
    let (step, _) =
        step_counts.into_iter().find(|&(step, count)| step > element_bytes && 2 * count >= addresses.len())?;
    Some(step / element_bytes)
}
