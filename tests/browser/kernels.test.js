// Generated WGSL in Chromium, which refuses shaders that native wgpu accepts.
import assert from "node:assert/strict";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { assertKernelsAgree } from "./support/kernels.js";
import { click, current, run, sees, showTab, sourceOf, spy } from "./support/page.js";
import { HOW_IT_RAN, MAIN } from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);
const kernel = (body) => `__kernel void k(__global int *out) {\nint i = get_global_id(0);\n${body}\n}`;

test("every test kernel that is meant for the GPU gives the simulator's buffers", async (context) => {
  await assertKernelsAgree(await open(), context);
});

test("the GPU catches stray accesses, and ends endless loops without losing its device", async () => {
  const page = await open("", { prepare: spy });
  const stray = await run(page, {
    global: 16,
    source: kernel("out[i] = i;"),
    args: [{ length: 10 }],
    engine: "gpu",
    check: "never",
  });
  assert.deepEqual([stray.buffers.out.at(-1), stray.findings[0].index, stray.findings[0].count], [9, 10, 6]);
  for (const body of [
    "while (out[0] == 0) out[i + 1]++;",
    "for (;;) barrier(CLK_LOCAL_MEM_FENCE);",
    "int p = 0; while (p < 9) p *= 2; if (p) barrier(CLK_LOCAL_MEM_FENCE);",
  ]) {
    const { status, errors } = await run(page, { global: 2 ** 18, local: 64, source: kernel(body), engine: "gpu" });
    assert.deepEqual([status, errors[0].code, errors[0].line], ["stopped", "OUT_OF_STEPS", 3], body);
  }
  const long = await run(page, {
    global: 1,
    source: kernel("uint h = 0; for (int k = 0; k < 2000000; k++) h += k & 1; out[0] = h;"),
    engine: "gpu",
  });
  assert.deepEqual([long.engine, long.agreed, long.buffers.out], ["gpu", 1, [1_000_000]]);
  assert.equal(await page.evaluate(() => window.devices.length), 1);
});

test("what WGSL lacks is emulated on the GPU, and a time says so", async () => {
  const page = await open();
  const source = `__global__ void k(int *out) { int t = threadIdx.x;
    if (t >= 40) return;
    __syncthreads();
    unsigned long long wide = (unsigned long long)t << 40;
    out[t] = (int)(t * 10 * 0.7) + (int)(wide >> 39);
    if (t < 32) out[t] += __shfl_xor_sync(~0u, t, 1);
    if (t == 9) printf("%d %llu\\n", out[t], wide); }`;
  const { engine, buffers, printed, findings } = await run(page, { source, global: 64, local: 64 });
  assert.deepEqual([engine, buffers.out[9], printed, findings], ["gpu", 62 + 18 + 8, "88 9895604649984\n", []]);
  await showTab(page, "Cost");
  await click(page, "Time it");
  await sees(page, MAIN, /includes emulation.*doubles/);
});

test("a needless double is offered as a float", async () => {
  const page = await open();
  await run(page, { global: 4, source: "kernel void k(global float *v) { v[get_global_id(0)] *= 0.5; }" });
  await click(page, "Write them as floats");
  assert.match(await sourceOf(page), /\*= 0\.5f;/);
  assert.deepEqual((await current(page)).notes, []);
});

test("what the GPU cannot take runs on the simulator, and the page says why", async () => {
  const page = await open();
  for (const [experiment, code, words] of [
    [{ source: kernel("\nout[i] = i + (int)erf(-1e-9 * i);") }, "BEYOND_WGSL", /Line 4: WGSL has no double.*erf/],
    [{ source: kernel("\ngoto end; end: out[i] = i;") }, "BEYOND_WGSL", /WGSL has no goto/],
    [
      { source: kernel("barrier(CLK_LOCAL_MEM_FENCE); out[i] = i;"), device: "h100", local: 1024 },
      "BEYOND_ADAPTER",
      /Groups of 1,024/,
    ],
  ]) {
    const refused = await run(page, { ...experiment, engine: "gpu" });
    assert.deepEqual([refused.status, refused.errors[0].code], ["unsupported", code]);
    const { engine, notOnGpu, buffers } = await run(page, experiment);
    assert.deepEqual([engine, notOnGpu.code, buffers.out[1023]], ["simulator", code, 1023]);
    await sees(page, HOW_IT_RAN, words);
  }
});
