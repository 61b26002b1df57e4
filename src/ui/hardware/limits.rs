//! Every limit in a table, and the fields for limits of the visitor's own.

use leptos::prelude::*;
use ndrange_experiment::Key;
use ndrange_figures::explain::limits::{LimitRow, NOT_EXPOSED};
use ndrange_text::grouped;

use crate::ui::explore::{DeviceSelect, demand_provenance, limit_rows};
use crate::ui::state::{Store, store};
use crate::ui::widgets::{ApiName, Mark, SettingField, Table};

#[component]
pub fn AllLimits() -> impl IntoView {
    let Store { current, connection, run, .. } = *store();
    let headings = [
        "Limit",
        "This adapter",
        "WebGPU's default",
        "Names in WebGPU, OpenCL and CUDA",
        "Your launch",
        "Judged against",
    ];
    let hidden = NOT_EXPOSED.map(|(what, name)| view! { <li>{what} ": " <ApiName name /></li> });
    let rows = move || {
        let rows = limit_rows(current, connection, run, current.terms());
        rows.into_iter().map(|row| view! { <Limit row /> }).collect_view()
    };
    view! {
        <section class="card all-limits" aria-label="All limits">
            <Table label="Table of limits" headings>
                {rows}
            </Table>
            <p class="faint">
                "“Your launch” is the one in Explore, and is "
                {move || view! { <Mark provenance=demand_provenance(run) /> }}
                ". A limit that does not judge it shows what the page itself uses to record it. \
                 Browsers round an adapter's limits down to a few steps, so your GPU's OpenCL driver may allow more."
            </p>
            <div class="columns">
                <div>
                    <h4>"Judge launches by another device"</h4>
                    <DeviceSelect />
                    <SettingField setting=Key::MaxGroup label="Items in a group" placeholder="such as 1024" />
                    <SettingField
                        setting=Key::MaxSizes
                        label="Sizes along the axes"
                        placeholder="such as 1024x1024x64"
                    />
                    <p class="faint">"You can also give Open the output of clinfo."</p>
                </div>
                <div>
                    <h4>"What WebGPU does not expose"</h4>
                    <ul>{hidden.collect_view()}</ul>
                </div>
            </div>
        </section>
    }
}

#[component]
fn Limit(row: LimitRow) -> impl IntoView {
    let number = |value: Option<u128>| view! { <td class="number">{value.map_or("—".into(), grouped)}</td> };
    let tightest = row.binds.then_some(match row.used.cmp(&row.judging.map(u128::from)) {
        std::cmp::Ordering::Less => "nearest to its limit",
        std::cmp::Ordering::Equal => "at the limit",
        std::cmp::Ordering::Greater => "over the limit",
    });
    view! {
        <tr>
            <th scope="row">{row.title} <small class="line faint">{tightest}</small></th>
            {number(row.adapter.map(u128::from))}
            {number(Some(row.default.into()))}
            <td class="names">
                {[row.webgpu, row.opencl, row.cuda].map(|name| view! { <ApiName name /> }).collect_view()}
            </td>
            {number(row.used)}
            {number(row.judging.map(u128::from))}
        </tr>
    }
}
