//! What the compiler prints. `INSTA_UPDATE=always` rewrites the snapshots after a change.

use ndrange_compiler::ir::Program;
use ndrange_compiler::types::Space;
use ndrange_compiler::wgsl::{DeviceLimits, Obstacle, STEP_BUDGET, Setting, Translation, translate};
use ndrange_compiler::{Diagnostic, Dialect, compile, wrapped};
use ndrange_launch::{Driver, Fit, GroupLimits, Launch, Plan, Range};
use ndrange_source::Headers;
use ndrange_values::Argument;

const KERNELS: [(&str, &str); 3] = [
    ("reduction", include_str!("kernels/reduction.cl")),
    ("precedence", include_str!("kernels/precedence.cl")),
    ("pointers", include_str!("kernels/pointers.cl")),
];

/// For 16 items in groups of 4, with arguments of zeros.
fn translated(program: &Program) -> Result<Translation, Obstacle> {
    let (kernel, function) = program.functions.iter().find(|(_, function)| function.is_kernel).unwrap();
    let argument = |&parameter| {
        let ty = &program.variables[parameter].qualified.ty;
        match ty.target() {
            Some(target) if target.space == Space::Local => Argument::Local(4 * target.ty.size()),
            Some(target) => Argument::Buffer(vec![0; 16 * target.ty.size() as usize].into()),
            None => Argument::Value(vec![0; ty.size() as usize]),
        }
    };
    let arguments = Vec::from_iter(function.parameters.iter().map(argument));
    let launch = Launch {
        dim: 1,
        global: [16, 1, 1],
        local: Some([4, 1, 1]),
        offset: [0; 3],
        fit: Fit::Exact,
        non_uniform: false,
        driver: Driver::Nvidia,
    };
    let range = Range::new(&Plan::new(&launch, &GroupLimits::WEBGPU_DEFAULT).unwrap()).unwrap();
    let limits = DeviceLimits {
        group: GroupLimits::WEBGPU_DEFAULT,
        has_warps: false,
        storage_buffers: 8,
        buffer_bytes: 1 << 20,
        local_bytes: 1 << 14,
    };
    translate(
        program,
        &Setting {
            is_guarded: true,
            round_values: &[],
            kernel,
            range: &range,
            arguments: &arguments,
            limits,
            step_budget: STEP_BUDGET,
        },
    )
}

#[test]
fn ir() {
    for (name, source) in KERNELS {
        insta::assert_snapshot!(format!("{name}-ir"), compile(source, "").unwrap());
    }
}

#[test]
fn wgsl() {
    for (name, source) in KERNELS {
        let translation = translated(&compile(source, "").unwrap()).unwrap();
        insta::assert_snapshot!(format!("{name}-wgsl"), translation.program.pieces[0].wgsl);
    }
}

#[test]
fn diagnostics() {
    let describe = |Diagnostic { severity, span, kind, message }: Diagnostic| {
        format!("    {}:{} {severity:?} ({kind:?}): {message}\n", span.line.number, span.column)
    };
    let mut text = String::new();
    for body in [
        "out[0] = 1 out[1] = 2;",
        "out[0] = missing;",
        "out[threadIdx.x] = 1;",
        "int *own = out;",
        "__local int shared = 0;",
        "float4 wide = (int4)(1);",
        "out[0] = abs(1.5f);",
        "goto nowhere;",
        "image3d_t picture;",
        "out[0] = sqrt(out[1]) * 0.5 + 0.25;",
        "goto end; end:;",
        "switch (get_local_id(0)) case 0: barrier(CLK_LOCAL_MEM_FENCE);",
    ] {
        text += &format!("{body}\n");
        match compile(&format!("kernel void k(global int *out) {{\n{body}\n}}"), "") {
            Err(errors) => text.extend(errors.into_iter().map(describe)),
            Ok(program) => {
                text.extend(program.notes.iter().cloned().map(describe));
                if let Err(obstacle) = translated(&program) {
                    let line = obstacle.line.number;
                    let message = obstacle.message(&Headers::default());
                    let reason = message.strip_suffix('.').unwrap();
                    text += &format!("    {line} Not in WGSL: {reason}\n");
                }
            }
        }
    }
    insta::assert_snapshot!(text);
}

#[test]
fn a_fragments_long_names_become_parameters_whole() {
    let name = "a_buffer_whose_name_is_longer_than_a_message_quotes";
    assert!(
        wrapped(Dialect::OpenCl, &format!("{name}[0] = 1;"), "").unwrap().contains(&format!("(__global int *{name})"))
    );
}
