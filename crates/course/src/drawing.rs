//! What a step's figure is about: what its `draw` field says, or else what its question asks.

use ndrange_findings::{CostSite, Counter, Verb};
use ndrange_protocol::{Subject, SubjectKind};
use ndrange_text::{joined, quoted};
use strum::VariantArray;

use crate::probe::Probe;
use crate::section::Section;

#[derive(Clone, Debug, PartialEq)]
pub enum Drawing {
    /// The launch, and then its grid. For a kernel, that is followed by the views of its run.
    Launch,
    /// The turns of a loop, for a reader who has not met a launch yet.
    Loop,
    Run(Subject),
}

impl Drawing {
    /// `may_run` says whether the step has a kernel, and no figure of another kind.
    pub(crate) fn read(section: &mut Section, probe: Option<&Probe>, may_run: bool) -> Self {
        let stated = section.optional("draw");
        let buffers = section.optional("draw buffers");
        let line = section.optional("draw line");
        let kind = match stated {
            None => probe.filter(|_| may_run).and_then(kind_for),
            Some(field) if field.value == "loop" || field.value == "launch" => None,
            Some(field) => {
                let kind = field.value.parse().ok();
                let kinds = joined(SubjectKind::VARIANTS.iter().map(<&str>::from), ", ");
                let name = quoted(field.value);
                if kind.is_none() {
                    section.mistakes.add(field.line, format!("{name} is not one of launch, loop, {kinds}."));
                } else if !may_run {
                    let message = format!("To draw {name}, a step needs a “source”, and no “show” but counts.");
                    section.mistakes.add(field.line, message);
                }
                kind.filter(|_| may_run)
            }
        };
        if let Some(field) = buffers.or(line)
            && stated.is_none_or(|field| field.value == "loop" || field.value == "launch")
        {
            let message = format!("“{}” needs a “draw” that is about a kernel, such as “load sectors”.", field.name);
            section.mistakes.add(field.line, message);
        }
        let Some(kind) = kind else {
            let Some(field) = stated.filter(|field| field.value == "loop") else { return Self::Launch };
            if probe.is_some_and(|probe| *probe != Probe::Items) {
                section.mistakes.add(field.line, "To draw “loop”, a step needs “answer: items”.");
                return Self::Launch;
            }
            return Self::Loop;
        };
        let has_no_buffers = matches!(kind, SubjectKind::Branches | SubjectKind::Lanes);
        let has_no_line =
            matches!(kind, SubjectKind::Accesses | SubjectKind::Values | SubjectKind::Phases | SubjectKind::Lanes);
        if let Some(field) = buffers.filter(|_| has_no_buffers).or(line.filter(|_| has_no_line)) {
            section
                .mistakes
                .add(field.line, format!("The figure of {} takes no “{}”.", quoted(kind.into()), field.name));
        }
        Self::Run(Subject {
            kind,
            buffers: buffers.iter().flat_map(|field| field.value.split(',')).map(|name| name.trim().into()).collect(),
            line: line
                .and_then(|field| section.parse(field, "the number of a line of the source", |text| text.parse().ok())),
            element: match probe {
                Some(Probe::Element { buffer, index, .. }) => Some((buffer.clone(), *index)),
                _ => None,
            },
        })
    }

    /// Whether the counts may show this site in place of a figure that cannot be drawn.
    pub fn is_about(&self, site: &CostSite) -> bool {
        use SubjectKind::*;
        let Self::Run(subject) = self else { return true };
        let Some(access) = &site.access else { return matches!(subject.kind, Accesses | Values | Branches | Lanes) };
        let kind = (access.verb, access.is_local);
        let is_of_its_kind = match subject.kind {
            Accesses | Values => true,
            LoadSectors | Loads => kind == (Verb::Reads, false),
            StoreSectors => kind == (Verb::Writes, false),
            LoadBanks => kind == (Verb::Reads, true),
            StoreBanks => kind == (Verb::Writes, true),
            Atomics => access.verb == Verb::Updates,
            Branches | Lanes | Phases => false,
        };
        is_of_its_kind && subject.covers_buffer(&access.buffer)
    }
}

fn kind_for(probe: &Probe) -> Option<SubjectKind> {
    use Counter::*;
    let figure = match probe {
        Probe::FirstFinding => return Some(SubjectKind::Accesses),
        Probe::Element { .. } => return Some(SubjectKind::Values),
        Probe::Count { figure, .. } if figure.counts_lanes() => return Some(SubjectKind::Lanes),
        Probe::Count { figure, .. } => figure,
        _ => return None,
    };
    Some(match figure.first_counter()? {
        GlobalLoadSectors | GlobalLoadRequests => SubjectKind::LoadSectors,
        GlobalStoreSectors | GlobalStoreRequests => SubjectKind::StoreSectors,
        LocalLoadConflicts | LocalLoadRequests => SubjectKind::LoadBanks,
        LocalStoreConflicts | LocalStoreRequests => SubjectKind::StoreBanks,
        GlobalLoads => SubjectKind::Loads,
        GlobalAtomics | LocalAtomics => SubjectKind::Atomics,
        DivergentBranches => SubjectKind::Branches,
        Barriers => SubjectKind::Phases,
        _ => return None,
    })
}
