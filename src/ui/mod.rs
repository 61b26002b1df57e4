//! The page: thin Leptos components over the crates. Wasm only.

mod address;
mod answer;
mod bridge;
mod browser;
mod canvas;
mod chart;
mod code;
mod connection;
mod controls;
mod course;
mod gestures;
mod grid;
mod grid_view;
mod item;
mod kernel_run;
mod lab;
mod legend;
mod lesson;
mod limits;
mod model;
mod page;
mod records;
mod runner;
mod schedule;
mod script;
mod size_field;
mod start;
mod studies;
mod study;
mod syllabus;
mod verdict;
mod widgets;
mod workbench;
mod worker;

pub use start::start;
