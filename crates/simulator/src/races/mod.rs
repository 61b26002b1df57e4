//! Finds accesses by two work-items that nothing orders. It starts in `checker`.

pub mod checker;
mod clock;
mod loops;
mod retried_reads;
mod shadow;
