// Stencil: the mean of each pixel's neighbourhood.
// Launch: groups=4x4&args=[{"fill":"random"},null,null,null]
@group(0) @binding(0) var<storage> in: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> width: i32;
@group(0) @binding(3) var<uniform> height: i32;

@compute @workgroup_size(8, 8)
fn blur(@builtin(global_invocation_id) id: vec3u) {
    let x = i32(id.x);
    let y = i32(id.y);
    if x >= width || y >= height { return; }
    var sum = 0.0;
    for (var dy = -1; dy <= 1; dy++) {
        for (var dx = -1; dx <= 1; dx++) {
            sum += in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
        }
    }
    out[y * width + x] = sum / 9.0;
}
