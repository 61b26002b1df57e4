//! A report as a chart. Shapes are placed in thousandths, and labels are text, so it is sharp at any size.

use std::fmt::Write;

use leptos::prelude::*;
use ndrange_measure::{Measurement, Spread, Study, Way};
use ndrange_text::{duration, grouped, percent};

use super::widgets::{block, span};

pub fn chart(study: Study, report: Option<&Measurement>) -> AnyView {
    let points: Vec<_> =
        report.iter().flat_map(|report| &report.points).filter_map(|point| Some((point.x, point.spread()?))).collect();
    match study {
        Study::Waves => scatter(points, report.and_then(Measurement::period), "chart group", "groups in the launch"),
        Study::Lanes => scatter(points, report.and_then(Measurement::period), "chart subgroup", "local size"),
        Study::Uneven => bars(&points, report.is_some_and(Measurement::is_finished)),
    }
}

/// The least of 1, 2, 5, 10, … times `unit` that cuts `span` into at most five parts.
fn tick_step(span: f64, unit: f64) -> f64 {
    let mut steps =
        [2.0, 2.5, 2.0].into_iter().cycle().scan(unit, |step, factor| Some(std::mem::replace(step, *step * factor)));
    steps.find(|step| span / step <= 5.0).unwrap_or(span)
}

fn placed(class: &'static str, style: String, text: String) -> AnyView {
    view! { <span class=class style=style>{text}</span> }.into_any()
}

fn scatter(mut points: Vec<(u32, Spread)>, period: Option<u32>, class: &'static str, x_title: &'static str) -> AnyView {
    let widest = f64::from(points.iter().map(|(x, _)| *x).max().unwrap_or(0).max(4)) * 1.03;
    let slowest = points.iter().map(|(_, time)| time.high).fold(1e-3, f64::max) * 1.08;
    let (across, up) = (|x: f64| (x / widest * 1e3) as u32, |ms: f64| (ms / slowest * 1e3) as u32);
    let (mut rules, mut dots, mut whiskers, mut labels) = (String::new(), String::new(), String::new(), Vec::new());
    if !points.is_empty() {
        // With a staircase, the vertical rules fall on its steps.
        let step = period.map_or(tick_step(widest, 1.0), |period| {
            f64::from(period * (widest as u32 / period / 9 + 1).next_power_of_two())
        });
        for x in (1..).map(|tick| f64::from(tick) * step).take_while(|&x| x <= widest) {
            let _ = write!(rules, "M{} 0V1000", across(x));
            labels.push(placed("x", format!("left:{}", percent(across(x))), grouped(x as u32)));
        }
        let step = tick_step(slowest, 1e-3);
        for ms in (1..).map(|tick| f64::from(tick) * step).take_while(|&ms| ms <= slowest) {
            let _ = write!(rules, "M0 {}H1000", 1000 - up(ms));
            labels.push(placed(
                "y",
                format!("bottom:{}", percent(up(ms))),
                duration(ms).replace(".00 ", " ").replace(".0 ", " "),
            ));
        }
    }
    let mut trend = String::new();
    points.sort_unstable_by_key(|(x, _)| *x);
    for (x, time) in &points {
        let x = across(f64::from(*x));
        let _ = write!(trend, "{}{x} {}", if trend.is_empty() { "M" } else { "L" }, 1000 - up(time.median));
        let _ = write!(dots, "M{x} {}h0", 1000 - up(time.median));
        let _ = write!(whiskers, "M{x} {}V{}", 1000 - up(time.low), 1000 - up(time.high));
    }
    let path = |(class, shape): (&'static str, String)| view! { <path class=class d=shape /> };
    view! {
        <div class=class role="img" aria-label=format!("Time per launch against {x_title}")>
            <svg viewBox="0 0 1000 1000" preserveAspectRatio="none">
                {[("rules", rules), ("trend", trend), ("whiskers", whiskers), ("dots", dots)].map(path)}
            </svg>
            {labels}
            {span("x-title", format!("time per launch, against {x_title}"))}
        </div>
    }
    .into_any()
}

fn bars(points: &[(u32, Spread)], finished: bool) -> AnyView {
    let slowest = points.iter().map(|(_, time)| time.high).fold(1e-9, f64::max);
    let share = |ms: f64| percent((ms / slowest * 1e3) as u32);
    let row = |way: Way| {
        let (shapes, figure) = match points.iter().find(|(x, _)| *x == way as u32) {
            Some((_, time)) => {
                let bar = placed("fill", format!("width:{}", share(time.median)), String::new());
                let whisker =
                    placed("whisker", format!("left:{};width:{}", share(time.low), share(time.width())), String::new());
                (vec![bar, whisker], duration(time.median))
            }
            None => (Vec::new(), if finished { "too slow" } else { "" }.into()),
        };
        vec![span("", way.name()), block("track", shapes), span("strong", figure)].into_any()
    };
    block("bars", Way::ALL.map(row).into())
}
