//! Describes a request to `ndrange_export`, which writes it as a program that runs without this page.

mod description;
mod host_program;
mod whole_source;
