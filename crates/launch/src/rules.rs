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
    /// `on_device` names the device, as in "on an H100".
    pub fn message(&self, on_device: &str) -> String {
        if self.depends_on_device { format!("{} {on_device}.", self.reason) } else { format!("{}.", self.reason) }
    }
}

/// Every rule that `launch` breaks with this local size. The specification ranks none above another.
pub(super) fn broken_rules(launch: &Launch, local: Sizes, limits: &GroupLimits) -> Vec<BrokenRule> {
    let mut check = Check { launch, local, broken: Vec::new() };
    check.dimensions();
    check.empty_group();
    check.device_limits(limits);
    check.divisibility();
    check.overflow();
    check.broken
}

struct Check<'a> {
    launch: &'a Launch,
    /// With NULL resolved.
    local: Sizes,
    broken: Vec<BrokenRule>,
}

impl Check<'_> {
    fn add(&mut self, code: ClError, reason: String) {
        self.broken.push(BrokenRule { code, reason, depends_on_device: false });
    }

    fn add_for_device(&mut self, code: ClError, reason: String) {
        self.broken.push(BrokenRule { code, reason, depends_on_device: true });
    }

    /// The arithmetic of each axis that breaks a rule, if any does. `arithmetic` gives `None` for one that keeps it.
    fn offending_axes(&self, arithmetic: &dyn Fn(usize) -> Option<String>) -> Option<String> {
        let axes = self.launch.axes();
        let mut offences = Vec::new();
        for (axis, name) in AXIS_NAMES[..axes].iter().enumerate() {
            if let Some(text) = arithmetic(axis) {
                offences.push(if axes > 1 { format!("in {name}, {text}") } else { text });
            }
        }
        (!offences.is_empty()).then(|| offences.join("; "))
    }

    fn dimensions(&mut self) {
        let dim = self.launch.dim;
        if !(1..=3).contains(&dim) {
            self.add(ClError::WorkDimension, format!("work_dim must be 1, 2 or 3, not {dim}"));
        }
    }

    fn empty_group(&mut self) {
        let empty = |axis: usize| (self.local[axis] == 0).then(|| "the local size is 0".into());
        if let Some(text) = self.offending_axes(&empty) {
            self.add(ClError::WorkGroupSize, format!("A group needs at least one work-item, but {text}"));
        }
    }

    fn device_limits(&mut self, limits: &GroupLimits) {
        let Launch { global, fit, .. } = *self.launch;
        // A split leaves out a whole part that is empty, so its local size is never enqueued.
        let enqueued = per_axis(|axis| match (fit, global[axis]) {
            (Fit::Split, 1..) => self.local[axis].min(global[axis]),
            _ => self.local[axis],
        });
        if product(enqueued) > limits.items.into() {
            let axes = self.launch.axes();
            let factors = if axes > 1 { format!("{} = ", joined(&enqueued[..axes], " × ")) } else { String::new() };
            let items = grouped(product(enqueued));
            let limit = grouped(limits.items);
            let reason = format!("A group of {factors}{items} work-items is over the limit of {limit}");
            self.add_for_device(ClError::WorkGroupSize, reason);
        }
        let too_long = |axis: usize| {
            let size = enqueued[axis];
            let limit = limits.sizes[axis];
            (size > limit).then(|| format!("{size} > {limit}"))
        };
        if let Some(text) = self.offending_axes(&too_long) {
            self.add_for_device(
                ClError::WorkItemSize,
                format!("The local size is over the limit for its axis: {text}"),
            );
        }
    }

    fn divisibility(&mut self) {
        if self.launch.fit != Fit::Exact || self.launch.non_uniform {
            return;
        }
        let division = |axis: usize| {
            let global = self.launch.global[axis];
            let local = self.local[axis];
            let rest = global.checked_rem(local)?;
            (rest > 0).then(|| format!("{global} = {} × {local} + {rest}", global / local))
        };
        if let Some(text) = self.offending_axes(&division) {
            self.add(ClError::WorkGroupSize, format!("The local size does not divide the global size: {text}"));
        }
    }

    fn overflow(&mut self) {
        let Launch { global, offset, fit, .. } = *self.launch;
        let local = self.local;
        let extent = per_axis(|axis| match fit {
            Fit::Pad => global[axis].checked_next_multiple_of(local[axis].max(1)),
            _ => Some(global[axis]),
        });
        let padding =
            |axis: usize| extent[axis].is_none().then(|| format!("{} rounded up to {}s", global[axis], local[axis]));
        if let Some(text) = self.offending_axes(&padding) {
            self.add(ClError::GlobalWorkSize, format!("The padded size does not fit a 64-bit size_t: {text}"));
        }
        let sum = |axis: usize| {
            let extent = extent[axis]?;
            extent.checked_add(offset[axis]).is_none().then(|| format!("{extent} + {}", offset[axis]))
        };
        if let Some(text) = self.offending_axes(&sum) {
            self.add(ClError::GlobalOffset, format!("Global size plus offset does not fit a 64-bit size_t: {text}"));
        }
    }
}
