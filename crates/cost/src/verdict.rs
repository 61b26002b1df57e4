//! Says in words how an access or a branch fares, and what usually helps.

use std::collections::{BTreeMap, BTreeSet};

use ndrange_findings::Counter::*;
use ndrange_findings::{BANK_BYTES, BANKS, CostSite, Profile, SiteAccess, Verb};
use ndrange_text::{Terms, counted, grouped};

use crate::figure::short;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rating {
    Good,
    Fair,
    Poor,
}

impl Rating {
    pub fn key(self) -> &'static str {
        ["good", "fair", "poor"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct CostVerdict {
    pub site: CostSite,
    pub rating: Rating,
    /// A few words, to stand beside the line.
    pub label: String,
    pub finding: String,
    /// Backticks mark code.
    pub remedy: String,
}

/// The rating, the label's last words, the finding and the remedy.
type Words = (Rating, String, String, String);

/// In the order of the source. A branch that hardly ever diverges gets none.
pub fn verdicts(profile: &Profile, terms: &Terms) -> Vec<CostVerdict> {
    let verdict = |site: &CostSite| {
        let (rating, label, finding, remedy) = match &site.access {
            None => of_branch(site, profile, terms)?,
            Some(SiteAccess { verb: Verb::Updates, is_local, .. }) => of_atomic(site, *is_local, terms),
            Some(access) if access.is_local => of_local(site, access, &profile.sites),
            Some(access) => of_global(site, access, profile.model.sector_bytes, terms),
        };
        let subject = site
            .access
            .as_ref()
            .map(|access| format!("{} {}: ", ["reads", "writes", "updates"][access.verb as usize], access.buffer));
        Some(CostVerdict { site: site.clone(), rating, label: subject.unwrap_or_default() + &label, finding, remedy })
    };
    profile.sites.iter().filter_map(verdict).collect()
}

/// The step between neighbouring lanes that most of them take, in elements.
fn usual_stride(site: &CostSite, bytes: u32) -> Option<u64> {
    let addresses = Vec::from_iter(site.example.iter().flatten());
    let mut counts = BTreeMap::<u32, usize>::new();
    addresses.windows(2).for_each(|pair| *counts.entry(pair[1].abs_diff(*pair[0])).or_default() += 1);
    let (step, _) = counts.into_iter().find(|&(step, count)| step > bytes && 2 * count >= addresses.len())?;
    Some((step / bytes).into())
}

fn of_global(
    site: &CostSite,
    access: &SiteAccess,
    sector_bytes: u32,
    Terms { item, group, local_memory, fastest_id, .. }: &Terms,
) -> Words {
    let sum = |counters: &[_]| site.counters.sum(counters) as f64;
    let requests = sum(&[GlobalLoadRequests, GlobalStoreRequests]).max(1.0);
    let [lanes, sectors, used] =
        [sum(&[GlobalLoads, GlobalStores]), sum(&[GlobalLoadSectors, GlobalStoreSectors]), sum(&[GlobalBytesUsed])]
            .map(|total| total / requests);
    let asked = lanes * f64::from(access.bytes);
    let waste = sectors * f64::from(sector_bytes) / used.max(1.0);
    let fewest = (asked / f64::from(sector_bytes)).ceil().max(1.0);
    let touch = format!(
        "a request of {} lanes touches {} sector{}",
        short(lanes),
        short(sectors),
        if sectors == 1.0 { "" } else { "s" }
    );
    match sectors / fewest {
        _ if lanes < 1.5 => (
            Rating::Fair,
            "one lane".into(),
            "one lane makes each request, and a whole sector moves for it.".into(),
            format!("That costs little if it happens once for each {group}."),
        ),
        ..=1.3 if used < 0.6 * asked && sectors > 1.3 && waste >= 2.0 => (
            Rating::Fair,
            "shared, but far apart".into(),
            format!(
                "lanes share a few elements that lie far apart, so {touch}, and {} bytes move for each byte that is used.",
                short(waste)
            ),
            format!(
                "A {group} that is wider in x would ask for fewer, and a tile of {local_memory} would fetch each only once."
            ),
        ),
        ..=1.3 if used < 0.6 * asked => (
            Rating::Good,
            "shared by lanes".into(),
            format!("lanes ask for the same elements, so {touch}."),
            "One fetch serves them all.".into(),
        ),
        ..=1.3 => (
            Rating::Good,
            "coalesced".into(),
            format!("neighbouring lanes touch neighbouring elements, so {touch}."),
            "Almost every byte that moves is used.".into(),
        ),
        ..1.9 => (
            Rating::Fair,
            "nearly coalesced".into(),
            format!("{touch}, where {} could hold the data.", short(fewest)),
            format!("Rows that start on a sector, or {group}s that are wider in x, would save the rest."),
        ),
        _ => {
            let finding = format!("{touch}, so {} bytes move for each byte that is used.", short(waste));
            match usual_stride(site, access.bytes) {
                Some(stride) => (
                    Rating::Poor,
                    format!("strided by {}", grouped(stride)),
                    finding,
                    format!(
                        "Let `{fastest_id}` pick neighbouring elements: swap the axes, interleave the {item}s' shares, or go through a tile of {local_memory}."
                    ),
                ),
                None => (
                    Rating::Poor,
                    "scattered".into(),
                    finding,
                    format!(
                        "Arrange the data so that neighbouring {item}s need neighbouring elements, or gather it in {local_memory} first."
                    ),
                ),
            }
        }
    }
}

/// The turns that a request for words would take, if each row of `columns` had `padding` more.
fn turns_with_padding(example: &[Option<i32>], columns: u32, padding: u32) -> usize {
    let words = example.iter().flatten().map(|&byte| byte as u32 / BANK_BYTES);
    let words = BTreeSet::from_iter(words.map(|word| word + word / columns * padding));
    (0..BANKS).map(|bank| words.iter().filter(|&word| word % BANKS == bank).count()).max().unwrap_or(1)
}

/// Longer rows can mend one access to a tile and spoil another, so the advice is tried on all of them.
fn padding_advice(access: &SiteAccess, all: &[CostSite]) -> Option<String> {
    let (&[rows, columns], BANK_BYTES, buffer) = (&access.sides[..], access.bytes, &access.buffer) else { return None };
    let of_tile =
        all.iter().filter(|site| site.access.as_ref().is_some_and(|other| other.is_local && other.buffer == *buffer));
    let turns =
        |padding| of_tile.clone().map(|site| turns_with_padding(&site.example, columns, padding)).sum::<usize>();
    Some(match columns + (0..BANKS).min_by_key(|&padding| turns(padding))? {
        best if best == columns => format!(
            "No longer row helps all accesses to `{buffer}` at once. Try a tile that is {BANKS} wide, with rows of {}.",
            BANKS + 1
        ),
        best => format!("Rows of {best} would spread a column over the banks: `{buffer}[{rows}][{best}]`."),
    })
}

fn of_local(site: &CostSite, access: &SiteAccess, all: &[CostSite]) -> Words {
    let requests = site.counters.sum(&[LocalLoadRequests, LocalStoreRequests]).max(1);
    let turns = 1.0 + site.counters.sum(&[LocalLoadConflicts, LocalStoreConflicts]) as f64 / requests as f64;
    if turns == 1.0 {
        return (
            Rating::Good,
            "no bank conflict".into(),
            "no bank is asked for two different words.".into(),
            "Each request takes as few turns as it can.".into(),
        );
    }
    let remedy = padding_advice(access, all)
        .unwrap_or("Let neighbouring lanes touch neighbouring words, or make their stride odd.".into());
    let finding =
        format!("lanes ask one bank for different words, so a request takes {} turns in place of one.", short(turns));
    (
        if turns < 1.5 { Rating::Fair } else { Rating::Poor },
        format!("{}-way bank conflict", short(turns)),
        finding,
        remedy,
    )
}

fn of_atomic(site: &CostSite, is_local: bool, Terms { item, group, subgroup, local_memory, .. }: &Terms) -> Words {
    let all = site.counters.sum(&[GlobalAtomics, LocalAtomics]);
    let waiting = site.counters[ContendedAtomics];
    let finding =
        format!("of {}, {} wait for another lane at the same address.", counted(all, "atomic"), grouped(waiting));
    match (2 * waiting >= all, is_local) {
        (false, _) => {
            (Rating::Fair, "atomic".into(), finding, format!("Other {subgroup}s may still queue for those addresses."))
        }
        (true, true) => (
            Rating::Fair,
            "contended atomic".into(),
            finding,
            format!("Only this {group} queues here. A tree reduction would need no queue."),
        ),
        (true, false) => (
            Rating::Poor,
            "contended atomic".into(),
            finding,
            format!("Gather each {group}'s share in {local_memory}, and let one {item} add that to the whole."),
        ),
    }
}

fn of_branch(site: &CostSite, profile: &Profile, Terms { item, subgroup, .. }: &Terms) -> Option<Words> {
    let all = site.counters[Branches];
    let divergent = site.counters[DivergentBranches];
    let subgroups = u64::from(profile.items.div_ceil(profile.model.width));
    let rating = match divergent {
        0 => return None,
        _ if 2 * divergent >= all || divergent >= 2 * subgroups => Rating::Poor,
        _ if 10 * divergent >= all || 4 * divergent >= subgroups => Rating::Fair,
        _ => return None,
    };
    let finding = format!(
        "the lanes of a {subgroup} disagree in {} of {}. It then runs both ways in turn, with some lanes idle.",
        grouped(divergent),
        counted(all, "test")
    );
    Some((
        rating,
        "lanes diverge".into(),
        finding,
        format!("Let neighbouring {item}s take the same way, so that whole {subgroup}s choose alike."),
    ))
}
