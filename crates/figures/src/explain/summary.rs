//! One sentence on what a launch did, and remarks on what is unusual about it.

use ndrange_experiment::{Experiment, Key, Language};
use ndrange_launch::{Fit, Plan, product};
use ndrange_text::{Terms, counted, grouped, joined, point, shape};
use ndrange_trace::MAX_GROUPS_PER_AXIS;

use super::phrase::Phrase;

/// For up to so many groups in 1D, the headline says how many times over the local IDs go.
const FEW_GROUPS: u128 = 8;

/// `verb` is "ran" or "would run".
pub fn headline(plan: &Plan, verb: &str, terms: &Terms) -> Phrase {
    let Terms { work_item, group, local_ids, .. } = terms;
    let dim = plan.dim();
    let items = plan.item_count();
    if items == 0 {
        return Phrase::new("A global size of 0 is valid, and runs nothing.");
    }
    let items = format!("«global:{}» {verb} as", counted(items, work_item));
    let groups = product(plan.groups());
    let local = plan.largest_group();
    let size = format!("«local:{}»", shape(&local[..dim]));
    let group_count = format!("«group:{}»", counted(groups, group));
    let last: Vec<_> = local[..dim].iter().map(|size| size - 1).collect();
    let ids = format!("«local:{} to {}»", point(&vec![0; dim]), point(&last));
    let sentence = if plan.enqueues().len() > 1 {
        format!("{items} {} enqueues, and «group:{group} IDs» start again at 0 in each.", plan.enqueues().len())
    } else if (0..3).any(|axis| !plan.extent()[axis].is_multiple_of(local[axis])) {
        format!("{items} {group_count} of up to {size}: those at the far edge are short.")
    } else if product(local) == 1 {
        format!("{items} {group_count} of {size}, so all «local:{local_ids}» are 0.")
    } else if groups == 1 {
        format!("{items} {group_count} of {size}, with {local_ids} {ids}.")
    } else if groups <= FEW_GROUPS && dim == 1 {
        format!("{items} {group_count} of {size}, so {local_ids} go {ids}, {groups} times over.")
    } else {
        format!("{items} {group_count} of {size}, each with {local_ids} {ids}.")
    };
    Phrase::new(sentence)
}

pub fn remarks(plan: &Plan, api: Language) -> Vec<Phrase> {
    let launch = plan.launch();
    let dim = plan.dim();
    let padding = plan.item_count() - product(launch.global);
    let mut remarks = Vec::new();
    if plan.item_count() == 0 && api == Language::OpenCl {
        remarks.push("Before OpenCL 2.1 it was error −63, «code:CL_INVALID_GLOBAL_WORK_SIZE».".into());
    }
    if padding > 0 {
        remarks.push(format!(
            "The launch was padded from {} to {}, so the kernel needs a guard to keep «padding:{}» out of the buffers.",
            shape(&launch.global[..dim]),
            shape(&plan.extent()[..dim]),
            counted(padding, &format!("padding {}", api.terms().item))
        ));
    }
    if plan.enqueues().len() == 2 {
        let calls = plan.enqueues().iter().map(|enqueue| {
            let global = shape(&enqueue.global[..dim]);
            let local = shape(&enqueue.local[..dim]);
            format!("«global:{global}» in groups of «local:{local}» at offset {}", point(&enqueue.offset[..dim]))
        });
        remarks.push(format!("The host enqueues {}.", joined(calls, ", then ")));
    }
    if launch.allows_short_groups() {
        remarks.push(
            "Non-uniform groups need «code:-cl-std=CL3.0» or «code:CL2.0», whichever the device lists, and device support, which NVIDIA and PoCL lack.".into(),
        );
    }
    if launch.offset != [0; 3] {
        remarks.push("An offset moves only the «global:global IDs». WebGPU has none, so the page adds it.".into());
    }
    if plan.groups().iter().any(|&groups| groups > MAX_GROUPS_PER_AXIS.into()) {
        remarks.push(format!(
            "More than {} {}s on an axis is fine in {}; WebGPU needs several dispatches for it.",
            grouped(MAX_GROUPS_PER_AXIS),
            api.terms().group,
            api.api()
        ));
    }
    remarks.into_iter().map(Phrase::new).collect()
}

/// What a launch asks for that only OpenCL has, and what the chosen API does without it.
pub fn api_gaps(experiment: &Experiment, plan: &Plan) -> Vec<Phrase> {
    let language = experiment.language();
    if language == Language::OpenCl || experiment.has_source() {
        return Vec::new();
    }
    let api = language.api();
    let group = language.terms().group;
    let has_remainder = plan.extent() != plan.launch().global;
    let mut gaps = Vec::new();
    if plan.launch().local.is_none() {
        let size = shape(&plan.local()[..plan.dim()]);
        gaps.push(format!("{api} has no NULL, so the page takes {group}s of «local:{size}»."));
    }
    if !experiment.get(Key::OpenclOffset).is_empty() {
        gaps.push(format!("{api} has no global offset, so these IDs start at 0, and a kernel must add its own."));
    }
    if has_remainder && experiment.get(Key::Fit) == Fit::Split.key() {
        gaps.push(format!("{api} has no offset at which a remainder could start, so this launch is not split."));
    } else if has_remainder && experiment.get(Key::Fit) != Fit::Pad.key() {
        gaps.push(format!("{api} launches only whole {group}s."));
    }
    gaps.into_iter().map(Phrase::new).collect()
}
