// gallery/11-tiled-product.cl with tiles of 16, as one would write it in WGSL.
@group(0) @binding(0) var<uniform> groups_before: u32;
@group(0) @binding(2) var<storage, read> a: array<f32>;
@group(0) @binding(3) var<storage, read> b: array<f32>;
@group(0) @binding(4) var<storage, read_write> c: array<f32>;
const TILE = 16u;
const N = 1024u;
var<workgroup> from_a: array<array<f32, TILE>, TILE>;
var<workgroup> from_b: array<array<f32, TILE>, TILE>;

@compute @workgroup_size(TILE, TILE)
fn multiply(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_id) own: vec3u) {
    let group = groups_before + id.x;
    let column = group % (N / TILE) * TILE + own.x;
    let row = group / (N / TILE) * TILE + own.y;
    var sum = 0.0;
    for (var start = 0u; start < N; start += TILE) {
        from_a[own.y][own.x] = a[row * N + start + own.x];
        from_b[own.y][own.x] = b[(start + own.y) * N + column];
        workgroupBarrier();
        for (var k = 0u; k < TILE; k++) { sum += from_a[own.y][k] * from_b[k][own.x]; }
        workgroupBarrier();
    }
    c[row * N + column] = sum;
}
