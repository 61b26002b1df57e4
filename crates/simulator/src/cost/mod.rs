//! Works out what a run would cost on a GPU, whose lanes run in lockstep. It starts in `lockstep`.

pub mod lockstep;
mod requests;
mod sites;
