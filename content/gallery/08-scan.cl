// Scan: running sums within each group.
// Launch: global=64&local=32&args=[{"fill":1},null,null]
__kernel void scan(__global const int *in, __global int *out, __local int *sums) {
    int own = get_local_id(0);
    sums[own] = in[get_global_id(0)];
    for (int reach = 1; reach < get_local_size(0); reach *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int earlier = own >= reach ? sums[own - reach] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[own] += earlier;
    }
    out[get_global_id(0)] = sums[own];
}
