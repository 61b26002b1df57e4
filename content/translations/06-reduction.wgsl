// Tree reduction: one sum for each workgroup, whose size must be a power of two.
// Launch: groups=4&item=0
const SIZE = 16u;
@group(0) @binding(0) var<storage> in: array<i32>;
@group(0) @binding(1) var<storage, read_write> sums: array<i32>;
var<workgroup> scratch: array<i32, SIZE>;

@compute @workgroup_size(SIZE)
fn reduce(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) own: u32) {
    let i = group.x * SIZE + own;
    if i < arrayLength(&in) { scratch[own] = in[i]; }
    for (var stride = SIZE / 2; stride > 0; stride /= 2) {
        workgroupBarrier();
        if own < stride { scratch[own] += scratch[own + stride]; }
    }
    if own == 0 { sums[group.x] = scratch[0]; }
}
