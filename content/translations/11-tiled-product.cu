// Tiled product: a block shares what it loads.
// Launch: groups=4x4&local=8x8
#define TILE 8

__global__ void multiply(const float *a, const float *b, float *c, int n) {
    __shared__ float from_a[TILE][TILE], from_b[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float sum = 0.0f;
    for (int start = 0; start < n; start += TILE) {
        from_a[y][x] = a[row * n + start + x];
        from_b[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++) sum += from_a[y][k] * from_b[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}
