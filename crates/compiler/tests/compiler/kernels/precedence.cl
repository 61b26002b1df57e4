__kernel void operators(__global int *out, __global float *real, int n) {
    int i = get_global_id(0);
    int a = -(i + 1) * -3 - (n - (i - 2));
    a <<= i & 3;
    a -= -a / (n | 1);
    out[i] = !(a < n && (i > 2 || a != 0)) + (uchar)(a + 200) + (char)a;
    real[i] = real[i] != real[i] ? INFINITY : -sin(real[i]);
}
