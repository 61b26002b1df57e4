//! Rates an access to local memory by the turns that its requests take at the banks.

use ndrange_findings::Counter::{LocalLoadConflicts, LocalLoadRequests, LocalStoreConflicts, LocalStoreRequests};
use ndrange_findings::{BANK_BYTES, BANKS, CostSite, SiteAccess};
use ndrange_text::{counted, distinct};

use super::rating::{Assessment, Rating};
use crate::figure::short;

/// A request that takes fewer turns than this on average has only a mild conflict.
const MILD_CONFLICT: f64 = 1.5;

/// `sites` are all of the kernel's.
pub(super) fn assess_local_access(site: &CostSite, access: &SiteAccess, sites: &[CostSite]) -> Assessment {
    let requests = requests_of(site).max(1);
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
        remedy: padding_advice(site, access, sites)
            .unwrap_or("Let neighbouring lanes touch neighbouring words.".into()),
    }
}

fn requests_of(site: &CostSite) -> u64 {
    site.counters.sum(&[LocalLoadRequests, LocalStoreRequests])
}

/// Only for a 2D tile of words. Longer rows can mend one access to it and spoil another, so they are tried on all.
fn padding_advice(site: &CostSite, access: &SiteAccess, sites: &[CostSite]) -> Option<String> {
    let [rows, columns] = access.sides[..] else { return None };
    let tile = &access.buffer;
    let mut of_tile = Vec::new();
    for other in sites {
        match &other.access {
            Some(access) if !access.is_local || access.buffer != *tile => {}
            Some(access) if access.bytes != BANK_BYTES => return None,
            Some(_) => of_tile.push(other),
            None => {}
        }
    }
    let turns = |site: &CostSite, padding: u32| turns_with_padding(&site.example, columns, padding) as u64;
    let all_turns = |padding: &u32| of_tile.iter().map(|site| requests_of(site) * turns(site, *padding)).sum::<u64>();
    let helps = |padding: &u32| turns(site, *padding) < turns(site, 0) && all_turns(padding) < all_turns(&0);
    let Some(padding) = (1..BANKS).filter(helps).min_by_key(all_turns) else {
        return Some(format!(
            "No longer row helps this access without costing the other accesses to `{tile}` as much."
        ));
    };
    let mut advice = format!(
        "With `{tile}[{rows}][{}]`, the model gives this request {}.",
        columns + padding,
        counted(turns(site, padding), "turn")
    );
    if of_tile.iter().any(|other| turns(other, padding) > turns(other, 0)) {
        advice += " Another access then takes more, but the tile takes fewer in all.";
    }
    Some(advice)
}

/// The turns that a request for the words at these `addresses` would take, if each row had `padding` more columns.
fn turns_with_padding(addresses: &[Option<i32>], columns: u32, padding: u32) -> usize {
    let words = addresses.iter().flatten().map(|&byte| byte as u32 / BANK_BYTES);
    let padded_words = distinct(words.map(|word| word + word / columns * padding));
    (0..BANKS).map(|bank| padded_words.iter().filter(|&word| word % BANKS == bank).count()).max().unwrap_or(1)
}
