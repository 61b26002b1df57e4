//! Who touched what, in words: the chosen element's work-items, and the selected item's elements.

use leptos::prelude::*;
use ndrange_findings::{List, Verb, Visit};
use ndrange_source::Line;
use ndrange_text::{capitalised, grouped, point};
use ndrange_trace::Provenance;

use crate::ui::state::{Inspected, Store, store};
use crate::ui::widgets::{Button, Mark};

const MOST_NAMED: usize = 6;

/// The children are buttons to offer once an element is chosen.
#[component]
pub fn Accesses(#[prop(optional)] children: Option<ChildrenFn>) -> impl IntoView {
    let Store { run, inspector, .. } = *store();
    let is_chosen = move || inspector.element.read().is_some();
    let of_element = move || {
        let element_visits = inspector.element_visits();
        let inspected = inspector.inspected()?;
        if element_visits.is_some() && is_chosen() { of_element(&inspected) } else { None }
    };
    let hint = move || {
        let has_buffers = run.output.get().is_some_and(|output| !output.buffers.is_empty());
        if inspector.is_busy.get() && is_chosen() {
            Some("Simulating…")
        } else if has_buffers && !is_chosen() {
            Some("Choose an element to see who wrote it, and what they read.")
        } else {
            None
        }
    };
    view! {
        <div class="touches" role="status" aria-label="Who touched what">
            <p class="faint">{hint}</p>
            <p>{of_element}</p>
            <p>{move || inspector.inspected().map(|inspected| by_item(&inspected))}</p>
            <Show when=is_chosen>
                <div class="toolbar">
                    {children.as_ref().map(|children| children())}
                    <Button class="link" on_press=move || inspector.element.set(None)>"Clear the choice"</Button>
                </div>
            </Show>
        </div>
    }
}

/// Sorts visits into kinds, in the order of their first appearance, and names each visit once within its kind.
fn kinds(
    visits: &[Visit],
    kind_of: fn(&Visit) -> (Verb, Line),
    name_of: &dyn Fn(&Visit) -> String,
) -> Vec<Vec<(String, Visit)>> {
    let mut kinds = Vec::<Vec<(String, Visit)>>::new();
    let mut seen = std::collections::BTreeSet::new();
    for visit in visits {
        let index = kinds.iter().position(|kind| kind_of(&kind[0].1) == kind_of(visit)).unwrap_or(kinds.len());
        if index == kinds.len() {
            kinds.push(Vec::new());
        }
        if seen.insert(format!("{index} {}", name_of(visit))) {
            kinds[index].push((name_of(visit), *visit));
        }
    }
    kinds
}

#[component]
fn Clause(words: String, named: Vec<(String, Visit)>, on_choose: Callback<Visit>) -> impl IntoView {
    let more = (named.len() > MOST_NAMED).then(|| format!(" and {} more", grouped((named.len() - MOST_NAMED) as u32)));
    let link = move |(index, (name, visit)): (usize, (String, Visit))| {
        view! {
            {(index > 0).then_some(", ")}
            <Button class="link" on_press=move || on_choose.run(visit)>{name}</Button>
        }
    };
    view! { {words} {named.into_iter().take(MOST_NAMED).enumerate().map(link).collect_view()} {more} }
}

fn of_element(Inspected { output, focus, inspection }: &Inspected) -> Option<impl IntoView + use<>> {
    let Store { current, edits, .. } = *store();
    let (name, index) = focus.element.as_ref()?;
    let terms = output.report.language.terms();
    let on_choose = Callback::new(move |visit: Visit| edits.select_id(visit.item));
    let kinds = kinds(&inspection.of_element, |visit| (visit.verb, visit.line), &|visit| output.id_text(visit.item));
    let end = if kinds.is_empty() {
        format!(" is touched by no {}.", terms.item)
    } else if inspection.cut.contains(&List::OfElement) {
        ", and more after that.".into()
    } else if inspection.depends_on_order && !(output.report.has_history && output.report.not_on_gpu.is_some()) {
        ", in one order that the atomics allow. The run may have had another.".into()
    } else {
        ".".into()
    };
    let clause = |(nth, named): (usize, Vec<(String, Visit)>)| {
        let Visit { verb, line, .. } = named[0].1;
        let line = current.line_name(line);
        let start = if nth > 0 { ";" } else { " is" };
        let done = match verb {
            Verb::Reads => "read",
            Verb::Writes => "written",
            Verb::Updates => "updated atomically",
        };
        let words =
            format!("{start} {done} on line {line} by {}{} ", terms.item, if named.len() > 1 { "s" } else { "" });
        view! { <Clause words named on_choose /> }
    };
    let value = output.buffer(name).map(|buffer| buffer.after.element_text(*index)).filter(|text| !text.is_empty());
    // The pictures go by a buffer's name in its sequence, which need not be that of the parameter that takes it.
    let shared = output.results().iter().find(|buffer| buffer.passed_as == *name).map_or(name, |buffer| &buffer.name);
    let about = value.map(|value| match &output.report.sequence {
        None => format!(", which ends as {value},"),
        Some(_) if shared == name => format!(", which this launch leaves as {value},"),
        Some(_) => format!(", which this launch calls {name}[{index}] and leaves as {value},"),
    });
    Some(view! {
        <b class="code">{format!("{shared}[{index}]")}</b>
        {about}
        {kinds.into_iter().take(MOST_NAMED).enumerate().map(clause).collect_view()}
        {end}
    })
}

fn by_item(Inspected { output, focus, inspection }: &Inspected) -> impl IntoView + use<> {
    let inspector = store().inspector;
    let terms = output.report.language.terms();
    let names = Vec::from_iter(inspection.regions.iter().map(|region| region.name.clone()));
    let kinds = kinds(&inspection.by_item, |visit| (visit.verb, Line::PRELUDE), &|visit| {
        format!("{}[{}]", names[visit.region], visit.index)
    });
    let on_choose = Callback::new(move |visit: Visit| {
        inspector.element.set(Some((names[visit.region].clone(), visit.index)));
        inspector.line.set(Some(visit.line));
    });
    let end = if kinds.is_empty() {
        format!(" reads and writes nothing within a buffer or {}. ", terms.local_memory)
    } else if inspection.cut.contains(&List::ByItem) {
        ", and goes on. ".into()
    } else {
        ". ".into()
    };
    let clause = |(nth, named): (usize, Vec<(String, Visit)>)| {
        let words = format!("{} {} ", if nth > 0 { ";" } else { "" }, named[0].1.verb.word());
        view! { <Clause words named on_choose /> }
    };
    let group = output.report.range.as_ref().and_then(|range| {
        let (enqueue, within) = range.locate(range.position_of_id(focus.item.map(u64::from))?)?;
        Some(point(&range.parts[enqueue].item(within).group[..range.dim()]))
    });
    view! {
        {format!("{} ", capitalised(terms.item))}
        <b class="global">{output.id_text(focus.item)}</b>
        {format!(" of {} ", terms.group)}
        <b class="group">{group}</b>
        {kinds.into_iter().enumerate().map(clause).collect_view()}
        {end} <Mark provenance=Provenance::Modelled />
    }
}
