// gallery/02-vector-add.cl, as one would write it in WGSL.
@group(0) @binding(0) var<uniform> groups_before: u32;
@group(0) @binding(2) var<storage, read> a: array<f32>;
@group(0) @binding(3) var<storage, read> b: array<f32>;
@group(0) @binding(4) var<storage, read_write> c: array<f32>;

@compute @workgroup_size(256)
fn add(@builtin(global_invocation_id) id: vec3u) {
    let i = groups_before * 256u + id.x;
    c[i] = a[i] + b[i];
}
