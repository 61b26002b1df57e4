//! The page, in Leptos. Wasm only. Each folder uses only those that stand before it in this list.

mod browser;

mod state;

mod widgets;

mod explore;

mod hardware;

mod code;

mod teach;

mod learn;

mod sharing;

mod shell;

mod start;

pub use start::start;
