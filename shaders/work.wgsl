//! The kernel that the experiments time: arithmetic and one store, the same for every item.
@compute @workgroup_size(1, 1, 1)
fn work(
    @builtin(workgroup_id) group_id: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) local_id: u32,
) {
    let group = group_id.x + groups.x * group_id.y;
    // More groups than one axis takes are folded into rows, and the last row may have a few too many. //? folded
    if group >= launch.groups { return; } //? folded
    let id = launch.offset + group * GROUP_SIZE.x + local_id;
    if id >= launch.wanted { return; } //? guard

    // Eight independent chains keep a compute unit busy even with one group on it.
    var a = vec4f(0.1, 0.2, 0.3, 0.4) + f32(id & 1023u) / 4096.0;
    var b = a + 0.05;
    for (var round = 0u; round < launch.rounds; round++) {
        a = fma(a, -a, vec4f(0.9));
        b = fma(b, -b, vec4f(0.9));
        a = fma(a, -a, vec4f(0.8));
        b = fma(b, -b, vec4f(0.8));
    }
    // Never 0, so that an element which nothing wrote can be told.
    output[id] = (bitcast<u32>(dot(a, b)) ^ (id << 1u)) | 1u;
}

const GROUP_SIZE = vec3u();

struct Launch {
    offset: u32,
    groups: u32,
    wanted: u32,
    rounds: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;
