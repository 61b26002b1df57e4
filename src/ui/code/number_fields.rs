//! Fields for a count and for a list of numbers. What cannot be read stays in the field, with the reason beside it.

use leptos::prelude::*;
use ndrange_experiment::{Numbers, mentions_round, read_numbers, write_numbers};
use ndrange_launch::evaluate;
use ndrange_launch::read_sizes;
use serde_json::Value;

use crate::ui::state::store;
use crate::ui::widgets::{Button, TextField};

/// A button that offers another reading shows so many of its numbers.
const MOST_OFFERED: usize = 4;

/// A text that could not be read, and why.
#[derive(Clone)]
struct Unread {
    text: String,
    cause: String,
}

/// Sizes such as `640x480` are multiplied out.
fn read_count(text: &str) -> Result<u64, String> {
    let sizes = read_sizes(text, Some(1)).map_err(|cause| cause.to_string())?;
    match sizes.axes.iter().copied().reduce(u64::saturating_mul) {
        Some(count) if count <= u32::MAX.into() => Ok(count),
        _ => Err("Type a whole number, up to 4,294,967,295.".into()),
    }
}

#[component]
pub fn CountField(
    label: String,
    #[prop(into)] count: Signal<u64>,
    #[prop(into)] on_count: Callback<u64>,
) -> impl IntoView {
    let unread = RwSignal::new(None::<Unread>);
    let on_type = move |text: String| match read_count(&text) {
        Ok(count) => {
            on_count.run(count);
            unread.set(None);
        }
        Err(cause) => unread.set(Some(Unread { text, cause })),
    };
    let value = move || unread.get().map_or(count.get().to_string(), |unread| unread.text);
    view! {
        <TextField class="short" label value on_type />
        <span class="wrong" role="alert">{move || unread.get().map(|unread| unread.cause)}</span>
    }
}

#[component]
pub fn NumbersField(
    label: String,
    #[prop(optional)] class: &'static str,
    are_whole: bool,
    #[prop(optional)] is_single: bool,
    #[prop(into)] values: Signal<Vec<Value>>,
    #[prop(into)] on_values: Callback<Vec<Value>>,
) -> impl IntoView {
    let unread = RwSignal::new(None::<String>);
    let remark = RwSignal::new(String::new());
    let others = RwSignal::new(Vec::new());
    let current = store().current;
    let take = move |values: Vec<Value>| {
        unread.set(None);
        remark.set(String::new());
        others.set(Vec::new());
        on_values.run(values);
    };
    let on_type = move |text: String| {
        // Only a sequence can work out a formula in `round`, and it says so if it cannot.
        if is_single && mentions_round(&text) && current.experiment.read_untracked().is_sequence() {
            take(vec![text.into()]);
            return;
        }
        let (complaint, offered) = match read_numbers(&text, are_whole, is_single) {
            Ok(Numbers { values: Some(values), .. }) if is_single && values.len() != 1 => {
                ("Type one number.".into(), Vec::new())
            }
            Ok(Numbers { values: Some(values), others: offered }) => {
                take(values);
                others.set(offered);
                return;
            }
            Ok(Numbers { others, .. }) => ("This has two readings. Which do you mean?".into(), others),
            Err(_) if is_single && evaluate(&text).is_ok() => return take(vec![text.into()]),
            Err(cause) => (cause, Vec::new()),
        };
        unread.set(Some(text));
        remark.set(complaint);
        others.set(offered);
    };
    let offer = move |values: Vec<Value>| {
        let first_few = write_numbers(&values[..values.len().min(MOST_OFFERED)]);
        let more = if values.len() > MOST_OFFERED { ", …" } else { "" };
        let text = format!("Do you mean {first_few}{more}?");
        view! { " " <Button class="link" on_press=move || take(values.clone())>{text}</Button> }
    };
    view! {
        <TextField class label value=move || unread.get().unwrap_or_else(|| write_numbers(&values.read())) on_type />
        <p class="whole-line" role="alert" hidden=move || remark.read().is_empty() && others.read().is_empty()>
            <span class="wrong">{remark}</span>
            {move || others.get().into_iter().map(offer).collect_view()}
        </p>
    }
}
