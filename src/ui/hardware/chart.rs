//! A report as a chart. Shapes are placed in thousandths, and labels are text, so it is sharp at any size.

use std::fmt::Write;

use leptos::prelude::*;
use ndrange_measure::{Measurement, Spread, Study, Way};
use ndrange_text::{duration, grouped, percent, sort_by_key};

/// With no report it draws the question.
#[component]
pub fn Chart(study: Study, report: Option<Measurement>) -> impl IntoView {
    let points = Vec::from_iter(
        report.iter().flat_map(|report| &report.points).filter_map(|point| Some((point.x, point.spread()?))),
    );
    let period = report.as_ref().and_then(Measurement::period);
    let is_finished = report.as_ref().is_some_and(Measurement::is_finished);
    match study {
        Study::Waves => {
            view! { <Scatter points period class="chart group" varied="the number of groups" /> }.into_any()
        }
        Study::Lanes => view! { <Scatter points period class="chart subgroup" varied="the local size" /> }.into_any(),
        Study::Uneven => view! { <Bars points is_finished /> }.into_any(),
    }
}

/// The least of 1, 2, 5, 10, … times `unit` that cuts `span` into at most five parts.
fn tick_step(span: f64, unit: f64) -> f64 {
    let mut step = unit;
    for factor in [2.0, 2.5, 2.0].into_iter().cycle() {
        if span / step <= 5.0 {
            break;
        }
        step *= factor;
    }
    step
}

/// A number beside an axis.
struct TickLabel {
    class: &'static str,
    style: String,
    text: String,
}

#[component]
fn Scatter(
    mut points: Vec<(u32, Spread)>,
    period: Option<u32>,
    class: &'static str,
    varied: &'static str,
) -> impl IntoView {
    let widest = f64::from(points.iter().map(|(x, _)| *x).max().unwrap_or(0).max(4)) * 1.03;
    let slowest = points.iter().map(|(_, time)| time.high).fold(1e-3, f64::max) * 1.08;
    let across = |x: f64| (x / widest * 1e3) as u32;
    let up = |ms: f64| (ms / slowest * 1e3) as u32;
    let mut rules = String::new();
    let mut dots = String::new();
    let mut whiskers = String::new();
    let mut labels = Vec::new();
    if !points.is_empty() {
        // With a staircase, the vertical rules fall on its steps.
        let step = period.map_or(tick_step(widest, 1.0), |period| {
            f64::from(period * (widest as u32 / period / 9 + 1).next_power_of_two())
        });
        for x in (1..).map(|tick| f64::from(tick) * step).take_while(|&x| x <= widest) {
            let _ = write!(rules, "M{} 0V1000", across(x));
            labels.push(TickLabel {
                class: "x",
                style: format!("left:{}", percent(across(x))),
                text: grouped(x as u32),
            });
        }
        let step = tick_step(slowest, 1e-3);
        for ms in (1..).map(|tick| f64::from(tick) * step).take_while(|&ms| ms <= slowest) {
            let _ = write!(rules, "M0 {}H1000", 1000 - up(ms));
            let text = duration(ms).replace(".00 ", " ").replace(".0 ", " ");
            labels.push(TickLabel { class: "y", style: format!("bottom:{}", percent(up(ms))), text });
        }
    }
    let mut trend = String::new();
    sort_by_key(&mut points, |(x, _)| *x);
    for (x, time) in &points {
        let x = across(f64::from(*x));
        let _ = write!(trend, "{}{x} {}", if trend.is_empty() { "M" } else { "L" }, 1000 - up(time.median));
        let _ = write!(dots, "M{x} {}h0", 1000 - up(time.median));
        let _ = write!(whiskers, "M{x} {}V{}", 1000 - up(time.low), 1000 - up(time.high));
    }
    // Before a measurement, the two shapes that it could have are drawn.
    let guesses = if points.is_empty() { "M0 900L1000 150M0 800H250V600H500V400H750V200H1000" } else { "" }.into();
    let paths = [("rules", rules), ("guesses", guesses), ("trend", trend), ("whiskers", whiskers), ("dots", dots)];
    let label = if points.is_empty() {
        format!("Will the time grow smoothly with {varied}, or in steps?")
    } else {
        format!("Time for one launch, against {varied}")
    };
    let tick = |TickLabel { class, style, text }| view! { <span class=class style=style>{text}</span> };
    view! {
        <div class=class role="img" aria-label=label.clone()>
            <svg viewBox="0 0 1000 1000" preserveAspectRatio="none">
                {paths.map(|(class, shape)| view! { <path class=class d=shape /> }).collect_view()}
            </svg>
            {labels.into_iter().map(tick).collect_view()}
            <span class="x-title">{label.clone()}</span>
        </div>
    }
}

#[component]
fn Bars(points: Vec<(u32, Spread)>, is_finished: bool) -> impl IntoView {
    let slowest = points.iter().map(|(_, time)| time.high).fold(1e-9, f64::max);
    let share = |ms: f64| percent((ms / slowest * 1e3) as u32);
    let row = |way: Way| {
        let time = points.iter().find(|(x, _)| *x == way as u32).map(|(_, time)| time);
        let bar = time.map(|time| {
            view! {
                <span class="fill" style=format!("width: {}", share(time.median)) />
                <span class="whisker" style=format!("left: {}; width: {}", share(time.low), share(time.width())) />
            }
        });
        let figure = time.map_or(if is_finished { "too slow" } else { "?" }.into(), |time| duration(time.median));
        view! { <span>{way.name()}</span> <div class="track">{bar}</div> <b>{figure}</b> }
    };
    view! { <div class="bars" role="group" aria-label="Time for each way">{Way::ALL.map(row).collect_view()}</div> }
}
