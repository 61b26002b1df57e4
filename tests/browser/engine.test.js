// The line between the page and the engine's workers, and the content that the page fetches.
import assert from "node:assert/strict";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { click, current, find, follow, run, sees, showTab } from "./support/page.js";
import { FACTS, GRID, LESSON, NOTICES, TOUCHES } from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);
const kernel = (body) => `__kernel void k(__global int *out) {\nint i = get_global_id(0);\n${body}\n}`;

// Runs in the page: notes each call to a worker, with the worker's number and the bytes that moved with it.
function overhear() {
  const workers = [];
  const { postMessage } = Worker.prototype;
  window.calls = [];
  Worker.prototype.postMessage = function (message, buffers) {
    if (!workers.includes(this)) workers.push(this);
    const moved = buffers.reduce((bytes, buffer) => bytes + buffer.byteLength, 0);
    window.calls.push({ name: Object.keys(message)[0], worker: workers.indexOf(this), moved });
    postMessage.call(this, message, buffers);
  };
}
const calls = (page, name) => page.evaluate((name) => window.calls.filter((call) => call.name === name), name);

test("buffers move to the GPU and back, and are whole before and after", async () => {
  const page = await open("", { prepare: overhear });
  const source = "kernel void k(global const int *in, global int *out) { out[get_global_id(0)] += in[3]; }";
  const args = [
    { length: 2 ** 16, fill: "index" },
    { length: 2 ** 16, fill: 1 },
  ];
  const { engine, buffers } = await run(page, { global: 2, source, args });
  assert.deepEqual([engine, buffers.in.at(-1), buffers.out.slice(0, 3)], ["gpu", 2 ** 16 - 1, [4, 4, 1]]);
  assert.ok((await calls(page, "RanOnGpu"))[0].moved >= 3 * 2 ** 18);
  await sees(page, FACTS, "changed 2 of them");
});

test("buffers that share a binding come back apart, whatever their alignment", async () => {
  const parameters = Array.from({ length: 12 }, (_, place) => `global ${place % 2 ? "double" : "int"} *b${place}`);
  const args = parameters.map((_, place) => ({ length: 1, fill: place }));
  const source = `kernel void k(${parameters}) { b0[0] = b2[0] + b10[0]; }`;
  const { engine, buffers } = await run(await open(), { global: 1, source, args });
  assert.deepEqual([engine, Object.values(buffers).flat()], ["gpu", [12, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]]);
});

test("a selection is answered by the run's own worker, unless the launch was too large to remember", async () => {
  const page = await open("", { prepare: overhear });
  await run(page, { global: 8, item: 5, source: kernel("out[i] = i;") });
  await sees(page, TOUCHES, "out[5]");
  await showTab(page, "Work-items");
  await find(page, GRID).press("ArrowRight");
  await showTab(page, "Output");
  await sees(page, TOUCHES, "out[6]");
  assert.deepEqual(
    [(await calls(page, "Run")).length, new Set((await calls(page, "Inspect")).map(({ worker }) => worker))],
    [1, new Set([0])],
  );
  await run(page, { global: 2 ** 17, item: 99_999, source: kernel("out[i] = i;") });
  await showTab(page, "Step");
  await click(page, "Simulate this launch");
  await showTab(page, "Output");
  await sees(page, TOUCHES, "out[99999]");
  // Worker 1 has tried the other sizes.
  assert.equal((await calls(page, "Inspect")).at(-1).worker, 2);
});

test("a shader that is still compiling holds up no later edit", async () => {
  const prepare = () => {
    const { createShaderModule, createComputePipelineAsync } = GPUDevice.prototype;
    GPUDevice.prototype.createShaderModule = function ({ code }) {
      return Object.assign(createShaderModule.call(this, { code }), { isSlow: code.includes("12345") });
    };
    GPUDevice.prototype.createComputePipelineAsync = function (descriptor) {
      if (!descriptor.compute.module.isSlow) return createComputePipelineAsync.call(this, descriptor);
      window.isCompiling = true;
      return new Promise(() => {});
    };
  };
  const page = await open("", { prepare });
  const slow = run(page, { global: 2, source: kernel("out[i] = 12345;") });
  await page.waitForFunction(() => window.isCompiling);
  const { engine, buffers } = await run(page, { global: 2, source: kernel("out[i] = 5;") });
  assert.deepEqual([engine, buffers.out, (await slow).errors[0].code], ["gpu", [5, 5], "REPLACED"]);
});

for (const file of ["worker-loader.js", "worker_bg.wasm"]) {
  test(`if ${file} does not load, the run says so and the next one tries again`, async () => {
    const page = await open("", { broken: true });
    await page.context().route(`**/${file}*`, (request) => request.fulfill({ status: 404 }), { times: 1 });
    const experiment = { global: 2, source: kernel("out[i] = 5;") };
    assert.equal((await run(page, experiment)).errors[0].code, "WORKER_FAILED");
    assert.deepEqual((await run(page, experiment)).buffers, { out: [5, 5] });
  });
}

test("the lessons are read as the page starts, and a mistake in one is named", async () => {
  const route = (page) =>
    page.route("**/content.json*", async (request) => {
      const files = await (await request.fetch()).json();
      const added = files["lessons/1-groups.txt"].replace("name: groups", "name: added\nautor: <b>x</b>");
      await request.fulfill({ json: { ...files, "lessons/added.txt": added } });
    });
  const page = await open("lesson=added", { route });
  await sees(page, LESSON, "A second kind of ID");
  await follow(page, "Learn");
  await find(page, ["heading", "7. More"]).waitFor();
  await sees(page, NOTICES, "lessons/added.txt, line 2: There is no field called “autor”.");
});

test("without its content the explorer still runs, and says what is missing", async () => {
  const route = (page) => page.route("**/content.json*", (request) => request.fulfill({ status: 404 }));
  const page = await open("", { route });
  assert.equal((await current(page)).agreed, 1024);
  await sees(page, NOTICES, "lessons, exercises and gallery did not load");
});

test("the page is set in its own fonts", async () => {
  const page = await open();
  const fonts = await page.evaluate(() =>
    Array.from(document.fonts, ({ family, status }) => `${family.replaceAll('"', "")} ${status}`),
  );
  assert.deepEqual(fonts, ["Inter loaded", "JetBrains Mono loaded"]);
});
