//! All that the page hands to a worker: it compiles, simulates and grades OpenCL C, and reads pasted text.
//!
//! A crate of its own, so that it need not be optimised as hard for size as the page.

pub mod compiler;
pub mod exercises;
pub mod paste;
pub mod simulator;
pub mod workbench;

use ndrange_lab::{experiment, fields, gpu, launch, lessons, text, trace};
