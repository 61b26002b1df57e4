//! Pasted host code, kernels, log lines and `clinfo` output.

use std::cell::Cell;

use ndrange_import::{read_pasted as read, read_pasted_with};
use ndrange_protocol::Pasted;
use proptest::collection::vec;
use proptest::sample::select;

#[path = "../../../tests/common/seeded.rs"]
mod seeded;

/// Each result's keys that are not empty, but for its API, and what it leaves open. A refusal gives its message.
fn summary(text: &str) -> String {
    match read(text) {
        Ok(results) => Vec::from_iter(results.iter().map(describe)).join(" | "),
        Err(message) => message.into(),
    }
}

fn describe(pasted: &Pasted) -> String {
    let mut parts = Vec::new();
    for (key, value) in &pasted.keys {
        if !value.is_empty() && value != "NULL" && key != "language" {
            parts.push(format!("{key}={value}"));
        }
    }
    parts.extend_from_slice(&pasted.unresolved);
    parts.extend(pasted.assumed.iter().map(|name| format!("assuming {name}")));
    parts.join(" ")
}

/// Each case is a text and its summary. All that fail are reported together.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let mut surprises = Vec::new();
    for (text, expected) in cases {
        if summary(text) != *expected {
            surprises.push(format!("{text}\n  gave {}", summary(text)));
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

/// A call of OpenCL's, with these arguments from work_dim to the local size.
fn enqueue(sizes: &str) -> String {
    format!("err = clEnqueueNDRangeKernel(queue, kernel, {sizes}, 0, NULL, NULL);")
}

/// Some code, and then a launch with these arguments from work_dim to the local size.
fn launch_after(code: &str, sizes: &str) -> String {
    format!("{code}\nclEnqueueNDRangeKernel(q, k, {sizes}, 0, NULL, NULL);")
}

/// Some code, and then a launch whose global size is `g`.
fn launch_of_g(code: &str) -> String {
    launch_after(code, "1, NULL, &g, NULL")
}

#[test]
fn opencl_launches_are_read() {
    check(&[
        (&format!("size_t g[2] = {{640, 480}};\n{}", enqueue("2, NULL, g, NULL")), "dim=2 global=640x480"),
        (
            &format!(
                "#define N (1 << 10)\nconst size_t global = N, local = 64; // 7\n{}",
                enqueue("1, 0, &global, &local")
            ),
            "dim=1 global=1024 local=64",
        ),
        (
            &format!(
                "size_t g[3], l[] = {{8, 8, 0}};\n\
                 g[0] = 100; g[1] = 2 * g[0];\n\
                 /* g[0] = 1; */ size_t o[2] = {{0, 5}};{}",
                enqueue("2, o, g, l")
            ),
            "dim=2 offset=0, 5 global=100x200 local=8x8",
        ),
        (
            &format!(
                "int n = 1000; size_t l = 256;\nsize_t g = ceil(n / (float)l) * l;\n{}",
                enqueue("1, nullptr, &g, &l")
            ),
            "dim=1 global=1024 local=256",
        ),
        (
            &format!(
                "size_t g = 8; {} g = (g + 3) / 4; {}",
                enqueue("1, NULL, &g, NULL"),
                enqueue("1, NULL, &g, NULL")
            ),
            "dim=1 global=8 | dim=1 global=2",
        ),
        (&enqueue("2, NULL, (size_t[]){4, 6}, NULL"), "dim=2 global=4x6"),
        (
            "cl::NDRange global(512, 128);\n\
             queue.enqueueNDRangeKernel(k, cl::NullRange, global, cl::NDRange(64, 1));",
            "global=512x128 local=64x1",
        ),
        ("const int N = 64;\nadd(cl::EnqueueArgs(queue, cl::NDRange(N, N)), a, b);", "global=64x64"),
        (
            "\u{feff}size_t\u{a0}g = 10 – 2;\r\n\
             clEnqueueNDRangeKernel(q, k, 1, NULL, &g, NULL, 0, NULL, NULL);\r\n",
            "dim=1 global=8",
        ),
    ]);
}

#[test]
fn pyopencl_launches_are_read() {
    check(&[
        (
            "prg.k(queue, (500, 100), None, a_buf, np.int32(4))",
            r#"global=500x100 hostArgs={"kernel":"k","args":{"1":{"value":4}}}"#,
        ),
        (
            "n = 2**10  # size\n\
             wg = n // 8\n\
             cl.enqueue_copy(queue, a, b)\n\
             prg.k(queue, (n,), (wg,), a, global_offset=(3,))",
            "offset=3 global=1024 local=128",
        ),
        ("cl.enqueue_nd_range_kernel(queue, knl, (32, 32), (8, 4))", "global=32x32 local=8x4"),
        ("prg.k(queue, (4,), (64,), a, g_times_l=True)", "local=64 global=256"),
        (
            "prg = cl.Program(ctx, \"\"\"kernel void k() {}\"\"\").build()\nprg.k(queue, (4,), None)",
            "global=4 source=kernel void k() {} kernel=k",
        ),
    ]);
}

#[test]
fn cuda_and_webgpu_launches_are_read() {
    check(&[
        ("k<<<4, 256>>>(out);", "local=256 global=1024"),
        (
            "int w = 100, h = 50;\n\
             dim3 block(16, 16);\n\
             dim3 grid((w + block.x - 1) / block.x, (h + 15) / 16);\n\
             k<<<grid, block, 0, stream>>>(a);",
            "local=16x16 global=112x64",
        ),
        ("k<float><<<dim3(2, 3), static_cast<int>(32.0)>>>(a);", "local=32x1 global=64x3"),
        ("@compute @workgroup_size(8, 8)\nfn main() {}\npass.dispatchWorkgroups(4, 4);", "local=8x8 global=32x32"),
        (
            "const SIZE = 64, n = 1000;\n\
             const code = `@workgroup_size(${SIZE})`;\n\
             pass.dispatchWorkgroups(Math.ceil(n / SIZE))",
            "local=64 global=1024",
        ),
    ]);
}

#[test]
fn log_lines_bare_sizes_and_bare_kernels_are_read() {
    check(&[
        (
            "OpenCL error CL_INVALID_WORK_GROUP_SIZE (-54) during call: \
             clEnqueueNDRangeKernel('k', dims=2, globalsize=80x192x1, localsize=16x16x1) sync=false",
            "dim=2 global=80x192 local=16x16",
        ),
        ("dims=1, globalsize=256x1x1, localsize=NULL", "dim=1 global=256"),
        ("640 x 480", "global=640x480"),
        ("out[get_global_id(0)] = 1;", "source=out[get_global_id(0)] = 1;"),
    ]);
}

#[test]
fn what_cannot_be_resolved_is_named() {
    for (text, words) in [
        (
            "size_t g = count * 2, l = 4; clEnqueueNDRangeKernel(q, k, 1, NULL, &g, &l, 0, NULL, NULL);",
            "local=4 Cannot resolve the global size, “&g”: “count” has no value",
        ),
        ("size_t g = 8; while (more()) g *= 2; clEnqueueNDRangeKernel(q, k, 1, NULL, &g, NULL);", "“g” has no value"),
        ("size_t g = roundUp(8, 3); clEnqueueNDRangeKernel(q, k, 1, NULL, &g, NULL);", "“g” has no value"),
        ("prg.k(queue, a.shape, None, a)", "“a.shape” has no value"),
        ("k<<<1 / 0, 2>>>();", "“1 / 0” has no value"),
        ("pass.dispatchWorkgroups(4, 4);", "The @workgroup_size is missing"),
        ("@workgroup_size(64)", "local=64 The dispatchWorkgroups call is missing"),
        ("Good morning", "There is no launch or device here"),
        (&"x".repeat(2 << 20), "limit of 1 MiB"),
    ] {
        assert!(summary(text).contains(words), "{}", summary(text));
    }
}

#[test]
fn a_launch_names_its_api() {
    let api =
        |text: &str| read(text).unwrap()[0].keys.iter().find(|(key, _)| key == "language").map(|(_, api)| api.clone());
    assert_eq!(api("add<<<4, 512>>>(a, b, c);").unwrap(), "cuda");
    assert_eq!(api("add<<<blocks, threads>>>(a);").unwrap(), "cuda");
    assert_eq!(api("import pycuda\nadd(a, block=(64, 1, 1), grid=(4, 1))").unwrap(), "cuda");
    assert_eq!(api("@workgroup_size(64)\npass.dispatchWorkgroups(4);").unwrap(), "wgsl");
    assert_eq!(api("prg.k(queue, (4,), None)").unwrap(), "");
    assert_eq!(api("640 x 480"), None);
}

#[test]
fn the_platform_decides_the_model_for_null() {
    let device = "Device Name  NVIDIA T4\nDevice Vendor  NVIDIA Corporation\nMax work group size  1024\n";
    let platforms = ["Portable Computing Language", "NVIDIA CUDA", "clvk", "rusticl"];
    let text = String::from_iter(platforms.map(|name| format!("Platform Name  {name}\n{device}")));
    let drivers =
        Vec::from_iter(read(&text).unwrap().iter().map(|device| device.experiment().pairs().get("driver").cloned()));
    // NVIDIA's is the default, and an unknown platform names none.
    assert_eq!(drivers, [Some("pocl".into()), None, Some("clvk".into()), Some(String::new())]);
}

#[test]
fn clinfo_gives_each_device_once() {
    let pocl = include_str!("../../../tests/data/clinfo-pocl.txt");
    let device = "deviceName=pthread-haswell-AMD EPYC maxGroup=4096 maxSizes=4096x4096x4096 units=2 driver=pocl";
    assert_eq!(summary(pocl), device);
    assert_eq!(summary(&pocl.repeat(2)), format!("{device} | {device}"));
    let raw = "[NV/0]  CL_DEVICE_NAME  T4\n\
               [NV/0]  CL_DEVICE_VENDOR  NVIDIA Corporation\n\
               [NV/0]  CL_DEVICE_VENDOR_ID  0x10de\n\
               [NV/0]  CL_DEVICE_MAX_WORK_ITEM_SIZES  1024 1024 64\n\
               [NV/0]  CL_DEVICE_MAX_WORK_GROUP_SIZE  1024";
    assert_eq!(
        summary(raw),
        "deviceName=T4 maxGroup=1024 maxSizes=1024x1024x64 driver=nvidia The line for the compute units is \
         missing."
    );
    let amd = "Board name:\t\tRadeon\n\
               Max compute units:\t 8\n\
               Max work items dimensions: 3\n \
               Max work items[0]:\t1024\n \
               Max work items[1]:\t1024\n \
               Max work items[2]:\t64\n\
               Max work group size:\t256\n\
               Name:\tgfx900\n\
               Vendor:\tAdvanced Micro Devices, Inc.";
    assert_eq!(summary(amd), "deviceName=Radeon maxGroup=256 maxSizes=1024x1024x64 units=8 driver=amd");
}

#[test]
fn no_jumble_of_host_code_panics() {
    let words = Vec::from_iter(
        "clEnqueueNDRangeKernel dispatchWorkgroups workgroup_size EnqueueArgs queue static_cast k g dim3 #define \
         <<< >>> ( ) [ ] { } , , = . x ; / /* - & < > 0 9e99 é \n"
            .split(' '),
    );
    let understood = Cell::new(0);
    let outcome = seeded::runner(20_000).run(&vec(select(words), 1..40), |jumble| {
        understood.update(|count| count + u32::from(read(&jumble.join(" ")).is_ok()));
        Ok(())
    });
    outcome.unwrap();
    assert!(understood.get() > 1000);
    assert!(read(&format!("k<<<{}", "(".repeat(100_000))).is_ok());
    assert!(read(&"a = (b, ".repeat(100_000)).is_err());
}

#[test]
fn host_code_is_read_as_a_program() {
    check(&[
        (&launch_of_g("l = 64; g = 1024; if (g % l) g += l;"), "dim=1 global=1024"),
        ("int blocks = 16; if (blocks > 65535) blocks = 65535; k<<<blocks, 2>>>();", "local=2 global=32"),
        (&launch_of_g("size_t g = 5; printf(\"g = %d /*\\n\", g); cout << \"g = \" << 7;"), "dim=1 global=5"),
        (
            &launch_of_g(
                "size_t up(size_t n, size_t by) { while (n % by) n++; return n; }\n\
                          size_t g = up(100, 64);",
            ),
            "dim=1 global=128",
        ),
        ("int n = 4; void f(int n) { k<<<n, 2>>>(); } int main() { { int n = 9; } f(n + 1); }", "local=2 global=10"),
        ("n = 8\nprint(f\"n={n}\")\nprg.k(queue, (n,), None)", "global=8"),
        ("float n = 1000; k<<<ceil(n / 256), 256>>>();", "local=256 global=1024"),
        (&launch_after("size_t g[2] = {64};", "2, NULL, g, NULL"), "dim=2 global=64x0"),
        ("dim3 block(16, 16), grid(120, 68); k<<<grid, block>>>();", "local=16x16 global=1920x1088"),
        (
            &launch_of_g(
                "#define DIV_UP(a, b) (((a) + (b) - 1) / (b))\n\
                 size_t g = static_cast<size_t>(DIV_UP(999, 2) > 9 ? (1000 + 63) & ~63 : 1);",
            ),
            "dim=1 global=1024",
        ),
        ("k << <4, 256 >> > (a);", "local=256 global=1024"),
    ]);
}

#[test]
fn what_could_be_otherwise_is_assumed_or_asked_for() {
    check(&[
        (
            &launch_after("g[0] = width; g[1] = 480;", "2, NULL, g, NULL"),
            "dim=2 Cannot resolve the global size, “g”: “width” has no value in this text.",
        ),
        (
            &launch_of_g("size_t g = 0; query(k, &g);"),
            "dim=1 Cannot resolve the global size, “&g”: “g” has no value in this text.",
        ),
        (&launch_of_g("int n = 1000; if (argc > 1) n = atoi(argv[1]); size_t g = n;"), "dim=1 global=1000 assuming n"),
        (&launch_of_g("size_t g = argc > 1 ? atoi(argv[1]) : 64;"), "dim=1 global=64 assuming g"),
        (&launch_of_g("#ifndef N\n#define N 32\n#endif\nsize_t g = N;"), "dim=1 global=32 assuming N"),
        (
            &launch_of_g("size_t g = 5; cin >> g;"),
            "dim=1 Cannot resolve the global size, “&g”: “g” has no value in this text.",
        ),
    ]);
}

#[test]
fn other_bindings_are_read() {
    check(&[
        ("a = np.zeros((50, 30))\nprg.fill(q_queue, a.shape, (16, 16), buf)", "global=50x30 local=16x16"),
        ("a = np.zeros((50, 30))\nprg.fill(q, a.shape, (16, 16), buf)", "global=50x30 local=16x16"),
        (
            "prg.fill(queue, (64, 64), (16,), buf)",
            "global=64x64 PyOpenCL refuses this call, as its sizes have differing dimensions: \
             the global size has 2 numbers, and the local size 1.",
        ),
        (&launch_after("int n = 12; long[] all = new long[]{n};", "1, null, all, null"), "dim=1 global=12"),
        ("q.enqueueNDRangeKernel(k, 1, [0], [4096], [64], null, null)", "dim=1 offset=0 global=4096 local=64"),
    ]);
    assert!(read("cl.call(queue, k, (100, 100), nothing, buf)").is_err());
}

#[test]
fn kernels_are_found_within_host_code() {
    check(&[
        (
            &launch_of_g("const char *s = \"kernel void k() {\"\n\"}\"; size_t g = 4;"),
            "dim=1 global=4 source=kernel void k() {\n}",
        ),
        (
            &launch_of_g("auto s = R\"x(kernel void k() {})x\"; size_t g = 4;"),
            "dim=1 global=4 source=kernel void k() {}",
        ),
        ("s = '''kernel void j() {}'''\nprg.j(queue, (4,), None)", "global=4 source=kernel void j() {} kernel=j"),
        (
            &launch_of_g("#define A 1\n#define B 2\nkernel void k() { A; }\nsize_t g = 4;"),
            "dim=1 global=4 source=#define A 1\nkernel void k() { A; }\n",
        ),
    ]);
}

#[test]
fn devices_logs_dispatches_and_saved_files_are_found() {
    check(&[
        (
            "Device Name  Mali\n\
             Max compute units  2\n\
             CL_DEVICE_MAX_WORK_ITEM_SIZES: 1024 / 1024 / 64\n\
             Max work group size  64\n\
             k<<<2, 2>>>();",
            "local=2 global=4 deviceName=Mali maxGroup=64 maxSizes=1024x1024x64 units=2",
        ),
        ("after clEnqueueNDRangeKernel, globalSize[0] = 0, localSize[0] = 1", "global=0 local=1"),
        (
            "clEnqueueNDRangeKernel( k ): global_work_size = < 100 x 60 >, local_work_size = < 16 x 16 >",
            "global=100x60 local=16x16",
        ),
        (
            "@workgroup_size(8)\npass.dispatchWorkgroups(2);\n@workgroup_size(4)\npass.dispatchWorkgroups(3);",
            "local=8 global=16 | local=4 global=12",
        ),
        (
            "Here:\n\
             ```json\n\
             {\"format\": \"ndrange-lab experiment\", \"version\": 1, \"experiment\": {\"global\": 7}}\n\
             ```",
            "global=7",
        ),
    ]);
}

#[test]
fn a_value_that_is_filled_in_flows_through_the_program() {
    let text = "int w = atoi(argv[1]), h = 4; if (argc > 2) h = atoi(argv[2]); w *= 2; k<<<dim3(w, h), 1>>>();";
    assert_eq!(read(text).unwrap()[0].unknown, ["w"]);
    let answers = [("w", "1k"), ("h", "3")].map(|(name, text)| (name.into(), text.into())).into();
    let launch = read_pasted_with(text, &answers).unwrap().remove(0);
    assert!(launch.keys.contains(&("global".into(), "2048x3".into())), "{launch:?}");
    assert!(launch.assumed.is_empty(), "{launch:?}");
}

#[test]
fn each_device_keeps_its_own_name_and_model() {
    let device = |name: &str| {
        format!(
            "Device Type:\tGPU\n\
             {name}Max compute units:\t8\n\
             Device max work item size: (1024,1,1)\n\
             Max work group size:\t256\n"
        )
    };
    let both = device("Name:\tgfx1\nVendor:\tAdvanced Micro Devices\n") + &device("Board name:\tMali\n");
    let limits = "maxGroup=256 maxSizes=1024x1x1 units=8";
    assert_eq!(summary(&both), format!("deviceName=gfx1 {limits} driver=amd | deviceName=Mali {limits}"));
    let mali = read(&both).unwrap().remove(1);
    assert!(mali.keys.contains(&("driver".into(), String::new())));
    assert!(mali.rows.concat().concat().contains("No model fits"));
}
