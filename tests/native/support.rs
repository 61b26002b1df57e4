use std::rc::Rc;
use std::sync::LazyLock;

use ndrange_experiment::{Experiment, Reading, Verdict};
use ndrange_gpu::{Gpu, Recorder};
use ndrange_launch::{Driver, Fit, Launch, Plan, Range, per_axis};
use ndrange_trace::Trace;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};

/// The verdict on a link, with no adapter.
pub fn judge(link: &str) -> Verdict {
    Verdict::of(&Reading::of(&Experiment::from_link(link)).settings, None)
}

pub fn plan(link: &str) -> Plan {
    let verdict = judge(link);
    verdict.plan.unwrap_or_else(|| panic!("{link}: {:?}", verdict.problems))
}

pub fn computed(link: &str) -> Trace {
    Trace::computed(Range::new(&plan(link)).unwrap())
}

pub fn gpu() -> Rc<Gpu> {
    Rc::new(pollster::block_on(Gpu::connect()).expect("these tests need an adapter, such as Mesa's llvmpipe").0)
}

pub fn record(recorder: &mut Recorder, plan: &Plan, arrival: bool) -> Trace {
    pollster::block_on(recorder.record(&Range::new(plan).unwrap(), arrival, &|_| true)).unwrap()
}

/// A small launch of any kind. Most are valid; some do not divide, and some have groups far too large.
pub fn random_launch(random: &mut fastrand::Rng) -> Launch {
    let dim = random.usize(1..=3);
    let fit = Fit::ALL[random.usize(..3)];
    let widest = [64, 9, 4][dim - 1];
    let mut local = per_axis(|_| random.u64(1..=widest));
    if random.u8(..12) == 0 {
        local[random.usize(..dim)] = random.u64(4097..9000);
    } else if dim > 1 && random.u8(..12) == 0 {
        local = [random.u64(65..80), random.u64(65..80), 1];
    }
    let divides = random.u8(..4) < if fit == Fit::Exact { 3 } else { 1 };
    let global = local.map(|local| if divides { local * random.u64(1..=4) } else { random.u64(1..=4 * local) });
    let offset = per_axis(|_| [0, random.u64(..50), random.u64(..4_000_000_000)][random.usize(..3)]);
    Launch { dim: dim as u64, global, local: Some(local), offset, fit, non_uniform: false, driver: Driver::Nvidia }
}

/// PoCL lists no devices to a thread that asks while another is starting it, so only one thread asks.
pub static POCL_DEVICE: LazyLock<Device> = LazyLock::new(|| {
    let platforms = opencl3::platform::get_platforms().expect("these tests need PoCL");
    let platform = platforms.iter().find(|platform| platform.name().unwrap().contains("Portable")).expect("PoCL");
    let device = Device::new(platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap()[0]);
    assert_eq!(device.max_compute_units().unwrap(), 2, ".cargo/config.toml gives PoCL the two cores of its model");
    device
});
