//! What an exercise can ask for, and which answers it is fair to.

use ndrange_teaching::{Mark, students_copy};
use ndrange_text::field;
use pollster::block_on;

use crate::common::local_engine;
use crate::courses::{mistakes, read};

/// An exercise as its teacher has it, and as students do.
struct Copies([String; 2]);

impl Copies {
    fn of(fields: &str, starter: &str, reference: &str) -> Self {
        let text = format!(
            "name: a\ntitle: A\ntask: A\n{fields}\n{}{}",
            field("starter", starter),
            field("reference", reference)
        );
        assert_eq!(mistakes(&read(&text)), [], "{text}");
        let copy = block_on(students_copy(&read(&text), &local_engine())).unwrap();
        Self([text, copy])
    }

    fn mark(&self, answer: &str) -> Mark {
        let marks =
            self.0.each_ref().map(|text| block_on(Mark::of(&read(text).exercises[0], Some(answer), &local_engine())));
        let [teachers, students] = marks;
        assert_eq!(teachers.reason(), students.reason());
        teachers
    }

    /// Those of the answers whose result is not as `is_right` says, each with its reason.
    fn misjudged(&self, answers: &[String], is_right: bool) -> Vec<String> {
        let marks = answers.iter().map(|answer| (answer, self.mark(answer)));
        marks
            .filter(|(_, mark)| mark.is_solved() != is_right)
            .map(|(answer, mark)| format!("{answer}: {}", mark.reason()))
            .collect()
    }
}

fn opencl(body: &str) -> String {
    format!("kernel void twice(global const float *x, global float *y, int n) {{ int i = get_global_id(0); {body} }}")
}

fn cuda(body: &str) -> String {
    format!(
        "__global__ void twice(const float *x, float *y, int n) {{ int i = blockIdx.x * blockDim.x + threadIdx.x; {body} }}"
    )
}

fn wgsl(body: &str) -> String {
    format!(
        "@group(0) @binding(0) var<storage, read> x: array<f32>; @group(0) @binding(1) var<storage, read_write> y: array<f32>;
        @compute @workgroup_size(64) fn twice(@builtin(global_invocation_id) id: vec3u) {{ let i = id.x; {body} }}"
    )
}

const LAUNCH: &str =
    r#"launch: global=128&local=64&args=[{"length":100,"fill":"random"},{"length":100},{"value":100}]"#;
const TWICE: &str = "if (i < n) y[i] = 2 * x[i];";

#[test]
fn an_answer_that_a_compiler_or_a_card_would_refuse_gets_nothing() {
    let with = |kernel: fn(&str) -> String, more: &str| kernel(&format!("{more} {TWICE}"));
    let mut misjudged = Copies::of(LAUNCH, &opencl(""), &opencl(TWICE)).misjudged(
        &[
            with(opencl, "local float t[100000]; t[i] = 0;"),
            with(opencl, "if (n) { local float t[4]; }"),
            with(opencl, "float *p = y;"),
            with(opencl, "float t[n];"),
            with(opencl, "const int c = 1; c = 2;"),
            with(opencl, "__syncthreads();"),
            format!("{}\nkernel void other() {{ undeclared = 1; }}", opencl(TWICE)),
            format!("__attribute__((reqd_work_group_size(32, 1, 1))) {}", opencl(TWICE)),
        ],
        false,
    );
    misjudged.extend(Copies::of(LAUNCH, &cuda(""), &cuda(TWICE)).misjudged(
        &[
            with(cuda, "__shared__ float t[13000]; t[i] = 0; __syncthreads(); if (t[i] > 1) return;"),
            with(cuda, "__shared__ float t[n];"),
            with(cuda, "__shared__ float t = 0;"),
            with(cuda, "float *p = x;"),
            with(cuda, "int j = get_global_id(0);"),
            format!("float two() {{ return 2; }}\n{}", cuda("if (i < n) y[i] = two() * x[i];")),
            format!("float two = 2;\n{}", cuda("if (i < n) y[i] = two * x[i];")),
            format!("{}\n__global__ void other() {{ undeclared = 1; }}", cuda(TWICE)),
            cuda(TWICE).replace("void twice", "void __launch_bounds__(32) twice"),
            cuda(TWICE).replace("void twice", "int twice"),
        ],
        false,
    ));
    let launch = r#"launch: groups=2&args=[{"length":100,"fill":"random"},{"length":100}]"#;
    let twice = "if (i < arrayLength(&y)) { y[i] = 2 * x[i]; }";
    misjudged.extend(Copies::of(launch, &wgsl("_ = &x; _ = &y;"), &wgsl(twice)).misjudged(
        &[
            wgsl(&format!("if (i < 1000) {{ workgroupBarrier(); }} {twice}")),
            wgsl(&format!("let k: i32 = i; {twice}")),
            format!("var<workgroup> t: array<f32, 100000>;\n{}", wgsl(&format!("t[i] = 0; {twice}"))),
            wgsl(twice).replace("(64)", "(2048)"),
        ],
        false,
    ));
    assert_eq!(misjudged, Vec::<String>::new());
}

#[test]
fn a_right_answer_that_is_written_another_way_gets_all() {
    let mut misjudged = Copies::of(LAUNCH, &opencl(""), &opencl(TWICE)).misjudged(
        &[
            opencl(TWICE).replace("global const float *x", "const __global float *restrict x"),
            opencl(TWICE).replace("const ", ""),
            opencl(TWICE).replace("int n", "const int n"),
            opencl(TWICE).replace("twice", "renamed"),
            format!("typedef float real;\n{}", opencl(TWICE).replace("float", "real")),
            format!("{}\n{}", opencl("y[0] = 1;").replace("twice", "attempt"), opencl(TWICE)),
            opencl("if (i == 0) for (int j = 0; j < n; j++) y[j] = x[j] + x[j];"),
            opencl("if (i < n) { y[i] = x[i]; y[i] *= 2; printf(\"%d\", i); }"),
        ],
        true,
    );
    misjudged.extend(Copies::of(LAUNCH, &cuda(""), &cuda(TWICE)).misjudged(
        &[
            cuda(TWICE).replace("int n", "unsigned n").replace("*y", "*__restrict__ y"),
            format!("#include <cuda_runtime.h>\nextern \"C\" {}\nint main() {{ return 0; }}", cuda(TWICE)),
            format!("{}\n{}", cuda("y[0] = 1;").replace("twice", "attempt"), cuda(TWICE)),
        ],
        true,
    ));
    assert_eq!(misjudged, Vec::<String>::new());
}

#[test]
fn an_exercise_can_ask_for_a_port_from_cuda_to_opencl() {
    let copies = Copies::of(LAUNCH, &cuda(TWICE), &opencl(TWICE));
    assert!(copies.mark(&opencl(TWICE)).is_solved());
    assert_eq!(copies.mark(&cuda(TWICE)).reason(), "This exercise cannot be answered in CUDA. Write it in OpenCL C.");
}

#[test]
fn a_budget_can_limit_each_items_global_accesses_and_never_reads_as_if_it_were_met() {
    let budget = |rule: &str| Copies::of(&format!("{LAUNCH}\nbudget: {rule} | too many"), &opencl(""), &opencl(TWICE));
    let copies = budget("mostItemGlobalAccesses <= 2");
    assert!(copies.mark(&opencl("local float t[128]; if (i < n) { t[i] = x[i]; y[i] = t[i] + t[i]; }")).is_solved());
    let one_item = opencl("if (i == 0) for (int j = 0; j < n; j++) y[j] = 2 * x[j];");
    assert!(copies.mark(&one_item).reason().ends_with("too many: 200, where the budget is 2."));
    let one_more = opencl(&format!("if (i == 0) y[0] = 0; {TWICE}"));
    let reason = budget("globalStores / items <= 0.789").mark(&one_more).reason();
    assert!(reason.ends_with("0.7891, where the budget is 0.789."), "{reason}");
}

#[test]
fn partial_sums_can_be_compared_by_their_sum_and_a_list_in_any_order() {
    let fields =
        |rule: &str| format!("{}\ncompare: y {rule}\ntolerance: 1e-6", LAUNCH.replace("128", "4").replace("64", "4"));
    let strided = opencl("for (int j = i; j < n; j += 4) y[i] += x[j];");
    let in_runs = opencl("for (int j = 25 * i + 24; j >= 25 * i; j--) y[i] += x[j];");
    let sums = Copies::of(&fields("by its sum"), &opencl(""), &strided);
    assert!(sums.mark(&in_runs).is_solved());
    assert!(sums.mark(&in_runs.replace(">=", ">")).reason().contains("The elements of y add up to "));

    let list = Copies::of(&fields("in any order"), &opencl(""), &opencl("y[i] = x[i];"));
    assert!(list.mark(&opencl("y[9 - i] = x[i];")).is_solved());
    assert!(list.mark(&opencl("y[i] = x[0];")).reason().contains("With both put in order, y has "));

    let misnamed = mistakes(&read(&list.0[0].replace("compare: y", "compare: z")));
    assert!(misnamed[0].message.contains("no buffer “z”"), "{misnamed:?}");
}
