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
async function timeCompiles(source) {
  // The page's own call is overheard, so that the message is not written out a second time here.
  let call;
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (message, buffers) {
    call ??= message.Run;
    postMessage.call(this, message, buffers);
  };
  await ndrangeLab.run({ source, engine: "gpu", check: "never" });
  const worker = new Worker("worker-loader.js");
  const next = () => new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));
  worker.postMessage({ ReadPasted: "" });
  await next();
  const times = [];
  for (let round = 0; round < 101; round++) {
    // As between keystrokes, each of which makes a new source.
    await new Promise((rested) => setTimeout(rested, 100));
    call.source.text = `${source}// ${round}`;
    const start = performance.now();
    worker.postMessage({ Run: call });
    const { RunOnGpu: program } = await next();
    if (!program) throw new Error("The kernel was not translated");
    times.push(performance.now() - start);
    worker.postMessage({ RanOnGpu: { bindings: program.bindings, outputs: { Err: "Stopped" } } });
    await next();
  }
  return times;
}

// In the page: from a script's call to the checked result.
async function timeCheck(experiment) {
  await ndrangeLab.run({ source: "out[0] = 1;", global: 1, engine: "simulator" });
  const start = performance.now();
  const { status, findings } = await ndrangeLab.run({ ...experiment, engine: "simulator", check: "always" });
  if (status !== "ran" || findings.length) throw new Error("The kernel did not run cleanly");
  return performance.now() - start;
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
];

await bench(async (inNewPage, report) => {
  await inNewPage(async (page) => {
    const source = longKernel();
    const times = await page.evaluate(timeCompiles, source);
    report(`${source.split("\n").length} lines to WGSL, ms`, median(times), "≤ 16");
    report("the same, a worker's first time, ms", times[0]);
  });
  for (const { name, source, launches, growth, description } of CASES) {
    const [times, bytes] = [[[], []], []];
    for (const size of [0, 1, 0, 1, 0, 1]) {
      await inNewPage(async (page) => {
        times[size].push(await page.evaluate(timeCheck, { source, ...launches[size] }));
        bytes[size] = await page.workers()[0].evaluate("started.then(({ memory }) => memory.buffer.byteLength)");
      });
    }
    const [[small, large], theirs] = [times.map(median), timeOclgrind(source, description)];
    report(`${name}, checked, ms`, small);
    report(`${name}, Oclgrind, ms`, theirs);
    report(`${name}, Oclgrind ÷ ours`, theirs / small, "≥ 5");
    report(`${name}, time at more work`, large / small, `≤ ${growth.toFixed(1)}`);
    report(`${name}, the worker's memory, MiB`, bytes[0] / 2 ** 20);
    report(`${name}, the same at more work, MiB`, bytes[1] / 2 ** 20);
  }
});
