// 2D add: x runs along a row.
// Launch: global=30x20&local=8x8&fit=pad
__kernel void add(__global const int *a, __global const int *b, __global int *c, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    c[y * width + x] = a[y * width + x] + b[y * width + x];
}
