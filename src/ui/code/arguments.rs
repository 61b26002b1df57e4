//! The form for a kernel's arguments. One that has not been touched stays a guess, and follows the launch.

use leptos::html;
use leptos::prelude::*;
use ndrange_experiment::{Parameter, ParameterKind, ReadChoice, Spec, Status, describe, numbers_of};
use ndrange_values::StructMember;
use serde_json::Value;
use web_sys::DragEvent;

use super::argument::Argument;
use super::contents::BufferFields;
use super::images::{ImageFields, SamplerFields};
use super::number_fields::{CountField, NumbersField};
use crate::ui::browser::dom::reveal;
use crate::ui::browser::files::listed;
use crate::ui::state::{CurrentExperiment, CurrentRun, Outcome, Shared, Slot, Store, store};
use crate::ui::widgets::{Button, Select, index_in};

/// The report that the form is made from.
#[derive(Clone, PartialEq)]
struct Basis {
    opening: u32,
    outcome: Option<Shared<Outcome>>,
}

/// A parameter, with its index and the number of all.
struct Row {
    index: usize,
    count: usize,
    parameter: Parameter,
}

#[component]
pub fn Arguments() -> impl IntoView {
    let store = store();
    let Store { current, run, .. } = *store;
    let basis = Memo::new(move |last: Option<&Basis>| next_basis(current, run, last));
    let report = move || basis.get().outcome.map(|outcome| outcome.report.clone());
    let row = move |Row { index, count, parameter }| {
        let launch_slot = Slot::Argument { index, count };
        let slot = Memo::new(move |last: Option<&Slot>| {
            let Some(report) = report() else { return Slot::Argument { index, count } };
            let slot = Slot::of(&current.experiment.read(), &report, index);
            // A refusal does not say which buffer a guess is joined to.
            let is_refused = !report.has_run() && current.experiment.read().is_sequence();
            match last {
                Some(last) if is_refused && !matches!(slot, Slot::Shared(_)) => last.clone(),
                _ => slot,
            }
        });
        let typed = Memo::new(move |_| slot.read().typed(&current.experiment.read()));
        let ran =
            Signal::derive(move || report().and_then(|report| report.specs.get(index).cloned()).unwrap_or_default());
        let is_from_host_code =
            Signal::derive(move || report().is_some_and(|report| report.is_from_host_code.get(index) == Some(&true)));
        let argument = Argument { store, slot: slot.into(), typed: typed.into(), ran, is_from_host_code };
        view! { <ArgumentRow argument launch_slot parameter /> }
    };
    let rows = move || {
        let parameters = report().map(|report| report.parameters.clone()).unwrap_or_default();
        let count = parameters.len();
        parameters.into_iter().enumerate().map(move |(index, parameter)| Row { index, count, parameter })
    };
    let key =
        |Row { index, count, parameter }: &Row| format!("{index} {count} {} {}", parameter.declared, parameter.name);
    view! {
        <div class="arguments" role="group" aria-label="Arguments">
            <For each=rows key children=row />
        </div>
        <FileNews />
    }
}

/// What became of the last file, with the other ways to read it.
#[component]
fn FileNews() -> impl IntoView {
    let data_files = store().data_files;
    let message = move || data_files.news.get().map(|news| news.unwrap_or_else(|cause| cause)).unwrap_or_default();
    let is_refusal = move || matches!(*data_files.news.read(), Some(Err(_)));
    // A refusal that offers a way on is a question, and no mistake.
    let class = move || match (is_refusal(), message().offers.is_empty()) {
        (true, true) => "wrong",
        (true, false) => "",
        (false, _) => "faint",
    };
    let offer = move |(label, choice): (String, ReadChoice)| {
        view! { " " <Button on_press=move || data_files.take_offer(choice)>{label}</Button> }
    };
    let has_typed_sizes = move || data_files.unfollowed.read().is_some() && data_files.news.read().is_some();
    let element = NodeRef::<html::P>::new();
    // On a long form, a refusal or a question would lie out of sight.
    Effect::new(move || {
        if (is_refusal() || has_typed_sizes() || !message().offers.is_empty())
            && let Some(element) = element.get_untracked()
        {
            request_animation_frame(move || reveal(&element, "main, .inputs", None));
        }
    });
    view! {
        <p role="status" aria-label="Data" class=class node_ref=element>
            {move || message().text}
            {move || message().offers.into_iter().map(offer).collect_view()}
            <Show when=has_typed_sizes>
                " The sizes that you typed stay. "
                <Button on_press=move || data_files.fit_sizes_to_file()>"Fit them to the file"</Button>
            </Show>
        </p>
    }
}

/// Through a typing mistake the last form stays, but not into another kernel, nor after a run that was cancelled.
fn next_basis(current: &CurrentExperiment, run: &CurrentRun, last: Option<&Basis>) -> Basis {
    let opening = current.openings.get();
    let Some(outcome) = run.outcome_of_source() else { return Basis { opening, outcome: None } };
    if !outcome.report.specs.is_empty() || outcome.report.has_run() {
        return Basis { opening, outcome: Some(outcome) };
    }
    match last {
        Some(last) if last.opening == opening && outcome.report.verdict.status != Status::Stopped => last.clone(),
        _ => Basis { opening, outcome: None },
    }
}

#[component]
fn ArgumentRow(
    argument: Argument,
    /// Its entry among its launch's arguments, even if it takes a shared buffer.
    launch_slot: Slot,
    parameter: Parameter,
) -> impl IntoView {
    let is_open = RwSignal::new(false);
    let Store { current, edits, data_files, .. } = *store();
    let launch_slot = StoredValue::new(launch_slot);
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
        if let Some(file) = file
            && parameter.read_value().has_contents()
        {
            event.prevent_default();
            event.stop_propagation();
            data_files.give_file(argument.target(parameter.get_value()), file);
        }
    };
    let is_plain_value =
        parameter.with_value(|parameter| parameter.kind == ParameterKind::Value && !parameter.is_struct);
    let summary = if is_plain_value {
        let are_whole = !parameter.read_value().scalar.is_float();
        let is_single = parameter.read_value().lanes == 1;
        let on_values = move |mut numbers: Vec<Value>| {
            argument.set(Spec::Value(if numbers.len() == 1 { numbers.remove(0) } else { numbers.into() }));
        };
        let values = move || Vec::from_iter(argument.spec().value().cloned());
        view! { <NumbersField class="quiet" label=format!("Value of {name}") are_whole is_single values on_values /> }
            .into_any()
    } else {
        let other_name = move || {
            let shared = shared_name()?;
            (shared != parameter.read_value().name).then(|| format!("{shared}: "))
        };
        view! {
            <Button class="quiet drops" pressed=is_open on_press=move || is_open.set(!is_open.get())>
                <span class="unseen">{format!("Change {}: ", parameter.read_value().name)}</span>
                {other_name}
                {move || describe(&parameter.read_value(), &argument.spec(), current.language().terms())}
            </Button>
        }
        .into_any()
    };
    let has_contents = move || !matches!(argument.spec(), Spec::Value(_));
    let shared_choice = move || {
        let name = shared_name()?;
        let parameter = parameter.read_value().name.clone();
        Some(view! { <SharedChoice name launch_slot=launch_slot.get_value() parameter /> })
    };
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
                    {shared_choice}
                    <MemberFields argument parameter=parameter.get_value() />
                    <Show when=has_contents><MemoryFields argument parameter=parameter.get_value() /></Show>
                </div>
            </Show>
        </div>
    }
}

/// Which of a sequence's buffers a parameter takes.
#[component]
fn SharedChoice(name: String, launch_slot: Slot, parameter: String) -> impl IntoView {
    let Store { run, edits, .. } = *store();
    let names = run.output.get_untracked().map(|output| output.result_names()).unwrap_or_default();
    let unused =
        (2..).map(|number| format!("{parameter}{number}")).find(|name| !names.contains(name)).unwrap_or_default();
    let chosen = index_in(&names, &name);
    let options = Vec::from_iter(names.iter().map(|name| format!("The buffer {name}")).chain(["A new buffer".into()]));
    let on_choose = move |index: usize| {
        let name = names.get(index).unwrap_or(&unused);
        edits.change(true, |experiment| {
            if index == names.len() {
                experiment.set_buffer(name, None);
            }
            launch_slot.set(experiment, Some(Spec::Shared(name.clone())));
        });
    };
    view! { <Select label=format!("Buffer for {parameter}") options chosen on_choose /> }
}

/// For a struct of WGSL.
#[component]
fn MemberFields(argument: Argument, parameter: Parameter) -> impl IntoView {
    let mut members = parameter.resource.map(|shape| shape.members).unwrap_or_default();
    if !parameter.is_struct && untrack(|| argument.spec().value().is_none()) {
        members.clear();
    }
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
    members.into_iter().map(field).collect_view()
}

#[component]
fn MemoryFields(argument: Argument, parameter: Parameter) -> impl IntoView {
    let label = format!("Bytes of {}", parameter.name);
    match parameter.kind {
        ParameterKind::Image => view! { <ImageFields argument parameter /> }.into_any(),
        ParameterKind::Sampler => view! { <SamplerFields argument parameter /> }.into_any(),
        ParameterKind::Local => {
            let on_count = move |bytes: u64| argument.set(Spec::Local(bytes as u32));
            let count = move || if let Spec::Local(bytes) = argument.spec() { u64::from(bytes) } else { 0 };
            view! { "Bytes" <CountField label count on_count /> }.into_any()
        }
        _ if untrack(|| argument.spec().bytes().is_some()) => view! { <BytesField argument label /> }.into_any(),
        _ => view! { <BufferFields argument parameter /> }.into_any(),
    }
}

#[component]
fn BytesField(argument: Argument, label: String) -> impl IntoView {
    let is_unreadable = RwSignal::new(false);
    let values = move || Vec::from_iter(argument.spec().bytes().unwrap_or_default().iter().copied().map(Value::from));
    let on_values = move |numbers: Vec<Value>| {
        let bytes: Option<Vec<u8>> = numbers.iter().map(|number| number.as_u64()?.try_into().ok()).collect();
        let has_failed = bytes.is_none();
        if let Some(bytes) = bytes {
            argument.set(Spec::Bytes(bytes));
        }
        is_unreadable.set(has_failed);
    };
    let complaint = move || is_unreadable.get().then_some("A byte is a whole number from 0 to 255.");
    view! {
        "Bytes"
        <NumbersField label are_whole=true values on_values />
        <span class="wrong" role="alert">{complaint}</span>
    }
}
