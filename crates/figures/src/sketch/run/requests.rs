//! The lanes of one request, and then the sectors or the banks that they lead to.

use ndrange_cost::{Rating, short, verdicts};
use ndrange_findings::{BANK_BYTES, BANKS, CostSite, Counter, SiteAccess, Verb};
use ndrange_protocol::{Sketch, StepSketches, Subject, Tone, results_of};
use ndrange_text::{Terms, joined};

use super::simulation::{Simulation, lacks};
use crate::sketch::request::Targets;

const LANES_NAMED: usize = 3;

/// The sectors or the turns of a site's average request.
fn cost_of(site: &CostSite) -> f64 {
    use Counter::*;
    let counters = &site.counters;
    let local_requests = counters.sum(&[LocalLoadRequests, LocalStoreRequests]);
    let cost = counters.sum(&[GlobalLoadSectors, GlobalStoreSectors, LocalLoadConflicts, LocalStoreConflicts]);
    let requests = counters.sum(&[GlobalLoadRequests, GlobalStoreRequests]) + local_requests;
    (cost + local_requests) as f64 / requests.max(1) as f64
}

pub fn draw(
    subject: &Subject,
    simulation: &mut dyn Simulation,
    verb: Verb,
    is_local: bool,
) -> Result<StepSketches, String> {
    let profile = simulation.profile()?;
    let report = simulation.report();
    let terms = report.language.terms();
    let is_meant = |access: &SiteAccess| {
        access.verb == verb && access.is_local == is_local && subject.covers_buffer(&access.buffer)
    };
    let sites = profile.sites.iter().filter_map(|site| Some((site, site.access.as_ref()?)));
    let meant = sites.filter(|(site, access)| is_meant(access) && subject.covers_line(site.line));
    let action = if verb == Verb::Reads { "read" } else { "write" };
    let Some((site, access)) = meant.rev().max_by(|one, other| cost_of(one.0).total_cmp(&cost_of(other.0))) else {
        let memory = if is_local { terms.local_memory } else { "global memory" };
        return Err(lacks(subject, &format!("{action} of {memory}")));
    };

    let buffer = results_of(report).into_iter().find(|buffer| buffer.name == access.buffer);
    let element_bytes = buffer.map_or(access.bytes, |buffer| buffer.after.stride * buffer.after.scalar.size());
    let unit_bytes = if is_local { BANK_BYTES } else { element_bytes };
    let indices = Vec::from_iter(site.example.iter().map(|byte| byte.map(|byte| byte.div_euclid(unit_bytes as i32))));
    let model = profile.model;
    let targets = Targets::of(site, model);
    let text_of = |target: usize| {
        let lanes = site.example.iter().zip(&targets.cells).filter(|(_, cell)| **cell == Some(target));
        let bytes = Vec::from_iter(lanes.map(|(byte, _)| *byte));
        let addresses = (0..bytes.len()).filter(|&lane| !bytes[..lane].contains(&bytes[lane])).count();
        if is_local {
            addresses.to_string()
        } else {
            format!("{addresses}/{}", model.sector_bytes.div_ceil(access.bytes))
        }
    };
    let name = &access.buffer;
    let unit = if is_local { "word" } else { "element" };
    let Terms { subgroup, local_memory, .. } = terms;
    let panel = |rating: Option<Rating>| {
        let mut pencil = targets.draw(model, rating, &text_of);
        pencil.0.caption = format!("«subgroup:The lanes of one {subgroup}». A number is the {unit} that a lane wants.");
        let letters = indices.iter().flatten().map(|index| index.to_string().len()).max().unwrap_or(1);
        for (lane, index) in indices.iter().enumerate() {
            if let Some(index) = index {
                pencil.text(Tone::Lane, [lane as f64, 0.0, 1.0, 1.0], index.to_string(), letters);
            }
        }
        vec![pencil.0]
    };

    let line = report.headers.name(site.line);
    let first = joined(indices.iter().flatten().take(LANES_NAMED), ", ");
    let memory = if is_local {
        format!("The {BANKS} banks of {local_memory}.")
    } else {
        format!("Sectors of global memory, of {} bytes each.", model.sector_bytes)
    };
    let question = Sketch {
        heading: format!("On line {line}, the lanes {action} {unit}s {first}, … of «code:{name}»."),
        panels: panel(None),
        caption: memory.clone(),
    };
    let cost = cost_of(site);
    let plural = if cost == 1.0 { "" } else { "s" };
    let average = if cost.fract() == 0.0 { "" } else { " on average" };
    let (effect, key) = if is_local {
        (format!("takes {} turn{plural}", short(cost)), "A number counts the different words that a bank must give.")
    } else {
        (format!("touches {} sector{plural}", short(cost)), "A fraction is the share that is used.")
    };
    let verdict = verdicts(&profile, terms).into_iter().find(|verdict| verdict.site == *site);
    let answer = Sketch {
        heading: format!("On line {line}, one request to «code:{name}» {effect}{average}."),
        panels: panel(Some(verdict.map_or(Rating::Good, |verdict| verdict.rating))),
        caption: format!("{memory} {key}"),
    };
    Ok(StepSketches { question, answer, line: Some(site.line), sites: vec![site.clone()] })
}
