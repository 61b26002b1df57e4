// Histogram: count in workgroup memory, then merge.
// Launch: groups=16&args=[{"fill":"random"},null]
const BINS = 10;
@group(0) @binding(0) var<storage> in: array<u32>;
@group(0) @binding(1) var<storage, read_write> counts: array<atomic<u32>, BINS>;
var<workgroup> own: array<atomic<u32>, BINS>; // WGSL starts it as zeros.

@compute @workgroup_size(64)
fn histogram(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) bin: u32) {
    if id.x < arrayLength(&in) { atomicAdd(&own[in[id.x] % BINS], 1); }
    workgroupBarrier();
    if bin < BINS { atomicAdd(&counts[bin], atomicLoad(&own[bin])); }
}
