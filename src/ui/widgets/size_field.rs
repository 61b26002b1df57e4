//! A field for a size: it says how it was read where that is not plain, and steps by keyboard.

use leptos::prelude::*;
use ndrange_experiment::{Echo, Key, Language, Origin, Setting, View};
use ndrange_launch::{axis_at, read_sizes, write_sizes};
use ndrange_text::{Terms, joined};
use web_sys::{HtmlInputElement, KeyboardEvent};

use super::buttons::{Button, Suggestions};
use crate::ui::state::{CurrentRun, Store, store};

/// How an API gives the sizes of a launch.
#[derive(Clone, Copy, PartialEq)]
struct Spelling {
    language: Language,
    counts_groups: bool,
    has_shader: bool,
}

#[component]
pub fn LaunchSizes() -> impl IntoView {
    let Store { current, run, .. } = *store();
    let spelling = Memo::new(move |_| Spelling {
        language: current.language(),
        counts_groups: current.counts_groups(),
        has_shader: current.has_shader(),
    });
    let workgroup = move || {
        let plan = run.outcome.get()?.report.range.clone()?.plan;
        let size = joined(&plan.local()[..plan.dim()], ", ");
        Some(view! { <span class="code faint">"@workgroup_size(" <b class="local">{size}</b> ")"</span> })
    };
    let fields = |groups, local| {
        view! { <SizeField setting=Key::Groups name=groups /> <SizeField setting=Key::Local name=local /> }.into_any()
    };
    let sizes = move || match spelling.get() {
        Spelling { has_shader: true, .. } => {
            view! { <SizeField setting=Key::Groups name="dispatchWorkgroups" /> {workgroup} }.into_any()
        }
        Spelling { language: Language::Wgsl, .. } => fields("count", "size"),
        Spelling { language: Language::Cuda, .. } => fields("grid", "block"),
        Spelling { counts_groups: true, .. } => fields("groups", "local"),
        _ => view! { <SizeField setting=Key::Global /> <SizeField setting=Key::Local /> }.into_any(),
    };
    view! { {sizes} <LaunchOrigin /> }
}

/// Says where the sizes came from, unless the visitor knows. In Code it offers a guess in their place.
#[component]
fn LaunchOrigin() -> impl IntoView {
    let Store { current, edits, .. } = *store();
    let origins =
        Memo::new(move |_| [Setting::Extent, Setting::Local].map(|size| current.experiment.read().origin(size)));
    let can_guess = move || {
        let experiment = current.experiment.read();
        let is_given = experiment.has_typed_size() || matches!(origins.get(), [Origin::HostCode | Origin::File, _]);
        is_given && experiment.view() == View::Code && experiment.has_source() && !experiment.is_sequence()
    };
    let words = move || {
        let Terms { group, local_size, .. } = current.terms();
        match origins.get() {
            _ if current.view.get() == View::Learn || current.experiment.read().is_sequence() => String::new(),
            [Origin::Guess, Origin::Guess] => "guessed".into(),
            [Origin::Guess, _] => format!("number of {group}s guessed"),
            [_, Origin::Guess] => format!("{local_size} guessed"),
            [Origin::HostCode, Origin::HostCode | Origin::Link] => "from your host code".into(),
            [Origin::File, _] => "follows your data".into(),
            [Origin::Typed, _] if can_guess() => "yours".into(),
            [_, Origin::Typed] if can_guess() => format!("your {local_size}"),
            _ => String::new(),
        }
    };
    view! {
        <Show when=move || !words().is_empty()>
            <span class="faint origin" role="note" aria-label="Where the sizes come from">
                {words}
                <Show when=can_guess>
                    <Button class="link" label="Guess the launch" on_press=move || edits.guess_launch_again()>
                        "Guess"
                    </Button>
                </Show>
            </span>
        </Show>
    }
}

#[component]
pub fn SizeField(setting: Key, #[prop(optional)] name: Option<&'static str>) -> impl IntoView {
    let Store { current, run, edits, .. } = *store();
    let name = name.unwrap_or(setting.name());
    let concept = if setting == Key::Groups { "group" } else { setting.name() };
    let echo = move || current.reading().echoes.iter().find(|echo| echo.key == setting).cloned();
    let axes = move || match (read_sizes(&run.size_text(setting), None), echo()) {
        (_, Some(echo)) => axes_of(run, echo),
        (shown, None) => Some(shown.ok()?.axes),
    };
    let on_key = move |event: KeyboardEvent| {
        let step: fn(u64) -> u64 = match (event.key().as_str(), event.shift_key()) {
            ("ArrowUp", false) => |size| size.saturating_add(1),
            ("ArrowDown", false) => |size| size.saturating_sub(1),
            ("ArrowUp", true) => doubled,
            ("ArrowDown", true) => halved,
            _ => return,
        };
        event.prevent_default();
        let Some(mut axes) = axes() else { return };
        let input = event_target::<HtmlInputElement>(&event);
        let least = if setting == Key::Offset { 0 } else { 1 };
        let caret = input.selection_start().ok().flatten().unwrap_or(0) as usize;
        let axis = axis_at(&input.value(), caret, current.reading().dim).min(axes.len() - 1);
        axes[axis] = step(axes[axis]).max(least);
        let text = write_sizes(&axes);
        let caret = write_sizes(&axes[..=axis]).len() as u32;
        input.set_value(&text);
        let _ = input.set_selection_range(caret, caret);
        edits.type_into(setting, text);
    };
    let scale = move |step: fn(u64) -> u64| {
        if let Some(axes) = axes() {
            edits.set_size(setting, write_sizes(&Vec::from_iter(axes.into_iter().map(step))));
        }
    };
    // NULL gives way to the field's placeholder, so that a size which is typed does not join it.
    let is_untouched = RwSignal::new(false);
    let text = move || {
        let text = run.size_text(setting);
        if is_untouched.get() && text == "NULL" { String::new() } else { text }
    };
    let on_input = move |event| {
        is_untouched.set(false);
        edits.type_into(setting, event_target_value(&event));
    };
    let is_guess = move || {
        let size = Setting::of_launch_key(setting);
        setting != Key::Offset && current.experiment.read().origin(size) == Origin::Guess
    };
    let remark = move || {
        let Echo { text, sizes, suggestions, .. } = echo().filter(|echo| !is_plain(echo, &current.text(setting)))?;
        let (class, text) =
            if sizes.is_ok() { ("faint", format!("This is read as {text}. ")) } else { ("wrong", text) };
        Some(view! { <span class=class>{text}</span> <Suggestions class="link" offers=suggestions /> })
    };
    view! {
        <div class="size" role="group" aria-label=format!("The {name} size")>
            <label class=format!("code {concept}") for=name>{name}</label>
            <div class="field">
                <input
                    id=name
                    type="text"
                    placeholder=["local", "offset"].contains(&name).then_some("NULL")
                    autocomplete="off"
                    autocapitalize="off"
                    spellcheck="false"
                    aria-describedby=format!("{name}-echo")
                    aria-invalid=move || echo().is_some_and(|echo| echo.sizes.is_err()).to_string()
                    class:guessed=is_guess
                    prop:value=text
                    on:focus=move |_| is_untouched.set(true)
                    on:blur=move |_| is_untouched.set(false)
                    on:input=on_input
                    on:keydown=on_key
                />
                // They show only while the field has the focus, so a press must not take it away.
                <span class="scalers" hidden=setting == Key::Offset on:mousedown=|event| event.prevent_default()>
                    <Button label=format!("÷2 Halve the {name} size") on_press=move || scale(halved)>"÷2"</Button>
                    <Button label=format!("×2 Double the {name} size") on_press=move || scale(doubled)>"×2"</Button>
                </span>
            </div>
            <p class="echo" id=format!("{name}-echo")>{remark}</p>
        </div>
    }
}

/// Whether saying how it was read would only repeat what was typed.
fn is_plain(echo: &Echo, typed: &str) -> bool {
    let squeezed = |text: &str| text.replace([' ', ',', '(', ')', '×', 'x'], "");
    let is_null = !matches!(echo.key, Key::Global | Key::Groups) && echo.sizes.as_ref().is_ok_and(Vec::is_empty);
    is_null
        || (echo.sizes.is_ok()
            && echo.suggestions.is_empty()
            && !typed.contains(',')
            && squeezed(&echo.text) == squeezed(typed))
}

fn doubled(size: u64) -> u64 {
    size.saturating_mul(2).max(1)
}

fn halved(size: u64) -> u64 {
    (size / 2).max(1)
}

/// The axes to step from. NULL stands for the size that it resolved to, or for no offset.
fn axes_of(run: &CurrentRun, Echo { key, sizes, .. }: Echo) -> Option<Vec<u64>> {
    let axes = sizes.ok()?;
    if !axes.is_empty() {
        return Some(axes);
    }
    let plan = run.plan()?;
    let sizes = if key == Key::Local { plan.local() } else { [0; 3] };
    Some(sizes[..plan.dim()].into())
}
