// Vector add: one item for each element.
// Launch: global=256&local=64
__kernel void add(__global const float *a, __global const float *b, __global float *c) {
    int i = get_global_id(0);
    c[i] = a[i] + b[i];
}
