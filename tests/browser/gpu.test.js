// Recording, in Chromium with WebGPU. With no adapter these fail, since they ask for the GPU engine.
import assert from "node:assert/strict";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { choose, click, colourBy, current, follow, run, selectedIds, showTab, spy, textOf } from "./support/page.js";
import { ALL_LIMITS, FUNCTIONS, LEGEND, MAIN, MASTHEAD, PROBLEMS, SELECTION, SUMMARY } from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);

test("with no click, 1,024 recorded items have local IDs 0 to 255 four times over", async () => {
  const page = await open();
  const result = await current(page, 2000);
  assert.deepEqual([result.status, result.engine, result.itemCount, result.agreed], ["ran", "gpu", 1024, 1024]);
  assert.deepEqual(result.enqueues, [
    { dim: 1, global: [1024, 1, 1], local: [256, 1, 1], offset: [0, 0, 0], groups: [4, 1, 1] },
  ]);
  assert.deepEqual(
    result.items.map((item) => item.localId[0]),
    Array.from({ length: 1024 }, (_, id) => id % 256),
  );
  assert.match(await textOf(page, SUMMARY), /1,024 of 1,024 records agree/);
  assert.match(await textOf(page, SELECTION), /777 = 3 × 256 \+ 9/);
  assert.match(await textOf(page, MASTHEAD), /Software adapter/);
});

test("pad, split and non-uniform groups are dispatched with their true group sizes", async () => {
  const prepare = () => {
    window.calls = [];
    const wrap = (type, name, note) => {
      const original = type.prototype[name];
      type.prototype[name] = function (...parameters) {
        const result = original.apply(this, parameters);
        note(result, ...parameters);
        return result;
      };
    };
    let size;
    wrap(
      GPUDevice,
      "createShaderModule",
      (module, { code }) => (module.size = code.match(/@workgroup_size\((\d+)/)[1]),
    );
    wrap(GPUDevice, "createComputePipeline", (pipeline, { compute }) => (pipeline.size = compute.module.size));
    wrap(GPUComputePassEncoder, "setPipeline", (_, pipeline) => (size = pipeline.size));
    wrap(GPUComputePassEncoder, "dispatchWorkgroups", (_, groups) => window.calls.push(`${groups} of ${size}`));
  };
  const page = await open("global=0", { prepare });
  const cases = [
    [
      { fit: "pad" },
      ["4 of 256"],
      { enqueue: 0, globalId: 1023, localId: 255, groupId: 3, localSize: 256, padding: true },
    ],
    [
      { fit: "split" },
      ["3 of 256", "1 of 232"],
      { enqueue: 1, globalId: 999, localId: 231, groupId: 0, localSize: 232, padding: false },
    ],
    [
      { nonUniform: true },
      ["3 of 256", "1 of 232"],
      { enqueue: 0, globalId: 999, localId: 231, groupId: 3, localSize: 232, padding: false },
    ],
  ];
  for (const [way, calls, last] of cases) {
    const result = await run(page, { global: 1000, local: 256, engine: "gpu", ...way }, 2000);
    assert.equal(result.agreed, result.itemCount);
    assert.deepEqual(await page.evaluate(() => window.calls.splice(0)), calls);
    const alongX = Object.entries(result.items.at(-1)).map(([name, value]) => [name, value[0] ?? value]);
    assert.deepEqual(Object.fromEntries(alongX), last);
  }
});

test("three dimensions with offsets, which are marked as added", async () => {
  const page = await open();
  const result = await run(
    page,
    { global: [5, 6, 7], local: [2, 4, 3], offset: [10, 20, 4e9], nonUniform: true, engine: "gpu" },
    999,
  );
  assert.equal(result.agreed, 210);
  const last = {
    enqueue: 0,
    globalId: [14, 25, 4e9 + 6],
    localId: [0, 1, 0],
    groupId: [2, 1, 2],
    localSize: [1, 2, 1],
    padding: false,
  };
  assert.deepEqual(result.items.at(-1), last);
  assert.match(await textOf(page, SELECTION), /recorded, offset added/);
});

test("one wrong ID from the shader shows in items(), in agreed and on the page", async () => {
  const prepare = () => {
    const create = GPUDevice.prototype.createShaderModule;
    GPUDevice.prototype.createShaderModule = function ({ code }) {
      const wrong = "dot(select(local_id, vec3u(42, 0, 0), global_id.x == 300), LOCAL_PLACES)";
      return create.call(this, { code: code.replace("dot(local_id, LOCAL_PLACES)", wrong) });
    };
  };
  const page = await open("", { prepare });
  const { agreed, items } = await current(page, 1024);
  assert.equal(agreed, 1023);
  assert.deepEqual(
    items.slice(299, 302).map((item) => item.localId[0]),
    [43, 42, 45],
  );
  assert.match(await textOf(page, SUMMARY), /1,023 of 1,024/);
  await click(page, "Show the first that does not");
  assert.deepEqual(await selectedIds(page), ["300", "1", "42"]);
  assert.match(await textOf(page, SELECTION), /300 ≠ 1 × 256 \+ 42.*The formulas give global 300, group 1, local 44/);
  await showTab(page, "Table");
  assert.match(await textOf(page, ["row", /^300 /]), /differs/);
});

test("16,777,216 items are recorded again and again within 400 MiB, under default limits", async () => {
  const defaultLimits = () => {
    const requestDevice = GPUAdapter.prototype.requestDevice;
    GPUAdapter.prototype.requestDevice = function (descriptor) {
      return requestDevice.call(this, { ...descriptor, requiredLimits: {} });
    };
  };
  const page = await open("", { prepare: [defaultLimits, spy] });
  for (const launch of [
    { global: "4096x4096", local: "16x16" },
    { global: 4194304, local: 64 },
    { global: "2^24", arrival: true },
    { global: "2^24" },
  ]) {
    const result = await run(page, { ...launch, engine: "gpu" });
    assert.equal(result.agreed, result.itemCount);
  }
  const last = await page.evaluate(async () => (await ndrangeLab.current()).items(2 ** 24 - 1, 5));
  assert.deepEqual(
    last.map((item) => [item.globalId[0], item.groupId[0]]),
    [[2 ** 24 - 1, 65535]],
  );
  await showTab(page, "Table");
  assert.match(await textOf(page, FUNCTIONS), /dispatch 13 of 16/);
  assert.ok((await page.evaluate(() => window.memory.buffer.byteLength)) <= 400 * 2 ** 20);
});

test("a larger launch is judged and counted, but not run", async () => {
  const page = await open();
  const result = await run(page, { global: "1,761,303,164", driver: "amd" });
  assert.deepEqual(
    [result.status, result.itemCount, result.enqueues[0].local[0], result.agreed],
    ["unsupported", 1761303164, 236, null],
  );
  assert.match(await textOf(page, PROBLEMS), /valid OpenCL, but too large to draw/);
});

test("a kernel runs on more items than are recorded, and its stray write is found", async () => {
  const page = await open();
  const source = `kernel void k(global int *out) {
    if (get_global_id(0) >= 1 << 24) out[get_global_id(0) - (1 << 24)] = 7;
  }`;
  const result = await run(page, { global: "2^24+64", local: 64, source, args: [{ length: 63 }] });
  assert.deepEqual(
    [result.status, result.engine, result.itemCount, result.agreed, result.buffers.out[62], result.findings[0].index],
    ["ran", "gpu", 16777280, null, 7, 63],
  );
});

test("subgroups, idle lanes and arrival are recorded, with or without subgroup_id", async () => {
  const withoutSubgroupId = () => (WGSLLanguageFeatures.prototype.has = () => false);
  for (const prepare of [undefined, withoutSubgroupId]) {
    const page = await open("global=10x3&local=10x1&colour=subgroup", { prepare });
    assert.match(await textOf(page, LEGEND), /Subgroup 0 to 2.*6 idle lanes recorded/);
    await showTab(page, "Table");
    assert.match(await textOf(page, MAIN), /Subgroups and lanes: recorded/);
    assert.equal(/numbered by the shader/.test(await textOf(page, FUNCTIONS)), Boolean(prepare));
    await showTab(page, "Picture");
    await colourBy(page, "Arrival");
    const tickets = (await current(page, 30)).items.map((item) => item.arrival);
    assert.deepEqual(
      tickets.sort((a, b) => a - b),
      [...Array(30).keys()],
    );
  }
});

test("a launch that is valid on another device but beyond this adapter is computed, and labelled so", async () => {
  const page = await open();
  const launch = { global: 2048, local: 1024 };
  const here = await run(page, launch);
  assert.match(here.errors[0].message, /on a device with this adapter's limits/);
  await click(page, "Judge it on an H100");
  const there = await current(page, 2048);
  assert.deepEqual(
    [there.status, there.engine, there.agreed, there.items[2047].localId[0]],
    ["ran", "simulator", null, 1023],
  );
  assert.match(await textOf(page, SUMMARY), /Not run on a GPU.*beyond this adapter/);
  assert.doesNotMatch(await textOf(page, MAIN), /recorded/);
  const insisted = await run(page, { ...launch, maxGroup: 1024, maxSizes: [1024, 1024, 64], engine: "gpu" });
  assert.deepEqual([insisted.status, insisted.errors[0].code], ["unsupported", "BEYOND_ADAPTER"]);
});

test("the device gets the adapter's limits, and the page shows them", async () => {
  const page = await open("", { prepare: spy });
  const [asked, offered] = await page.evaluate(async () =>
    [window.devices[0], await navigator.gpu.requestAdapter()].map(
      ({ limits }) => limits.maxComputeWorkgroupStorageSize,
    ),
  );
  assert.ok(asked === offered && offered > 16384);
  await follow(page, "All limits");
  const limits = await textOf(page, ALL_LIMITS);
  assert.match(
    limits,
    new RegExp(`${offered.toLocaleString("en")}16,384maxComputeWorkgroupStorageSizeCL_DEVICE_LOCAL_MEM_SIZE`),
  );
  assert.match(limits, /does not expose.*CL_DEVICE_MAX_COMPUTE_UNITS/);
});

test("the WGSL on the page is the WGSL that ran", async () => {
  const prepare = () => {
    const create = GPUDevice.prototype.createShaderModule;
    GPUDevice.prototype.createShaderModule = function (descriptor) {
      window.wgsl = descriptor.code;
      return create.call(this, descriptor);
    };
  };
  const page = await open("global=16x16&local=8x4", { prepare, permissions: ["clipboard-read", "clipboard-write"] });
  await showTab(page, "As code");
  await choose(page, "WGSL that ran");
  await click(page, "Copy the code");
  await page.getByText("Copied").waitFor();
  const [copied, ran] = await page.evaluate(async () => [await navigator.clipboard.readText(), window.wgsl]);
  assert.ok(copied.includes(ran) && copied.includes("dispatchWorkgroups(2, 4, 1)"));
});
