//! Rates an access to local memory by the turns that its requests take at the banks.

use ndrange_findings::Counter::{LocalLoadConflicts, LocalLoadRequests, LocalStoreConflicts, LocalStoreRequests};
use ndrange_findings::{BANK_BYTES, BANKS, CostSite, SiteAccess};
use ndrange_text::distinct;

use super::rating::{Assessment, Rating};
use crate::figure::short;

/// A request that takes fewer turns than this on average has only a mild conflict.
const MILD_CONFLICT: f64 = 1.5;

/// `sites` are all of the kernel's.
pub(super) fn assess_local_access(site: &CostSite, access: &SiteAccess, sites: &[CostSite]) -> Assessment {
    let requests = site.counters.sum(&[LocalLoadRequests, LocalStoreRequests]).max(1);
    let conflicts = site.counters.sum(&[LocalLoadConflicts, LocalStoreConflicts]);
    if conflicts == 0 {
        return Assessment {
            rating: Rating::Good,
            label: "no bank conflict".into(),
            observation: "no bank is asked for two different words.".into(),
            remedy: "Each request takes as few turns as it can.".into(),
        };
    }
    let turns = 1.0 + conflicts as f64 / requests as f64;
    let rating = if turns < MILD_CONFLICT { Rating::Fair } else { Rating::Poor };
    let turns = short(turns);
    Assessment {
        rating,
        label: format!("{turns}-way bank conflict"),
        observation: format!(
            "lanes ask one bank for different words, so a request takes {turns} turns in place of one."
        ),
        remedy: padding_advice(access, sites)
            .unwrap_or("Let neighbouring lanes touch neighbouring words, or make their stride odd.".into()),
    }
}

/// Only for a 2D tile of words. Longer rows can mend one access to it and spoil another, so they are tried on all.
fn padding_advice(access: &SiteAccess, sites: &[CostSite]) -> Option<String> {
    let [rows, columns] = access.sides[..] else { return None };
    if access.bytes != BANK_BYTES {
        return None;
    }
    let tile = &access.buffer;
    let is_of_tile =
        |site: &&CostSite| site.access.as_ref().is_some_and(|other| other.is_local && other.buffer == *tile);
    let total_turns = |padding: &u32| -> usize {
        sites.iter().filter(is_of_tile).map(|site| turns_with_padding(&site.example, columns, *padding)).sum()
    };
    let best_padding = (0..BANKS).min_by_key(total_turns)?;
    if best_padding == 0 {
        let odd_row = BANKS + 1;
        return Some(format!(
            "No longer row helps all accesses to `{tile}` at once. Try a tile that is {BANKS} wide, with rows of {odd_row}."
        ));
    }
    let padded = columns + best_padding;
    Some(format!("Rows of {padded} would spread a column over the banks: `{tile}[{rows}][{padded}]`."))
}

/// The turns that a request for the words at these `addresses` would take, if each row had `padding` more columns.
fn turns_with_padding(addresses: &[Option<i32>], columns: u32, padding: u32) -> usize {
    let words = addresses.iter().flatten().map(|&byte| byte as u32 / BANK_BYTES);
    let padded_words = distinct(words.map(|word| word + word / columns * padding));
    (0..BANKS).map(|bank| padded_words.iter().filter(|&word| word % BANKS == bank).count()).max().unwrap_or(1)
}
