// Game of Life: 120 generations on a torus. A cell of 65 or more is alive, and a dead one fades.
// Launch: global=64x48&local=8x8&repeat=120&swap=[["cells","next"]]&buffers={"cells":{"fill":"random"}}
__kernel void life(__global const uchar *cells, __global uchar *next, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    int own = cells[y * width + x], alive = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            alive += cells[(y + dy + height) % height * width + (x + dx + width) % width] >= 65;
    next[y * width + x] = alive == 3 || (alive == 4 && own >= 65) ? 99 : min(own, 40) * 7 / 8;
}
