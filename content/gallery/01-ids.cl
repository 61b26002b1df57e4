// IDs: each item writes down its local ID.
// Launch: global=64&local=16
__kernel void ids(__global int *result) {
    result[get_global_id(0)] = get_local_id(0);
}
