//! The page: thin Leptos components over the other modules. Wasm only.

mod address;
mod browser;
mod canvas;
mod chart;
mod code;
mod connection;
mod controls;
mod course;
mod gestures;
mod grid;
mod item;
mod kernel_run;
mod lab;
mod legend;
mod lesson;
mod limits;
mod page;
mod records;
mod runner;
mod schedule;
mod script;
mod size_field;
mod staging;
mod studies;
mod study;
mod verdict;
mod widgets;
mod workbench;

use leptos::prelude::*;

/// A device that takes longer does not hold up the page.
const DEVICE_WAIT_MS: u64 = 50;

pub fn start() {
    std::panic::set_hook(Box::new(|panic| {
        browser::fail(&format!("The page hit a fault of its own. Reload; the link keeps your experiment. ({panic})"));
    }));
    leptos::mount::mount_to_body(|| {
        let lab = lab::Lab::new(address::experiment());
        address::follow(lab);
        lab.connection.connect();
        runner::start(lab);
        let course = course::Course::new(lab);
        // The first launch goes out before the page is built, so that the GPU works meanwhile.
        let is_due = RwSignal::new(false);
        leptos::task::spawn_local(async move {
            browser::until_at_most(DEVICE_WAIT_MS, move || !lab.connection.is_connecting()).await;
            browser::after(0, move || {
                is_due.set(true);
                script::expose(course);
            });
        });
        widgets::live(move || is_due.get().then(|| untrack(|| page::page(course))))
    });
}
