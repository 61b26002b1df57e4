//! The form for a kernel's arguments. One that has not been touched stays a guess, and follows the launch.

use leptos::prelude::*;
use ndrange_lab_core::arguments::{describe, numbers_of, set_member};
use ndrange_lab_core::experiment::{Key, Status};
use ndrange_lab_core::protocol::{Parameter, ParameterKind, Spec};
use ndrange_trace::StructMember;
use serde_json::Value;

use super::number_fields::{CountField, NumbersField};
use crate::ui::state::{Lab, Outcome, Shared, store};
use crate::ui::widgets::{Button, Select};

#[component]
pub fn Arguments() -> impl IntoView {
    let lab = store().lab;
    // Through a typing mistake the last form stays, but not into another kernel, nor after a run that was cancelled.
    let basis = Memo::new(move |last: Option<&(u32, Option<Shared<Outcome>>)>| {
        let (opening, outcome) = (lab.openings.get(), lab.outcome.get().filter(|_| lab.experiment.read().has_source()));
        let has_form = |outcome: &Shared<Outcome>| !outcome.report.specs.is_empty() || outcome.report.has_run();
        match (outcome, last) {
            (Some(outcome), _) if has_form(&outcome) => (opening, Some(outcome)),
            (Some(outcome), Some(last)) if last.0 == opening && outcome.report.verdict.status != Status::Stopped => {
                last.clone()
            }
            _ => (opening, None),
        }
    });
    let typed = Memo::new(move |_| Shared::new(lab.experiment.read().typed_arguments()));
    let parameters = move || basis.get().1.map(|outcome| outcome.report.parameters.clone()).unwrap_or_default();
    let row = move |(place, count, parameter): (usize, usize, Parameter)| {
        let typed = Signal::derive(move || typed.read().get(place).cloned().flatten());
        let ran = Signal::derive(move || {
            basis.get().1.and_then(|outcome| outcome.report.specs.get(place).cloned()).unwrap_or_default()
        });
        view! { <ArgumentRow argument=Argument { lab, place, count, typed, ran } parameter /> }
    };
    let rows = move || {
        let count = parameters().len();
        parameters().into_iter().enumerate().map(move |(place, parameter)| (place, count, parameter))
    };
    view! {
        <div class="arguments" role="group" aria-label="Arguments">
            <For each=rows key=|(place, count, parameter)| format!("{place} {count} {} {}", parameter.declared, parameter.name) children=row />
        </div>
    }
}

#[derive(Clone, Copy)]
struct Argument {
    lab: &'static Lab,
    place: usize,
    count: usize,
    typed: Signal<Option<Spec>>,
    /// What the last run was given.
    ran: Signal<Spec>,
}

impl Argument {
    fn spec(self) -> Spec {
        let ran = self.ran.get();
        self.typed.get().map_or(ran.clone(), |typed| Spec { length: typed.length.or(ran.length), ..typed })
    }

    fn set(self, spec: Spec) {
        self.lab.set_argument(self.place, self.count, Some(spec));
    }

    /// A length that was never typed goes on following the launch.
    fn set_fill(self, fill: Value) {
        let Spec { length, data, seed, .. } = self.typed.get().unwrap_or_default();
        let length = length.or(data.map(|data| data.len() as u64));
        self.set(Spec { length, fill: Some(fill), seed, value: self.spec().value, ..Spec::default() });
    }

    fn set_member(self, name: &str, numbers: Vec<Value>) {
        let mut spec = self.spec();
        spec.length =
            spec.length.filter(|_| spec.fill.is_none() || self.typed.get().is_some_and(|typed| typed.length.is_some()));
        set_member(spec.value.get_or_insert_default(), name, numbers);
        self.set(spec);
    }

    fn origin(self) -> &'static str {
        match self.typed.get() {
            None if self.ran.read().local_bytes.is_some() && !self.lab.text(Key::SharedBytes).is_empty() => {
                "set under More"
            }
            None => "guessed, and follows the launch",
            Some(Spec { fill: Some(_), length: None, .. }) => "length follows the launch",
            Some(_) => "typed",
        }
    }
}

#[component]
fn ArgumentRow(argument: Argument, parameter: Parameter) -> impl IntoView {
    let (is_open, lab) = (RwSignal::new(false), argument.lab);
    let (name, declared, parameter) = (parameter.name.clone(), parameter.declared.clone(), StoredValue::new(parameter));
    let guess_again = move || {
        set_data_aside(argument, &parameter.read_value().name);
        lab.set_argument(argument.place, argument.count, None);
    };
    let is_plain_value =
        parameter.with_value(|parameter| parameter.kind == ParameterKind::Value && !parameter.is_struct);
    let summary = if is_plain_value {
        let (are_whole, is_single) =
            parameter.with_value(|parameter| (!parameter.scalar.is_float(), parameter.lanes == 1));
        let on_values = move |mut numbers: Vec<Value>| {
            argument.set(Spec {
                value: Some(if numbers.len() == 1 { numbers.remove(0) } else { numbers.into() }),
                ..Spec::default()
            });
        };
        let values = move || Vec::from_iter(argument.spec().value);
        view! { <NumbersField class="quiet" label=format!("Value of {name}") are_whole is_single values on_values /> }
            .into_any()
    } else {
        view! {
            <Button class="quiet drops" pressed=is_open on_press=move || is_open.set(!is_open.get())>
                <span class="unseen">{format!("Change {}: ", parameter.read_value().name)}</span>
                {move || describe(&parameter.read_value(), &argument.spec(), lab.language().terms())}
            </Button>
        }
        .into_any()
    };
    let has_contents =
        move || !matches!(argument.spec(), Spec { value: Some(_), length: None, data: None, bytes: None, .. });
    let label = format!("Guess {name} again");
    view! {
        <div class="argument">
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
                    <MemberFields argument parameter=parameter.get_value() />
                    <Show when=has_contents><MemoryFields argument parameter=parameter.get_value() /></Show>
                </div>
            </Show>
        </div>
    }
}

/// For a struct of WGSL.
#[component]
fn MemberFields(argument: Argument, parameter: Parameter) -> impl IntoView {
    let members = parameter.resource.into_iter().flat_map(|shape| shape.members);
    let members = members.filter(|_| parameter.is_struct || untrack(|| argument.spec().value.is_some()));
    let field = |StructMember { name, scalar, .. }| {
        let (label, name) =
            (format!("Value of {}.{name}", parameter.name).trim_end_matches('.').to_owned(), StoredValue::new(name));
        let values = move || numbers_of(&argument.spec().value.unwrap_or_default(), &name.read_value());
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

fn set_data_aside(argument: Argument, name: &str) {
    if let Some(data) = argument.spec().data {
        argument.lab.arguments.write_value().set_data_aside(name, data);
    }
}

#[component]
fn MemoryFields(argument: Argument, parameter: Parameter) -> impl IntoView {
    let label = format!("Bytes of {}", parameter.name);
    if parameter.kind == ParameterKind::Local {
        let on_count = move |bytes: u64| argument.set(Spec { local_bytes: Some(bytes as u32), ..Spec::default() });
        let count = move || u64::from(argument.spec().local_bytes.unwrap_or(0));
        return view! { "Bytes" <CountField label count on_count /> }.into_any();
    }
    if untrack(|| argument.spec().bytes.is_none()) {
        return view! { <BufferFields argument are_whole=!parameter.shown_as().is_float() name=parameter.name /> }
            .into_any();
    }
    let is_unreadable = RwSignal::new(false);
    let on_values = move |numbers: Vec<Value>| {
        let bytes: Option<Vec<u8>> = numbers.iter().map(|number| number.as_u64()?.try_into().ok()).collect();
        is_unreadable.set(bytes.map(|bytes| argument.set(Spec { bytes: Some(bytes), ..Spec::default() })).is_none());
    };
    view! {
        "Bytes"
        <NumbersField label are_whole=true values=move || Vec::from_iter(argument.spec().bytes.into_iter().flatten().map(Value::from)) on_values />
        <span class="wrong" role="alert">{move || is_unreadable.get().then_some("A byte is a whole number from 0 to 255.")}</span>
    }
    .into_any()
}

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Constant,
    Index,
    Random,
    Data,
}

#[component]
fn BufferFields(argument: Argument, name: String, are_whole: bool) -> impl IntoView {
    let contents = move || match argument.spec() {
        Spec { data: Some(_), .. } => Contents::Data,
        Spec { fill: Some(fill), .. } if fill == "index" => Contents::Index,
        Spec { fill: Some(fill), .. } if fill == "random" => Contents::Random,
        _ => Contents::Constant,
    };
    let name = StoredValue::new(name);
    let set_data = move |data| argument.set(Spec { data: Some(data), ..Spec::default() });
    let on_choose = move |place: usize| {
        set_data_aside(argument, &name.read_value());
        match [Contents::Constant, Contents::Index, Contents::Random, Contents::Data][place] {
            Contents::Constant => argument.set_fill(0.into()),
            Contents::Index => argument.set_fill("index".into()),
            Contents::Random => argument.set_fill("random".into()),
            Contents::Data => {
                let earlier = argument.lab.arguments.write_value().take_data(&name.read_value());
                set_data(earlier.unwrap_or_else(|| vec![0.into()]));
            }
        }
    };
    let label = move |what: &str| format!("{what} of {}", name.read_value());
    let set_length = move |length| argument.set(Spec { length: Some(length), ..argument.spec() });
    let set_fill = move |mut values: Vec<Value>| argument.set_fill(values.remove(0));
    let options = Vec::from(["All the same", "0, 1, 2, …", "Random", "Typed data"].map(String::from));
    view! {
        <Select label=label("Contents") options chosen=move || contents() as usize on_choose />
        <Show when=move || contents() == Contents::Constant>
            <NumbersField
                class="short"
                label=label("Fill")
                are_whole
                is_single=true
                values=move || vec![argument.spec().fill.unwrap_or(0.into())]
                on_values=set_fill
            />
        </Show>
        <Show
            when=move || contents() == Contents::Data
            fallback=move || view! { "Length" <CountField label=label("Length") count=move || argument.spec().length.unwrap_or(0) on_count=set_length /> }
        >
            <NumbersField label=label("Data") are_whole values=move || argument.spec().data.unwrap_or_default() on_values=set_data />
        </Show>
    }
}
