// The compiler's speed, and the checking simulator's against Oclgrind. `docs/measurements.md` explains each figure.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { bench, median } from "./support.js";

const gallery = (name) => readFileSync(new URL(`../content/gallery/${name}.cl`, import.meta.url), "utf8");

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

// In the page: how long the worker takes over each kind of call, once it has run such a kernel before.
async function timeCheck(experiment) {
  const [ms, { postMessage }] = [{}, Worker.prototype];
  Worker.prototype.postMessage = function (message, buffers) {
    const [[kind], start] = [Object.keys(message), performance.now()];
    const hear = ({ data }) => {
      if ("Progress" in data) return;
      ms[kind] = performance.now() - start;
      this.removeEventListener("message", hear);
    };
    this.addEventListener("message", hear);
    postMessage.call(this, message, buffers);
  };
  const run = (round, more) =>
    ndrangeLab.run({
      ...experiment,
      ...more,
      source: `${experiment.source}// ${round}`,
      engine: "simulator",
      check: "always",
    });
  // With the launch left as it is, the software adapter has nothing to record while the worker is timed.
  for (const round of [0, 1]) await run(round, { profile: true });
  const counting = ms.Count;
  const start = performance.now();
  const { status, findings } = await run(2);
  if (status !== "ran" || findings.length) throw new Error("The kernel did not run cleanly");
  return { worker: ms.Run, counting, page: performance.now() - start };
}

function timeOclgrind(source, description) {
  const folder = mkdtempSync(`${tmpdir()}/ndrange-lab-`);
  writeFileSync(`${folder}/k.cl`, source);
  writeFileSync(`${folder}/k.sim`, `k.cl\n${source.match(/void (\w+)/)[1]}\n${description}\n`);
  const start = performance.now();
  execFileSync("oclgrind-kernel", ["--data-races", "--uninitialized", "k.sim"], { cwd: folder });
  const ms = performance.now() - start;
  rmSync(folder, { recursive: true });
  return ms;
}

const STENCIL = `__kernel void blur(__global const float *in, __global float *out, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int dy = -3; dy <= 3; dy++)
        for (int dx = -3; dx <= 3; dx++)
            sum += in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
    out[y * width + x] = sum / 49;
}
`;

const CASES = [
  {
    name: "128 × 128 product",
    source: gallery("10-product"),
    launches: [
      { global: "128x128", local: "8x8" },
      { global: "280x280", local: "8x8" },
    ],
    growth: (280 / 128) ** 3,
    description: `128 128 1\n8 8 1\n${"<size=65536 range=0:1:16383>\n".repeat(2)}<size=65536 fill=0>\n<size=4> 128`,
  },
  {
    name: "reduction of 131,072",
    source: gallery("06-reduction"),
    launches: [
      { global: 131_072, local: 256 },
      { global: 1_310_720, local: 256 },
    ],
    growth: 10,
    description:
      "131072 1 1\n256 1 1\n<size=524288 range=0:1:131071>\n<size=524288 fill=0>\n<size=1024>\n<size=4> 131072",
  },
  {
    name: "7 × 7 stencil on 192 × 192",
    source: STENCIL,
    launches: [
      { global: "192x192", local: "16x16" },
      { global: "608x608", local: "16x16" },
    ],
    growth: (608 / 192) ** 2,
    description: "192 192 1\n16 16 1\n<size=147456 range=0:1:36863>\n<size=147456 fill=0>\n<size=4> 192\n<size=4> 192",
  },
];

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
  for (const { name, source, launches, growth, description } of CASES) {
    const times = [[], []];
    const bytes = [];
    for (const place of [0, 1, 0, 1, 0, 1]) {
      await inNewPage(async (page) => {
        times[place].push(await page.evaluate(timeCheck, { source, ...launches[place] }));
        bytes[place] = await page.workers()[0].evaluate("started.then(({ memory }) => memory.buffer.byteLength)");
      });
    }
    const middle = (place, part) => median(times[place].map((time) => time[part]));
    const ours = middle(0, "worker");
    const theirs = timeOclgrind(source, description);
    report(`${name}, checked in the worker, ms`, ours);
    report(`${name}, until it is painted, ms`, middle(0, "page"));
    report(`${name}, Oclgrind, ms`, theirs);
    report(`${name}, Oclgrind ÷ the worker`, theirs / ours, "≥ 15");
    report(`${name}, with counts ÷ without`, 1 + middle(0, "counting") / ours, "≤ 1.5");
    report(`${name}, time at more work`, middle(1, "worker") / ours, `≤ ${growth.toFixed(1)}`);
    report(`${name}, the worker's memory, MiB`, bytes[0] / 2 ** 20);
    report(`${name}, the same at more work, MiB`, bytes[1] / 2 ** 20);
  }
});
