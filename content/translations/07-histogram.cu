// Histogram: count in shared memory, then merge.
// Launch: groups=16&local=64&args=[{"fill":"random"},{"length":10},null]
#define BINS 10

__global__ void histogram(const unsigned *in, unsigned *counts, int n) {
    __shared__ unsigned own[BINS];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x) own[bin] = 0;
    __syncthreads();
    if (i < n) atomicAdd(&own[in[i] % BINS], 1);
    __syncthreads();
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x) atomicAdd(&counts[bin], own[bin]);
}
