//! Works out what a run would cost on a GPU, whose lanes run in lockstep. It starts in `counter`.

pub mod counter;
mod requests;
mod sites;
