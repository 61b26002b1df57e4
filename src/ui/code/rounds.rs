//! Plays, pauses and scrubs the rounds of a sequence.

use leptos::prelude::*;
use ndrange_text::grouped;

use crate::ui::state::store;
use crate::ui::widgets::{Button, Slider};

#[component]
pub fn Rounds() -> impl IntoView {
    let player = store().player;
    let position = Memo::new(move |_| player.position());
    let rounds = move || position.get().map_or(1, |position| position.done);
    let repeat = move || position.get().map_or(1, |position| position.total);
    let toggle = move || if player.is_playing.get_untracked() { player.show(untrack(rounds)) } else { player.play() };
    on_cleanup(move || player.is_playing.set(false));
    view! {
        <Show when=move || position.read().is_some()>
            <div class="toolbar rounds">
                <Button class="primary" on_press=toggle>
                    {move || if player.is_playing.get() { "Pause" } else { "Play" }}
                </Button>
                <Slider
                    label="Round"
                    last=repeat
                    value=rounds
                    on_slide=move |rounds: u32| player.show(rounds)
                />
                <span class="faint" role="timer" aria-label="Rounds done">
                    {move || format!("After {} of {} rounds", grouped(rounds()), grouped(repeat()))}
                </span>
            </div>
        </Show>
    }
}
