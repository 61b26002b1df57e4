// Transpose: through a tile, so that reads and writes both run along rows.
// Launch: groups=4x4&local=8x8
#define TILE 8

__global__ void transpose(const float *in, float *out, int width, int height) {
    __shared__ float tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    tile[y][x] = in[(top + y) * width + left + x];
    __syncthreads();
    out[(left + y) * height + top + x] = tile[x][y];
}
