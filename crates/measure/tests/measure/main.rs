//! The timings, on a model of a GPU. The model keeps its own time, so seconds of it pass in a moment.

mod clocks;
mod kernels;
mod model;
mod speeds;
mod studies;
