//! What one request of a subgroup costs. Each function takes the lanes' first bytes, and the bytes for each lane.

use ndrange_findings::{BANK_BYTES, BANKS};

/// Each aligned unit that a lane touches, once. `scratch` is left holding them.
fn distinct_units(lanes: &[Option<i32>], bytes: u32, unit_bytes: u32, scratch: &mut Vec<i32>) -> u32 {
    let shift = unit_bytes.ilog2();
    scratch.clear();
    for &first in lanes.iter().flatten() {
        for unit in first >> shift..=first.saturating_add(bytes as i32 - 1) >> shift {
            if scratch.last() != Some(&unit) {
                scratch.push(unit);
            }
        }
    }
    scratch.sort_unstable();
    scratch.dedup();
    scratch.len() as u32
}

pub fn sectors(lanes: &[Option<i32>], bytes: u32, sector_bytes: u32, scratch: &mut Vec<i32>) -> u32 {
    distinct_units(lanes, bytes, sector_bytes, scratch)
}

pub fn distinct_addresses(lanes: &[Option<i32>], scratch: &mut Vec<i32>) -> u32 {
    distinct_units(lanes, 1, 1, scratch)
}

/// The turns that the banks take beyond those that so many bytes need anyway.
pub fn bank_conflicts(lanes: &[Option<i32>], bytes: u32, is_load: bool, scratch: &mut Vec<i32>) -> u32 {
    // One turn carries a word from each bank, so wide accesses are served for a part of the lanes at a time.
    let mut together = (BANKS * BANK_BYTES / bytes.max(BANK_BYTES)) as usize;
    if is_load && bytes > BANK_BYTES && [1, 2].into_iter().any(|distance| are_paired(lanes, distance)) {
        together *= 2;
    }
    let conflicts = |lanes: &[Option<i32>]| {
        distinct_units(lanes, bytes, BANK_BYTES, scratch);
        let mut words = [0_u32; BANKS as usize];
        scratch.iter().for_each(|word| words[word.rem_euclid(BANKS as i32) as usize] += 1);
        words.into_iter().max().unwrap_or(0).saturating_sub(1)
    };
    lanes.chunks(together).map(conflicts).sum()
}

/// Whether each lane shares its address with the one whose number differs in the bit `distance`.
fn are_paired(lanes: &[Option<i32>], distance: usize) -> bool {
    let agree = |lane: usize| {
        lanes[lane].zip(lanes.get(lane ^ distance).copied().flatten()).is_none_or(|(own, other)| own == other)
    };
    (0..lanes.len()).all(agree)
}
