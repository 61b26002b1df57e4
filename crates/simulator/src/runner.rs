//! The work-item that is running.

use ndrange_launch::{Ids, Part, WorkItem};

#[derive(Clone, Copy)]
pub struct Runner<'a> {
    pub part: &'a Part,
    pub ids: WorkItem,
    pub global_id: Ids,
    /// Among all items of the launch.
    pub index: u32,
}

pub const WARP: usize = 32;
