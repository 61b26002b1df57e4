// Tree reduction: one sum for each block, whose size must be a power of two.
// Launch: groups=4&local=16&item=0
__global__ void reduce(const int *in, int *sums, int n) {
    extern __shared__ int scratch[];
    int own = threadIdx.x, i = blockIdx.x * blockDim.x + own;
    scratch[own] = i < n ? in[i] : 0;
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (own < stride) scratch[own] += scratch[own + stride];
    }
    if (own == 0) sums[blockIdx.x] = scratch[0];
}
