//! What the visitor points at within a kernel's run, and what the simulator says about it.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_findings::{Focus, Inspection, Verb, Visit};
use ndrange_launch::Sizes;
use ndrange_protocol::{Call, Reply};
use ndrange_source::Line;
use ndrange_trace::Provenance;

use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use super::edits::Edits;
use super::outcome::{Outcome, Shared};
use super::workers::Workers;
use crate::ui::browser::timing::{unless, until};

/// What the simulator said about one focus within one run.
pub struct Inspected {
    pub output: Shared<Outcome>,
    pub focus: Focus,
    pub inspection: Inspection,
}

/// The work-items that the chosen element or finding points at.
pub struct MarkedItems {
    pub ids: Vec<Sizes>,
    /// How they are known.
    pub provenance: Provenance,
}

pub struct Inspector {
    current: &'static CurrentExperiment,
    workers: &'static Workers,
    run: &'static CurrentRun,
    edits: &'static Edits,
    /// A buffer's name, and an index.
    pub element: RwSignal<Option<(String, u32)>>,
    /// The finding whose items are marked, unless an element's are.
    pub finding: RwSignal<usize>,
    /// The source line that is lit.
    pub line: RwSignal<Option<Line>>,
    /// Whether the visitor has asked to look into a launch that was too large to check.
    pub simulates_large: RwSignal<bool>,
    /// Whether the chosen element's writer is to be selected, once it is known.
    seeks_writer: StoredValue<bool>,
    last: RwSignal<Option<Shared<Inspected>>>,
    pub is_busy: RwSignal<bool>,
}

impl Inspector {
    pub fn new(
        current: &'static CurrentExperiment,
        workers: &'static Workers,
        run: &'static CurrentRun,
        edits: &'static Edits,
    ) -> Self {
        Self {
            current,
            workers,
            run,
            edits,
            element: RwSignal::new(None),
            finding: RwSignal::new(0),
            line: RwSignal::new(None),
            simulates_large: RwSignal::new(false),
            seeks_writer: StoredValue::new(false),
            last: RwSignal::new(None),
            is_busy: RwSignal::new(false),
        }
    }

    /// The last answer, if it is about the output on screen. Its focus may lag behind for a moment.
    pub fn inspected(&self) -> Option<Shared<Inspected>> {
        self.last.get().filter(|inspected| self.run.output.read().as_ref() == Some(&inspected.output))
    }

    /// Who touched the chosen element, once that is known.
    pub fn element_visits(&self) -> Option<Vec<Visit>> {
        let inspected = self.inspected().filter(|inspected| inspected.focus.element == *self.element.read())?;
        Some(inspected.inspection.of_element.clone())
    }

    /// Chooses an element, and then the work-item that wrote it.
    pub fn trace_back(&self, name: String, index: u32) {
        self.seeks_writer.set_value(true);
        self.element.set(Some((name, index)));
    }

    pub fn marked(&self) -> MarkedItems {
        let Some(output) = self.run.output.get() else {
            return MarkedItems { ids: Vec::new(), provenance: Provenance::Modelled };
        };
        let mut items = Vec::new();
        let mut provenance = Provenance::Modelled;
        if self.element.read().is_some() {
            items = self.element_visits().iter().flatten().map(|visit| visit.item).collect();
        } else {
            let index = self.finding.get();
            if let Some(finding) = output.report.run.findings.get(index)
                && output.shows(index)
            {
                items = finding.items.clone();
                if output.report.unchecked.is_some() && finding.fault.shows_on_gpu() {
                    provenance = output.provenance();
                }
            }
        }
        let mut distinct = Vec::new();
        for item in items.into_iter().map(|id| id.map(u64::from)) {
            if !distinct.contains(&item) {
                distinct.push(item);
            }
        }
        MarkedItems { ids: distinct, provenance }
    }

    fn wanted(&self) -> Option<(Shared<Outcome>, Focus)> {
        let output = self.run.fresh_output()?;
        let element = self.element.get();
        let may_simulate = output.is_small() || self.simulates_large.get() || element.is_some();
        let item = self.run.selected_id()?;
        may_simulate.then_some((output, Focus { item, element }))
    }

    pub fn start(&'static self) {
        Effect::new(move || {
            self.current.openings.track();
            self.element.set(None);
            self.line.set(None);
        });
        Effect::new(move || {
            self.run.output.track();
            self.finding.set(0);
            self.simulates_large.set(false);
            // A large buffer must not outlive its run.
            self.last.set(None);
        });
        spawn_local(async move {
            let asked = StoredValue::new(None);
            loop {
                until(move || self.wanted() != *asked.read_value()).await;
                asked.set_value(untrack(|| self.wanted()));
                let Some((output, focus)) = asked.get_value() else { continue };
                self.is_busy.set(!output.report.has_history);
                let inspection = self.inspect(&output, focus.clone()).await;
                self.is_busy.set(false);
                if let Some(inspection) = inspection {
                    untrack(|| self.take(Inspected { output, focus, inspection }));
                }
            }
        });
    }

    /// `None` if that is not possible, or another run replaces this one first.
    async fn inspect(&'static self, output: &Shared<Outcome>, focus: Focus) -> Option<Inspection> {
        let request = untrack(|| self.run.finished_request())?;
        let shown_launch = output.report.sequence.as_ref().map_or(&*request, |sequence| &sequence.shown);
        let call = Call::Inspect(shown_launch.clone(), focus);
        let inspected = output.clone();
        let is_replaced = until(move || self.run.output.read().as_ref() != Some(&inspected));
        let reply = if output.report.has_history {
            self.workers.runs.call_quietly(call).await
        } else {
            unless(is_replaced, self.workers.inspections.call_quietly(call)).await?
        };
        if let Ok(Reply::Inspected(inspection)) = reply { inspection } else { None }
    }

    fn take(&self, inspected: Inspected) {
        if inspected.focus.element == *self.element.read() && self.seeks_writer.get_value() {
            self.seeks_writer.set_value(false);
            // The selected item stays if it is one of the writers.
            let writes = || inspected.inspection.of_element.iter().filter(|visit| visit.verb != Verb::Reads);
            if let Some(write) = writes().find(|write| write.item == inspected.focus.item).or(writes().next_back()) {
                self.line.set(Some(write.line));
                self.edits.select_id(write.item);
            }
        }
        self.last.set(Some(Shared::new(inspected)));
    }
}
