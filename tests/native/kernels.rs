//! The same kernels on PoCL and on the simulator: integers exactly, floats within a tolerance.

use std::ptr::{null, null_mut};

use ndrange_lab::compiler::types::Scalar;
use ndrange_lab::experiment::{Experiment, Key};
use ndrange_lab::simulator::Watch;
use ndrange_lab::trace::Argument;
use ndrange_lab::workbench::{Answer, answer};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, ClMem};
use opencl3::program::Program;

use crate::generator::program;
use crate::support::pocl_device;

/// Of the larger of the value and 1.
const FLOAT_TOLERANCE: f32 = 1e-5;

pub fn simulate(link: &str, source: &str) -> Answer {
    let mut experiment = Experiment::from_link(link);
    experiment.set(Key::Source, source);
    // A small budget, so that the many mutants that loop for ever end soon.
    answer(&experiment, None, Watch { group_steps: 200_000, progress: &mut |_| {} })
}

/// The buffers, or the build log.
fn on_pocl(ours: &Answer) -> Result<Vec<Option<Vec<u8>>>, String> {
    let context = Context::from_device(&pocl_device()).unwrap();
    let queue = CommandQueue::create_default(&context, 0).unwrap();
    let precision = if ours.source.contains("double") { "" } else { "-cl-single-precision-constant" };
    let program = Program::create_and_build_from_source(
        &context,
        &ours.source,
        &format!("-w -cl-std=CL1.2 -D FROM_OPTIONS=4 {precision}"),
    );
    let kernel = Kernel::create(&program?, ours.kernel.as_ref().unwrap()).unwrap();
    let plan = &ours.range.as_ref().unwrap().plan;
    // SAFETY: every size is that of the bytes that go with it, and the reads block.
    unsafe {
        let set = |(index, argument): (u32, &Argument)| match argument {
            Argument::Value(bytes) => {
                set_kernel_arg(kernel.get(), index, bytes.len(), bytes.as_ptr().cast()).map(|()| None).unwrap()
            }
            Argument::Local(bytes) => {
                set_kernel_arg(kernel.get(), index, *bytes as usize, null()).map(|()| None).unwrap()
            }
            Argument::Buffer(bytes) => {
                let start = if bytes.is_empty() { null_mut() } else { bytes.as_ptr().cast_mut().cast() };
                let buffer = Buffer::<u8>::create(&context, CL_MEM_COPY_HOST_PTR, bytes.len(), start).unwrap();
                kernel.set_arg(index, &buffer.get()).unwrap();
                Some((buffer, bytes.clone()))
            }
        };
        let buffers: Vec<_> = (0..).zip(&ours.arguments).map(set).collect();
        for enqueue in plan.enqueues() {
            let [offset, global, local] =
                [enqueue.offset, enqueue.global, enqueue.local].map(|sizes| sizes.map(|size| size as usize));
            queue
                .enqueue_nd_range_kernel(
                    kernel.get(),
                    plan.dim() as u32,
                    offset.as_ptr(),
                    global.as_ptr(),
                    local.as_ptr(),
                    &[],
                )
                .unwrap();
        }
        let read = |(buffer, mut bytes): (Buffer<u8>, Vec<u8>)| {
            queue.enqueue_read_buffer(&buffer, 1, 0, &mut bytes, &[]).map(|_| bytes).unwrap()
        };
        Ok(buffers.into_iter().map(|buffer| buffer.map(read)).collect())
    }
}

/// The first difference, if there is one.
fn difference(link: &str, source: &str) -> Option<String> {
    let ours = simulate(&format!("options=-D FROM_OPTIONS=4&{link}"), source);
    if ours.refusal.is_some() || !ours.run.findings.is_empty() {
        return Some(format!("{:?} {:?}", ours.refusal, ours.run.findings));
    }
    let changed = ours
        .arguments
        .iter()
        .zip(&ours.run.buffers)
        .any(|pair| matches!(pair, (Argument::Buffer(before), Some(after)) if before != after));
    assert!(changed, "this kernel writes nothing: {source}");
    let theirs = match on_pocl(&ours) {
        Ok(buffers) => buffers,
        Err(log) => return Some(log),
    };
    ours.parameters.iter().zip(&ours.run.buffers).zip(theirs).find_map(|((parameter, mine), theirs)| {
        let words = |bytes: &[u8]| {
            bytes
                .chunks(4)
                .map(|word| word.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte)))
                .collect::<Vec<_>>()
        };
        words(mine.as_ref()?).into_iter().zip(words(&theirs?)).enumerate().find_map(|(index, (mine, theirs))| {
            let [a, b] = [mine, theirs].map(f32::from_bits);
            let close = parameter.scalar == Scalar::Float
                && ((a - b).abs() <= FLOAT_TOLERANCE * b.abs().max(1.0) || (a.is_nan() && b.is_nan()));
            (mine != theirs && !close).then(|| {
                format!(
                    "{}, word {index}: {} ({a}) against PoCL's {} ({b})",
                    parameter.name, mine as i32, theirs as i32
                )
            })
        })
    })
}

const LAUNCH: &str = r#"global=64&local=16&args=[{"length":256,"fill":"random"},{"length":256,"fill":"random","seed":1},{"length":2048},{"length":2048}]"#;

pub fn in_harness(outside: &str, inside: &str) -> String {
    format!(
        "#define I(v) {{ int v_ = (v); out[n_++] = v_; }}\n#define F(v) {{ float v_ = (v); fout[n_++] = v_; }}\n{outside}\n\
         __kernel void test(__global const int *in, __global const float *fin, __global int *out, __global float *fout) {{\n\
         int i = get_global_id(0), l = get_local_id(0), n_ = 32 * i, a = in[i] - 50, b = in[i + 64] - 50;\n\
         float x = fin[i], y = fin[i + 64];\n{inside}\n}}\n"
    )
}

/// Each name and source.
pub fn language_kernels() -> impl Iterator<Item = (&'static str, String)> {
    include_str!("../data/kernels.txt").split("\n## ").skip(1).map(|section| {
        let (name, text) = section.split_once('\n').unwrap();
        let (outside, inside) = text.split_once("\n--\n").unwrap_or(("", text));
        (name, in_harness(outside, inside))
    })
}

#[test]
fn each_feature_of_the_language_agrees_with_pocl() {
    let differences: Vec<_> = language_kernels()
        .filter_map(|(name, source)| Some(format!("{name}: {}", difference(LAUNCH, &source)?)))
        .collect();
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn the_gallery_agrees_with_pocl() {
    let files: Vec<_> = std::fs::read_dir("gallery")
        .unwrap()
        .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap())
        .collect();
    assert!(files.len() >= 12);
    for source in files {
        assert_eq!(
            difference(source.lines().nth(1).unwrap().strip_prefix("// Launch: ").unwrap(), &source),
            None,
            "{source}"
        );
    }
}

#[test]
fn offsets_splits_and_by_value_arguments_agree_with_pocl() {
    let source = "typedef struct { char c; float3 v; } S;
        __kernel void k(__global int *out, S s, uchar3 u, long big, int n) {
            n += get_global_id(0) + 20 * get_global_id(1);
            out[n] = s.c + u.z + (big >> 40) + 100 * get_group_id(0) + 1000 * get_local_size(1) + get_global_offset(1);
        }";
    let args = format!(
        r#"[{{"length":400}},{{"bytes":{:?}}},{{"value":[1,2,3]}},{{"value":"-9007199254740993"}},{{"value":2}}]"#,
        [7; 32]
    );
    assert_eq!(difference(&format!("global=10x7&local=4x3&offset=5x6&fit=split&args={args}"), source), None);
}

/// `PROGRAMS=1000 cargo test random_programs` makes a long run.
#[test]
fn random_programs_agree_with_pocl() {
    for seed in 0..std::env::var("PROGRAMS").map_or(25, |count| count.parse().unwrap()) {
        let source = program(seed);
        assert_eq!(difference(LAUNCH, &source), None, "seed {seed}:\n{source}");
    }
}
