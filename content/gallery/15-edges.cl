// Edges: Sobel's filter on a grey picture in a plain buffer.
// Launch: global=256x192&local=16x16&args=[{"file":"landscape","layout":"grey"},null,null,null]
#define AT(dx, dy) grey[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)]

__kernel void sobel(__global const uchar *grey, __global uchar *edges, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    int across = AT(1, -1) + 2 * AT(1, 0) + AT(1, 1) - AT(-1, -1) - 2 * AT(-1, 0) - AT(-1, 1);
    int down = AT(-1, 1) + 2 * AT(0, 1) + AT(1, 1) - AT(-1, -1) - 2 * AT(0, -1) - AT(1, -1);
    edges[y * width + x] = min(abs(across) + abs(down), 255u);
}
