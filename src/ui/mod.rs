//! The page: thin Leptos components over the other modules. Wasm only.

mod address;
mod browser;
mod canvas;
mod code;
mod connection;
mod controls;
mod gestures;
mod grid;
mod item;
mod lab;
mod legend;
mod limits;
mod page;
mod records;
mod runner;
mod script;
mod size_field;
mod verdict;
mod widgets;

use leptos::prelude::*;

pub fn start() {
    std::panic::set_hook(Box::new(|panic| {
        browser::fail(&format!("The page hit a fault of its own. Reload; the link keeps your experiment. ({panic})"));
    }));
    leptos::mount::mount_to_body(|| {
        let lab = lab::Lab::new(address::experiment());
        provide_context(lab);
        address::follow(lab);
        lab.connection.connect();
        runner::start(lab);
        script::expose(lab);
        page::page(lab)
    });
}
