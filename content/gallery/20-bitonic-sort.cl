// Bitonic sort: 55 rounds of compare and swap put 1,024 numbers in order.
// Launch: global=1024&local=64&repeat=55&buffers={"keys":{"fill":"random"}}&args=[null,{"value":"round"}]
__kernel void compare_and_swap(__global int *keys, int step) {
    // Runs of 2 take one step to sort, runs of 4 two more, and so on.
    int stage = 1;
    for (; step >= stage; stage++) step -= stage;
    int i = get_global_id(0), partner = i ^ (1 << (stage - 1 - step));
    if (partner < i) return;
    int own = keys[i], other = keys[partner];
    bool rises = (i & (1 << stage)) == 0;
    keys[i] = rises ? min(own, other) : max(own, other);
    keys[partner] = rises ? max(own, other) : min(own, other);
}
