//! The same launches through wgpu and through a real OpenCL kernel on PoCL.

use std::ptr::{null, null_mut};

use ndrange_gpu::Recorder;
use ndrange_launch::{Driver, Enqueue, Fit, GroupLimits, Launch, Plan, Sizes, per_axis, product};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::program::Program;

use crate::support::{POCL_DEVICE, gpu, random_launch, record};

const KERNEL: &str = "
__kernel void ids(__global uint *out) {
    size_t index = 0;
    for (int d = 2; d >= 0; d--) index = index * get_global_size(d) + get_global_id(d) - get_global_offset(d);
    for (int d = 0; d < 3; d++) {
        out[12 * index + d] = get_global_id(d);
        out[12 * index + 3 + d] = get_local_id(d);
        out[12 * index + 6 + d] = get_group_id(d);
        out[12 * index + 9 + d] = get_local_size(d);
    }
}";

/// Global ID, local ID, group ID and local size.
type Given = [[u32; 3]; 4];

struct Pocl {
    context: Context,
    queue: CommandQueue,
    kernel: Kernel,
    limits: GroupLimits,
}

impl Pocl {
    fn new() -> Self {
        let device = *POCL_DEVICE;
        let context = Context::from_device(&device).unwrap();
        let program = Program::create_and_build_from_source(&context, KERNEL, "").unwrap();
        let sizes = device.max_work_item_sizes().unwrap();
        Self {
            queue: CommandQueue::create_default(&context, 0).unwrap(),
            kernel: Kernel::create(&program, "ids").unwrap(),
            limits: GroupLimits {
                items: device.max_work_group_size().unwrap() as u64,
                sizes: per_axis(|axis| sizes[axis] as u64),
            },
            context,
        }
    }

    /// Every item's IDs, x fastest, or OpenCL's error number.
    fn enqueue(&self, dim: usize, global: Sizes, local: Option<Sizes>, offset: Sizes) -> Result<Vec<Given>, i32> {
        let mut items = vec![Given::default(); global[..dim].iter().product::<u64>() as usize];
        let [global, offset] = [global, offset].map(|sizes| sizes.map(|size| size as usize));
        let local = local.map(|sizes| sizes.map(|size| size as usize));
        let local = local.as_ref().map_or(null(), |local| local.as_ptr());
        // SAFETY: the buffer has one element per item, and the arrays outlive the blocking read.
        unsafe {
            let buffer = Buffer::<Given>::create(&self.context, CL_MEM_READ_WRITE, items.len(), null_mut()).unwrap();
            self.kernel.set_arg(0, &buffer.get()).unwrap();
            self.queue
                .enqueue_nd_range_kernel(self.kernel.get(), dim as u32, offset.as_ptr(), global.as_ptr(), local, &[])
                .map_err(|error| error.0)?;
            self.queue.enqueue_read_buffer(&buffer, 1, 0, &mut items, &[]).unwrap();
        }
        Ok(items)
    }
}

/// Pads or splits as a host program would, without the code under test.
fn host_calls(launch: &Launch) -> Vec<Enqueue> {
    let dim = launch.dim as usize;
    let local = launch.local.unwrap();
    let mut calls = vec![Enqueue { global: launch.global, local, offset: launch.offset }];
    for (axis, &size) in launch.global.iter().enumerate().take(dim) {
        let rest = size % local[axis];
        if launch.fit == Fit::Pad && rest > 0 {
            calls[0].global[axis] += local[axis] - rest;
        } else if launch.fit == Fit::Split {
            let mut remainders = calls.clone();
            for call in &mut calls {
                call.global[axis] = size - rest;
            }
            for call in &mut remainders {
                call.global[axis] = rest;
                call.local[axis] = rest;
                call.offset[axis] += size - rest;
            }
            calls.extend(remainders);
        }
    }
    calls.retain(|call| product(call.global) > 0);
    calls
}

#[test]
fn random_launches_get_the_same_verdict_and_ids_as_on_pocl() {
    let pocl = Pocl::new();
    let gpu = gpu();
    let adapter = gpu.adapter.limits;
    let mut recorder = Recorder::new(gpu);
    let mut random = fastrand::Rng::with_seed(4);
    let mut compared = 0;
    let mut refused = 0;
    for _ in 0..600 {
        let launch = random_launch(&mut random);
        let run = |call: &Enqueue| pocl.enqueue(launch.dim as usize, call.global, Some(call.local), call.offset);
        let theirs: Result<Vec<_>, _> = host_calls(&launch).iter().map(run).collect();
        match (Plan::new(&launch, &pocl.limits), theirs) {
            (Err(broken), Err(number)) => {
                assert!(broken.iter().any(|rule| rule.code as i32 == number), "{launch:?}: PoCL said {number}");
                refused += 1;
            }
            (Ok(plan), Ok(_)) if !adapter.can_record(plan.largest_group()) => {}
            (Ok(plan), Ok(theirs)) => {
                let trace = record(&mut recorder, &plan, false);
                let ours = trace.items(0, u32::MAX).map(|item| {
                    (item.enqueue, [item.global_id, item.record.ids.local, item.record.ids.group, item.local_size])
                });
                let theirs =
                    theirs.iter().enumerate().flat_map(|(call, items)| items.iter().map(move |&item| (call, item)));
                assert!(ours.eq(theirs), "{launch:?}");
                assert_eq!(trace.recording.unwrap().agreed, trace.range.item_count());
                compared += 1;
            }
            (ours, theirs) => panic!("{launch:?}: we said {:?}, PoCL {:?}", ours.err(), theirs.err()),
        }
    }
    println!("{compared} launches compared item by item, {refused} refused by both");
    assert!(compared >= 400 && refused >= 80, "{compared} compared, {refused} refused");
}

#[test]
fn the_pocl_model_chooses_what_pocl_does() {
    let pocl = Pocl::new();
    let mut random = fastrand::Rng::with_seed(5);
    let known = [[1000, 1, 1], [1024, 1, 1], [1009, 1, 1], [10_007, 1, 1], [1920, 1080, 1]];
    let drawn = (0..400).map(|_| {
        let dim = random.usize(1..=3);
        per_axis(|axis| if axis < dim { random.u64(1..[2000, 60, 14][dim - 1]) << random.u32(..4) } else { 1 })
    });
    for global in known.into_iter().chain(drawn) {
        let theirs = pocl.enqueue(3, global, None, [0; 3]).unwrap()[0][3].map(u64::from);
        assert_eq!(Driver::Pocl.choose(global, &pocl.limits, false), theirs, "{global:?}");
    }
}
