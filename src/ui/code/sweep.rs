//! Time against the local size: bars in one dimension, and a heat map in more.

use leptos::prelude::*;
use ndrange_cost::{Sweep, SweptSize, cost_model};
use ndrange_launch::Sizes;
use ndrange_text::{duration, grouped, shape, significant};

use crate::ui::state::{Store, store};
use crate::ui::widgets::Button;

/// A time as a multiple of the best, with a decimal only if it rounds to less than 10.
fn ratio_text(ms: f64, best_ms: f64) -> String {
    if ms < 9.95 * best_ms { format!("{:.1}", ms / best_ms) } else { format!("{:.0}", ms / best_ms) }
}

/// A sentence on one size, which it calls `name`.
fn about_size(size: &SweptSize, name: &str, is_null_pick: bool) -> String {
    let whose = if is_null_pick { ", the NULL model's pick," } else { "" };
    match &size.time {
        Ok(spread) => format!("{name}{whose} takes {} ± {}. ", duration(spread.median), duration(spread.width() / 2.0)),
        Err(why) => format!("{name}{whose} was left out. {why}"),
    }
}

#[component]
pub fn SweepChart(sweep: Sweep, null_local: Option<Sizes>, dim: usize) -> impl IntoView {
    let Store { current, edits, .. } = *store();
    let (Some((best, best_ms)), Some((worst, worst_ms))) = (sweep.best(), sweep.worst()) else {
        return view! {
            <p class="finding-line">
                <b>"Too slow to time:"</b>
                " one launch would stall the screen. Try a smaller one."
            </p>
        }
        .into_any();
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
        let text = ms.map_or("×".into(), |ms| ratio_text(ms, best_ms));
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
    let row = |sizes: &[SweptSize]| view! { {heading(sizes[0].local[1])} {sizes.iter().map(cell).collect_view()} };
    let chart = match dim {
        1 => view! { <div class="sweep bars">{sweep.sizes.iter().map(cell).collect_view()}</div> }.into_any(),
        _ => view! {
            <div class="sweep heat" style=format!("--columns: {}", rows[0].len())>
                <small>"y ↓ x →"</small>
                {rows[0].iter().map(|size| heading(size.local[0])).collect_view()}
                {rows.iter().copied().map(row).collect_view()}
            </div>
        }
        .into_any(),
    };
    let spread = if worst == best {
        "No other size could be timed.".into()
    } else {
        let ratio = significant(worst_ms / best_ms.max(f64::MIN_POSITIVE));
        format!("The slowest, {}, takes {ratio}× as long.", name(worst))
    };
    let key = format!(
        "Each number is a time as a multiple of the best. A purple line marks a multiple of {width} lanes, a dashed \
         frame the NULL model's pick, and × a size that was left out. Press one to see why."
    );
    let sizes = sweep.sizes.clone();
    let detail = move || {
        let size = sizes.iter().find(|size| size.local == chosen.get())?;
        let local = size.local;
        let text = about_size(size, &name(local), Some(local) == null_local);
        let button = || view! { <Button class="link" on_press=move || set(local)>"Use this size"</Button> };
        let offer = size.time.is_ok().then(button);
        Some(view! { {text} {offer} })
    };
    view! {
        <p class="finding-line">
            <b>{format!("{} is fastest", name(best))}</b>
            {format!(", at {}. {spread} ", duration(best_ms))}
            <Button class="link" on_press=move || set(best)>{format!("Use {}", name(best))}</Button>
        </p>
        <div class="sweep-scroller" role="group" aria-label="Local sizes">{chart}</div>
        <p class="faint">{key}</p>
        <p>{detail}</p>
    }
    .into_any()
}
