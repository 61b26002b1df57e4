//! Says in words what the lanes of one subgroup did at one instruction.

use std::collections::BTreeSet;

use ndrange_text::counted;
use ndrange_trace::{LaneRow, Region};

/// What one memory transaction fetches on NVIDIA's GPUs.
const BLOCK_BYTES: u64 = 128;

pub fn lane_verdict(row: &LaneRow, regions: &[Region]) -> String {
    let active = Vec::from_iter(row.lanes.iter().flatten().copied());
    let Some((region, _)) = row.access else {
        let held = active.iter().filter(|&&holds| holds != 0).count();
        let split =
            if held > 0 && held < active.len() { " They diverge, so the subgroup runs both sides." } else { "" };
        return format!("The test holds in {held} of {}.{split}", counted(active.len() as u32, "lane"));
    };
    let steps = Vec::from_iter(active.windows(2).map(|pair| i64::from(pair[1]) - i64::from(pair[0])));
    let even_step = steps.first().copied().filter(|first| steps.iter().all(|step| step == first));
    let runs = 1 + steps.iter().filter(|&&step| step != 1).count();
    let pattern = match even_step {
        _ if active.len() < 2 => "One lane".into(),
        Some(0) => "All the same element".into(),
        Some(1 | -1) => "Consecutive".into(),
        Some(step) => format!("Strided by {step}"),
        None if 2 * runs <= active.len() => format!("In {runs} consecutive runs"),
        None => "Scattered".into(),
    };
    let Region { is_local, element_bytes, .. } = regions[region];
    if is_local {
        return format!("{pattern}, in local memory.");
    }
    let distinct = |unit: u64| {
        BTreeSet::from_iter(active.iter().map(|&index| u64::from(index) * u64::from(element_bytes) / unit)).len() as u64
    };
    let (blocks, fewest) = (distinct(BLOCK_BYTES), (distinct(1) * u64::from(element_bytes)).div_ceil(BLOCK_BYTES));
    // A consecutive run may straddle one more block.
    let judgement = match blocks <= fewest + u64::from(matches!(even_step, Some(1 | -1))) {
        _ if active.len() < 2 => String::new(),
        true => ": coalesced".into(),
        false => format!(", where {fewest} could hold it"),
    };
    format!("{pattern}. {} of {BLOCK_BYTES} bytes{judgement}.", counted(blocks, "block"))
}
