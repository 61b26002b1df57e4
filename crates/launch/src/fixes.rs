//! Small changes that turn a refused launch into a valid one.

use ndrange_text::{capitalised, shape};

use crate::axes::{Sizes, largest_divisor, per_axis};
use crate::device::GroupLimits;
use crate::launch::{Fit, Launch};
use crate::plan::Plan;

/// Bounds the search for a divisor when typed limits are huge.
const WIDEST_SUGGESTED_GROUP: u64 = 1 << 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub label: String,
    pub launch: Launch,
}

/// Each fix mends every broken rule at once.
pub fn fixes(refused: &Launch, limits: &GroupLimits) -> Vec<Fix> {
    let mut base = *refused;
    if !(1..=3).contains(&base.dim) {
        base.dim = base.global.iter().rposition(|&size| size != 1).map_or(1, |axis| axis as u64 + 1);
    }
    let axes = base.axes();
    if (0..axes).any(|axis| base.global[axis].checked_add(base.offset[axis]).is_none()) {
        base.offset = [0; 3];
    }
    let mut fixes = Vec::new();
    for launch in candidates(base, limits) {
        if let Ok(plan) = Plan::new(&launch, limits) {
            fixes.push(Fix { label: label(refused, &plan), launch });
        }
    }
    fixes
}

/// Launches that may be valid, the best first. `base` has a valid work_dim and offset.
fn candidates(base: Launch, limits: &GroupLimits) -> Vec<Launch> {
    let is_valid = |launch: &Launch| Plan::new(launch, limits).is_ok();
    if is_valid(&base) {
        return vec![base];
    }
    let with_null = Launch { local: None, fit: Fit::Exact, ..base };
    let Launch { global, local: Some(local), .. } = base.without_unused_axes() else {
        return vec![with_null];
    };
    let local = within_limits(local, limits);
    let fitting = Launch { local: Some(local), ..base };
    if is_valid(&fitting) {
        return vec![fitting, with_null];
    }
    let dividing = per_axis(|axis| largest_divisor(global[axis], local[axis].min(WIDEST_SUGGESTED_GROUP)));
    vec![
        Launch { fit: Fit::Pad, ..fitting },
        Launch { local: Some(dividing), ..base },
        Launch { fit: Fit::Split, ..fitting },
        Launch { non_uniform: true, ..fitting },
        with_null,
    ]
}

/// Halves the longest axis until the group fits, which keeps its shape and often its divisibility.
pub fn within_limits(local: Sizes, limits: &GroupLimits) -> Sizes {
    let mut local = per_axis(|axis| local[axis].clamp(1, limits.along(axis)));
    while !limits.allow(local) {
        let longest = (0..3).max_by_key(|&axis| local[axis]).unwrap_or(0);
        local[longest] /= 2;
    }
    local
}

fn label(refused: &Launch, plan: &Plan) -> String {
    let fixed = plan.launch();
    let dim = plan.dim();
    let before = Launch { dim: fixed.dim, ..*refused }.without_unused_axes();
    let mut changes = Vec::new();
    if fixed.dim != refused.dim {
        changes.push(format!("use work_dim {dim}"));
    }
    if fixed.offset != before.offset {
        changes.push("drop the offset".into());
    }
    if fixed.local != before.local {
        changes.push(match fixed.local {
            Some(local) => format!("use local {}", shape(&local[..dim])),
            None => "pass NULL".into(),
        });
    }
    if fixed.fit != before.fit {
        changes.push(match fixed.fit {
            Fit::Exact => "keep the exact size".into(),
            Fit::Pad => format!("pad to {}", shape(&plan.extent()[..dim])),
            Fit::Split => "split off the remainder".into(),
        });
    }
    if fixed.non_uniform != before.non_uniform {
        changes.push("allow non-uniform groups".into());
    }
    capitalised(&changes.join(" and "))
}
