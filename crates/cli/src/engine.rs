//! The engine, of which each thread keeps its own.

use ndrange_engine::{Engine, LocalEngine};

thread_local! {
    /// It lasts as long as its thread, so each reference is run once for a whole class.
    pub static ENGINE: LocalEngine = LocalEngine(new_engine().into());
}

pub fn new_engine() -> Engine {
    Engine::default().reading_wgsl(ndrange_wgsl::compile)
}
