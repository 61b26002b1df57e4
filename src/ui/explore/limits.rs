//! How much of each limit the launch takes.

use leptos::prelude::*;
use ndrange_experiment::{Experiment, Language, View, groups_of, most_groups};
use ndrange_figures::explain::item::local_size_provenance;
use ndrange_figures::explain::limits::{Demand, GROUPS_ROW, LimitRow, is_in_use, rows};
use ndrange_launch::{Device, GroupLimits, Plan, per_axis};
use ndrange_text::{Terms, grouped, percent};
use ndrange_trace::Provenance;

use super::devices::DeviceSelect;
use crate::ui::browser::dom::scroll_to;
use crate::ui::state::{Connection, CurrentExperiment, CurrentRun, Store, store};
use crate::ui::widgets::Link;

pub fn limit_rows(
    current: &CurrentExperiment,
    connection: &Connection,
    run: &CurrentRun,
    terms: &Terms,
) -> Vec<LimitRow> {
    let settings = current.settings();
    let plan = run.plan();
    let asked = || {
        let launch = settings.as_ref()?.launch;
        launch.local.map(|local| per_axis(|axis| if axis < launch.axes() { local[axis] } else { 1 }))
    };
    let asked_groups = || Some(groups_of(&settings.as_ref()?.launch, asked()?));
    let demand = Demand {
        groups: plan.as_ref().map(Plan::groups).or_else(asked_groups),
        most_groups: most_groups(current.language()),
        dim: current.reading().dim.min(3) as usize,
        group: plan
            .as_ref()
            .map(|plan| plan.enqueues().first().map_or(plan.local(), |first| first.local))
            .or_else(asked),
        plan: plan.as_ref(),
        arrival: settings.as_ref().is_some_and(|settings| settings.arrival),
    };
    let actual =
        if current.language() == Language::Cuda { Some(GroupLimits::NVIDIA) } else { connection.group_limits() };
    let judging = run.limits().unwrap_or_else(|| Device::This.limits(actual));
    rows(connection.limits().as_ref(), &judging, &demand, terms)
}

pub fn demand_provenance(run: &CurrentRun) -> Provenance {
    run.plan().map_or(Provenance::Computed, |plan| local_size_provenance(&plan))
}

#[component]
pub fn Limits() -> impl IntoView {
    let Store { current, connection, run, navigation, .. } = *store();
    let is_of_adapter = move || {
        current.settings().is_some_and(|settings| {
            settings.device == Device::This && !settings.has_typed_limits() && settings.language != Language::Cuda
        })
    };
    let gauges = move || {
        let dim = current.reading().dim.min(3) as usize;
        // OpenCL has no limit on the number of groups, so there that row is the adapter's alone.
        let shows_groups = current.language() != Language::OpenCl || (dim == 1 && is_of_adapter());
        let is_picked = demand_provenance(run) == Provenance::Modelled;
        let rows = limit_rows(current, connection, run, current.terms()).into_iter().enumerate();
        let rows = rows.filter(|(index, _)| is_in_use(*index, dim) && (*index != GROUPS_ROW || shows_groups));
        rows.map(|(_, row)| view! { <Gauge row is_picked /> }).collect_view()
    };
    let origin = move || {
        if !is_of_adapter() {
            ""
        } else if connection.trouble().is_some() {
            "With no adapter, these are WebGPU's defaults. "
        } else {
            "As the adapter reports. "
        }
    };
    let show_all = move || {
        navigation.go_to(View::Gpu);
        scroll_to(".all-limits");
    };
    view! {
        <section class="card limits" aria-label="Limits">
            <div class="toolbar">
                <DeviceSelect class="title" />
                <Link to=Experiment::default().in_view(View::Gpu) label="All limits" on_press=show_all>"All"</Link>
            </div>
            {gauges}
            <p class="faint origin">
                {origin}
                <Show when=move || demand_provenance(run) == Provenance::Modelled>
                    <span class="mark modelled">"NULL's pick"</span>
                </Show>
            </p>
        </section>
    }
}

#[component]
fn Gauge(
    row: LimitRow,
    /// Whether the launch's figure follows from a model's pick for NULL.
    is_picked: bool,
) -> impl IntoView {
    let limit = row.judging.or(row.adapter).unwrap_or(row.default);
    let share = (row.used.unwrap_or(0) as f64 / limit as f64).min(1.0);
    let is_over = row.judging.is_some() && row.used > Some(limit.into());
    let class = match (is_over, row.binds) {
        (true, _) => "gauge wrong",
        (false, true) => "gauge tightest",
        (false, false) => "gauge",
    };
    view! {
        <div class=class>
            <span>{row.title}</span>
            <span>
                <b class=is_picked.then_some("mark modelled")>{row.used.map_or("–".into(), grouped)}</b>
                {format!(" of {}", grouped(limit))}
            </span>
            <span class="bar"><span style=format!("width: {}", percent((share * 1000.0).round() as u32)) /></span>
        </div>
    }
}
