//! The form for a kernel's arguments. One that has not been touched stays a guess, and follows the launch.

use leptos::prelude::*;
use ndrange_experiment::{Parameter, ParameterKind, Spec, Status, describe, numbers_of};
use ndrange_values::StructMember;
use serde_json::Value;
use web_sys::DragEvent;

use super::argument::Argument;
use super::contents::BufferFields;
use super::images::{ImageFields, SamplerFields};
use super::number_fields::{CountField, NumbersField};
use crate::ui::browser::files::listed;
use crate::ui::state::{Outcome, Shared, Slot, Store, store};
use crate::ui::widgets::{Button, Select, place_in};

#[component]
pub fn Arguments() -> impl IntoView {
    let store = store();
    let Store { current, run, data_files, .. } = *store;
    // Through a typing mistake the last form stays, but not into another kernel, nor after a run that was cancelled.
    let basis = Memo::new(move |last: Option<&(u32, Option<Shared<Outcome>>)>| {
        let opening = current.openings.get();
        let outcome = run.outcome.get().filter(|_| current.experiment.read().has_source());
        let has_form = |outcome: &Shared<Outcome>| !outcome.report.specs.is_empty() || outcome.report.has_run();
        match (outcome, last) {
            (Some(outcome), _) if has_form(&outcome) => (opening, Some(outcome)),
            (Some(outcome), Some(last)) if last.0 == opening && outcome.report.verdict.status != Status::Stopped => {
                last.clone()
            }
            _ => (opening, None),
        }
    });
    let parameters = move || basis.get().1.map(|outcome| outcome.report.parameters.clone()).unwrap_or_default();
    let row = move |(place, count, parameter): (usize, usize, Parameter)| {
        let report = move || basis.get().1.map(|outcome| outcome.report.clone());
        let slot = Memo::new(move |last: Option<&Slot>| {
            let now = report().map(|report| Slot::of(&current.experiment.read(), &report, place));
            // A refusal does not say which buffer a guess is joined to.
            let is_refused =
                report().is_some_and(|report| !report.has_run()) && current.experiment.read().is_sequence();
            last.cloned()
                .filter(|_| is_refused && !matches!(now, Some(Slot::Shared(_))))
                .or(now)
                .unwrap_or(Slot::Argument(place, count))
        });
        let typed = Memo::new(move |_| slot.read().typed(&current.experiment.read()));
        let ran =
            Signal::derive(move || report().and_then(|report| report.specs.get(place).cloned()).unwrap_or_default());
        view! { <ArgumentRow argument=Argument { store, slot: slot.into(), typed: typed.into(), ran } own=Slot::Argument(place, count) parameter /> }
    };
    let rows = move || {
        let count = parameters().len();
        parameters().into_iter().enumerate().map(move |(place, parameter)| (place, count, parameter))
    };
    view! {
        <div class="arguments" role="group" aria-label="Arguments">
            <For each=rows key=|(place, count, parameter)| format!("{place} {count} {} {}", parameter.declared, parameter.name) children=row />
        </div>
        <p role="status" aria-label="Data" class=move || if matches!(data_files.news.get(), Some(Err(_))) { "wrong" } else { "faint" }>
            {move || data_files.news.get().map(|news| news.unwrap_or_else(|cause| cause))}
        </p>
    }
}

#[component]
fn ArgumentRow(
    argument: Argument,
    /// Its place among its launch's own arguments.
    own: Slot,
    parameter: Parameter,
) -> impl IntoView {
    let is_open = RwSignal::new(false);
    let Store { current, edits, data_files, .. } = *store();
    let own = StoredValue::new(own);
    let name = parameter.name.clone();
    let declared = parameter.declared.clone();
    let parameter = StoredValue::new(parameter);
    let guess_again = move || {
        argument.set_data_aside(&parameter.read_value().name);
        edits.set_argument(&argument.slot.get(), None);
    };
    let shared_name = move || if let Slot::Shared(name) = argument.slot.get() { Some(name) } else { None };
    let on_drop = move |event: DragEvent| {
        let file = listed(event.data_transfer().and_then(|data| data.files())).into_iter().next();
        if let Some(file) = file.filter(|_| parameter.read_value().has_contents()) {
            event.prevent_default();
            event.stop_propagation();
            data_files.give_file(argument.target(parameter.get_value()), file);
        }
    };
    let is_plain_value =
        parameter.with_value(|parameter| parameter.kind == ParameterKind::Value && !parameter.is_struct);
    let summary = if is_plain_value {
        let (are_whole, is_single) =
            parameter.with_value(|parameter| (!parameter.scalar.is_float(), parameter.lanes == 1));
        let on_values = move |mut numbers: Vec<Value>| {
            argument.set(Spec::Value(if numbers.len() == 1 { numbers.remove(0) } else { numbers.into() }));
        };
        let values = move || Vec::from_iter(argument.spec().value().cloned());
        view! { <NumbersField class="quiet" label=format!("Value of {name}") are_whole is_single values on_values /> }
            .into_any()
    } else {
        view! {
            <Button class="quiet drops" pressed=is_open on_press=move || is_open.set(!is_open.get())>
                <span class="unseen">{format!("Change {}: ", parameter.read_value().name)}</span>
                {move || shared_name().filter(|shared| *shared != parameter.read_value().name).map(|shared| format!("{shared}: "))}
                {move || describe(&parameter.read_value(), &argument.spec(), current.language().terms())}
            </Button>
        }
        .into_any()
    };
    let has_contents = move || !matches!(argument.spec(), Spec::Value(_));
    let label = format!("Guess {name} again");
    view! {
        <div class="argument" on:drop=on_drop>
            <b class="code" title=declared>{name}</b>
            {summary}
            <span class="faint origin">
                {move || argument.origin()}
                <Show when=move || argument.typed.read().is_some()>
                    <Button class="link" label=label.clone() on_press=guess_again>"Guess"</Button>
                </Show>
            </span>
            <Show when=move || is_open.get()>
                <div class="toolbar">
                    {move || shared_name().map(|name| view! { <SharedChoice name own=own.get_value() parameter=parameter.read_value().name.clone() /> })}
                    <MemberFields argument parameter=parameter.get_value() />
                    <Show when=has_contents><MemoryFields argument parameter=parameter.get_value() /></Show>
                </div>
            </Show>
        </div>
    }
}

/// Which of a sequence's buffers a parameter takes.
#[component]
fn SharedChoice(name: String, own: Slot, parameter: String) -> impl IntoView {
    let Store { run, edits, .. } = *store();
    let names = Vec::from_iter(
        run.output.get_untracked().iter().flat_map(|output| output.results()).map(|buffer| buffer.name.clone()),
    );
    let unused =
        (2..).map(|number| format!("{parameter}{number}")).find(|name| !names.contains(name)).unwrap_or_default();
    let chosen = place_in(&names, &name);
    let options = Vec::from_iter(names.iter().map(|name| format!("The buffer {name}")).chain(["A new buffer".into()]));
    let on_choose = move |place: usize| {
        let name = names.get(place).unwrap_or(&unused);
        edits.change(true, |experiment| {
            if place == names.len() {
                experiment.set_buffer(name, None);
            }
            own.set(experiment, Some(Spec::Shared(name.clone())));
        });
    };
    view! { <Select label=format!("Buffer for {parameter}") options chosen on_choose /> }
}

/// For a struct of WGSL.
#[component]
fn MemberFields(argument: Argument, parameter: Parameter) -> impl IntoView {
    let members = parameter.resource.into_iter().flat_map(|shape| shape.members);
    let members = members.filter(|_| parameter.is_struct || untrack(|| argument.spec().value().is_some()));
    let field = |StructMember { name, scalar, .. }| {
        let label = format!("Value of {}.{name}", parameter.name).trim_end_matches('.').to_owned();
        let name = StoredValue::new(name);
        let values = move || numbers_of(argument.spec().value().unwrap_or(&Value::Null), &name.read_value());
        let on_values = move |numbers| argument.set_member(&name.read_value(), numbers);
        view! {
            <label class="setting">
                <span class="code">{name.get_value()}</span>
                <NumbersField class="short" label are_whole=!scalar.is_float() values on_values />
            </label>
        }
    };
    members.map(field).collect_view()
}

#[component]
fn MemoryFields(argument: Argument, parameter: Parameter) -> impl IntoView {
    let label = format!("Bytes of {}", parameter.name);
    match parameter.kind {
        ParameterKind::Image => return view! { <ImageFields argument parameter /> }.into_any(),
        ParameterKind::Sampler => return view! { <SamplerFields argument parameter /> }.into_any(),
        _ => {}
    }
    if parameter.kind == ParameterKind::Local {
        let on_count = move |bytes: u64| argument.set(Spec::Local(bytes as u32));
        let count = move || if let Spec::Local(bytes) = argument.spec() { u64::from(bytes) } else { 0 };
        return view! { "Bytes" <CountField label count on_count /> }.into_any();
    }
    if untrack(|| argument.spec().bytes().is_none()) {
        return view! { <BufferFields argument parameter /> }.into_any();
    }
    let is_unreadable = RwSignal::new(false);
    let on_values = move |numbers: Vec<Value>| {
        let bytes: Option<Vec<u8>> = numbers.iter().map(|number| number.as_u64()?.try_into().ok()).collect();
        is_unreadable.set(bytes.map(|bytes| argument.set(Spec::Bytes(bytes))).is_none());
    };
    view! {
        "Bytes"
        <NumbersField label are_whole=true values=move || Vec::from_iter(argument.spec().bytes().unwrap_or_default().iter().copied().map(Value::from)) on_values />
        <span class="wrong" role="alert">{move || is_unreadable.get().then_some("A byte is a whole number from 0 to 255.")}</span>
    }
    .into_any()
}
