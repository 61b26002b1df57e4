//! What a run's findings come to, once it is known which of them a guess may have caused.

use ndrange_experiment::{Experiment, Key, Suggestion};
use ndrange_findings::Finding;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::note::{Note, NoteKind};
use crate::report::{Report, Unchecked};
use crate::request::Request;
use crate::sketch::Sketch;

/// A run that is to be diagnosed.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Checked {
    pub request: Request,
    /// It tells which of the request's values are guesses.
    pub experiment: Experiment,
    /// Each with its message, and in a sequence with the index of its launch.
    pub findings: Vec<(Met, usize)>,
}

impl Checked {
    /// `None` if nothing is a guess, or if there is no check to go by.
    pub fn of(request: &Request, experiment: &Experiment, report: &Report) -> Option<Self> {
        let has_guesses = report.has_guesses || experiment.has_guessed_launch() || experiment.has_spelled_out_guesses();
        let has_results = report.has_run() || !report.run.findings.is_empty();
        if !has_guesses || !has_results || report.unchecked == Some(Unchecked::SwitchedOff) {
            return None;
        }
        let with_launch = |index| (Met::in_run(report, index), report.origin(index).map_or(0, |origin| origin.launch));
        Some(Self {
            request: request.clone(),
            // The request has these already.
            experiment: experiment.clone().without(&[Key::Data, Key::Files, Key::CourseZ]),
            findings: (0..report.run.findings.len()).map(with_launch).collect(),
        })
    }
}

/// The gravest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Standing {
    Bug,
    /// A guess may be the cause.
    Question,
    /// The kernel is right only for some sizes or data.
    Condition,
    Clean,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Diagnosis {
    /// It is empty if nothing was guessed, since the findings then speak for themselves.
    pub headline: String,
    /// The gravest come first.
    pub concerns: Vec<Concern>,
    /// A sentence that names what was guessed, and what else was tried.
    pub guesses: String,
    /// Each case that was checked, in a few words. The run itself is the first.
    pub tried: Vec<String>,
    /// The run beside the case that shows the first concern.
    pub figure: Option<Sketch>,
}

/// The findings that have one cause.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Concern {
    pub standing: Standing,
    /// The condition, the question, or what is known of a bug's cause. For a bug it may be empty.
    pub summary: String,
    pub findings: Vec<Met>,
    /// Runs the case that shows it, or takes up the answer that a question proposes.
    pub offer: Option<Suggestion>,
}

/// A finding, and where it was met.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Met {
    pub finding: Finding,
    pub message: String,
    /// Its index among the run's own findings. One that has none was met in the case that its concern offers.
    pub index: Option<usize>,
}

impl Met {
    pub fn in_run(report: &Report, index: usize) -> Self {
        Self { finding: report.run.findings[index].clone(), message: report.explain(index), index: Some(index) }
    }
}

impl Diagnosis {
    /// For a run in which nothing is a guess, so that each finding is a bug.
    pub fn of_given(report: &Report) -> Self {
        Self::with_each(report, Standing::Bug, "")
    }

    /// For a run whose guesses could not be put to the test.
    pub fn unweighed(report: &Report) -> Self {
        Self::with_each(report, Standing::Question, "What are the real sizes? Others could not be tried.")
    }

    fn with_each(report: &Report, standing: Standing, summary: &str) -> Self {
        let mut diagnosis = Self::default();
        for index in 0..report.run.findings.len() {
            diagnosis.add(standing, summary.into(), None, Met::in_run(report, index));
        }
        diagnosis
    }

    /// A finding joins the concern that has its cause, if there is one.
    pub fn add(&mut self, standing: Standing, summary: String, offer: Option<Suggestion>, met: Met) {
        let has_its_cause = |concern: &&mut Concern| {
            let is_alike = |other: &Met| !summary.is_empty() || other.finding.has_cause_of(&met.finding);
            concern.standing == standing && concern.summary == summary && concern.findings.iter().any(is_alike)
        };
        match self.concerns.iter_mut().find(has_its_cause) {
            // Its offer shows only the findings of one case.
            Some(concern) if met.index.is_none() && concern.offer != offer => {}
            Some(concern) => concern.findings.push(met),
            None => self.insert(Concern { standing, summary, findings: vec![met], offer }),
        }
    }

    pub fn insert(&mut self, concern: Concern) {
        self.concerns.insert(self.concerns.partition_point(|other| other.standing <= concern.standing), concern);
    }

    /// The report's notes, without those that a concern tells of better.
    pub fn other_notes<'a>(&self, report: &'a Report) -> impl Iterator<Item = &'a Note> {
        let is_weighed = !self.headline.is_empty();
        let is_told =
            |note: &Note| matches!(note.kind, NoteKind::GuessedLength { .. } | NoteKind::GlobalIdAsGroupId(_));
        report.notes.iter().filter(move |note| !(is_weighed && is_told(note)))
    }

    pub fn standing(&self) -> Standing {
        self.concerns.first().map_or(Standing::Clean, |first| first.standing)
    }

    pub fn count(&self, standing: Standing) -> u32 {
        self.concerns.iter().filter(|concern| concern.standing == standing).count() as u32
    }
}
