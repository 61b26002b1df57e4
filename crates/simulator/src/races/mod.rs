//! Finds accesses by two work-items that nothing orders. It starts in `checker`.

pub mod checker;
mod clock;
mod expected_values;
mod loops;
mod retried_reads;
mod shadow;
mod signals;
mod value_flow;
