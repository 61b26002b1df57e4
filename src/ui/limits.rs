//! The limits: those that judge the launch at a glance, and all of them in a table.

use leptos::prelude::*;
use ndrange_lab_core::experiment::{EngineChoice, Key, Suggestion};
use ndrange_lab_core::explain::item::local_size_truth;
use ndrange_lab_core::explain::limits::{Demand, LimitRow, NOT_EXPOSED, rows};
use ndrange_launch::{Device, per_axis};
use ndrange_text::{grouped, percent, quoted};
use ndrange_trace::Truth;

use super::lab::Lab;
use super::widgets::{
    self, api_name, block, flag_setting, fold_opener, live, mark, paragraph, select_setting, span, suggestions, table,
    text, text_setting,
};

fn limit_rows(lab: Lab) -> Vec<LimitRow> {
    let (adapter, settings) = (lab.connection.adapter().map(|adapter| adapter.limits), lab.settings());
    let plan = lab.verdict.get().and_then(|verdict| verdict.plan);
    let asked = || {
        let launch = settings.as_ref()?.launch;
        launch.local.map(|local| per_axis(|axis| if axis < launch.axes() { local[axis] } else { 1 }))
    };
    let demand = Demand {
        dim: lab.reading.read().dim.min(3) as usize,
        group: plan
            .as_ref()
            .map(|plan| plan.enqueues().first().map_or(plan.local(), |first| first.local))
            .or_else(asked),
        plan: plan.as_ref(),
        arrival: settings.as_ref().is_some_and(|settings| settings.arrival),
    };
    let judging = lab.limits().unwrap_or_else(|| Device::This.limits(adapter.map(|adapter| adapter.group)));
    rows(adapter.as_ref(), &judging, &demand)
}

fn demand_truth(lab: Lab) -> Truth {
    lab.verdict.get().and_then(|verdict| verdict.plan).map_or(Truth::Computed, |plan| local_size_truth(&plan))
}

pub fn glance(lab: Lab) -> AnyView {
    let gauges = live(move || {
        if lab.connection.is_connecting() {
            return None;
        }
        // In 1D the x limit only repeats the first, unless it is the one that binds.
        let dim = lab.reading.read().dim.min(3) as usize;
        let matters = |(place, row): &(usize, LimitRow)| *place == 0 || row.binds || (dim > 1 && *place <= dim);
        Some(
            limit_rows(lab)
                .into_iter()
                .enumerate()
                .filter(matters)
                .filter_map(|(_, row)| gauge(row))
                .collect_view()
                .into_any(),
        )
    });
    let source = live(move || {
        let settings = lab.settings()?;
        let source = match settings.device {
            _ if settings.has_typed_limits() => {
                let name = lab.text(Key::DeviceName);
                let whose = if name.is_empty() {
                    "your typed limits".into()
                } else {
                    format!("the limits of {}", quoted(&name))
                };
                let clear = Suggestion {
                    label: "Clear them".into(),
                    changes: [Key::MaxGroup, Key::MaxSizes, Key::DeviceName].map(|key| (key, String::new())).into(),
                };
                return Some(
                    vec![
                        mark(demand_truth(lab)),
                        text(format!(" against {whose}. ")),
                        suggestions(lab, "link", vec![clear]),
                        text(" "),
                    ]
                    .into_any(),
                );
            }
            Device::This if lab.connection.adapter().is_some() => " against this adapter's report. ",
            Device::This => " against WebGPU's defaults, for want of an adapter. ",
            Device::WebGpuDefault => " against what WebGPU guarantees. ",
            Device::Gtx1650Ti | Device::H100 => " against that card's OpenCL limits. ",
        };
        Some(vec![mark(demand_truth(lab)), text(source)].into_any())
    });
    let devices = Device::ALL.map(|device| (device.key(), device.name())).into();
    block(
        "panel glance",
        vec![
            select_setting(lab, Key::Device, "Limits of", devices),
            gauges,
            paragraph("faint origin", vec![source, fold_opener("limits", "All limits")]),
        ],
    )
}

fn title(row: &LimitRow) -> Vec<AnyView> {
    let reached = row.used >= row.judging.map(u128::from);
    let badge = row.binds.then(|| span("binds", if reached { "binds" } else { "binds first" }));
    [text(row.title)].into_iter().chain(badge).collect()
}

fn gauge(row: LimitRow) -> Option<AnyView> {
    let limit = row.judging?;
    let used = row.used.map_or("–".into(), grouped);
    let share = (row.used.unwrap_or(0) as f64 / limit as f64).min(1.0);
    let bar = view! { <span class="bar"><span style:width=percent((share * 1000.0).round() as u32) /></span> };
    let class = if row.used > Some(limit.into()) { "gauge wrong" } else { "gauge" };
    Some(block(
        class,
        vec![paragraph("", title(&row)), bar.into_any(), span("", format!("{used} of {}", grouped(limit)))],
    ))
}

pub fn fold(lab: Lab) -> AnyView {
    let all = live(move || {
        let number = |value: Option<u128>| value.map_or_else(|| span("faint", "—"), |value| text(grouped(value)));
        let cells = |row: LimitRow| {
            let title = title(&row).into_any();
            let figures =
                [row.used, row.judging.map(u128::from), row.adapter.map(u128::from), Some(row.default.into())];
            let names = [row.webgpu, row.opencl, row.cuda].map(api_name);
            (
                if row.binds { "current" } else { "" },
                [title].into_iter().chain(figures.map(number)).chain(names).collect(),
            )
        };
        let mut headings: Vec<_> =
            ["Limit", "Judged against", "Adapter reports", "WebGPU default", "WebGPU", "OpenCL", "CUDA"]
                .map(text)
                .into();
        headings.insert(1, vec![span("line", "This launch"), mark(demand_truth(lab))].into_any());
        Some(table("Limits", headings, limit_rows(lab).into_iter().map(cells).collect()))
    });
    let notes = "Only the first four judge a launch's sizes, and the one it takes the largest share of binds. The rest \
                 show what the page's own recorder uses; it dispatches a large launch in pieces. Browsers round an \
                 adapter's limits down to a few tiers, so your GPU's OpenCL driver may allow more.";
    let unnamed = live(move || {
        let advice = "This browser keeps the adapter's name private. Its limits still hold; for the name, open \
                      chrome://gpu or about:support, or run clinfo.";
        lab.connection.adapter()?.name.is_none().then(|| paragraph("", vec![text(advice)]))
    });
    let hidden = NOT_EXPOSED.map(|(what, query)| view! { <li>{what} ": " {api_name(query)}</li> });
    let hidden = view! { <h3>"What WebGPU does not expose"</h3> <ul>{hidden}</ul> };
    let engines = EngineChoice::ALL.into_iter().map(EngineChoice::key).zip([
        "The GPU if it can",
        "Only the GPU",
        "Only the formulas",
    ]);
    let options = vec![
        view! { <h3>"Type your own limits"</h3> }.into_any(),
        text_setting(lab, Key::MaxGroup, "Work-group size", "such as 1024"),
        text_setting(lab, Key::MaxSizes, "Sizes per axis", "such as 1024x1024x64"),
    ];
    let engine = vec![
        view! { <h3>"Running"</h3> }.into_any(),
        select_setting(lab, Key::Engine, "Run on", engines.collect()),
        flag_setting(lab, Key::Arrival, "Always record the order of arrival"),
    ];
    let columns = block("columns", vec![block("", vec![hidden.into_any()]), block("", options), block("", engine)]);
    let content = vec![all, paragraph("faint", vec![text(notes)]), unnamed, columns];
    widgets::fold("limits", "Limits", "This adapter's, under their WebGPU, OpenCL and CUDA names", content)
}
