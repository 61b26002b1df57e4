//! A verdict for each access and each branch in a profile. Those on atomics and on branches are made here.

use ndrange_findings::Counter::{Branches, ContendedAtomics, DivergentBranches, GlobalAtomics, LocalAtomics};
use ndrange_findings::{CostSite, Profile, SiteAccess, Verb};
use ndrange_text::{Terms, counted, grouped};

use super::bank_conflicts::assess_local_access;
use super::coalescing::assess_global_access;
use super::rating::{Assessment, Rating};

#[derive(Clone, Debug, PartialEq)]
pub struct CostVerdict {
    pub site: CostSite,
    pub rating: Rating,
    /// A few words, to stand beside the line.
    pub label: String,
    pub observation: String,
    /// Backticks mark code.
    pub remedy: String,
}

/// In the order of the source. A branch that hardly ever diverges gets none.
pub fn verdicts(profile: &Profile, terms: &Terms) -> Vec<CostVerdict> {
    profile.sites.iter().filter_map(|site| verdict_on(site, profile, terms)).collect()
}

fn verdict_on(site: &CostSite, profile: &Profile, terms: &Terms) -> Option<CostVerdict> {
    let Assessment { rating, label, observation, remedy } = match &site.access {
        None => assess_branch(site, profile, terms)?,
        Some(access) if access.verb == Verb::Updates => assess_atomic(site, access, terms),
        Some(access) if access.is_local => assess_local_access(site, access, &profile.sites),
        Some(access) => assess_global_access(site, access, profile.model.sector_bytes, terms),
    };
    let label = match &site.access {
        Some(access) => format!("{} {}: {label}", short_word(access.verb), access.buffer),
        None => label,
    };
    Some(CostVerdict { site: site.clone(), rating, label, observation, remedy })
}

fn short_word(verb: Verb) -> &'static str {
    match verb {
        Verb::Reads => "reads",
        Verb::Writes => "writes",
        Verb::Updates => "updates",
    }
}

fn assess_atomic(site: &CostSite, access: &SiteAccess, terms: &Terms) -> Assessment {
    let Terms { item, group, subgroup, local_memory, .. } = terms;
    let atomics = site.counters.sum(&[GlobalAtomics, LocalAtomics]);
    let waiting = site.counters[ContendedAtomics];
    let observation =
        format!("of {}, {} wait for another lane at the same address.", counted(atomics, "atomic"), grouped(waiting));
    if 2 * waiting < atomics {
        let remedy = format!("Other {subgroup}s may still queue for those addresses.");
        return Assessment { rating: Rating::Fair, label: "atomic".into(), observation, remedy };
    }
    let label = "contended atomic".into();
    if access.is_local {
        let remedy = format!("Only this {group} queues here. A tree reduction would need no queue.");
        return Assessment { rating: Rating::Fair, label, observation, remedy };
    }
    let remedy = format!("Gather each {group}'s share in {local_memory}, and let one {item} add that to the whole.");
    Assessment { rating: Rating::Poor, label, observation, remedy }
}

fn assess_branch(site: &CostSite, profile: &Profile, Terms { item, subgroup, .. }: &Terms) -> Option<Assessment> {
    let tests = site.counters[Branches];
    let divergent = site.counters[DivergentBranches];
    if divergent == 0 {
        return None;
    }
    // A branch counts if it diverges in a large share of its tests, or often for each subgroup.
    let subgroups = u64::from(profile.items.div_ceil(profile.model.width));
    let rating = if 2 * divergent >= tests || divergent >= 2 * subgroups {
        Rating::Poor
    } else if 10 * divergent >= tests || 4 * divergent >= subgroups {
        Rating::Fair
    } else {
        return None;
    };
    let observation = format!(
        "the lanes of a {subgroup} disagree in {} of {}. It then runs both ways in turn, with some lanes idle.",
        grouped(divergent),
        counted(tests, "test")
    );
    let remedy = format!("Let neighbouring {item}s take the same way, so that whole {subgroup}s choose alike.");
    Some(Assessment { rating, label: "lanes diverge".into(), observation, remedy })
}
