// Full reduction: one launch leaves a sum for each group, and a second adds those up.
// Launch: buffers={"in":{"length":4096,"fill":"random"},"sums":{"length":64},"total":{"length":1}}&launches=[{"kernel":"reduce","global":4096,"local":64},{"kernel":"reduce","global":64,"local":64,"args":[{"buffer":"sums"},{"buffer":"total"},null]}]
__kernel void reduce(__global const int *in, __global int *sums, __local int *scratch) {
    int own = get_local_id(0);
    scratch[own] = in[get_global_id(0)];
    for (int stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < stride) scratch[own] += scratch[own + stride];
    }
    if (own == 0) sums[get_group_id(0)] = scratch[0];
}
