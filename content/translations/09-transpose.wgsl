// Transpose: through a tile, so that reads and writes both run along rows.
// Launch: groups=4x4
const TILE = 8;
@group(0) @binding(0) var<storage> in: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> width: u32;
@group(0) @binding(3) var<uniform> height: u32;
var<workgroup> tile: array<array<f32, TILE>, TILE>;

@compute @workgroup_size(TILE, TILE)
fn transpose(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) own: vec3u) {
    let left = group.x * TILE;
    let top = group.y * TILE;
    tile[own.y][own.x] = in[(top + own.y) * width + left + own.x];
    workgroupBarrier();
    out[(left + own.y) * height + top + own.x] = tile[own.x][own.y];
}
