//! From a checked run to its diagnosis.

use ndrange_experiment::Experiment;
use ndrange_figures::sketch::{Sizing, sizes_compared};
use ndrange_findings::{Category, Fault, Finding};
use ndrange_launch::Ids;
use ndrange_protocol::{Checked, Concern, Diagnosis, Given, Met, Report, Request, Sketch, Standing};

use super::awkward::Twist;
use super::bench::{Bench, Case, Tried};
use super::cause::Cause;
use super::inquiry::{Inquiry, is_same_fault};
use crate::engine::Engine;
use crate::preparation::prepare_without_buffers;
use crate::running::wrong_id;

impl Engine {
    pub fn diagnosis_of(&mut self, request: &Request, experiment: &Experiment, report: &Report) -> Diagnosis {
        match Checked::of(request, experiment, report) {
            Some(checked) => self.weigh(&checked).unwrap_or_else(|| Diagnosis::unweighed(report)),
            None => Diagnosis::of_given(report),
        }
    }

    /// `None` if the run's request is refused.
    pub fn weigh(&mut self, checked: &Checked) -> Option<Diagnosis> {
        if checked.request.sequence.is_some() {
            return self.weigh_sequence(checked);
        }
        // Only without them does the engine know that the guesses which a link spells out are guesses.
        let mut request = checked.request.clone();
        if checked.experiment.has_spelled_out_guesses() {
            let typed = checked.experiment.typed_arguments();
            let given = Vec::from_iter(typed.into_iter().map(|spec| spec.map_or(Given::Guess, Given::Spec)));
            request.launch.arguments = Ok((!given.is_empty()).then_some(given));
        }
        let build = self.build(&request.source);
        let (report, prepared) = prepare_without_buffers(&request, &build);
        Some(Bench::new(checked, &prepared?, &report).diagnosis())
    }

    /// A sequence is not tried at other sizes. An access past a guessed length is a question, and all else a bug.
    fn weigh_sequence(&mut self, checked: &Checked) -> Option<Diagnosis> {
        let (schedule, _) = self.schedule(&checked.request).ok()?;
        let mut diagnosis = Diagnosis::default();
        for (met, launch) in &checked.findings {
            let mut question = None;
            if let Fault::OutOfBounds { buffer, index: 0.., .. } = &met.finding.fault
                && let Some(stage) = schedule.stages.iter().find(|stage| stage.launch == *launch)
                && let Some(index) = stage.parameters.iter().position(|parameter| *parameter.name == **buffer)
                && let Some(named) = schedule.named[*launch][index].map(|named| &schedule.buffers.list[named])
                && named.may_grow
            {
                question = Some(super::wording::how_long(&named.name));
            }
            let standing = if question.is_some() { Standing::Question } else { Standing::Bug };
            diagnosis.add(standing, question.unwrap_or_default(), None, met.clone());
        }
        Some(diagnosis)
    }
}

impl Bench<'_> {
    fn diagnosis(&self) -> Diagnosis {
        let mut diagnosis = Diagnosis { tried: vec![self.size_label(&self.run)], ..Diagnosis::default() };
        let mut known = Vec::from_iter(self.checked.findings.iter().map(|(met, _)| met.finding.clone()));
        if !known.is_empty() {
            let suspects = suspects_in(&known);
            let tried = self.check(self.run.clone(), &suspects);
            let causes = causes_of(&known, &Inquiry::new(self, &self.run, tried.as_ref(), suspects));
            for ((met, _), cause) in self.checked.findings.iter().zip(causes) {
                diagnosis.add(cause.standing(), self.summary(&cause, &self.run), self.answer(&cause), met.clone());
            }
        }
        if let Some(note) = wrong_id(self.prepared) {
            let summary = note.message(self.report.language);
            diagnosis.insert(Concern { standing: Standing::Condition, summary, findings: Vec::new(), offer: None });
        }

        // Other cases would only repeat a bug, or build on a guess that is in doubt.
        let is_settled = diagnosis.concerns.iter().any(|concern| concern.standing != Standing::Condition);
        let mut shown: Option<(Standing, Twist, Tried)> = None;
        for (twist, case) in if is_settled { Vec::new() } else { self.awkward_cases() } {
            let Some(tried) = self.check(case, &[]).filter(|tried| tried.has_ended) else { continue };
            diagnosis.tried.push(self.label(twist, &tried.case));
            let Some(standing) = self.add_new_findings(&mut diagnosis, twist, &tried, &mut known) else { continue };
            if shown.as_ref().is_none_or(|(gravest, ..)| standing < *gravest) {
                shown = Some((standing, twist, tried));
            }
        }
        let is_first_elsewhere =
            diagnosis.concerns.first().and_then(|first| first.findings.first()).is_some_and(|met| met.index.is_none());
        let shown = shown.filter(|_| is_first_elsewhere).map(|(_, twist, tried)| (twist, tried));
        diagnosis.headline = self.headline(&diagnosis, shown.as_ref().map(|(twist, tried)| (*twist, &tried.case)));
        diagnosis.guesses = self.guesses(&diagnosis.tried[1..]);
        diagnosis.figure = shown.and_then(|(twist, tried)| self.figure(twist, &tried, &diagnosis.concerns[0]));
        diagnosis
    }

    /// Gives the gravest standing among those that it adds.
    fn add_new_findings(
        &self,
        diagnosis: &mut Diagnosis,
        twist: Twist,
        tried: &Tried,
        known: &mut Vec<Finding>,
    ) -> Option<Standing> {
        let is_new =
            |finding: &&Finding| twist.tests_for(finding) && !known.iter().any(|old| is_same_fault(old, finding));
        let findings = Vec::from_iter(tried.findings.iter().filter(is_new).cloned());
        let causes = causes_of(&findings, &Inquiry::new(self, &tried.case, Some(tried), suspects_in(&findings)));
        let mut gravest = None;
        for (finding, cause) in findings.into_iter().zip(causes) {
            let standing = cause.standing();
            // The doubt would be about a guess that the visitor has never seen.
            if standing == Standing::Question {
                continue;
            }
            let terms = self.report.language.terms();
            let message = if tried.is_whole { Finding::message } else { Finding::message_for_a_part };
            let message = message(&finding, terms, &self.report.headers, self.dim());
            let offer = self.offer(format!("Run it {}", self.phrase(twist, &tried.case)), &tried.case);
            known.push(finding.clone());
            diagnosis.add(
                standing,
                self.summary(&cause, &tried.case),
                Some(offer),
                Met { finding, message, index: None },
            );
            gravest = gravest.into_iter().chain([standing]).min();
        }
        gravest
    }

    fn figure(&self, twist: Twist, tried: &Tried, concern: &Concern) -> Option<Sketch> {
        let has_item_for_each = (0..self.dim()).all(|axis| self.uses().span(axis).is_none());
        if !matches!(twist, Twist::Ragged | Twist::UnequalSides)
            || !has_item_for_each
            || self.run.range.offset != [0; 3]
        {
            return None;
        }
        let findings = Vec::from_iter(concern.findings.iter().map(|met| met.finding.clone()));
        let sizing = |case: &Case, at_fault| Sizing { sizes: case.shape.sizes, extent: self.covered(case), at_fault };
        let at_fault = Vec::from_iter(findings.iter().flat_map(|finding| finding.items.iter().copied()));
        let cases = [sizing(&self.run, Vec::new()), sizing(&tried.case, at_fault)];
        let is_listed_whole = findings.iter().all(Finding::names_all_its_items);
        sizes_compared(&cases, &tried.case.shape.group[..self.dim()], is_listed_whole, self.report.language.terms())
    }
}

impl Twist {
    /// Data and counts that are ours alone say nothing of how long a buffer should be.
    fn tests_for(self, finding: &Finding) -> bool {
        let category = finding.fault.category();
        match self {
            Self::MoreTurns => matches!(&finding.fault, Fault::Race(race) if race.in_local_memory && !race.same_value),
            Self::RandomData => matches!(category, Category::Race | Category::BarrierDivergence),
            _ => true,
        }
    }
}

fn suspects_in(findings: &[Finding]) -> Vec<Ids> {
    findings.iter().flat_map(|finding| finding.items.iter().take(2).copied()).collect()
}

/// The findings come with causes before their effects.
fn causes_of(findings: &[Finding], inquiry: &Inquiry) -> Vec<Cause> {
    let mut causes: Vec<Cause> = Vec::new();
    for finding in findings {
        let earlier = findings.iter().zip(&causes);
        let shared = earlier.clone().find(|(earlier, cause)| {
            earlier.has_cause_of(finding) && !matches!(cause, Cause::Length(..) | Cause::NeedsOneMore(_))
        });
        let mut cause = shared.map_or_else(|| inquiry.cause_of(finding), |(_, cause)| cause.clone());
        // A stray access reads 0 or writes nothing, and any fault may follow from that.
        let excuse = earlier.clone().find(|(earlier, cause)| {
            earlier.fault.category() == Category::OutOfBounds && cause.standing() != Standing::Bug
        });
        if let Some((_, excuse)) = excuse.filter(|_| cause == Cause::Certain && !inquiry.is_never_meant(finding)) {
            cause = excuse.clone();
        }
        causes.push(cause);
    }
    causes
}
