__device__ float below(float d) {
    float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
    float tail = 0.3989423f * expf(-0.5f * d * d) * k * (0.3193815f + k * (-0.3565638f + k * 1.781478f));
    return d > 0 ? 1.0f - tail : tail;
}

__global__ void price(const float *stock, float *call, int n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float d = (logf(stock[i] + 0.5f) + 0.07f) / 0.3f;
    call[i] = (stock[i] + 0.5f) * below(d) - expf(-0.02f) * below(d - 0.3f);
}
