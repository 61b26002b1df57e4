//! The simulator on its own. The engine's tests take it through the whole language, and hold it to Oclgrind.

use std::ops::ControlFlow;

use ndrange_findings::{Category, Focus};
use ndrange_launch::{Driver, Fit, GroupLimits, Launch, Plan, Range};
use ndrange_simulator::{Budget, Halt, Simulation, Simulator};
use ndrange_source::Line;
use ndrange_values::{Argument, Bytes};

/// Runs 8 items in groups of 4, on a buffer of 8 bytes.
fn simulate(body: &str, check: bool) -> Simulation {
    let source =
        format!("kernel void k(global uchar *out) {{\nint i = get_global_id(0); local uchar shared[4];\n{body} }}");
    let program = ndrange_compiler::compile(&source, "").unwrap();
    let launch = Launch {
        dim: 1,
        global: [8, 1, 1],
        local: Some([4, 1, 1]),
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
        arguments: &[Argument::Buffer(Bytes::zeros(8))],
        budget: Budget { group_steps: 1000, ..Budget::default() },
        progress: &|_| ControlFlow::Continue(()),
    };
    simulator.run(check, true)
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
