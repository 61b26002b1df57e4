// The explorer's speed and memory, as ratios from one run. `docs/measurements.md` explains each figure.
import { bench, median } from "./support.js";

const MILLION = 2 ** 20;
const SIXTEEN_MILLION = 2 ** 24;
const FRAME_MS = 1000 / 60;

// In the page: times an edit and a bare dispatch with its read-back in turn, so that both meet the same load.
async function timeEdits(items) {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const code = `@group(0) @binding(0) var<storage, read_write> ids: array<vec4u>;
    @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) global: vec3u,
        @builtin(local_invocation_id) local: vec3u, @builtin(workgroup_id) group: vec3u,
        @builtin(local_invocation_index) index: u32) { ids[global.x] = vec4u(global.x, local.x, group.x, index); }`;
  const pipeline = device.createComputePipeline({
    layout: "auto",
    compute: { module: device.createShaderModule({ code }) },
  });
  const size = 16 * items;
  const buffer = device.createBuffer({ size, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC });
  const readable = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const bindings = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [{ binding: 0, resource: { buffer } }],
  });
  async function bare() {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindings);
    pass.dispatchWorkgroups(items / 256);
    pass.end();
    encoder.copyBufferToBuffer(buffer, 0, readable, 0, size);
    device.queue.submit([encoder.finish()]);
    await readable.mapAsync(GPUMapMode.READ);
    const ids = new Uint32Array(readable.getMappedRange().slice(0));
    readable.unmap();
    if (ids.at(-4) !== items - 1) throw new Error("The bare dispatch did not run");
  }
  async function edit(count) {
    const field = document.querySelector("#global");
    field.value = count;
    field.dispatchEvent(new Event("input", { bubbles: true }));
    if ((await ndrangeLab.current()).agreed !== count) throw new Error("The launch was not recorded");
  }
  async function timed(work) {
    await new Promise((rested) => setTimeout(rested, 200));
    const start = performance.now();
    await work();
    return performance.now() - start;
  }
  const times = { bare: [], edit: [] };
  for (let round = 0; round < 24; round++) {
    await edit(1024);
    times.edit.push(await timed(() => edit(items)));
    times.bare.push(await timed(bare));
  }
  return { bare: times.bare.slice(3), edit: times.edit.slice(3) };
}

// In the page: drags the grid, and times each frame from the pointer's move to finished pixels.
async function timePan({ global, local, zoomSteps }) {
  await ndrangeLab.run({ global, local });
  const canvas = document.querySelector(".picture canvas");
  const press = (key) => canvas.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  press("f");
  for (let step = 0; step < zoomSteps; step++) press("+");
  const { left, top } = canvas.getBoundingClientRect();
  const point = (type, angle) => {
    const clientX = left + 400 + 150 * Math.cos(angle);
    const clientY = top + 200 + 100 * Math.sin(angle);
    canvas.dispatchEvent(new PointerEvent(type, { pointerId: 1, clientX, clientY, bubbles: true }));
  };
  const times = [];
  // A frame is drawn in one go, so whatever waits for its first call resumes after its last.
  let onDraw;
  const context = canvas.getContext("2d");
  context.clearRect = (...area) => {
    onDraw?.();
    CanvasRenderingContext2D.prototype.clearRect.apply(context, area);
  };
  point("pointerdown", 0);
  for (let frame = 1; frame <= 45; frame++) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    const drawn = new Promise((resolve) => (onDraw = resolve));
    point("pointermove", frame / 10);
    await drawn;
    context.getImageData(0, 0, 1, 1);
    times.push(performance.now() - start);
  }
  point("pointerup", 4.5);
  return times.slice(10);
}

async function mebibytesAfter({ global, runs }) {
  for (let run = 0; run < runs; run++) await ndrangeLab.run({ global, local: 256 });
  return window.memory.buffer.byteLength / 2 ** 20;
}

await bench(async (inNewPage, report) => {
  await inNewPage(async (page) => {
    const times = await page.evaluate(timeEdits, MILLION);
    const bare = median(times.bare);
    const edit = median(times.edit);
    report("bare dispatch and read-back, ms", bare);
    report("edit to painted picture, ms", edit);
    report("(edit − one frame) ÷ bare", (edit - FRAME_MS) / bare, "≤ 3");

    // Zoomed in, both sizes get the same cell size: the larger launch takes two more doublings.
    for (const [shape, sizes, local] of [
      ["1D", [MILLION, SIXTEEN_MILLION], 256],
      ["2D", ["1024x1024", "4096x4096"], "16x16"],
    ]) {
      for (const [view, zoomSteps] of [
        ["fitted", [0, 0]],
        ["zoomed to groups", [2, 4]],
        ["zoomed to numbers", [8, 10]],
      ]) {
        const times = [[], []];
        // Many short turns, since a shared machine's speed drifts from second to second.
        for (const size of Array(5).fill([0, 1]).flat()) {
          times[size].push(
            ...(await page.evaluate(timePan, { global: sizes[size], local, zoomSteps: zoomSteps[size] })),
          );
        }
        const [small, large] = times.map(median);
        report(`${shape} pan frame, ${view}, 16,777,216 items, ms`, large, "≤ 16.7");
        report(`${shape} pan frame, ${view}, ÷ 1,048,576 items`, large / small, "≤ 1.5");
      }
    }
  });
  await inNewPage(async (page) => {
    const early = await page.evaluate(mebibytesAfter, { global: MILLION, runs: 5 });
    const late = await page.evaluate(mebibytesAfter, { global: MILLION, runs: 200 });
    const large = await page.evaluate(mebibytesAfter, { global: SIXTEEN_MILLION, runs: 3 });
    report("wasm memory at 1,048,576 items, MiB", early);
    report("the same after 200 more runs, ratio", late / early, "1");
    report("wasm memory at 16,777,216 items, MiB", large, "≤ 400");
    report("memory at 16 times the items, ratio", large / early, "≤ 16");
  });
});
