__kernel void running_sum(__global const int *in, __global int *out, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) {
        sum += in[i] * 3 + (i & 7);
        out[i] = sum;
    }
}
