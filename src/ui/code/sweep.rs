//! Time against the local size: bars in one dimension, and a heat map in more.

use leptos::prelude::*;
use ndrange_cost::{Sweep, SweptSize, cost_model};
use ndrange_launch::Sizes;
use ndrange_text::{duration, grouped, shape, significant};

use crate::ui::state::{Store, store};
use crate::ui::widgets::Button;

#[component]
pub fn SweepChart(sweep: Sweep, null_local: Option<Sizes>, dim: usize) -> impl IntoView {
    let Store { current, edits, .. } = *store();
    let Some(((best, best_ms), (worst, worst_ms))) = sweep.best().zip(sweep.worst()) else {
        return view! { <p class="finding-line"><b>"Too slow to time:"</b> " one launch would stall the screen. Try a smaller one."</p> }.into_any();
    };
    let width = untrack(|| cost_model(&current.experiment.read())).unwrap_or_default().width;
    let name = move |local: Sizes| shape(&local[..dim]);
    let chosen = RwSignal::new(null_local.unwrap_or(worst));
    let set = move |local: Sizes| edits.regroup(&local[..dim]);
    // Times differ a hundredfold, so the scale is one of ratios.
    let share = |ms: f64| {
        if worst_ms > best_ms && best_ms > 0.0 { (ms / best_ms).ln() / (worst_ms / best_ms).ln() } else { 0.0 }
    };
    let cell = |SweptSize { local, time }: &SweptSize| {
        let local = *local;
        let ms = time.as_ref().ok().map(|spread| spread.median);
        let flags = [
            (ms.is_none(), "untimed"),
            (local == best, "best"),
            (Some(local) == null_local, "null"),
            (Sweep::fills_subgroups(local, width), "full"),
        ];
        let class = String::from_iter(flags.into_iter().filter(|(holds, _)| *holds).flat_map(|(_, name)| [name, " "]));
        let text = ms.map_or("×".into(), |ms| {
            if ms < 9.95 * best_ms { format!("{:.1}", ms / best_ms) } else { format!("{:.0}", ms / best_ms) }
        });
        view! {
            <button
                type="button"
                class=class
                style=format!("--share: {:.2}", ms.map_or(0.0, share))
                aria-label=format!("{}: {}", name(local), ms.map_or("not timed".into(), duration))
                aria-pressed=move || (chosen.get() == local).to_string()
                on:click=move |_| chosen.set(local)
            >
                <span>{text}</span>
                {(dim == 1).then(|| view! { <i /> <small>{local[0].to_string()}</small> })}
            </button>
        }
    };
    let rows = Vec::from_iter(sweep.sizes.chunk_by(|a, b| a.local[1] == b.local[1]));
    let heading = |size: u64| view! { <small>{grouped(size)}</small> };
    let chart = match dim {
        1 => view! { <div class="sweep bars">{sweep.sizes.iter().map(cell).collect_view()}</div> }.into_any(),
        _ => view! {
            <div class="sweep heat" style=format!("--columns: {}", rows[0].len())>
                <small>"y ↓ x →"</small>
                {rows[0].iter().map(|size| heading(size.local[0])).collect_view()}
                {rows.iter().map(|row| view! { {heading(row[0].local[1])} {row.iter().map(cell).collect_view()} }).collect_view()}
            </div>
        }
        .into_any(),
    };
    let spread = match worst == best {
        true => "No other size could be timed.".into(),
        false => format!(
            "The slowest, {}, takes {}× as long.",
            name(worst),
            significant(worst_ms / best_ms.max(f64::MIN_POSITIVE))
        ),
    };
    let sizes = sweep.sizes.clone();
    let detail = move || {
        let SweptSize { local, time } = sizes.iter().find(|size| size.local == chosen.get())?.clone();
        let whose = if Some(local) == null_local { ", the NULL model's pick," } else { "" };
        let text = match &time {
            Ok(spread) => format!(
                "{}{whose} takes {} ± {}. ",
                name(local),
                duration(spread.median),
                duration(spread.width() / 2.0)
            ),
            Err(why) => format!("{}{whose} was left out. {why}", name(local)),
        };
        Some(
            view! { {text} {time.is_ok().then(|| view! { <Button class="link" on_press=move || set(local)>"Use this size"</Button> })} },
        )
    };
    view! {
        <p class="finding-line">
            <b>{format!("{} is fastest", name(best))}</b>
            {format!(", at {}. {spread} ", duration(best_ms))}
            <Button class="link" on_press=move || set(best)>{format!("Use {}", name(best))}</Button>
        </p>
        <div class="sweep-scroller" role="group" aria-label="Local sizes">{chart}</div>
        <p class="faint">{format!("Each number is a time as a multiple of the best. A purple line marks a multiple of {width} lanes, a dashed frame the NULL model's pick, and × a size that was left out. Press one to see why.")}</p>
        <p>{detail}</p>
    }
    .into_any()
}
