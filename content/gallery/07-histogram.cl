// Histogram: count in local memory, then merge.
// Launch: global=1024&local=64&args=[{"fill":"random"},{"length":10},null]
#define BINS 10

__kernel void histogram(__global const uint *in, __global uint *counts, int n) {
    __local uint own[BINS];
    for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) own[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_global_id(0) < n) atomic_inc(&own[in[get_global_id(0)] % BINS]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) atomic_add(&counts[bin], own[bin]);
}
