//! Turns a schedule into work for the GPU, and reads what that leaves.

use std::collections::{BTreeMap, BTreeSet};

use ndrange_compiler::wgsl::{self, Reader, Setting, Translation};
use ndrange_gpu_work::{Binding, GpuCall, GpuSequence};
use ndrange_protocol::Origin;
use ndrange_values::{Argument, Bytes};

use super::schedule::{Schedule, Turn};
use super::tally::Tally;
use crate::environment::Budgets;
use crate::preparation::setting;
use crate::refusal::Refusal;

/// A driver takes up to a second for each.
const MAX_SHADERS: usize = 64;

pub struct TranslatedStage {
    /// With the shared buffers of the stage's first turn. Its first binding is for its faults.
    call: GpuCall,
    reader: Reader,
}

impl TranslatedStage {
    /// Its call, with the shared buffers of this turn. Those that it writes are marked so among `gpu_buffers`.
    fn call_for(&self, turn: &Turn, gpu_buffers: &mut [Binding]) -> GpuCall {
        let mut call = self.call.clone();
        for (parameter, &buffer) in turn.buffers.iter().enumerate() {
            if let (Some(buffer), Some(binding)) = (buffer, self.reader.binding_of(parameter)) {
                let (bound_buffer, is_written) = &mut call.bindings[binding];
                *bound_buffer = buffer;
                gpu_buffers[buffer].writable |= *is_written;
            }
        }
        call
    }
}

impl Schedule {
    /// `contents` are those of the shared buffers, which come first among the GPU's.
    pub fn for_gpu(
        &self,
        contents: &[Argument],
        budgets: Budgets,
    ) -> Result<(GpuSequence, Vec<TranslatedStage>), Refusal> {
        let mut reasons = self.stages.iter().filter_map(|stage| stage.job.not_on_gpu.as_ref());
        if let Some(reason) = reasons.find(|reason| !reason.is_only_for_its_groups()) {
            return Err(Refusal::declined(reason.problem()));
        }
        let mut work = GpuSequence::default();
        for bytes in contents.iter().filter_map(Argument::buffer) {
            work.buffers.push(Binding { bytes: padded(bytes), writable: false });
        }
        let mut stages = Vec::new();
        let mut shaders = BTreeSet::new();
        // Turns that have the same stage and the same buffers share a call.
        let mut calls = BTreeMap::new();
        for (index, turn) in self.turns.iter().enumerate() {
            if turn.stage == stages.len() {
                let stage = self.translate(index, contents, budgets, &mut work)?;
                shaders.extend(stage.call.pieces.iter().map(|piece| piece.wgsl.clone()));
                if shaders.len() > MAX_SHADERS {
                    let message = "These rounds differ so much that they would need more than 64 shaders.";
                    return Err(Refusal::beyond_wgsl(message));
                }
                stages.push(stage);
            }
            let call = *calls.entry((turn.stage, &turn.buffers)).or_insert(work.calls.len());
            if call == work.calls.len() {
                work.calls.push(stages[turn.stage].call_for(turn, &mut work.buffers));
            }
            work.launches.push((call, turn.values));
        }
        Ok((work, stages))
    }

    /// Translates the stage of this turn, and adds to `work` the buffers that only that stage has.
    fn translate(
        &self,
        turn: usize,
        contents: &[Argument],
        budgets: Budgets,
        work: &mut GpuSequence,
    ) -> Result<TranslatedStage, Refusal> {
        let stage = self.stage_of(turn);
        let arguments = &self.arguments_of(turn, contents);
        let setting = Setting {
            round_values: &stage.round_values,
            ..setting(stage.kernel, &stage.job.range, arguments, stage.request.adapter, budgets)
        };
        let Translation { program, reader, .. } = wgsl::translate(stage.program(), &setting)
            .map_err(|obstacle| Refusal::obstructed(&obstacle, &stage.request.source.headers))?;
        if reader.binding_for_printing().is_some() {
            return Err(Refusal::beyond_wgsl("On the GPU, only a launch that is no part of a sequence can print."));
        }
        work.may_be_slow |= program.may_be_slow;
        let mut bindings = Vec::new();
        for (index, binding) in program.bindings.into_iter().enumerate() {
            if let Some(buffer) = shared_buffer_at(index, &self.turns[turn], &reader) {
                // The translation packs several buffers into one binding if it runs out of bindings.
                if work.buffers[buffer].bytes.len() != binding.bytes.len() {
                    return Err(Refusal::beyond_wgsl("A launch has more buffers than this GPU can bind one by one."));
                }
                bindings.push((buffer, binding.writable));
            } else {
                bindings.push((work.buffers.len(), binding.writable));
                work.buffers.push(binding);
            }
        }
        Ok(TranslatedStage { call: GpuCall { pieces: program.pieces, bindings }, reader })
    }

    /// `outputs` are the GPU's buffers at the end.
    pub fn faults(&self, translated_stages: &[TranslatedStage], outputs: &[Bytes]) -> Result<Tally, Refusal> {
        let mut tally = Tally::default();
        for (stage, translated) in self.stages.iter().zip(translated_stages) {
            let (fault_buffer, _) = translated.call.bindings[0];
            let run = translated.reader.faults(&outputs[fault_buffer]);
            let run = run.map_err(|cause| Refusal::of_shader(cause, stage.request.source.language))?;
            tally.add(Origin { launch: stage.launch, round: None, dim: stage.job.range.dim() }, run);
        }
        Ok(tally)
    }
}

fn shared_buffer_at(binding: usize, turn: &Turn, reader: &Reader) -> Option<usize> {
    let mut parameters = (0..turn.buffers.len()).filter(|&parameter| reader.binding_of(parameter) == Some(binding));
    parameters.find_map(|parameter| turn.buffers[parameter])
}

/// A binding is a whole number of words, and at least one.
fn padded(bytes: &Bytes) -> Bytes {
    let length = bytes.len().max(1).next_multiple_of(4);
    if length == bytes.len() {
        return bytes.clone();
    }
    let mut padded = bytes.to_vec();
    padded.resize(length, 0);
    padded.into()
}

/// The shared buffers at one stop. The GPU sends back only those that it may have changed.
pub fn contents_in(first_contents: &[Argument], outputs: &[Bytes]) -> Vec<Argument> {
    let mut contents = Vec::new();
    for (first, output) in first_contents.iter().zip(outputs) {
        contents.push(match first.buffer() {
            Some(bytes) if !output.is_empty() => first.holding(output.slice(0..bytes.len())),
            _ => first.clone(),
        });
    }
    contents
}
