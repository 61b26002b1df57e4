// Histogram equalisation: three launches count the greys, sum them up, and spread them out.
// Launch: buffers={"grey":{"file":"fog","layout":"grey"},"counts":{"length":256},"totals":{"length":256}}&launches=[{"kernel":"count","global":49152,"local":256},{"kernel":"sum_up","global":256,"local":64},{"kernel":"spread","global":49152,"local":256}]
__kernel void count(__global const uchar *grey, __global uint *counts, int n) {
    int i = get_global_id(0);
    if (i < n) atomic_inc(&counts[grey[i]]);
}

__kernel void sum_up(__global const uint *counts, __global uint *totals) {
    int level = get_global_id(0);
    uint total = 0;
    for (int darker = 0; darker <= level; darker++) total += counts[darker];
    totals[level] = total;
}

__kernel void spread(__global const uchar *grey, __global const uint *totals, __global uchar *clear, int n) {
    int i = get_global_id(0);
    if (i < n) clear[i] = 255 * totals[grey[i]] / totals[255];
}
