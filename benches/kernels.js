// The compiler's speed. `docs/measurements.md` explains each figure.
import { bench, median } from "./support.js";

// Thirteen helpers of 14 lines, each with loops, barriers and built-ins, and a kernel that calls them all.
function longKernel() {
  const helper = (
    number,
  ) => `float stage${number}(__global const float *in, __local float *tile, int n, float4 weights) {
    int own = get_local_id(0), i = get_global_id(0);
    float4 near = (float4)(in[max(i - 1, 0)], in[i], in[min(i + 1, n - 1)], ${number});
    float best = -INFINITY;
    for (int k = 0; k < n && k < ${number + 2}; k++) {
        best = fmax(best, dot(near, weights) * sin(in[(i + k) % n]));
    }
    tile[own] = i < n ? best : 0.0f;
    for (uint stride = get_local_size(0) / 2; stride > 0; stride >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < stride) tile[own] += tile[own + stride];
    }
    return own == 0 ? tile[0] / sqrt((float)n) : best;
}`;
  const numbers = Array.from({ length: 13 }, (_, number) => number);
  const calls = numbers.map((number) => `    sum += stage${number}(in, tile, n, (float4)(sum, 0.5f, 0.25f, 1.0f));`);
  const head = "__kernel void all_stages(__global const float *in, __global float *out, __local float *tile, int n) {";
  return [
    ...numbers.map(helper),
    head,
    "    float sum = 0.0f;",
    ...calls,
    "    out[get_global_id(0)] = sum;",
    "}",
    "",
  ].join("\n");
}

// In the page: from asking a worker to run the source until it hands over the WGSL.
async function timeCompiles(experiment) {
  const times = [];
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (message, buffers) {
    const start = performance.now();
    const hear = ({ data }) => {
      if ("RunOnGpu" in data) times.push(performance.now() - start);
    };
    if ("Run" in message) this.addEventListener("message", hear, { once: true });
    postMessage.call(this, message, buffers);
  };
  for (let round = 0; round < 101; round++) {
    // As between keystrokes, each of which makes a new source.
    await new Promise((rested) => setTimeout(rested, 100));
    await ndrangeLab.run({ ...experiment, source: `${experiment.source}// ${round}`, engine: "gpu", check: "never" });
  }
  if (times.length < 101) throw new Error("The kernel was not translated");
  return times;
}

await bench(async (inNewPage, report) => {
  await inNewPage(async (page) => {
    const source = longKernel();
    const times = await page.evaluate(timeCompiles, { source, global: 1, args: [null, null, null, { value: 1 }] });
    report(`${source.split("\n").length} lines to WGSL, ms`, median(times), "≤ 16");
    report("the same, the first time, ms", times[0]);
  });
  await inNewPage(async (page) => {
    report(
      "the same, with its arguments guessed and tried, ms",
      median(await page.evaluate(timeCompiles, { source: longKernel() })),
    );
  });
});
