//! The errors of `clEnqueueNDRangeKernel`, as of OpenCL 3.1.

use ndrange_text::{AXIS_NAMES, grouped, joined};
use serde::{Deserialize, Serialize};

use crate::axes::{Sizes, per_axis, product};
use crate::device::GroupLimits;
use crate::launch::{Fit, Launch};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum ClError {
    WorkDimension = -53,
    WorkGroupSize = -54,
    WorkItemSize = -55,
    GlobalOffset = -56,
    GlobalWorkSize = -63,
}

impl ClError {
    pub fn name(self) -> &'static str {
        match self {
            Self::WorkDimension => "CL_INVALID_WORK_DIMENSION",
            Self::WorkGroupSize => "CL_INVALID_WORK_GROUP_SIZE",
            Self::WorkItemSize => "CL_INVALID_WORK_ITEM_SIZE",
            Self::GlobalOffset => "CL_INVALID_GLOBAL_OFFSET",
            Self::GlobalWorkSize => "CL_INVALID_GLOBAL_WORK_SIZE",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BrokenRule {
    pub code: ClError,
    /// The rule and its arithmetic, with no full stop.
    reason: String,
    depends_on_device: bool,
}

impl BrokenRule {
    /// `place` names the device, as in "on an H100".
    pub fn message(&self, place: &str) -> String {
        if self.depends_on_device { format!("{} {place}.", self.reason) } else { format!("{}.", self.reason) }
    }
}

/// Every rule that `launch` breaks with this local size. The specification ranks none above another.
pub(super) fn broken_rules(launch: &Launch, local: Sizes, limits: &GroupLimits) -> Vec<BrokenRule> {
    let Launch { dim, global, offset, fit, .. } = *launch;
    let axes = launch.axes();
    let mut broken = Vec::new();
    let mut add = |code, depends_on_device, reason| broken.push(BrokenRule { code, reason, depends_on_device });
    // The arithmetic of each axis that breaks a rule, if any does.
    let offenders = |arithmetic: &dyn Fn(usize) -> Option<String>| {
        let named = |axis: usize| {
            let text = arithmetic(axis)?;
            Some(if axes > 1 { format!("in {}, {text}", AXIS_NAMES[axis]) } else { text })
        };
        Some(joined((0..axes).filter_map(named), "; ")).filter(|text| !text.is_empty())
    };

    if !(1..=3).contains(&dim) {
        add(ClError::WorkDimension, false, format!("work_dim must be 1, 2 or 3, not {dim}"));
    }
    if let Some(text) = offenders(&|axis| (local[axis] == 0).then(|| "the local size is 0".into())) {
        add(ClError::WorkGroupSize, false, format!("A group needs at least one work-item, but {text}"));
    }

    // A split leaves out a whole part that is empty, so its local size is never enqueued.
    let enqueued = per_axis(|axis| match (fit, global[axis]) {
        (Fit::Split, 1..) => local[axis].min(global[axis]),
        _ => local[axis],
    });
    if product(enqueued) > limits.items.into() {
        let factors = if axes > 1 { format!("{} = ", joined(&enqueued[..axes], " × ")) } else { String::new() };
        let items = grouped(product(enqueued));
        let limit = grouped(limits.items);
        add(
            ClError::WorkGroupSize,
            true,
            format!("A group of {factors}{items} work-items is over the limit of {limit}"),
        );
    }
    if let Some(text) = offenders(&|axis| {
        (enqueued[axis] > limits.sizes[axis]).then(|| format!("{} > {}", enqueued[axis], limits.sizes[axis]))
    }) {
        add(ClError::WorkItemSize, true, format!("The local size is over the limit for its axis: {text}"));
    }
    if fit == Fit::Exact
        && !launch.non_uniform
        && let Some(text) = offenders(&|axis| {
            let global = global[axis];
            let local = local[axis];
            let rest = global.checked_rem(local).filter(|&rest| rest > 0)?;
            Some(format!("{global} = {} × {local} + {rest}", global / local))
        })
    {
        add(ClError::WorkGroupSize, false, format!("The local size does not divide the global size: {text}"));
    }

    let extent = per_axis(|axis| match fit {
        Fit::Pad => global[axis].checked_next_multiple_of(local[axis].max(1)),
        _ => Some(global[axis]),
    });
    if let Some(text) =
        offenders(&|axis| extent[axis].is_none().then(|| format!("{} rounded up to {}s", global[axis], local[axis])))
    {
        add(ClError::GlobalWorkSize, false, format!("The padded size does not fit a 64-bit size_t: {text}"));
    }
    if let Some(text) = offenders(&|axis| {
        let extent = extent[axis]?;
        extent.checked_add(offset[axis]).is_none().then(|| format!("{extent} + {}", offset[axis]))
    }) {
        add(ClError::GlobalOffset, false, format!("Global size plus offset does not fit a 64-bit size_t: {text}"));
    }
    broken
}
