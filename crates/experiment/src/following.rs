//! Makes a launch follow the size of a picture or a table.

use ndrange_launch::{Fit, Plan, Sizes, write_sizes};
use serde::{Deserialize, Serialize};

use crate::key::Key;
use crate::language::Language;
use crate::launch_guess::USUAL_GROUPS;
use crate::origin::{Origin, Setting};
use crate::values::Experiment;

/// How a kernel copes with a size that its groups do not divide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Guards {
    /// The axes, as bits, along which it plainly compares its ID with a size.
    pub axes: u8,
    /// Whether it works only in groups of one size, as a kernel with a fixed tile does.
    pub needs_its_group: bool,
}

impl Experiment {
    /// Gives the launch `extent` work-items. `plan` is the shown launch's, and others of its size follow too.
    /// An axis without a guard gets smaller groups instead of padding.
    pub fn follow(&mut self, extent: [u64; 3], plan: &Plan, guards: Guards) {
        if !self.may_follow_file(Setting::Extent) {
            return;
        }
        let keeps_group = guards.needs_its_group || !self.may_follow_file(Setting::Local);
        // Groups that were shrunk for the last file say nothing about this one.
        let was_shrunk = !keeps_group && self.origin(Setting::Local) == Origin::File && !plan.driver_chose();
        let group = if was_shrunk { usual_group_beside(plan) } else { plan.local() };
        let global = extent[..plan.dim()].to_vec();
        let mut local = group[..plan.dim()].to_vec();
        for axis in 0..plan.dim() {
            let has_guard = guards.axes & 1 << axis != 0;
            // Padding three channels to four would leave a quarter of the items idle.
            let is_short_depth = axis == 2 && global[axis] < local[axis];
            if !keeps_group && (!has_guard || is_short_depth) {
                local[axis] = greatest_common_divisor(local[axis], global[axis]);
            }
        }
        let shown = self.get(Key::Launch).to_owned();
        let old_extent = self.get(self.extent_key()).to_owned();
        let counts_groups = self.language() != Language::OpenCl || self.extent_key() == Key::Groups;
        let launch_count = self.entries().len();
        for index in 0..launch_count.max(1) {
            if launch_count > 0 {
                self.set(Key::Launch, index.to_string());
            }
            if self.get(self.extent_key()) != old_extent {
                continue;
            }
            if counts_groups {
                self.cover_with_groups(&global, &local);
            } else {
                self.cover_with_items(&global, &local, plan);
            }
        }
        self.set(Key::Launch, shown);
    }

    fn cover_with_groups(&mut self, global: &[u64], local: &[u64]) {
        let groups: Vec<u64> = global.iter().zip(local).map(|(global, &local)| global.div_ceil(local)).collect();
        self.set(Key::Groups, write_sizes(&groups));
        if self.may_follow_file(Setting::Local) {
            self.set(Key::Local, write_sizes(local));
        }
    }

    fn cover_with_items(&mut self, global: &[u64], local: &[u64], plan: &Plan) {
        self.set(Key::Global, write_sizes(global));
        if plan.driver_chose() {
            return;
        }
        if !plan.local().starts_with(local) {
            self.set(Key::Local, write_sizes(local));
        }
        let divides = global.iter().zip(local).all(|(global, local)| global % local == 0);
        if !divides && self.get(Key::Fit) == Key::Fit.default_text() {
            self.set(Key::Fit, Fit::Pad.key());
        }
    }
}

/// The plan's own group, unless the usual one is a multiple of it.
fn usual_group_beside(plan: &Plan) -> Sizes {
    let usual = USUAL_GROUPS[plan.dim() - 1];
    let is_part = usual.iter().zip(plan.local()).all(|(side, part)| side.is_multiple_of(part));
    if is_part { usual } else { plan.local() }
}

fn greatest_common_divisor(first: u64, second: u64) -> u64 {
    if second == 0 { first } else { greatest_common_divisor(second, first % second) }
}
