// Six products of square matrices, each a step on from the last. The side is a multiple of 64.

// Neighbouring threads take neighbouring rows.
__global__ void naive(int n, const float *a, const float *b, float *c) {
    int row = blockIdx.x * 32 + threadIdx.x;
    int column = blockIdx.y * 32 + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

__global__ void coalesced(int n, const float *a, const float *b, float *c) {
    int row = blockIdx.y * 32 + threadIdx.y;
    int column = blockIdx.x * 32 + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

__global__ void tiled(int n, const float *a, const float *b, float *c) {
    __shared__ float left[32][32], right[32][32];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * 32 + y;
    int column = blockIdx.x * 32 + x;
    float sum = 0;
    for (int start = 0; start < n; start += 32) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < 32; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

// Each of 512 threads works out 8 elements of one column.
__global__ void columns(int n, const float *a, const float *b, float *c) {
    __shared__ float left[64][8], right[8][64];
    int t = threadIdx.x, x = t % 64, y = t / 64;
    int top = blockIdx.y * 64;
    int column = blockIdx.x * 64 + x;
    float sums[8] = {0};
    for (int start = 0; start < n; start += 8) {
        left[t / 8][t % 8] = a[(top + t / 8) * n + start + t % 8];
        right[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < 8; k++) {
            float factor = right[k][x];
            for (int i = 0; i < 8; i++) sums[i] += left[8 * y + i][k] * factor;
        }
        __syncthreads();
    }
    for (int i = 0; i < 8; i++) c[(top + 8 * y + i) * n + column] = sums[i];
}

// Each of 256 threads works out 4 by 4 elements, from values that it holds in registers.
__global__ void registers(int n, const float *a, const float *b, float *c) {
    __shared__ float left[64][16], right[16][64];
    int t = threadIdx.x, x = t % 16, y = t / 16;
    int top = blockIdx.y * 64, side = blockIdx.x * 64;
    float sums[4][4] = {{0}};
    for (int start = 0; start < n; start += 16) {
        for (int i = t; i < 1024; i += 256) {
            left[i / 16][i % 16] = a[(top + i / 16) * n + start + i % 16];
            right[i / 64][i % 64] = b[(start + i / 64) * n + side + i % 64];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++) {
            float down[4], across[4];
            for (int i = 0; i < 4; i++) {
                down[i] = left[4 * y + i][k];
                across[i] = right[k][4 * x + i];
            }
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) sums[i][j] += down[i] * across[j];
        }
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) c[(top + 4 * y + i) * n + side + 4 * x + j] = sums[i][j];
}

// The same, with four floats in each access to global memory.
__global__ void vectors(int n, const float *a, const float *b, float *c) {
    __shared__ float left[16][64];
    __shared__ float4 right[16][16];
    int t = threadIdx.x, x = t % 16, y = t / 16;
    int top = blockIdx.y * 64, side = blockIdx.x * 64;
    float sums[4][4] = {{0}};
    for (int start = 0; start < n; start += 16) {
        float4 four = *(const float4 *)&a[(top + t / 4) * n + start + t % 4 * 4];
        left[t % 4 * 4][t / 4] = four.x;
        left[t % 4 * 4 + 1][t / 4] = four.y;
        left[t % 4 * 4 + 2][t / 4] = four.z;
        left[t % 4 * 4 + 3][t / 4] = four.w;
        right[y][x] = *(const float4 *)&b[(start + y) * n + side + 4 * x];
        __syncthreads();
        for (int k = 0; k < 16; k++) {
            float4 across = right[k][x];
            for (int i = 0; i < 4; i++) {
                float down = left[k][4 * y + i];
                sums[i][0] += down * across.x;
                sums[i][1] += down * across.y;
                sums[i][2] += down * across.z;
                sums[i][3] += down * across.w;
            }
        }
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        *(float4 *)&c[(top + 4 * y + i) * n + side + 4 * x] = make_float4(sums[i][0], sums[i][1], sums[i][2], sums[i][3]);
}
