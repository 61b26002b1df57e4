//! What the kernel made: one buffer at a time, as a picture, a plot or numbers.

use leptos::prelude::*;
use ndrange_experiment::Key;
use ndrange_figures::output::WRITE_COLOURS;
use ndrange_text::{counted, grouped};
use ndrange_trace::Provenance;

use super::accesses::Accesses;
use super::buffer_files::{SaveMenu, ShownBuffer};
use super::buffer_picture::{BufferPicture, Drawing};
use super::buffer_snapshot::ShownAs;
use super::numbers::Numbers;
use super::output_state::{OutputChoices, OutputState, Stage};
use super::rounds::Rounds;
use crate::ui::state::{Shared, Store, store};
use crate::ui::widgets::{Button, InTerms, Listing, Mark, Segmented, Select, TextField, index_in};

const STAGES: [Stage; 4] = [Stage::Before, Stage::After, Stage::Both, Stage::Writes];

#[component]
pub fn Output(first: &'static str, on_step: Callback<()>, on_groups: Callback<()>) -> impl IntoView {
    let Store { run, edits, inspector, player, .. } = *store();
    let choices = OutputChoices::new(first);
    let state = OutputState::new(choices);
    let wanted = choices.buffer;
    let OutputState { stage, name, snapshot, shown_as, columns, drawing, .. } = state;
    let shown_buffer = move || {
        let snapshot = snapshot.get()?;
        let drawing = drawing.get()?;
        Some(ShownBuffer {
            name: snapshot.buffer.name.clone(),
            values: snapshot.values().clone(),
            shape: snapshot.buffer.shape(drawing.columns, shown_as.get().layout()),
            drawing,
        })
    };
    let facts = Signal::derive(move || match (snapshot.get(), columns.get()) {
        (Some(snapshot), Some(columns)) => snapshot.facts(columns, shown_as.get(), player.frame.read().is_some()),
        _ => String::new(),
    });
    let names = move || run.output.get().map(|output| output.result_names()).unwrap_or_default();
    let choose_for_buffer = move |key: Key, text: String| {
        edits
            .change(false, |experiment| experiment.set_for_buffer(key, name.get_untracked().unwrap_or_default(), text));
    };
    let choose_way = move |index: usize| choose_for_buffer(Key::ShownAs, ShownAs::all()[index].key().into());
    let choose_stage = move |index: usize| {
        stage.set(STAGES[index]);
        // Only the simulator counts writes.
        inspector.simulates_large.update(|simulates_large| *simulates_large |= STAGES[index] == Stage::Writes);
    };
    let type_width = Callback::new(move |text: String| choose_for_buffer(Key::ShownWidth, text));
    let figures = move || figures(state, facts, type_width);
    view! {
        <Printed />
        <Show when=move || name.read().is_some()>
            <div class="toolbar output-tools">
                <Select
                    label="Buffer"
                    class="title code"
                    options=names
                    chosen=move || index_in(&names(), &name.get().unwrap_or_default())
                    on_choose=move |index: usize| wanted.set(names()[index].clone())
                />
                <span class="last" />
                <Select
                    label="Shown as"
                    options=Vec::from_iter(ShownAs::all().into_iter().map(ShownAs::name))
                    chosen=move || index_in(&ShownAs::all(), &shown_as.get())
                    on_choose=choose_way
                />
                <Show when=move || shown_as.get() != ShownAs::Numbers>
                    <Segmented
                        label="State"
                        options=["Before", "After", "Both", "Writes"]
                        chosen=move || index_in(&STAGES, &stage.get())
                        on_choose=choose_stage
                    />
                </Show>
                <SaveMenu shown_buffer />
            </div>
            <p class="faint facts" role="note" aria-label="About the buffer">{move || facts.get()}</p>
            <Show when=move || shown_as.get() == ShownAs::Numbers fallback=figures>
                <Numbers buffer=move || snapshot.get().map(|snapshot| snapshot.buffer.clone()) />
            </Show>
            <Rounds />
        </Show>
        <Accesses>
            <Button on_press=on_step><InTerms words=|terms| format!("Step through this {}", terms.item) /></Button>
            <Button on_press=on_groups><InTerms words=|terms| format!("Show the {}s", terms.group) /></Button>
        </Accesses>
    }
}

/// The buffer's picture or plot, with the earlier one beside it if both stages are shown.
fn figures(state: OutputState, facts: Signal<String>, type_width: Callback<String>) -> impl IntoView {
    let run = store().run;
    let OutputState { stage, name, snapshot, earlier, shown_as, columns, drawing, earlier_drawing, is_plot } = state;
    let label = move || match stage.get() {
        Stage::Writes => format!("{}, writes", name.get().unwrap_or_default()),
        _ => snapshot.get().map(|snapshot| snapshot.label()).unwrap_or_default(),
    };
    let caption = move || {
        let is_recorded = run.output.get().is_some_and(|output| output.provenance() == Provenance::Recorded);
        let source = if is_recorded { "Recorded on the GPU" } else { "Modelled by the simulator" };
        vec![label(), format!("{source}: {}", facts.get())]
    };
    let picture = move || {
        view! {
            <BufferPicture drawing label caption>
                <Show when=move || stage.get() == Stage::Writes>
                    <WriteKey drawing />
                </Show>
                <label class="setting">
                    <span>"Width"</span>
                    <TextField
                        class="quiet short"
                        label="Width of the picture"
                        value=move || columns.get().unwrap_or(1).to_string()
                        on_type=type_width
                    />
                </label>
            </BufferPicture>
        }
    };
    let plot = move || snapshot.get()?.plot(shown_as.get(), earlier.get().as_deref());
    let figure = move || view! { <Show when=move || is_plot.get() fallback=picture>{plot}</Show> };

    let earlier_label = move || earlier.get().map(|earlier| earlier.label()).unwrap_or_default();
    let earlier_picture = move || {
        view! { <BufferPicture drawing=earlier_drawing label=earlier_label caption=move || vec![earlier_label()] /> }
    };
    let earlier_plot = move || earlier.get()?.plot(shown_as.get(), snapshot.get().as_deref());
    view! {
        <Show when=move || stage.get() == Stage::Both fallback=figure>
            <div class="comparison">
                <div>
                    <h3>{earlier_label}</h3>
                    <Show when=move || is_plot.get() fallback=earlier_picture>{earlier_plot}</Show>
                </div>
                <div><h3>{label}</h3> {figure()}</div>
            </div>
        </Show>
    }
}

#[component]
fn WriteKey(drawing: Memo<Option<Shared<Drawing>>>) -> impl IntoView {
    let keys = move || {
        // The elements that were written never, once, and more often.
        let mut tally = [0_u32; 3];
        for count in drawing.get().map(|drawing| drawing.values.bytes.to_vec()).unwrap_or_default() {
            tally[usize::from(count.min(2))] += 1;
        }
        let key = |writes: usize| {
            let [red, green, blue] = WRITE_COLOURS[writes];
            let text = format!("{} {} ", grouped(tally[writes]), ["never", "once", "more often"][writes]);
            view! { <span class="swatch" style=format!("background: rgb({red} {green} {blue})") /> {text} }
        };
        (0..tally.len()).filter(|&writes| tally[writes] > 0).map(key).collect_view()
    };
    view! {
        <p role="note" aria-label="How often elements were written">
            "Written: "
            {keys}
            <Mark provenance=Provenance::Modelled />
        </p>
    }
}

#[component]
fn Printed() -> impl IntoView {
    let run = store().run;
    let text = move || run.output.get().map(|output| output.report.run.printed.clone()).unwrap_or_default();
    let has_no_output = move || run.output.get().is_some_and(|output| output.results().is_empty()) && text().is_empty();
    let when_empty = move || {
        has_no_output().then_some("This kernel has no buffer and printed nothing, so it has no output to show.")
    };
    view! {
        <Show when=move || !text().is_empty()>
            <div class="printed">
                <h3>{move || format!("The kernel printed {}", counted(text().lines().count() as u32, "line"))}</h3>
                <Listing label="Printed" text />
            </div>
        </Show>
        <p class="faint">{when_empty}</p>
    }
}
