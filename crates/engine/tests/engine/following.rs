//! Files that are dropped on a kernel: which input takes each, and how the sizes and the launch follow.

use ndrange_engine::Budgets;
use ndrange_experiment::{DataShape, Experiment, FileContents, FileSpec, Key, Spec};
use ndrange_import::data::read_data;
use ndrange_protocol::{InputRank, Report, buffers_of};
use ndrange_text::joined;

use crate::common::{engine, request, simulate_in_full};

const XY: &str = "int x = get_global_id(0), y = get_global_id(1);";
const LEFT: &str = "1,2,3\n4,5,6\n";
const RIGHT: &str = "1,2,3,4\n5,6,7,8\n9,10,11,12\n";
const PRODUCT: &str = "38 44 50 56 83 98 113 128";

/// A kernel in the page.
struct Lab {
    source: String,
    experiment: Experiment,
}

impl Lab {
    /// An empty `link` leaves the launch to a guess.
    fn new(link: &str, source: &str) -> Self {
        let mut experiment = Experiment::from_link(link);
        if link.is_empty() {
            experiment.apply(&engine(Budgets::default()).guess_launch(&request("", source, None)).unwrap());
        }
        experiment.set(Key::Source, source);
        Self { source: source.into(), experiment }
    }

    fn run(&self) -> Report {
        let report = simulate_in_full(&self.experiment.link(), &self.source);
        assert!(report.has_run(), "{}\n{:?}", self.source, report.verdict.problems);
        report
    }

    fn input_for(&self, name: &str) -> Option<usize> {
        let report = self.run();
        let rank =
            |index: usize| InputRank::of(&report.parameters[index], &report.specs[index], name, name.ends_with("ppm"));
        (0..report.specs.len()).filter_map(|index| Some((rank(index)?, index))).min().map(|(_, index)| index)
    }

    /// Gives the name of the parameter that took the file.
    fn drop(&mut self, name: &str, text: &str) -> String {
        let report = self.run();
        let index = self.input_for(name).unwrap();
        let parameter = &report.parameters[index];
        let contents = if name.ends_with("ppm") {
            FileContents::Binary(text.as_bytes().to_vec().into())
        } else {
            FileContents::Text(text.into())
        };
        let read = read_data(&contents, parameter, &[]).unwrap();
        let layout = read.shape.layout.map(|_| report.pixel_layout(parameter, &report.specs[index]));
        self.experiment.add_file(name, read.file, |experiment, name| {
            let mut arguments = experiment.typed_arguments();
            arguments.resize(report.specs.len(), None);
            arguments[index] = Some(Spec::File(FileSpec { name: name.into(), layout, ..FileSpec::default() }));
            experiment.set_arguments(&arguments);
            report.follow_file(experiment, Some(index), DataShape { layout, ..read.shape });
        });
        parameter.name.clone()
    }

    /// A buffer's numbers after a run, which must be clean.
    fn numbers(&self, name: &str) -> String {
        let report = self.run();
        assert_eq!(report.run.findings, [], "{}\n{:?}", self.source, report.specs);
        let buffer = buffers_of(&report).into_iter().find(|buffer| buffer.name == name).unwrap();
        joined(buffer.after.scalars(0..u32::MAX), " ")
    }

    /// The items along each axis with any padding, and those of a group.
    fn launch(&self) -> [[u32; 3]; 2] {
        let range = self.run().range.unwrap();
        [range.extent, range.group]
    }
}

fn matmul(body: &str) -> String {
    format!(
        "kernel void matmul(int M, int N, int K, global const float *A, global const float *B, global float *C) {{ {body} }}"
    )
}

fn table(width: u32, height: u32) -> String {
    joined((0..height).map(|row| joined((1..=width).map(|column| row * width + column), ",")), "\n")
}

#[test]
fn a_product_takes_its_sizes_from_both_files_in_either_order() {
    let sum = "float s = 0; for (int k = 0; k < K; k++) s += A[row * K + k] * B[k * N + col]; C[row * N + col] = s;";
    let guarded = format!("if (row < M && col < N) {{ {sum} }}");
    let tiled = "__global__ void k(const float *A, const float *B, float *C, int numARows, int numAColumns, int numBRows, int numBColumns, int numCRows, int numCColumns) {
        __shared__ float a[4][4], b[4][4];
        int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 4 + ty, col = blockIdx.x * 4 + tx;
        float s = 0;
        for (int t = 0; t < (numAColumns + 3) / 4; t++) {
            a[ty][tx] = row < numARows && t * 4 + tx < numAColumns ? A[row * numAColumns + t * 4 + tx] : 0;
            b[ty][tx] = t * 4 + ty < numBRows && col < numBColumns ? B[(t * 4 + ty) * numBColumns + col] : 0;
            __syncthreads();
            for (int k = 0; k < 4; k++) s += a[ty][k] * b[k][tx];
            __syncthreads();
        }
        if (row < numCRows && col < numCColumns) C[row * numCColumns + col] = s;
    }";
    let shader = "struct Sizes { M: u32, N: u32, K: u32 }
        @group(0) @binding(0) var<uniform> d: Sizes;
        @group(0) @binding(1) var<storage> A: array<f32>;
        @group(0) @binding(2) var<storage> B: array<f32>;
        @group(0) @binding(3) var<storage, read_write> C: array<f32>;
        @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
            let row = id.y; let col = id.x;
            if (row >= d.M || col >= d.N) { return; }
            var s = 0.0;
            for (var k = 0u; k < d.K; k++) { s += A[row * d.K + k] * B[k * d.N + col]; }
            C[row * d.N + col] = s;
        }";
    let ids = "int col = get_global_id(0), row = get_global_id(1);";
    for (link, source) in [
        ("", matmul(&format!("{ids} {guarded}"))),
        ("", matmul(&format!("int row = get_global_id(0), col = get_global_id(1); {guarded}"))),
        ("", matmul(&format!("{ids} {sum}"))),
        (
            r#"global=8x8&local=4x4&args=[{"value":8},{"value":8},{"value":8},null,null,null]"#,
            matmul(&format!("{ids} {guarded}")),
        ),
        ("", matmul(&format!("{ids} {guarded}")).replace('N', "P").replace('K', "N")),
        (
            "global=8&local=4",
            matmul(&format!("int row = get_global_id(0); if (row < M) for (int col = 0; col < N; col++) {{ {sum} }}")),
        ),
        (
            "global=64&local=16",
            matmul(&format!("int row = get_global_id(0) / N, col = get_global_id(0) % N; {guarded}")),
        ),
        ("groups=2x2&local=4x4", tiled.into()),
        ("", shader.into()),
    ] {
        for files in [[("A.csv", LEFT), ("B.csv", RIGHT)], [("B.csv", RIGHT), ("A.csv", LEFT)]] {
            let mut lab = Lab::new(link, &source);
            for (name, text) in files {
                lab.drop(name, text);
            }
            assert_eq!(lab.numbers("C"), PRODUCT, "{source}");
            assert_eq!(lab.run().notes.iter().find(|note| note.code() == "SHAPES_DIFFER"), None);
        }
    }
}

#[test]
fn a_kernel_is_not_blamed_while_it_has_only_one_of_its_factors() {
    let source = matmul(&format!(
        "{XY} if (y >= M || x >= N) return; for (int k = 0; k < K; k++) C[y * N + x] += A[y * K + k] * B[k * N + x];"
    ));
    let mut lab = Lab::new("", &source);
    lab.drop("A.csv", LEFT);
    assert_eq!(lab.numbers("C"), "24 30 36 51 66 81");
    let mut lab = Lab::new("", &source);
    lab.drop("B.csv", RIGHT);
    assert!(lab.numbers("C").starts_with("23 26 29 32"));
    lab.drop("A.csv", LEFT);
    lab.drop("B.csv", "1\n10\n100\n");
    assert_eq!(lab.numbers("C"), "321 654");

    let source = "kernel void k(global const float *A, global const float *x, global float *y, int rows, int n) {
        int i = get_global_id(0); if (i < rows) for (int j = 0; j < n; j++) y[i] += A[i * n + j] * x[j]; }";
    let mut lab = Lab::new("", source);
    lab.drop("first.csv", LEFT);
    assert_eq!(lab.numbers("y"), "8 17");
    lab.drop("second.csv", "1\n10\n100\n");
    assert_eq!(lab.numbers("y"), "321 654");
}

#[test]
fn files_that_do_not_fit_each_other_are_named() {
    let by_columns = "for (int k = 0; k < K; k++) C[y * M + x] += A[k * M + x] * B[y * K + k];";
    let square = "for (int k = 0; k < N; k++) C[y * N + x] += A[y * N + k] * B[k * N + x];";
    for (body, words) in
        [(by_columns, "columns in “B” as rows in “A”, but they have 4 and 2"), (square, "have 3 and 4")]
    {
        let mut lab = Lab::new("", &matmul(&format!("{XY} {body}")));
        lab.drop("A.csv", LEFT);
        lab.drop("B.csv", RIGHT);
        let report = lab.run();
        let note = report.explain_note(&report.notes[0]);
        assert!(note.contains(words), "{note}");
    }
}

#[test]
fn only_an_axis_with_a_guard_is_padded() {
    let copy = "out[y * width + x] = in[y * width + x];";
    for (body, size, launch) in [
        (copy.into(), [48, 40], [[48, 40, 1], [16, 8, 1]]),
        (format!("if (x < width && y < height) {copy}"), [48, 40], [[48, 48, 1], [16, 16, 1]]),
        (format!("if (y >= height) return; {copy}"), [40, 40], [[40, 48, 1], [8, 16, 1]]),
        (format!("if (y * width + x < width * height) {copy}"), [40, 40], [[40, 40, 1], [8, 8, 1]]),
        (format!("{copy} if (x > 0 && y < height - 1) out[y * width + x] += 0;"), [40, 40], [[40, 40, 1], [8, 8, 1]]),
    ] {
        let source =
            format!("kernel void k(global const int *in, global int *out, int width, int height) {{ {XY} {body} }}");
        let mut lab = Lab::new("global=64x64&local=16x16", &source);
        lab.drop("table.csv", &table(size[0], size[1]));
        assert_eq!(lab.launch(), launch, "{body}");
        assert_eq!(lab.numbers("out"), joined(1..=size[0] * size[1], " "));
    }
}

#[test]
fn a_picture_gives_a_kernel_its_channels() {
    let picture = "P3 3 2 255  1 2 3  4 5 6  7 8 9  10 11 12  13 14 15  16 17 18";
    let rgb = joined(1..=18, " ");
    let ids = format!("{XY} int c = get_global_id(2);");
    let guard = "if (x >= width || y >= height || c >= channels) return;";
    let planes = "1 4 7 10 13 16 2 5 8 11 14 17 3 6 9 12 15 18";
    for (body, depth, expected) in [
        (format!("{ids} {guard} int i = (y * width + x) * channels + c;"), 3, &*rgb),
        (format!("{ids} int i = (y * width + x) * 3 + c;"), 3, &rgb),
        (
            format!("{ids} int i = 4 * (y * width + x) + c;"),
            4,
            "1 2 3 255 4 5 6 255 7 8 9 255 10 11 12 255 13 14 15 255 16 17 18 255",
        ),
        (format!("{ids} {guard} int i = (c * height + y) * width + x;"), 3, planes),
        (format!("{ids} int i = y * width * channels + x * channels + c;"), 3, &rgb),
        (
            "int c = get_global_id(0), x = get_global_id(1), y = get_global_id(2), i = (y * width + x) * 3 + c;".into(),
            2,
            &rgb,
        ),
        (format!("{XY} for (int c = 0, i = (y * width + x) * channels; c < channels; c++, i++)"), 1, &rgb),
    ] {
        let source = format!(
            "kernel void k(global const uchar *in, global uchar *out, int width, int height, int channels) {{ {body} out[i] = in[i]; }}"
        );
        let mut lab = Lab::new("", &source);
        lab.drop("photo.ppm", picture);
        assert_eq!(lab.launch()[0][2], depth, "{body}");
        assert_eq!(lab.numbers("out"), expected, "{body}");
    }
}

#[test]
fn a_table_of_points_gives_each_item_a_row() {
    let source = "kernel void k(global const int *p, global int *out) { int i = get_global_id(0); out[i] = p[3 * i] + p[3 * i + 2]; }";
    let mut lab = Lab::new("", source);
    lab.drop("points.csv", LEFT);
    assert_eq!(lab.numbers("out"), "4 10");
}

#[test]
fn each_file_goes_to_the_next_input_and_none_to_an_output() {
    let add =
        "kernel void k(global int *c, global int *a, global int *b) { int i = get_global_id(0); c[i] = a[i] + b[i]; }";
    let mut lab = Lab::new("", add);
    assert_eq!([lab.drop("one.csv", "1\n2\n"), lab.drop("two.csv", "10\n20\n")], ["a", "b"]);
    assert_eq!(lab.numbers("c"), "11 22");
    assert_eq!([lab.drop("two.csv", "30\n40\n"), lab.drop("c.csv", "5\n6\n")], ["b", "a"]);
    assert_eq!(lab.numbers("c"), "35 46");

    let filter = format!(
        "kernel void k(constant float *weights, global const float *in, global float *out, int width) {{ {XY} out[y * width + x] = in[y * width + x] * weights[1]; }}"
    );
    let mut lab = Lab::new("", &filter);
    assert_eq!([lab.drop("one.ppm", "P2 1 2 2 1 2"), lab.drop("two.ppm", "P2 2 2 4 1 2 3 4")], ["in", "in"]);
    assert_eq!(lab.drop("three.csv", "1\n4\n1\n"), "weights");
    assert_eq!(lab.numbers("out"), "1 2 3 4");

    let mandelbrot = include_str!("../../../../content/gallery/13-mandelbrot.cl");
    assert_eq!(Lab::new("global=8x8", mandelbrot).input_for("photo.ppm"), None);
}
