//! Who touched what, the lanes of a subgroup, and the stepper's moments.

use ndrange_engine::{Engine, NoGpu};
use ndrange_figures::output::{Diagram, variables_in_phase, visits_in_phase};
use ndrange_findings::{Focus, Inspection, Stop, Verb};
use ndrange_protocol::buffers_of;

use crate::common::{harness_part, kernel, language_kernels, request, simulate};

/// The answer from a run's history, which must be the same as that of a simulation made for this selection alone.
fn inspect(link: &str, source: &str, item: [u32; 3], element: Option<(&str, u32)>) -> Inspection {
    let request = request(link, source, None);
    let mut engine = Engine::default();
    let focus = Focus { item, element: element.map(|(name, index)| (name.into(), index)) };
    assert!(pollster::block_on(engine.run(&request, &NoGpu)).has_history, "{source}");
    let remembered = engine.inspect(&request, &focus, &NoGpu);
    assert_eq!(engine.effort().simulations, 1);
    assert_eq!(remembered, Engine::default().inspect(&request, &focus, &NoGpu), "{source}");
    remembered.unwrap()
}

#[test]
fn the_history_of_every_test_kernel_gives_what_simulating_again_would() {
    let link = format!("options=-D FROM_OPTIONS=4&{}", harness_part("launch"));
    for (name, source) in language_kernels() {
        assert!(!inspect(&link, &source, [5, 0, 0], Some(("out", 5))).moments.is_empty(), "{name}");
    }
}

#[test]
fn an_item_lists_its_elements_and_an_element_its_items() {
    let inspection = inspect("global=4x2&local=2x2", &kernel("if (i) out[i] = out[7];"), [2, 1, 0], Some(("out", 3)));
    assert_eq!(
        Vec::from_iter(inspection.by_item.iter().map(|touch| (touch.verb, touch.index))),
        [(Verb::Reads, 7), (Verb::Writes, 2)]
    );
    assert_eq!(Vec::from_iter(inspection.of_element.iter().map(|touch| touch.item)), [[3, 0, 0], [3, 1, 0]]);
    assert_eq!(inspection.regions[0].writes[..], [0, 2, 2, 2, 0, 0, 0, 0]);
    let vectors = inspect("global=2", "kernel void k(global int4 *v) { v[get_global_id(0)] = 1; }", [1, 0, 0], None);
    assert_eq!((&vectors.regions[0].writes[..], vectors.by_item.len(), vectors.rows.len()), (&[1, 1][..], 1, 1));
}

#[test]
fn a_row_sets_the_lanes_of_one_subgroup_side_by_side() {
    let inspection = inspect(
        r#"global=70&local=35&args=[{"length":999}]"#,
        &kernel("if (i != 68)\nout[2 * i] = 1;"),
        [69, 0, 0],
        None,
    );
    assert_eq!(inspection.subgroup, [[67, 0, 0], [68, 0, 0], [69, 0, 0]]);
    let rows = Vec::from_iter(inspection.rows.iter().map(|row| (row.line.number, row.lanes.clone())));
    assert_eq!(rows, [(3, vec![Some(1), Some(0), Some(1)]), (4, vec![Some(134), None, Some(138)])]);
}

#[test]
fn the_stepper_sees_each_line_and_barrier_with_its_variables_and_local_memory() {
    let inspection =
        inspect("global=8&local=4", include_str!("../../../../content/gallery/06-reduction.cl"), [5, 0, 0], None);
    let stops = Vec::from_iter(
        inspection.moments.iter().map(|moment| format!("{} {}", <&str>::from(moment.stop), moment.line.number)),
    );
    let turn = ["line 6", "line 7", "barrier 7", "line 8"];
    assert_eq!(stops, [&["line 4", "line 5"][..], &turn, &turn, &["line 6", "line 10", "end 10"]].concat());
    let second = inspection.moments.iter().rfind(|moment| moment.stop == Stop::Barrier).unwrap();
    let variables = Vec::from_iter(second.variables.iter().map(|(name, text)| format!("{name} = {text}")));
    assert_eq!(variables, ["n = 8", "i = 5", "own = 1", "stride = 1"]);
    let written =
        Vec::from_iter(inspection.local_writes[..second.local_writes].iter().map(|(_, index, text)| (*index, &**text)));
    assert_eq!(written, [(0, "4"), (1, "5"), (2, "6"), (3, "7"), (0, "10"), (1, "12")]);

    let body = "struct { int a[2]; float2 v; } s; s.a[1] = i; int later;\n__global int *p = out + 1;";
    let last = inspect("global=2", &kernel(body), [1, 0, 0], None).moments.pop().unwrap();
    assert_eq!(Vec::from_iter(last.variables.iter().map(|(_, text)| text)), ["1", "{{?, 1}, (?, ?)}", "?", "&out[1]"]);
}

#[test]
fn the_diagram_of_a_reduction_is_a_tree() {
    let link = "global=4&local=4";
    let source = include_str!("../../../../content/gallery/06-reduction.cl");
    let inspection = inspect(link, source, [0; 3], None);
    let diagram = Diagram::new(&inspection, &buffers_of(&simulate(link, source)), [0; 3], inspection.moments.len() - 1);
    let rows = diagram.rows.iter().map(|row| Vec::from_iter(row.cells.iter().map(|cell| &*cell.text)).join(" "));
    assert_eq!(Vec::from_iter(rows), ["0 1 2 3", "0 1 2 3", "2 4 2 3", "6 4 2 3", "6"]);
    let sources = |to| Vec::from_iter(diagram.arrows.iter().filter(|arrow| arrow.to == to).map(|arrow| arrow.from));
    assert_eq!(sources([1, 3]), [[0, 3]]);
    assert_eq!(sources([2, 1]), [[1, 1], [1, 3]]);
    assert_eq!(sources([3, 0]), [[2, 0], [2, 1]]);
    assert_eq!(sources([4, 0]), [[3, 0]]);
}

#[test]
fn a_transpose_has_rows_of_another_length_than_its_input() {
    let source = "int x = get_global_id(0), y = get_global_id(1); out[x * 4 + y] = in[y * 8 + x];";
    let inspection = inspect("global=8x4", source, [1, 1, 0], None);
    assert_eq!(Vec::from_iter(inspection.regions.iter().map(|region| region.row_length)), [Some(4), Some(8)]);
}

/// For each phase, the values of `s` that the stepper shows, with the elements that the item touches.
fn phases_of(body: &str, item: u32) -> (Vec<String>, Vec<String>) {
    let link = "global=8&local=8";
    let source = format!(
        "kernel void k(global int *out) {{\nlocal int t[16]; int l = get_local_id(0);\n\
         t[l] = l; barrier(CLK_LOCAL_MEM_FENCE);\n{body}\n}}"
    );
    let inspection = inspect(link, &source, [item, 0, 0], None);
    let mut phases = Vec::new();
    for phase in 1..inspection.phases.len() {
        let Some((_, s)) = variables_in_phase(&inspection, phase).iter().find(|(name, _)| name == "s") else {
            continue;
        };
        let indices = Vec::from_iter(visits_in_phase(&inspection, phase).iter().map(|visit| visit.index));
        phases.push(format!("{s}: {indices:?}"));
    }
    let diagram = Diagram::new(&inspection, &buffers_of(&simulate(link, &source)), [item, 0, 0], 0);
    (phases, diagram.rows.into_iter().map(|row| row.time).collect())
}

#[test]
fn between_barriers_the_stepper_shows_the_values_with_which_the_accesses_were_made() {
    let add = "if (l < s) t[l] += t[l + s];";
    let barrier = "barrier(CLK_LOCAL_MEM_FENCE);";
    for body in [
        format!("for (int s = 4; s; s >>= 1) {{ {add} {barrier} }}"),
        format!("for (int s = 4; s; s >>= 1) {{\n{add}\n{barrier}\n}}"),
        format!("for (int s = 4; s; s >>= 1) {{\n{barrier}\n{add}\n}}"),
        format!("int s = 4; while (s) {{ {add} s >>= 1; {barrier} }}"),
    ] {
        let (phases, rows) = phases_of(&body, 0);
        let busy = Vec::from_iter(phases.iter().filter(|phase| !phase.ends_with("[]")));
        assert_eq!(busy, ["4: [0, 4, 0]", "2: [0, 2, 0]", "1: [0, 1, 0]"], "{body}");
        assert_eq!(rows, ["at first", "s = 4", "s = 2", "s = 1"], "{body}");
        // An item that has dropped out sees the same turns.
        let (phases, rows_of_idle) = phases_of(&body, 3);
        assert!(phases.join(" ").contains("4: [3, 7, 3] 2: [] 1: []"), "{body}: {phases:?}");
        assert_eq!(rows_of_idle, rows, "{body}");
    }
    let (phases, _) = phases_of("for (int s = 0; s < 4; s++) out[l] = t[s];", 5);
    assert_eq!(phases, ["0, 1, …, 3: [0, 5, 1, 5, 2, 5, 3, 5]"]);
}
