//! Explore: a launch and its IDs, with the adapter's limits beside them. Other places borrow its parts.

mod as_code;
mod controls;
mod devices;
mod functions;
mod grid;
mod headline;
mod legend;
mod limits;
mod occupancy;
mod painter;
mod problems;
mod records;
mod screen;
mod selection;
mod wave_model;

pub use controls::{DimChoice, UnevenChoice, Vocabulary};
pub use devices::DeviceSelect;
pub use grid::{ColourSelect, Grid, ItemValues};
pub use headline::Headline;
pub use limits::{demand_provenance, limit_rows};
pub use occupancy::{CardSelect, LaunchOccupancy, OccupancyFigure, RegistersField};
pub use problems::Problems;
pub use screen::Explore;
pub use selection::Selection;
pub use wave_model::WaveModelFigure;
