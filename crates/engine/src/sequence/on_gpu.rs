//! Turns a schedule into work for the GPU, and reads what that leaves.

use std::collections::{BTreeMap, BTreeSet};

use ndrange_compiler::wgsl::{self, Reader, Setting, Translation};
use ndrange_experiment::{Code, Problem};
use ndrange_gpu_work::{Binding, GpuCall, GpuSequence};
use ndrange_protocol::Origin;
use ndrange_values::{Argument, Bytes};

use super::schedule::Schedule;
use super::tally::Tally;
use crate::environment::Budgets;
use crate::preparation::setting;
use crate::refusal::Refusal;

/// A driver takes up to a second for each.
const MAX_SHADERS: usize = 64;

/// For each stage, the buffer that holds its faults, and how to read that.
pub struct Reports(Vec<(usize, Reader)>);

fn beyond_wgsl(message: &str) -> Refusal {
    Refusal::declined(Problem::new(Code::BeyondWgsl, message))
}

/// A binding is a whole number of words, and at least one.
fn padded(bytes: &Bytes) -> Bytes {
    match bytes.len().max(1).next_multiple_of(4) - bytes.len() {
        0 => bytes.clone(),
        missing => [bytes.to_vec(), vec![0; missing]].concat().into(),
    }
}

impl Schedule {
    /// The shared buffers come first among the GPU's.
    pub fn for_gpu(&self, contents: &[Argument], budgets: Budgets) -> Result<(GpuSequence, Reports), Refusal> {
        if let Some(reason) = self.stages.iter().find_map(|stage| stage.job.not_on_gpu.as_ref()) {
            return Err(Refusal::declined(reason.problem()));
        }
        let shared =
            contents.iter().filter_map(Argument::buffer).map(|bytes| Binding { bytes: padded(bytes), writable: false });
        let mut work = GpuSequence { buffers: shared.collect(), ..GpuSequence::default() };
        let mut reports = Vec::new();
        let mut templates = Vec::new();
        let mut calls = BTreeMap::new();
        let mut shaders = BTreeSet::new();
        for (number, turn) in self.turns.iter().enumerate() {
            if turn.stage == templates.len() {
                let (template, reader) = self.translated(number, contents, budgets, &mut work)?;
                shaders.extend(template.pieces.iter().map(|piece| piece.wgsl.clone()));
                if shaders.len() > MAX_SHADERS {
                    return Err(beyond_wgsl("These rounds differ so much that they would need more than 64 shaders."));
                }
                reports.push((template.bindings[0].0, reader));
                templates.push(template);
            }
            let call = *calls.entry((turn.stage, &turn.buffers)).or_insert_with(|| {
                let mut call = templates[turn.stage].clone();
                for (place, buffer) in turn.buffers.iter().enumerate() {
                    if let Some((binding, buffer)) = reports[turn.stage].1.binding_of(place).zip(*buffer) {
                        call.bindings[binding].0 = buffer;
                        work.buffers[buffer].writable |= call.bindings[binding].1;
                    }
                }
                work.calls.push(call);
                work.calls.len() - 1
            });
            work.launches.push((call, turn.values));
        }
        Ok((work, Reports(reports)))
    }

    /// Adds the buffers that only this turn's stage has. The call's bindings for shared ones are still to be set.
    fn translated(
        &self,
        turn: usize,
        contents: &[Argument],
        budgets: Budgets,
        work: &mut GpuSequence,
    ) -> Result<(GpuCall, Reader), Refusal> {
        let stage = self.stage_of(turn);
        let arguments = &self.arguments_of(turn, contents);
        let setting = Setting {
            round_values: &stage.round_values,
            ..setting(stage.kernel, &stage.job.range, arguments, stage.request.adapter, budgets)
        };
        let Translation { program, reader, .. } = wgsl::translate(stage.program(), &setting)
            .map_err(|obstacle| Refusal::obstructed(&obstacle, &stage.request.source.headers))?;
        work.may_be_slow |= program.may_be_slow;
        let mut bindings = Vec::new();
        for (number, binding) in program.bindings.into_iter().enumerate() {
            let mut taken = self.turns[turn]
                .buffers
                .iter()
                .enumerate()
                .filter(|(place, _)| reader.binding_of(*place) == Some(number));
            let shared = taken.find_map(|(_, buffer)| *buffer);
            if shared.is_some_and(|buffer| work.buffers[buffer].bytes.len() != binding.bytes.len()) {
                return Err(beyond_wgsl("A launch has more buffers than this GPU can bind one by one."));
            }
            bindings.push((shared.unwrap_or(work.buffers.len()), binding.writable));
            work.buffers.extend(shared.is_none().then_some(binding));
        }
        Ok((GpuCall { pieces: program.pieces, bindings }, reader))
    }

    pub fn faults(&self, reports: &Reports, outputs: &[Bytes]) -> Result<Tally, Refusal> {
        let mut tally = Tally::default();
        for (stage, (buffer, reader)) in self.stages.iter().zip(&reports.0) {
            let run = reader
                .faults(&outputs[*buffer])
                .map_err(|cause| Refusal::of_shader(cause, stage.request.source.language))?;
            tally.add(Origin { launch: stage.launch, round: None, dim: stage.job.range.dim() }, run);
        }
        Ok(tally)
    }
}

/// The shared buffers at one stop. The GPU sends back only those that it may have changed.
pub fn contents_in(first: &[Argument], outputs: &[Bytes]) -> Vec<Argument> {
    let each = |(first, output): (&Argument, &Bytes)| match first.buffer() {
        Some(bytes) if !output.is_empty() => first.holding(output.slice(0..bytes.len())),
        _ => first.clone(),
    };
    first.iter().zip(outputs).map(each).collect()
}
