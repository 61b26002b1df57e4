// Runs in the page, and needs nothing but the page, so that any driver of a browser can send it there.

/** Times five CUDA kernels that need what WGSL lacks. With a `shrink` of 1 they have the size of an ordinary lab. */
export async function timeEmulation(shrink) {
  const side = 512 / Math.sqrt(shrink);
  const [many, some, few] = [2 ** 24 / shrink, 2 ** 22 / shrink, 2 ** 20 / shrink];
  const random = (length) => ({ length, fill: "random" });
  const id = "int i = blockIdx.x * blockDim.x + threadIdx.x;";
  const kernels = {
    "product of doubles": {
      source: `__global__ void k(const double *a, const double *b, double *c, int n) {
        int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        double sum = 0;
        for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
        c[y * n + x] = sum; }`,
      global: [side, side],
      local: [16, 16],
      args: [random(side * side), random(side * side), { length: side * side }, { value: side }],
    },
    "sum by shuffles": {
      source: `__device__ float warp_sum(float v) {
          for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
          return v; }
        __global__ void k(const float *in, float *sums) { ${id}
          __shared__ float of_warps[8];
          float v = warp_sum(in[i]);
          if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = v;
          __syncthreads();
          if (threadIdx.x < 32) v = warp_sum(threadIdx.x < 8 ? of_warps[threadIdx.x] : 0);
          if (threadIdx.x == 0) sums[blockIdx.x] = v; }`,
      global: many,
      args: [random(many), { length: many / 256 }],
    },
    "64-bit generator": {
      source: `__global__ void k(unsigned *out) { ${id}
        unsigned long long state = i;
        for (int k = 0; k < 100; k++) state = state * 6364136223846793005ull + 1442695040888963407ull;
        out[i] = state >> 32; }`,
      global: few,
      args: [{ length: few }],
    },
    "one printf": {
      source: `__global__ void k(int *out) { ${id} out[i] = i; if (i == 7) printf("thread %d\\n", i); }`,
      global: some,
      args: [{ length: some }],
    },
    "returns before a barrier": {
      source: `__global__ void k(const int *in, int *out, int n) { ${id}
        __shared__ int tile[256];
        if (i >= n) return;
        tile[threadIdx.x] = in[i];
        __syncthreads();
        out[i] = tile[threadIdx.x / 2]; }`,
      global: some,
      args: [random(some), { length: some }, { value: some - 5 }],
    },
  };

  const figures = {};
  for (const [name, kernel] of Object.entries(kernels)) {
    const experiment = { local: 256, ...kernel };
    const times = [];
    let result;
    for (let round = 0; round < 4; round++) {
      // A comment makes it a new source with the same shader, which the browser has compiled after the first round.
      const start = performance.now();
      result = await ndrangeLab.run({ ...experiment, source: `${kernel.source} // ${round}` });
      times.push(performance.now() - start);
    }
    const [engine, buffers, printed] = [result.engine, Object.values(result.buffers), result.printed];
    const { medianNs } = await ndrangeLab.time(experiment);
    const simulated = await ndrangeLab.run({ ...experiment, engine: "simulator", check: "never" });
    const isAlike = (buffer, index) => buffer.every((value, at) => value === buffers[index][at]);
    figures[name] = {
      engine,
      firstMs: times[0],
      laterMs: times.slice(1).sort((a, b) => a - b)[1],
      launchUs: medianNs === null ? null : medianNs / 1000,
      agrees: printed === simulated.printed && Object.values(simulated.buffers).every(isAlike),
    };
  }
  return figures;
}
