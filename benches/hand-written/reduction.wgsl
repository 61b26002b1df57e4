// gallery/06-reduction.cl, as one would write it in WGSL.
@group(0) @binding(0) var<uniform> groups_before: u32;
@group(0) @binding(2) var<storage, read> input: array<i32>;
@group(0) @binding(3) var<storage, read_write> sums: array<i32>;
var<workgroup> scratch: array<i32, 256>;
const N = 16777216u;

@compute @workgroup_size(256)
fn reduce(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) own: u32) {
    let group = groups_before + id.x;
    let i = group * 256u + own;
    scratch[own] = select(0, input[i], i < N);
    for (var stride = 128u; stride > 0u; stride /= 2u) {
        workgroupBarrier();
        if own < stride { scratch[own] += scratch[own + stride]; }
    }
    if own == 0u { sums[group] = scratch[0]; }
}
