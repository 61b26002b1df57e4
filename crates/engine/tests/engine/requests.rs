//! What the engine promises of any request: its effort, its progress, its cancelling and its buffers.

use std::cell::RefCell;
use std::ops::ControlFlow;

use ndrange_engine::{Budgets, Effort, Engine, Environment, NoGpu};
use ndrange_experiment::{Code, Status};
use ndrange_findings::Focus;
use ndrange_gpu_work::{AdapterLimits, GpuError, GpuProgram, GpuRun, GpuSequence};
use ndrange_protocol::{Reply, Report, Request, Unchecked};
use ndrange_values::Bytes;
use pollster::block_on;

use crate::common::{ints, kernel, request, simulate};

fn code(report: &Report) -> (Status, Code) {
    (report.verdict.status, report.verdict.problems[0].code)
}

#[test]
fn a_source_is_compiled_once_whatever_its_launch_and_selections_cost_no_simulation() {
    let source = kernel("out[i] = i;");
    let mut engine = Engine::default();
    for link in ["global=8", "global=1000&local=256", "global=16&local=4"] {
        block_on(engine.run(&request(link, &source, None), &NoGpu));
    }
    for x in 0..16 {
        let focus = Focus { item: [x, 0, 0], element: None };
        let inspection = engine.inspect(&request("global=16&local=4", &source, None), &focus, &NoGpu);
        assert_eq!(inspection.unwrap().by_item[0].index, x);
    }
    assert_eq!(engine.effort(), Effort { builds: 1, simulations: 2, ..Effort::default() });
    block_on(engine.run(&request("global=8&options=-DN=1", &source, None), &NoGpu));
    assert_eq!(engine.effort().builds, 2);
}

#[test]
fn a_history_that_does_not_fit_is_dropped_and_the_selection_is_simulated() {
    for (link, body) in [("global=2^17", "out[i] = 1;"), ("global=64", "for (int k = 0; k < 9999; k++) out[i]++;")] {
        let request = request(link, &kernel(body), None);
        let mut engine = Engine::default();
        let report = block_on(engine.run(&request, &NoGpu));
        assert!(report.has_run() && !report.has_history, "{link}");
        assert_eq!(
            engine.inspect(&request, &Focus { item: [63, 0, 0], element: None }, &NoGpu).unwrap().by_item[0].index,
            63
        );
        assert_eq!(engine.effort(), Effort { builds: 1, simulations: 2, inspected_groups: 1, played_turns: 0 });
    }
}

#[test]
fn a_selection_in_a_large_product_simulates_only_the_groups_that_touch_it() {
    let source = include_str!("../../../../content/gallery/10-product.cl");
    let request = request("global=160x160&local=8x8", source, None);
    let mut engine = Engine::default();
    let mut select = |item, buffer: &str, index| {
        let before = engine.effort().inspected_groups;
        let inspection =
            engine.inspect(&request, &Focus { item, element: Some((buffer.into(), index)) }, &NoGpu).unwrap();
        (inspection, engine.effort().inspected_groups - before)
    };
    // The first group always runs, since it tells how long a row is.
    let (written, groups) = select([100, 90, 0], "c", 90 * 160 + 100);
    assert_eq!(groups, 2);
    assert_eq!(Vec::from_iter(written.of_element.iter().map(|visit| visit.item)), [[100, 90, 0]]);
    assert_eq!(written.by_item.len(), 2 * 160 + 1);
    assert_eq!(written.regions[2].writes.to_vec(), [1; 160 * 160]);
    assert_eq!(written.regions[2].row_length, Some(160));

    let (read, groups) = select([100, 0, 0], "b", 7 * 160 + 100);
    assert_eq!(groups, 1 + 160 / 8);
    assert_eq!(
        Vec::from_iter(read.of_element.iter().map(|visit| visit.item)),
        Vec::from_iter((0..160).map(|y| [100, y, 0]))
    );
    assert_eq!(engine.effort().simulations, 1);
}

#[test]
fn a_selection_gets_the_ticket_that_the_whole_launch_gives_it() {
    let source = "kernel void k(global int *out, global int *next) { out[atomic_inc(next)] = 1; }";
    let request = request(r#"global=2^17&local=64&args=[null,{"length":1}]"#, source, None);
    let focus = Focus { item: [70_000, 0, 0], element: None };
    assert_eq!(Engine::default().inspect(&request, &focus, &NoGpu).unwrap().by_item[1].index, 70_000);
}

#[test]
fn progress_grows_until_the_host_cancels() {
    /// Notes each report of progress, and cancels at the second.
    struct Impatient(RefCell<Vec<u32>>);
    impl Environment for Impatient {
        fn progress(&self, done: u32) -> ControlFlow<()> {
            self.0.borrow_mut().push(done);
            if self.0.borrow().len() < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        }
    }
    let environment = Impatient(RefCell::default());
    let source = kernel("for (int k = 0; k < 99999; k++);");
    let report = block_on(Engine::default().run(&request("global=4096&local=8", &source, None), &environment));
    assert_eq!(code(&report), (Status::Stopped, Code::Cancelled));
    assert!(matches!(environment.0.borrow()[..], [first, second] if 0 < first && first < second && second < 4096));
}

/// Notes where each binding's bytes lie, and fails.
struct FailingGpu {
    error: GpuError,
    addresses: RefCell<Vec<*const u8>>,
}

impl FailingGpu {
    fn new(error: GpuError) -> Self {
        Self { error, addresses: RefCell::default() }
    }
}

impl Environment for FailingGpu {
    async fn run_on_gpu(&self, program: GpuProgram) -> GpuRun {
        self.addresses.replace(program.bindings.iter().map(|binding| binding.bytes.as_ptr()).collect());
        GpuRun { bindings: program.bindings, outputs: Err(self.error.clone()) }
    }
}

#[test]
fn a_gpu_is_lent_the_buffers_themselves_and_the_simulator_steps_in_unless_it_was_stopped() {
    let request =
        request(r#"global=3&args=[{"data":[1,2,3]}]"#, &kernel("out[i] *= 2;"), Some(AdapterLimits::webgpu_default()));
    let environment = FailingGpu::new(GpuError::Lost);
    let report = block_on(Engine::default().run(&request, &environment));
    assert_eq!(environment.addresses.borrow()[1], report.arguments[0].buffer().unwrap().as_ptr());
    assert_eq!((ints(&report, 0), report.not_on_gpu.unwrap().code), (vec![2, 4, 6], Code::GpuFailed));

    let mut engine = Engine::default();
    let stopped = block_on(engine.run(&request, &FailingGpu::new(GpuError::Stopped)));
    assert_eq!((code(&stopped), engine.effort().simulations), ((Status::Stopped, Code::Cancelled), 0));
}

/// Gives back each buffer as it came, so that it disagrees with the simulator wherever a kernel changes one.
struct IdleGpu;

impl Environment for IdleGpu {
    async fn run_on_gpu(&self, program: GpuProgram) -> GpuRun {
        let outputs = Ok(program.bindings.iter().map(|binding| binding.bytes.clone()).collect());
        GpuRun { bindings: program.bindings, outputs }
    }

    async fn run_sequence_on_gpu(&self, sequence: GpuSequence, stops: Vec<usize>) -> Result<Vec<Vec<Bytes>>, GpuError> {
        Ok(vec![sequence.buffers.into_iter().map(|binding| binding.bytes).collect(); stops.len()])
    }
}

#[test]
fn one_launch_and_many_are_checked_beside_the_gpu_by_the_same_rules() {
    let quick = "out[i] = i;";
    let endless = "while (out[i] >= 0);";
    for (link, body, unchecked) in [
        ("global=8", quick, None),
        ("global=8&check=never", quick, Some(Unchecked::SwitchedOff)),
        ("global=2^17", quick, Some(Unchecked::OnlyASample { groups: 64, of: 512 })),
        ("global=2^17&check=always", quick, None),
        ("global=8", endless, Some(Unchecked::TooLarge)),
        ("global=8&check=always", endless, Some(Unchecked::PastLimits)),
    ] {
        for rounds in ["", "&repeat=2"] {
            let link = format!("{link}{rounds}");
            let request = request(&link, &kernel(body), Some(AdapterLimits::webgpu_default()));
            let mut engine = Engine::with_budgets(Budgets::default().with_group_steps(10_000));
            let report = block_on(engine.run(&request, &IdleGpu));
            assert!(report.has_run() && report.not_on_gpu.is_none(), "{link}");
            assert_eq!(report.unchecked, unchecked, "{link}");
            let disagreement = if unchecked.is_none() { Some("out[1]") } else { None };
            assert_eq!(report.disagreement.as_deref(), disagreement, "{link}");
        }
    }
}

#[test]
fn a_run_on_the_simulator_alone_says_when_checking_is_switched_off() {
    let report = Engine::default().simulate(&request("check=never", &kernel(""), None), Budgets::default());
    assert_eq!(report.unchecked, Some(Unchecked::SwitchedOff));
}

#[test]
fn a_refusal_comes_with_its_fix() {
    let required = format!("__attribute__((reqd_work_group_size(2, 1, 1))) {}", kernel(""));
    for (link, label) in [
        ("local=4", "Use the kernel's size"),
        ("args=[]", "Guess the arguments"),
        ("kernel=gone", "Run the first kernel"),
        ("engine=gpu", "Do without the GPU"),
    ] {
        assert_eq!(simulate(link, &required).verdict.fixes[0].label, label);
    }
}

#[test]
fn each_fill_gives_the_same_numbers_in_every_type() {
    let filled = |ty: &str, fill: &str| {
        let source =
            format!("kernel void k(global {ty} *in, global double *out) {{ out[0] = in[3]; out[1] = in[99999]; }}");
        let report = simulate(&format!(r#"global=1&args=[{{"length":100000,"fill":{fill}}},{{"length":2}}]"#), &source);
        Vec::from_iter(report.buffer("out").unwrap().chunks(8).map(bytemuck::pod_read_unaligned::<f64>))
    };
    for ty in ["int", "uint", "long", "float", "double"] {
        assert_eq!((filled(ty, "\"index\""), filled(ty, "7")), (vec![3.0, 99_999.0], vec![7.0; 2]), "{ty}");
    }
    assert_eq!(filled("uchar", "\"index\""), [3.0, f64::from(99_999 % 256)]);
    assert_eq!(filled("char", "\"random\""), filled("ulong", "\"random\""));
    assert_eq!(filled("float", "\"random\""), filled("double", "\"random\""));
}

#[test]
fn requests_and_reports_survive_being_serialized() {
    let request = request("global=2&offset=7", &kernel("out[9] = 1;"), Some(AdapterLimits::webgpu_default()));
    assert_eq!(serde_json::from_str::<Request>(&serde_json::to_string(&request).unwrap()).unwrap(), request);
    let reply = Reply::Ran(block_on(Engine::default().run(&request, &NoGpu)).into());
    let again: Reply = serde_json::from_str(&serde_json::to_string(&reply).unwrap()).unwrap();
    assert_eq!(format!("{again:?}"), format!("{reply:?}"));
}
