//! Small changes that turn a launch which CUDA or WebGPU refuses into one that it takes.

use ndrange_launch::{Device, GroupLimits, Launch, Sizes, per_axis, within_limits, write_sizes};
use ndrange_text::{counted, shape};

use crate::api_rules::{api_refusal, groups_of, most_groups};
use crate::key::Key;
use crate::settings::Settings;
use crate::values::Suggestion;

/// It stands in for a group of no items.
const USUAL_GROUP_WIDTH: u64 = 64;

/// Each fix still covers the whole problem.
pub fn api_fixes(settings: &Settings, limits: &GroupLimits) -> Vec<Suggestion> {
    let Settings { language, launch, .. } = *settings;
    let Some(most_groups) = most_groups(language) else { return Vec::new() };
    let asked = launch.local.unwrap_or([USUAL_GROUP_WIDTH, 1, 1]);
    let asked = per_axis(|axis| if axis < launch.axes() { asked[axis] } else { 1 });
    let asked_groups = groups_of(&launch, asked).map(|count| count.max(1));
    let local = if asked.contains(&0) { [USUAL_GROUP_WIDTH, 1, 1] } else { asked };
    let global = per_axis(|axis| launch.global[axis].max(local[axis] * u64::from(launch.global[axis] == 0)));
    let covered = Launch { global, ..launch };

    let mut candidates = Vec::new();
    if settings.source_fixes_local {
        // Only the count is the launch's to change, and rows would need another index in the shader.
        candidates.push((asked_groups, asked));
    } else {
        let fitting = within_limits(local, limits);
        let groups = groups_of(&covered, fitting);
        let wider =
            per_axis(|axis| fitting[axis].saturating_mul(groups[axis].div_ceil(most_groups[axis]).next_power_of_two()));
        let wider = narrowed_along_x(wider, limits).unwrap_or(wider);
        candidates.push((groups_of(&covered, wider), wider));
        candidates.push((folded(groups, most_groups), fitting));
    }
    candidates.dedup();

    let mut fixes = Vec::new();
    for (groups, local) in candidates {
        let dim = launch.axes().max(groups.iter().rposition(|&count| count > 1).map_or(1, |axis| axis + 1));
        let global = per_axis(|axis| groups[axis].saturating_mul(local[axis]));
        let fixed = Launch { dim: dim as u64, global, local: Some(local), ..launch };
        if api_refusal(language, &fixed, limits).is_none() {
            let mut fix = regrouping(settings, &groups[..dim], &local[..dim]);
            // Where whole groups overshoot the problem, its own size stays, and with it the need for a guard.
            if groups == groups_of(&launch, local) && global[..dim] != launch.global[..dim] {
                fix.changes[0] = (Key::Global, write_sizes(&launch.global[..dim]));
            }
            fixes.push(fix);
        }
    }
    if !settings.has_typed_limits() && api_refusal(language, &launch, &Device::H100.limits(None)).is_none() {
        fixes.push(Suggestion::one("Judge it on an H100", Key::Device, Device::H100.key()));
    }
    fixes
}

/// A group that has grown along y or z gives the items back along x.
fn narrowed_along_x([x, y, z]: Sizes, limits: &GroupLimits) -> Option<Sizes> {
    let layers = y.checked_mul(z).filter(|&layers| layers > 1)?;
    Some([x.min(limits.items / layers).max(1), y, z])
}

/// What to change in a shader that has too many workgroups in one row, since no change to the launch alone will do.
pub fn advice_for_shader(settings: &Settings) -> Option<String> {
    let groups = groups_of(&settings.launch, settings.launch.local.unwrap_or([1; 3]));
    let rows = folded(groups, most_groups(settings.language)?);
    (settings.source_fixes_local && rows != groups).then(|| {
        format!(
            " Raise the @workgroup_size, or dispatch {} and make the index from both x and y of the ID.",
            shape(&rows[..2])
        )
    })
}

/// One row of too many groups, as several rows.
fn folded(groups: Sizes, most_groups: Sizes) -> Sizes {
    let [count, 1, 1] = groups else { return groups };
    let rows = count.div_ceil(most_groups[0]).max(1);
    [count.div_ceil(rows), rows, 1]
}

fn regrouping(settings: &Settings, groups: &[u64], local: &[u64]) -> Suggestion {
    let noun = settings.language.terms().group;
    let count = if let [count] = groups { counted(*count, noun) } else { format!("{} {noun}s", shape(groups)) };
    let mut changes = vec![(Key::Groups, write_sizes(groups)), (Key::Dim, String::new())];
    if settings.source_fixes_local {
        return Suggestion { label: format!("Use {count}"), changes };
    }
    changes.push((Key::Local, write_sizes(local)));
    Suggestion { label: format!("Use {count} of {}", shape(local)), changes }
}
