// Tiled product: a workgroup shares what it loads.
// Launch: groups=4x4
const TILE = 8;
@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@group(0) @binding(3) var<uniform> n: u32;
var<workgroup> from_a: array<array<f32, TILE>, TILE>;
var<workgroup> from_b: array<array<f32, TILE>, TILE>;

@compute @workgroup_size(TILE, TILE)
fn multiply(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) own: vec3u) {
    var sum = 0.0;
    for (var start = 0u; start < n; start += TILE) {
        from_a[own.y][own.x] = a[id.y * n + start + own.x];
        from_b[own.y][own.x] = b[(start + own.y) * n + id.x];
        workgroupBarrier();
        for (var k = 0; k < TILE; k++) { sum += from_a[own.y][k] * from_b[k][own.x]; }
        workgroupBarrier();
    }
    c[id.y * n + id.x] = sum;
}
