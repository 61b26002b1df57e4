// Runs in the page, and needs nothing but the page, so that any driver of a browser can send it there.

const SOURCE = `__kernel void life(__global const uint *cells, __global uint *next, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1), alive = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      alive += cells[(y + dy + height) % height * width + (x + dx + width) % width] & 1;
  next[y * width + x] = alive == 3 || (alive == 4 && (cells[y * width + x] & 1));
}`;

const life = (side, repeat) => ({
  source: SOURCE,
  global: [side, side],
  local: [16, 16],
  buffers: { cells: { fill: "random" } },
  swap: [["cells", "next"]],
  repeat,
  check: "never",
});
const rest = (ms) => new Promise((rested) => setTimeout(rested, ms));

/** Times so many rounds through the page and in bare JavaScript, in turn. Gives the milliseconds of each try. */
export async function timeRounds({ side, rounds, tries = 7 }) {
  const device = await (await navigator.gpu.requestAdapter({ powerPreference: "high-performance" })).requestDevice();
  const code = `@group(0) @binding(0) var<storage> cells: array<u32>;
    @group(0) @binding(1) var<storage, read_write> next: array<u32>;
    @compute @workgroup_size(16, 16) fn main(@builtin(global_invocation_id) id: vec3u) {
      let at = vec2i(id.xy);
      var alive = 0u;
      for (var dy = -1; dy <= 1; dy++) {
        for (var dx = -1; dx <= 1; dx++) {
          alive += cells[(at.y + dy + ${side}) % ${side} * ${side} + (at.x + dx + ${side}) % ${side}] & 1;
        }
      }
      next[at.y * ${side} + at.x] = u32(alive == 3 || (alive == 4 && (cells[at.y * ${side} + at.x] & 1) == 1));
    }`;
  const start = Uint32Array.from((await ndrangeLab.run({ ...life(side, 1), swap: null })).buffers.cells);

  async function bare() {
    const { STORAGE, COPY_DST, COPY_SRC, MAP_READ } = GPUBufferUsage;
    const usages = [STORAGE | COPY_DST | COPY_SRC, STORAGE | COPY_SRC, MAP_READ | COPY_DST];
    const [one, other, readable] = usages.map((usage) => device.createBuffer({ size: start.byteLength, usage }));
    device.queue.writeBuffer(one, 0, start);
    const module = device.createShaderModule({ code });
    const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module } });
    const bound = (...buffers) =>
      device.createBindGroup({
        layout: pipeline.getBindGroupLayout(0),
        entries: buffers.map((buffer, binding) => ({ binding, resource: { buffer } })),
      });
    const groups = [bound(one, other), bound(other, one)];
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    for (let round = 0; round < rounds; round++) {
      pass.setBindGroup(0, groups[round % 2]);
      pass.dispatchWorkgroups(side / 16, side / 16);
    }
    pass.end();
    encoder.copyBufferToBuffer(rounds % 2 ? other : one, 0, readable, 0, start.byteLength);
    device.queue.submit([encoder.finish()]);
    await readable.mapAsync(GPUMapMode.READ);
    const cells = new Uint32Array(readable.getMappedRange().slice(0));
    for (const buffer of [one, other, readable]) buffer.destroy();
    return () => cells;
  }

  // It also compiles OpenCL C, records and checks every item's IDs, and paints the last round.
  const throughPage = (repeat) => async () => {
    const result = await ndrangeLab.run(life(side, repeat));
    if (result.engine !== "gpu") throw new Error("The rounds did not run on the GPU");
    return () => result.buffers.cells;
  };

  const times = { page: [], twoRounds: [], bare: [] };
  for (let attempt = 0; attempt < tries; attempt++) {
    const ends = {};
    for (const [name, work] of Object.entries({ page: throughPage(rounds), twoRounds: throughPage(2), bare })) {
      await ndrangeLab.run({ global: 256, source: `__kernel void k() {} // ${attempt}` });
      await rest(300);
      const began = performance.now();
      const cells = await work();
      times[name].push(performance.now() - began);
      ends[name] = cells().join();
    }
    if (ends.page !== ends.bare) throw new Error("The two end on different cells");
  }
  return times;
}

/** Presses Play. Gives the rounds and the pictures shown in a second, and the wasm memory at each tenth of the way. */
export async function play({ side, rounds }) {
  await ndrangeLab.run(life(side, rounds));
  const label = document.querySelector('[aria-label="Rounds done"]');
  const shown = [];
  await new Promise((ended) => {
    new MutationObserver(() => {
      const round = Number(label.textContent.split(" ")[1].replaceAll(",", ""));
      shown.push({ round, time: performance.now(), bytes: window.memory.buffer.byteLength });
      if (round === rounds && shown.length > 1) ended();
    }).observe(label, { characterData: true, childList: true, subtree: true });
    label.parentElement.querySelector("button").click();
  });
  const first = shown.find(({ round }) => round > 0);
  const last = shown.at(-1);
  const seconds = (last.time - first.time) / 1000;
  return {
    roundsPerSecond: (last.round - first.round) / seconds,
    picturesPerSecond: (shown.length - shown.indexOf(first) - 1) / seconds,
    bytes: Array.from(
      { length: 10 },
      (_, tenth) => shown.find(({ round }) => round >= (rounds * (tenth + 1)) / 10).bytes,
    ),
  };
}
