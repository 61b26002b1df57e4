// Tree reduction: one sum for each group, whose size must be a power of two.
// Launch: global=64&local=16&item=0
__kernel void reduce(__global const int *in, __global int *sums, __local int *scratch, int n) {
    int i = get_global_id(0), own = get_local_id(0);
    scratch[own] = i < n ? in[i] : 0;
    for (int stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < stride) scratch[own] += scratch[own + stride];
    }
    if (own == 0) sums[get_group_id(0)] = scratch[0];
}
