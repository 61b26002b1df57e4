//! The simulator on its own. The engine's tests take it through the whole language, and hold it to Oclgrind.

use std::ops::ControlFlow;

use ndrange_findings::{Category, Focus};
use ndrange_launch::{Driver, Fit, GroupLimits, Launch, Plan, Range};
use ndrange_simulator::{Budget, Halt, Order, Simulation, Simulator};
use ndrange_source::Line;
use ndrange_values::{Argument, Bytes};

/// Runs 8 items in groups of 4, on a buffer of 8 bytes.
fn simulate(body: &str, check: bool) -> Simulation {
    with_simulator(body, [8, 4], Bytes::zeros(8), |simulator| simulator.run(check, true))
}

fn with_simulator<T>(body: &str, [global, local]: [u64; 2], buffer: Bytes, work: impl FnOnce(Simulator) -> T) -> T {
    let source =
        format!("kernel void k(global uchar *out) {{\nint i = get_global_id(0); local uchar shared[4];\n{body} }}");
    let program = ndrange_compiler::compile(&source, "").unwrap();
    let launch = Launch {
        dim: 1,
        global: [global, 1, 1],
        local: Some([local, 1, 1]),
        offset: [0; 3],
        fit: Fit::Exact,
        non_uniform: false,
        driver: Driver::Nvidia,
    };
    let (kernel, _) = program.functions.iter().next().unwrap();
    let plan = Plan::new(&launch, &GroupLimits::WEBGPU_DEFAULT).unwrap();
    let simulator = Simulator {
        program: &program,
        kernel,
        range: &Range::new(&plan).unwrap(),
        arguments: &[Argument::Buffer(buffer)],
        budget: Budget { group_steps: 1000 * local, ..Budget::default() },
        progress: &|_| ControlFlow::Continue(()),
    };
    work(simulator)
}

/// Each group reverses its IDs through local memory.
const REVERSE: &str = "shared[i % 4] = i; barrier(CLK_LOCAL_MEM_FENCE); out[i] = shared[3 - i % 4];";

#[test]
fn a_barrier_holds_a_group_together() {
    let Simulation { halt, run, .. } = simulate(REVERSE, true);
    assert_eq!(halt, None);
    assert_eq!(run.findings, []);
    assert_eq!(run.buffers, [Some(vec![3, 2, 1, 0, 7, 6, 5, 4].into())]);
}

#[test]
fn the_race_checker_only_observes() {
    let checked = simulate("out[0] = i;", true).run;
    let unchecked = simulate("out[0] = i;", false).run;
    assert_eq!(checked.findings[0].fault.category(), Category::Race);
    assert_eq!(unchecked.findings, []);
    assert_eq!(checked.buffers, unchecked.buffers);
}

#[test]
fn one_history_answers_for_every_item() {
    let history = simulate(REVERSE, false).history.unwrap();
    for x in 0..8 {
        let inspection = history.inspect(&Focus { item: [x, 0, 0], element: Some(("shared".into(), 0)) }).unwrap();
        assert_eq!(Vec::from_iter(inspection.by_item.iter().map(|visit| visit.index)), [x % 4, 3 - x % 4, x]);
        assert_eq!(Vec::from_iter(inspection.of_element.iter().map(|visit| visit.item[0])), [x / 4 * 4, x / 4 * 4 + 3]);
    }
    assert_eq!(history.inspect(&Focus { item: [8, 0, 0], element: None }), None);
}

#[test]
fn an_endless_loop_is_halted_at_its_line_and_leaves_no_history() {
    let Simulation { halt, history, .. } = simulate("for (;;);", false);
    assert_eq!(halt, Some(Halt::OutOfSteps { line: Line::in_main(3) }));
    assert!(history.is_none());
}

#[test]
fn a_launch_works_on_the_buffers_that_it_is_lent_and_copies_none() {
    let mut buffers = vec![Some(vec![9; 1 << 20])];
    let address = buffers[0].as_ref().map(Vec::as_ptr);
    with_simulator("out[i]++;", [8, 4], Bytes::zeros(1 << 20), |simulator| simulator.run_on(&mut buffers, true, false));
    assert_eq!(buffers[0].as_ref().map(Vec::as_ptr), address);
    assert_eq!(buffers[0].as_ref().unwrap()[7..9], [10, 9]);
}

#[test]
fn a_few_groups_see_a_large_buffer_as_all_do() {
    // The struct lies across two pages, which then are fetched whole.
    let body = "typedef struct { uchar c[3]; } S; out[i * 512] += 1; S s = ((global S *)out)[i == 4095 ? 1365 : 1];
        if (out[i * 512] != 8 || s.c[1] != 7 + (i == 4095)) out[-1] = 0;";
    let buffer = Bytes::from(vec![7; 2 << 20]);
    let (whole, (sampled, groups)) = with_simulator(body, [4096, 16], buffer, |simulator| {
        (simulator.run(false, false), simulator.check_some_groups(&[]))
    });
    assert_eq!((whole.run.findings, groups), (Vec::new(), 64));
    assert_eq!(Vec::from_iter(sampled.run.findings.iter().map(|finding| finding.fault.category())), [Category::Race]);
}

#[test]
fn a_launch_that_races_gives_what_it_gives_one_by_one() {
    let [chosen, one_by_one, lockstep] =
        with_simulator("out[1]++; out[i + 2] = out[0] + out[1];", [200, 100], Bytes::zeros(256), |simulator| {
            [simulator.run(true, false), simulator.run_in(Order::OneByOne), simulator.run_in(Order::Lockstep)]
                .map(|simulation| simulation.run)
        });
    assert_eq!(chosen, one_by_one);
    // In lockstep, as on a GPU, all lanes but one lose their addition.
    assert_eq!([&one_by_one, &lockstep].map(|run| run.buffers[0].as_ref().unwrap()[1]), [200, 2]);
    assert_eq!(lockstep.findings[0].fault.category(), Category::Race);
}
