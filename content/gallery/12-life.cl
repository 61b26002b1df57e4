// Game of Life: one generation on a torus. A cell below 35 starts alive.
// Launch: global=32x32&local=8x8&args=[{"fill":"random"},null,null,null]
__kernel void life(__global const uchar *cells, __global uchar *next, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    int alive = 0;
    for (int row = y + height - 1; row <= y + height + 1; row++)
        for (int column = x + width - 1; column <= x + width + 1; column++)
            alive += cells[row % height * width + column % width] < 35;
    next[y * width + x] = alive == 3 || (alive == 4 && cells[y * width + x] < 35);
}
