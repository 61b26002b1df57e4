// Mandelbrot: neighbours do very different amounts of work.
// Launch: global=192x128&local=8x8
#pragma OPENCL FP_CONTRACT OFF // Every device then rounds alike.

__kernel void mandelbrot(__global int *result, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float2 c = (float2)(x - height, y - height / 2) * (2.0f / height);
    float2 z = 0.0f;
    int turns = 0;
    for (; turns < 32 && z.x * z.x + z.y * z.y <= 4.0f; turns++)
        z = (float2)(z.x * z.x - z.y * z.y, 2.0f * z.x * z.y) + c;
    result[y * width + x] = turns;
}
