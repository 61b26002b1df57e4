//! What one request of a subgroup costs.
//!
//! `lanes` has each lane's first byte, or `None` for an idle lane, and `bytes` is how many each lane moves. `scratch`
//! only saves allocating a list for each request.

use ndrange_findings::{BANK_BYTES, BANKS};

pub fn sectors(lanes: &[Option<i32>], bytes: u32, sector_bytes: u32, scratch: &mut Vec<i32>) -> u32 {
    list_units(lanes, bytes, sector_bytes, scratch);
    scratch.len() as u32
}

pub fn distinct_addresses(lanes: &[Option<i32>], scratch: &mut Vec<i32>) -> u32 {
    list_units(lanes, 1, 1, scratch);
    scratch.len() as u32
}

/// The turns that the banks take beyond those that so many bytes need anyway.
pub fn bank_conflicts(lanes: &[Option<i32>], bytes: u32, is_load: bool, scratch: &mut Vec<i32>) -> u32 {
    // One turn carries a word from each bank, so wide accesses are served for a part of the lanes at a time.
    let mut lanes_at_a_time = (BANKS * BANK_BYTES / bytes.max(BANK_BYTES)) as usize;
    if is_load && bytes > BANK_BYTES && (are_paired(lanes, 1) || are_paired(lanes, 2)) {
        lanes_at_a_time *= 2;
    }
    let mut conflicts = 0;
    for lanes in lanes.chunks(lanes_at_a_time) {
        list_units(lanes, bytes, BANK_BYTES, scratch);
        let mut words_by_bank = [0_u32; BANKS as usize];
        for word in scratch.iter() {
            words_by_bank[word.rem_euclid(BANKS as i32) as usize] += 1;
        }
        let turns = words_by_bank.into_iter().max().unwrap_or(0);
        conflicts += turns.saturating_sub(1);
    }
    conflicts
}

/// Fills `units` with the number of each aligned unit that some lane touches, once.
fn list_units(lanes: &[Option<i32>], bytes: u32, unit_bytes: u32, units: &mut Vec<i32>) {
    let shift = unit_bytes.ilog2();
    units.clear();
    for &first_byte in lanes.iter().flatten() {
        let last_byte = first_byte.saturating_add(bytes as i32 - 1);
        for unit in (first_byte >> shift)..=(last_byte >> shift) {
            if units.last() != Some(&unit) {
                units.push(unit);
            }
        }
    }
    units.sort_unstable();
    units.dedup();
}

/// Whether each busy lane shares its address with the busy lane whose number differs from its own only in `bit`.
fn are_paired(lanes: &[Option<i32>], bit: usize) -> bool {
    lanes.iter().enumerate().all(|(lane, address)| match (address, lanes.get(lane ^ bit)) {
        (Some(address), Some(Some(partner))) => address == partner,
        _ => true,
    })
}
