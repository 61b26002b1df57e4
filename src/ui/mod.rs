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
mod studies;
mod study;
mod verdict;
mod widgets;
mod workbench;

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
        script::expose(course);
        page::page(course)
    });
    browser::show_page();
}
