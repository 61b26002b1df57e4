//! Steps the selected item by line, or its group from barrier to barrier, through a recorded simulation.

use leptos::prelude::*;
use ndrange_figures::explain::Phrase;
use ndrange_figures::output::{Diagram, variables_in_phase, visits_in_phase};
use ndrange_findings::{Flow, Inspection, List, Moment, Stop, Verb, Visit};
use ndrange_source::Line;
use ndrange_text::{Terms, capitalised, joined};
use ndrange_trace::Provenance;

use super::accesses::Accesses;
use super::diagram::MemoryDiagram;
use super::item_field::ItemField;
use crate::ui::state::{Inspected, Shared, Store, store};
use crate::ui::widgets::{Button, Mark, Segmented, Slider, Words};

/// A sentence names so many elements, and counts the rest.
const MOST_LISTED: usize = 3;

/// Where the stepper stands.
#[derive(Clone, PartialEq)]
struct Position {
    inspected: Shared<Inspected>,
    by_line: bool,
    /// The moments that it can stop at, and which of them it is at.
    stops: Vec<usize>,
    index: usize,
}

impl Position {
    fn moment(&self) -> usize {
        self.stops[self.index]
    }

    fn now(&self) -> &Moment {
        &self.inspected.inspection.moments[self.moment()]
    }

    fn barriers_passed(&self) -> u32 {
        self.inspected.inspection.moments[..self.moment()].iter().filter(|moment| moment.stop != Stop::Line).count()
            as u32
    }

    /// The group's writes since the last barrier.
    fn flows(&self) -> impl Iterator<Item = &Flow> {
        let barriers = self.barriers_passed();
        self.inspected.inspection.flows.iter().filter(move |flow| flow.write.barriers == barriers)
    }

    fn line(&self) -> Option<Line> {
        let write = self.flows().find(|flow| flow.item == self.inspected.focus.item).or_else(|| self.flows().next());
        if let Some(write) = write
            && !self.by_line
        {
            return Some(write.line);
        }
        (self.now().stop != Stop::End).then(|| self.now().line)
    }

    fn sentence(&self) -> String {
        let Inspected { output, focus, inspection } = &*self.inspected;
        let &Moment { line, stop, .. } = self.now();
        let line = output.report.headers.name(line);
        let Terms { item: noun, group, .. } = output.report.language.terms();
        let item = format!("{} «global:{}»", capitalised(noun), output.id_text(focus.item));
        let wait = format!("waits for its {group} at barrier {}, on line {line}", self.barriers_passed() + 1);
        if self.by_line {
            return match stop {
                Stop::Line => format!("{item} is about to run line {line}."),
                Stop::Barrier => format!("{item} {wait}."),
                Stop::End => format!("{item} and the rest of its {group} have finished."),
            };
        }
        let visits = visits_in_phase(inspection, self.barriers_passed() as usize);
        let reads = listed(inspection, visits, Verb::Writes);
        let writes = listed(inspection, visits, Verb::Reads);
        let accesses = match (reads.is_empty(), writes.is_empty()) {
            (true, true) => "reads and writes nothing here".into(),
            (true, false) => format!("writes {writes}"),
            (false, true) => format!("reads {reads}"),
            (false, false) => format!("reads {reads}, and writes {writes}"),
        };
        format!("{item} {accesses}. Then it {}.", if stop == Stop::End { "finishes" } else { &wait })
    }

    /// Each with whether it has just changed. Between barriers they are those with which the accesses were made.
    fn variables(&self) -> Vec<(String, bool)> {
        let inspection = &self.inspected.inspection;
        let index = self.index;
        let at = |index: usize| {
            if self.by_line { &inspection.moments[index].variables[..] } else { variables_in_phase(inspection, index) }
        };
        let is_new = |variable| index > 0 && !at(index - 1).contains(variable);
        at(index).iter().map(|variable| (format!("{} = {}", variable.0, variable.1), is_new(variable))).collect()
    }
}

/// Names the elements of all visits but those with one verb. So an atomic counts as a read and as a write.
fn listed(inspection: &Inspection, visits: &[Visit], left_out: Verb) -> String {
    let mut elements =
        Vec::from_iter(visits.iter().filter(|visit| visit.verb != left_out).map(|visit| (visit.region, visit.index)));
    elements.dedup();
    let names = elements
        .iter()
        .take(MOST_LISTED)
        .map(|(region, index)| format!("«code:{}[{index}]»", inspection.regions[*region].name));
    match elements.len() {
        ..=2 => joined(names, " and "),
        3..=MOST_LISTED => joined(names, ", "),
        count => format!("{} and {} more", joined(names, ", "), count - MOST_LISTED),
    }
}

#[component]
pub fn Stepper() -> impl IntoView {
    let Store { run, inspector, .. } = *store();
    let wants_lines = RwSignal::new(None::<bool>);
    let wanted = RwSignal::new(0);
    Effect::new(move || {
        run.output.track();
        wanted.set(0);
    });
    let position = Memo::new(move |_| {
        let inspected = inspector.inspected()?;
        let moments = &inspected.inspection.moments;
        let by_line = wants_lines.get().unwrap_or_else(|| moments.iter().all(|moment| moment.stop != Stop::Barrier));
        let stops = Vec::from_iter((0..moments.len()).filter(|&index| by_line || moments[index].stop != Stop::Line));
        let index = stops.partition_point(|&stop| stop < wanted.get()).min(stops.len().checked_sub(1)?);
        Some(Position { inspected, by_line, stops, index })
    });
    Effect::new(move || {
        if let Some(position) = position.get() {
            inspector.line.set(position.line());
        }
    });
    let step = move || position.get().map_or(0, |position| position.index as u32);
    let last = move || position.get().map_or(0, |position| position.stops.len() as u32 - 1);
    let go = move |to: u32| {
        if let Some(moment) = position.get().and_then(|position| position.stops.get(to as usize).copied()) {
            wanted.set(moment);
        }
    };
    view! {
        <Show when=move || position.read().is_some()>
            <div class="toolbar">
                <Button label="Previous step" unavailable=move || step() == 0 on_press=move || go(step() - 1)>
                    "‹"
                </Button>
                <Button
                    class="primary"
                    label="Next step"
                    unavailable=move || step() == last()
                    on_press=move || go(step() + 1)
                >
                    "Next ›"
                </Button>
                <Slider label="Step" last value=step on_slide=go />
                <Segmented
                    label="Size of a step"
                    options=["Line by line", "Barrier to barrier"]
                    chosen=move || usize::from(position.get().is_some_and(|position| !position.by_line))
                    on_choose=move |step: usize| wants_lines.set(Some(step == 0))
                />
            </div>
            <div class="step-line">
                <p class="narration" role="status" aria-label="This step">
                    {move || position.get().map(|position| view! { <Words phrase=Phrase::new(position.sentence()) /> })}
                </p>
                <ItemField />
            </div>
            {move || position.get().map(|position| view! { <Memory position /> })}
            <Show when=move || inspector.element.read().is_some()>
                <Accesses />
            </Show>
        </Show>
    }
}

#[component]
fn Memory(position: Position) -> impl IntoView {
    let Inspected { output, focus, inspection } = &*position.inspected;
    let diagram = Diagram::new(inspection, &output.buffers, focus.item, position.moment());
    let partial = diagram.is_partial.then_some(" There is too much to draw, so some elements or arrows are left out.");
    let is_cut = inspection.cut.iter().any(|list| *list != List::OfElement);
    let variable = |(text, is_new): (String, bool)| {
        view! { <span class=if is_new { "variable new" } else { "variable" }>{text}</span> " " }
    };
    let cut =
        is_cut.then_some("This run is too long to keep whole, so its later steps are incomplete. Try a smaller one.");
    view! {
        <p class="variables code" role="group" aria-label="Variables">
            {position.variables().into_iter().map(variable).collect_view()}
        </p>
        <MemoryDiagram diagram />
        <p class="faint caveat">
            "Lines run from what an item read to what it then wrote. A question mark is a value that was never set. \
             The simulator runs items one after another, and a GPU need not."
            {partial} " " <Mark provenance=Provenance::Modelled />
        </p>
        <p class="wrong">{cut}</p>
    }
}
