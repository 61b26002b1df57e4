// Scan across groups: scan each group, scan the groups' totals, and add those back.
// Launch: buffers={"data":{"length":1024,"fill":"random"},"totals":{"length":16},"whole":{"length":1}}&launches=[{"kernel":"scan","global":1024,"local":64},{"kernel":"scan","global":16,"local":16,"args":[{"buffer":"totals"},{"buffer":"whole"},null]},{"kernel":"add_back","global":1024,"local":64}]
__kernel void scan(__global int *data, __global int *totals, __local int *scratch) {
    int own = get_local_id(0), sum = data[get_global_id(0)];
    for (int distance = 1; distance < get_local_size(0); distance *= 2) {
        scratch[own] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own >= distance) sum += scratch[own - distance];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    data[get_global_id(0)] = sum;
    if (own == get_local_size(0) - 1) totals[get_group_id(0)] = sum;
}

__kernel void add_back(__global int *data, __global const int *totals) {
    if (get_group_id(0) > 0) data[get_global_id(0)] += totals[get_group_id(0) - 1];
}
