// Guard: the padding items do nothing.
// Launch: global=251&local=64&fit=pad
__kernel void scale(__global const float *in, __global float *out, float factor, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    out[i] = factor * in[i];
}
