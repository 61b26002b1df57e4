//! Gets kernels ready for the GPU's clock, and tells whether a kernel and its baseline give the same output.

mod agreement;
mod entry;
mod kernels;
mod sweep;
