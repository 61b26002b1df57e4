//! The launch's controls, laid out as the call that they stand for.

use leptos::prelude::*;
use ndrange_lab_core::experiment::Key;
use ndrange_launch::{Driver, Fit, Launch, Plan};
use ndrange_text::{grouped, shape};
use ndrange_trace::Truth;

use super::lab::Lab;
use super::size_field::size_field;
use super::widgets::{block, flag_setting, live, mark, paragraph, segmented, segmented_setting, span, text};

pub fn controls(lab: Lab) -> AnyView {
    let dim = segmented(
        "work_dim",
        ["1", "2", "3"].map(|dim| (dim, dim)).into(),
        Signal::derive(move || lab.reading.read().dim.to_string()),
        Callback::new(move |dim| lab.set(Key::Dim, dim)),
    );
    let call = vec![
        paragraph("code", vec![span("strong", "clEnqueueNDRangeKernel"), text("(queue, kernel,")]),
        block("argument", vec![span("code", "work_dim"), dim]),
        size_field(lab, Key::Offset),
        size_field(lab, Key::Global),
        size_field(lab, Key::Local),
        paragraph("code rest", vec![text("0, NULL, NULL);")]),
    ];
    let fits = Fit::ALL.into_iter().map(Fit::key).zip(["Leave", "Pad", "Split"]).collect();
    let fit = vec![
        span("label", "If local does not divide global"),
        block(
            "row",
            vec![segmented_setting(lab, Key::Fit, "If local does not divide global", fits), {
                flag_setting(lab, Key::NonUniform, "Non-uniform")
            }],
        ),
    ];
    block("controls", vec![block("call", call), null_choices(lab), block("panel", fit)])
}

/// What each driver's model picks for NULL.
fn null_choices(lab: Lab) -> AnyView {
    let launch = Memo::new(move |_| {
        // A kernel's reqd_work_group_size leaves the driver no choice.
        let is_fixed = lab.verdict.read().as_ref().and_then(|verdict| verdict.plan.as_ref()?.launch().local).is_some();
        lab.settings().map(|settings| settings.launch).filter(|launch| launch.local.is_none() && !is_fixed)
    });
    let choice = move |driver: Driver| {
        let pick = live(move || {
            let plan = Plan::new(&Launch { driver, ..launch.get()? }, &lab.limits()?).ok()?;
            Some(text(shape(&plan.local()[..plan.dim()]).replace(' ', "\u{200a}")))
        });
        view! {
            <label>
                <input
                    type="radio"
                    name="driver"
                    prop:checked=move || launch.get().is_some_and(|launch| launch.driver == driver)
                    on:change=move |_| lab.set(Key::Driver, driver.key())
                />
                <span>{driver.name()} <b class="local">{pick}</b></span>
            </label>
        }
    };
    let driver_chooses = Memo::new(move |_| launch.get().map(|launch| launch.fit == Fit::Exact));
    live(move || {
        let content = if driver_chooses.get()? {
            let choices = Driver::ALL.map(choice);
            vec![
                paragraph("label", vec![text("NULL: the driver picks "), mark(Truth::Modelled)]),
                view! { <div class="segmented drivers" role="radiogroup" aria-label="Driver">{choices}</div> }
                    .into_any(),
                live(move || {
                    let capped = format!(" This device allows {}.", grouped(lab.limits()?.items));
                    Some(paragraph("faint", vec![text(launch.get()?.driver.rule()), text(capped)]))
                }),
            ]
        } else {
            let why = "To pad or split, the host must know the local size, so 256 along x stands in for NULL, or the device's limit if lower.";
            vec![paragraph("faint", vec![text(why)])]
        };
        Some(block("panel null", content))
    })
}
