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
mod place;
mod problems;
mod records;
mod schedule;
mod selection;

pub use controls::{DimChoice, UnevenChoice, Vocabulary};
pub use devices::DeviceSelect;
pub use grid::{ColourSelect, Grid, ItemValues};
pub use headline::Headline;
pub use limits::{demand_truth, limit_rows};
pub use occupancy::{CardSelect, LaunchOccupancy, OccupancyFigure};
pub use place::Explore;
pub use problems::Problems;
pub use schedule::ScheduleModel;
pub use selection::Selection;
