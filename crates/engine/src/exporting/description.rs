//! Turns a schedule into the plain description that the exported programs are written from.

use std::slice;

use ndrange_compiler::interface::{Resource, ResourceKind};
use ndrange_experiment::Filling;
use ndrange_export::programs::{
    BindingKind, HostBuffer, HostLaunch, HostParameter, HostProgram, LaunchForm, ResourceBinding, rule_for,
};
use ndrange_values::Argument;

use crate::arguments;
use crate::sequence::{NamedBuffer, Schedule};

pub fn describe(schedule: &Schedule, source: String, buffers: Vec<HostBuffer>) -> HostProgram {
    let launches = (0..schedule.launch_count()).map(|launch| host_launch(schedule, launch)).collect();
    let mut forms = Vec::new();
    for stage in &schedule.stages {
        let plan = stage.job.range.plan.clone();
        forms.push(LaunchForm { launch: stage.launch, plan, arguments: stage.arguments.clone() });
    }
    HostProgram { source, buffers, launches, forms, swaps: schedule.swaps.clone() }
}

/// For a program that lists every byte. The error is a sentence for the visitor.
pub fn buffers_in_full(schedule: &Schedule) -> Result<Vec<HostBuffer>, String> {
    let contents = schedule.buffers.first_contents().map_err(|refusal| refusal.problem.message)?;
    let buffers = schedule.buffers.list.iter().zip(contents);
    Ok(buffers.map(|(buffer, contents)| host_buffer(buffer, contents, None)).collect())
}

/// For a program that fills buffers itself, which may then be larger than any that can be made here.
pub fn buffers_with_rules(schedule: &Schedule) -> Result<Vec<HostBuffer>, String> {
    let mut buffers = Vec::new();
    for buffer in &schedule.buffers.list {
        let rule = rule_for(&buffer.parameter, &buffer.spec);
        let spec = match rule {
            Some(_) => buffer.spec.with_length(buffer.parameter.scalars_per_element().into()),
            None => buffer.spec.clone(),
        };
        let mut contents = arguments::build(slice::from_ref(&buffer.parameter), &[spec], slice::from_ref(&buffer.held))
            .map_err(|refusal| refusal.problem.message)?;
        buffers.push(host_buffer(buffer, contents.remove(0), rule));
    }
    Ok(buffers)
}

fn host_buffer(buffer: &NamedBuffer, contents: Argument, rule: Option<Filling>) -> HostBuffer {
    let parameter = buffer.parameter.clone();
    HostBuffer { name: buffer.name.clone(), parameter, byte_count: buffer.byte_count(), contents, rule }
}

fn host_launch(schedule: &Schedule, launch: usize) -> HostLaunch {
    // All stages of a launch have the same kernel, so that of the first round stands for them.
    let stage = schedule.stage_of(launch);
    let function = stage.function();
    let interface = stage.program().interface.as_ref();
    let mut parameters = Vec::new();
    for (index, parameter) in stage.parameters.iter().enumerate() {
        let slot = stage.round_values.iter().position(|&round_value| round_value == index);
        parameters.push(HostParameter {
            parameter: parameter.clone(),
            buffer: schedule.named[launch][index],
            bits_by_round: slot.map(|slot| schedule.turns_of(launch).map(|turn| turn.values[slot]).collect()),
            binding: interface.and_then(|interface| binding(&interface.resources, index, &function.name)),
        });
    }
    HostLaunch {
        kernel: function.name.to_string(),
        template_arguments: function.template_arguments.to_string(),
        parameters,
        form_by_round: schedule.turns_of(launch).map(|turn| turn.stage).collect(),
    }
}

/// `None` if a dispatch of this entry point does not bind the resource at `index`.
fn binding(resources: &[Resource], index: usize, entry_point: &str) -> Option<ResourceBinding> {
    let resource = &resources[index];
    // Entry points may use one binding for different variables.
    let shares_its_binding = resources.iter().filter(|other| other.slot == resource.slot).count() > 1;
    if shares_its_binding && !resource.users.iter().any(|user| user == entry_point) {
        return None;
    }
    let kind = match resource.kind {
        ResourceKind::Uniform => BindingKind::Uniform,
        ResourceKind::ReadOnlyStorage => BindingKind::ReadOnlyStorage,
        ResourceKind::Storage => BindingKind::Storage,
        ResourceKind::Texture => BindingKind::Texture,
        ResourceKind::Sampler => BindingKind::Sampler,
        ResourceKind::NotTaken => return None,
    };
    let [group, number] = resource.slot;
    Some(ResourceBinding { group, number, kind })
}
