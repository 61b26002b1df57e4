// What the page says of a kernel for which nothing was typed.
import assert from "node:assert/strict";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { click, current, editorOf, reload, rewrite, run, sees, sharedLink, showTab } from "./support/page.js";
import { FINDINGS, HOW_IT_RAN, MAIN } from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);
const OFF_BY_ONE = `__kernel void fill(__global float *m, int rows, int cols) {
    int r = get_global_id(1), c = get_global_id(0);
    if (r <= rows && c <= cols)
        m[r * cols + c] = 1;
}`;
const UNGUARDED = "__global__ void k(float *a, int n) { a[blockIdx.x * blockDim.x + threadIdx.x] = n; }";

async function typed(page, source) {
  await rewrite(editorOf(page), source);
  return current(page);
}

test("a bug that a round guess hides is found, shared, and shown by one press", async () => {
  const page = await open("view=code");
  const { verdict, findings } = await typed(page, OFF_BY_ONE);
  assert.deepEqual([verdict.kind, findings[0].kind, findings[0].onGuess], ["bug", "out-of-bounds", false]);
  await showTab(page, /^Bugs \d/);
  await sees(page, FINDINGS, /Fine at .*, but out of bounds at .*Guessed: /s);

  const visitor = await open(await sharedLink(page));
  assert.deepEqual((await current(visitor)).verdict, verdict);
  const shown = await run(visitor, { source: OFF_BY_ONE, ...findings[0].at });
  assert.deepEqual([shown.findings[0].kind, shown.findings[0].at], ["out-of-bounds", undefined]);

  await page
    .getByRole("button", { name: /^Run it at / })
    .first()
    .click();
  assert.deepEqual((await current(page)).enqueues, shown.enqueues);
  assert.equal((await reload(page)).verdict.kind, "bug");
  assert.equal((await typed(page, OFF_BY_ONE.replaceAll("<=", "<"))).verdict.kind, "clean");
  await sees(page, HOW_IT_RAN, "no bugs found");
});

test("a kernel with no guard gets a condition, and a bug once its host code breaks that", async () => {
  const page = await open("view=code");
  const { verdict, findings } = await typed(page, UNGUARDED);
  assert.deepEqual([verdict.kind, findings], ["condition", []]);
  await sees(page, MAIN, "multiple of");

  const host = "int main() { int n = 1000; float *a; cudaMalloc(&a, n * sizeof(float)); k<<<4, 256>>>(a, n); }";
  const stated = await typed(page, `${UNGUARDED}\n${host}`);
  assert.deepEqual([stated.verdict.kind, stated.findings[0].count, stated.buffers.a.length], ["bug", 24, 1000]);
});

test("the first picture does not wait for the other sizes", async () => {
  const holdDiagnoses = () => {
    const post = Worker.prototype.postMessage;
    window.held = [];
    Worker.prototype.postMessage = function (...message) {
      if (message[0].Diagnose) window.held.push(() => post.apply(this, message));
      else post.apply(this, message);
    };
  };
  const page = await open("view=code&global=4", { prepare: holdDiagnoses });
  await rewrite(editorOf(page), "out[get_global_id(0)] = 7;");
  await sees(page, MAIN, "all 7");
  await page.waitForFunction(() => window.held.length > 0);
  await page.evaluate(() => window.held.at(-1)());
  await sees(page, HOW_IT_RAN, "no bugs found");
});

test("a timing gives GFLOP/s beside GB/s, also through its link", async () => {
  const author = await open();
  const source = "kernel void k(global float *y) { y[get_global_id(0)] = get_global_id(0) * 0.5f; }";
  await run(author, { source, global: 1024, local: 64, profile: true });
  const page = await open(await sharedLink(author));
  await showTab(page, "Cost");
  await click(page, "Time it");
  await sees(page, ["status", "Times"], /this kernel.* GB.s, [\d.,]+ GFLOP.s/s);
});
