//! The same kernels on PoCL, the simulator and the GPU: integers exactly, floats within a tolerance.

use std::ptr::{null, null_mut};
use std::rc::Rc;

use ndrange_engine::{Budgets, Environment};
use ndrange_experiment::Code;
use ndrange_gpu::{Gpu, LoadedSequence};
use ndrange_gpu_work::{AdapterLimits, GpuError, GpuProgram, GpuRun, GpuSequence};
use ndrange_protocol::Report;
use ndrange_values::{Argument, Bytes, Scalar};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, ClMem};
use opencl3::program::Program;

use crate::common::{engine, harness_part, language_kernels, refusal, request, simulate};
use crate::generator::program;
use crate::support::{POCL_DEVICE, gpu};

/// Of the larger of the value and 1.
pub const FLOAT_TOLERANCE: f32 = 1e-5;

pub struct OnGpu<'a>(pub &'a Rc<Gpu>);

impl Environment for OnGpu<'_> {
    async fn run_sequence_on_gpu(&self, sequence: GpuSequence, stops: Vec<usize>) -> Result<Vec<Vec<Bytes>>, GpuError> {
        LoadedSequence::new(self.0.clone(), sequence).await?.run(&stops, &|_| true).await
    }

    async fn run_on_gpu(&self, program: GpuProgram) -> GpuRun {
        GpuRun { outputs: self.0.run(&program, &|_| true).await, bindings: program.bindings }
    }
}

pub fn run_on(gpu: &Rc<Gpu>, link: &str, source: &str) -> Report {
    // llvmpipe silently leaves a loop after 65,535 turns, so the budget must end it sooner.
    let mut engine = engine(Budgets { gpu_steps: 200_000, ..Budgets::default() });
    pollster::block_on(engine.run(&request(link, source, Some(AdapterLimits::webgpu_default())), &OnGpu(gpu)))
}

/// The buffers, or the build log.
fn on_pocl(ours: &Report, source: &str) -> Result<Vec<Option<Vec<u8>>>, String> {
    let context = Context::from_device(&POCL_DEVICE).unwrap();
    let queue = CommandQueue::create_default(&context, 0).unwrap();
    let program = Program::create_and_build_from_source(&context, source, "-w -cl-std=CL1.2 -D FROM_OPTIONS=4");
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
            Argument::Image(..) => unreachable!("images go through their exported programs"),
            Argument::Buffer(bytes) => {
                let start = if bytes.is_empty() { null_mut() } else { bytes.as_ptr().cast_mut().cast() };
                let buffer = Buffer::<u8>::create(&context, CL_MEM_COPY_HOST_PTR, bytes.len(), start).unwrap();
                kernel.set_arg(index, &buffer.get()).unwrap();
                Some((buffer, bytes.to_vec()))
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

/// Whether it ran on the GPU too; or the first difference from PoCL.
fn compare(gpu: &Rc<Gpu>, link: &str, source: &str) -> Result<bool, String> {
    let link = format!("options=-D FROM_OPTIONS=4&{link}");
    let simulated = simulate(&link, source);
    if refusal(&simulated).is_some() || !simulated.run.findings.is_empty() {
        return Err(format!("{:?} {:?}", refusal(&simulated), simulated.run.findings));
    }
    let mut pairs = simulated.arguments.iter().zip(&simulated.run.buffers);
    let changed = pairs.any(|pair| matches!(pair, (Argument::Buffer(before), Some(after)) if before != after));
    assert!(changed, "this kernel writes nothing: {source}");
    let theirs = on_pocl(&simulated, source)?;
    if let Some(difference) = difference(&simulated, &theirs) {
        return Err(format!("simulator: {difference}"));
    }
    let ours = run_on(gpu, &format!("{link}&engine=gpu&check=never"), source);
    match (&refusal(&ours), &ours.run.findings[..]) {
        (Some((_, problems)), _) if problems[0].code == Code::BeyondWgsl => Ok(false),
        (None, []) => difference(&ours, &theirs).map_or(Ok(true), |found| Err(format!("GPU: {found}"))),
        other => Err(format!("GPU: {other:?}")),
    }
}

pub fn difference(ours: &Report, theirs: &[Option<Vec<u8>>]) -> Option<String> {
    ours.parameters.iter().zip(&ours.run.buffers).zip(theirs).find_map(|((parameter, mine), theirs)| {
        let words = |bytes: &[u8]| {
            bytes
                .chunks(4)
                .map(|word| word.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte)))
                .collect::<Vec<_>>()
        };
        words(mine.as_ref()?).into_iter().zip(words(theirs.as_ref()?)).enumerate().find_map(
            |(index, (mine, theirs))| {
                let [a, b] = [mine, theirs].map(f32::from_bits);
                let close = parameter.scalar == Scalar::Float
                    && ((a - b).abs() <= FLOAT_TOLERANCE * b.abs().max(1.0) || (a.is_nan() && b.is_nan()));
                (mine != theirs && !close).then(|| {
                    format!(
                        "{}, word {index}: {} ({a}) against PoCL's {} ({b})",
                        parameter.name, mine as i32, theirs as i32
                    )
                })
            },
        )
    })
}

#[test]
fn each_feature_of_the_language_agrees_with_pocl() {
    let gpu = gpu();
    let mut on_gpu = 0;
    let mut differences = Vec::new();
    for (name, source) in language_kernels() {
        match compare(&gpu, harness_part("launch"), &source) {
            Ok(ran) if ran != name.ends_with("(simulator)") => on_gpu += usize::from(ran),
            other => differences.push(format!("{name}: {other:?}")),
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
    println!("{} kernels, {on_gpu} of them on the GPU", language_kernels().count());
    assert!(language_kernels().count() >= 100 && on_gpu >= 70);
}

#[test]
fn the_gallery_agrees_with_pocl() {
    let gpu = gpu();
    let files = Vec::from_iter(std::fs::read_dir("content/gallery").unwrap());
    assert!(files.len() >= 12);
    for source in files.into_iter().map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()) {
        let link = source.lines().nth(1).unwrap().strip_prefix("// Launch: ").unwrap();
        if link.contains("buffers=") || source.contains("image2d_t") {
            // A mean that lies half way between two levels may be rounded either way.
            let room = f64::from(source.contains("image2d_t"));
            assert_eq!(crate::exported::differences_from_pocl(&gpu, &source[..12], link, &source, room), [""; 0]);
        } else {
            assert_eq!(compare(&gpu, link, &source), Ok(true), "{source}");
        }
    }
}

#[test]
fn offsets_splits_and_by_value_arguments_agree_with_pocl() {
    for (ty, big) in [("long", "\"-9007199254740993\""), ("short", "-30000")] {
        let source = format!(
            "typedef struct {{ char c; float3 v; }} S;
            __kernel void k(__global int *out, S s, uchar3 u, {ty} big, int n, S changed) {{
                n += get_global_id(0) + 20 * get_global_id(1);
                changed.c += get_local_id(0);
                out[n] = s.c * changed.c + u.z + (big >> 40) + 100 * get_group_id(0) + 1000 * get_local_size(1) + get_global_offset(1);
            }}"
        );
        let bytes = format!(r#"{{"bytes":{:?}}}"#, [7; 32]);
        let args = format!(r#"[{{"length":400}},{bytes},{{"value":[1,2,3]}},{{"value":{big}}},{{"value":2}},{bytes}]"#);
        let link = format!("global=10x7&local=4x3&offset=5x6&fit=split&args={args}");
        assert_eq!(compare(&gpu(), &link, &source), Ok(true));
    }
}

#[test]
fn a_long_argument_compares_alike_whether_or_not_it_fits_a_word() {
    for (ty, count) in [("long", 5u64), ("ulong", 5), ("long", 1 << 40)] {
        let source = format!(
            "__kernel void k(__global int *out, {ty} count) {{
                int i = get_global_id(0);
                out[i] = (i - 2 < count) + 2 * (count - 1 >= get_global_id(0)) + 4 * (count != i) + 8 * (int)count;
            }}"
        );
        assert_eq!(
            compare(&gpu(), &format!(r#"global=8&args=[{{"length":8}},{{"value":{count}}}]"#), &source),
            Ok(true),
            "{ty}"
        );
    }
}

#[test]
fn a_very_long_kernel_is_left_to_the_simulator() {
    for lines in [600, 2000] {
        let body = (0..lines).map(|j| format!("out[i] += {j};\n")).collect::<String>();
        let report = run_on(
            &gpu(),
            "global=1024",
            &format!("kernel void k(global int *out) {{ int i = get_global_id(0);\n{body} }}"),
        );
        assert!(report.has_run() && report.not_on_gpu.unwrap().message.contains("so long"));
    }
}

/// `PROGRAMS=1000 cargo test random_programs` makes a long run. Every third program has longs.
#[test]
fn random_programs_agree_with_pocl() {
    let gpu = gpu();
    for seed in 0..std::env::var("PROGRAMS").map_or(15, |count| count.parse().unwrap()) {
        let source = program(seed, seed % 3 == 0);
        let outcome = compare(&gpu, harness_part("launch"), &source);
        assert!(outcome == Ok(true), "seed {seed}: {outcome:?}\n{source}");
    }
}
