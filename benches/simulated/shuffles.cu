__device__ float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance /= 2) value += __shfl_down_sync(0xffffffff, value, distance);
    return value;
}

__global__ void sum(const float *in, float *sums, int n) {
    __shared__ float of_warps[32];
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    float value = warp_sum(i < n ? in[i] : 0);
    if (lane == 0) of_warps[warp] = value;
    __syncthreads();
    if (warp == 0) value = warp_sum(lane < blockDim.x / 32 ? of_warps[lane] : 0);
    if (threadIdx.x == 0) sums[blockIdx.x] = value;
}
