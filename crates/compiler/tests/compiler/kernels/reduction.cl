__kernel void sum(__global const int *in, __global int *sums, __local int *scratch, int n) {
    int i = get_global_id(0), own = get_local_id(0);
    scratch[own] = i < n ? in[i] : 0;
    for (int stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < stride) scratch[own] += scratch[own + stride];
    }
    if (own == 0) atomic_add(sums, scratch[0]);
}
