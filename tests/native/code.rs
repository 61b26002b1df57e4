//! The OpenCL that the page offers for copying is built with a C compiler and run on PoCL.

use std::process::Command;

use ndrange_figures::explain::code::{cuda, opencl_host, opencl_kernel};
use ndrange_launch::{product, unlinear, volume};

use crate::support::{computed, plan};

#[test]
fn the_opencl_code_builds_and_gives_the_same_local_ids() {
    for (number, link) in [
        "global=1000&local=256&fit=pad&offset=7",
        "global=10x7&local=4x3&fit=split&offset=5x9",
        "global=5x6x7&local=2x2x2&fit=pad",
        "global=1024&driver=pocl&maxGroup=4096&maxSizes=4096",
    ]
    .into_iter()
    .enumerate()
    {
        let plan = plan(link);
        let trace = computed(link);
        let program = include_str!("../data/host.c.in")
            .replace("@KERNEL@", &format!("{:?}", opencl_kernel(&plan)))
            .replace("@COUNT@", &product(plan.launch().global).to_string())
            .replace("@LAUNCH@", &opencl_host(&plan));
        let binary = format!("{}/host{number}", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(format!("{binary}.c"), program).unwrap();
        let build = ["-Wall", "-Werror", &format!("{binary}.c"), "-o", &binary, "-lOpenCL"];
        assert!(Command::new("cc").args(build).status().unwrap().success(), "{link}");

        let output = String::from_utf8(Command::new(&binary).output().unwrap().stdout).unwrap();
        let wanted = trace.range.wanted;
        let expected =
            (0..volume(wanted)).map(|index| trace.item_at(unlinear(index, wanted)).unwrap().record.ids.local_index);
        assert!(output.lines().map(|line| line.parse::<u32>().unwrap()).eq(expected), "{link}");
    }
}

#[test]
fn cuda_counts_blocks_and_says_what_it_lacks() {
    assert!(cuda(&plan("global=512x128&local=64x1")).contains("<<<dim3(8, 128), dim3(64, 1)>>>"));
    let short = cuda(&plan("global=1000&local=256&nonUniform=true&offset=5"));
    assert!(
        short.contains("<<<dim3(1), dim3(232)>>>(result, make_ulonglong3(768, 0, 0))") && short.contains("add (5)")
    );
    assert!(cuda(&plan("global=1x70000")).contains("CUDA refuses"));
}

#[test]
fn a_block_that_cuda_refuses_gets_a_note() {
    let listing = |link| ndrange_figures::explain::code::cuda(&crate::support::plan(link));
    assert!(listing("global=8192&driver=pocl&maxGroup=4096&maxSizes=4096").contains("CUDA refuses this block"));
    assert!(!listing("global=8192").contains("refuses"));
}
