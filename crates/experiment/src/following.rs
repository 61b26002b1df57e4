//! Makes a launch follow the size of a picture or a table.

use ndrange_launch::{Fit, Plan, write_sizes};

use crate::data_file::DataShape;
use crate::key::Key;
use crate::language::Language;
use crate::values::Experiment;

impl Experiment {
    /// Gives one work-item to each pixel or element. `plan` is the shown launch's, and others of its size follow too.
    /// A kernel that cannot know the data's size has no guard, so it gets smaller groups instead of padding.
    pub fn follow(&mut self, data: DataShape, plan: &Plan, may_know_size: bool) {
        let global = match (plan.dim(), data.size) {
            (1, _) => vec![data.elements()],
            (2, [width, height]) if height > 1 => vec![width.into(), height.into()],
            _ => return,
        };
        let mut local = plan.local()[..global.len()].to_vec();
        // A shader fixes the size of its workgroups.
        if !may_know_size && self.language() != Language::Wgsl {
            for (local, &global) in local.iter_mut().zip(&global) {
                *local = greatest_common_divisor(*local, global);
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
        self.set(Key::Local, write_sizes(local));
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

fn greatest_common_divisor(first: u64, second: u64) -> u64 {
    if second == 0 { first } else { greatest_common_divisor(second, first % second) }
}
