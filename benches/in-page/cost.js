// Runs in the page, and needs nothing but the page, so that any driver of a browser can send it there.

/** Each textbook kernel, in OpenCL C and in hand-written WGSL. Both read `a` and `b`, and write `c`. */
export function textbookKernels(side, productSide, branchItems) {
  const xy = "int x = get_global_id(0), y = get_global_id(1);";
  const whole = { global: [side, side], local: [32, 8], floats: side * side };
  const tiled = (row) => ({
    ...whole,
    global: [side, side / 4],
    opencl: `__local float tile[32][${row}];
      int x = get_local_id(0), left = 32 * get_group_id(0), top = 32 * get_group_id(1), first = get_local_id(1);
      for (int k = 0; k < 32; k += 8) tile[first + k][x] = a[(top + first + k) * ${side} + left + x];
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int k = 0; k < 32; k += 8) c[(left + first + k) * ${side} + top + x] = tile[x][first + k];`,
    shared: `var<workgroup> tile: array<array<f32, ${row}>, 32>;`,
    wgsl: `let left = 32 * group.x; let top = 32 * group.y;
      for (var k = 0u; k < 32; k += 8) { tile[own.y + k][own.x] = a[(top + own.y + k) * ${side} + left + own.x]; }
      workgroupBarrier();
      for (var k = 0u; k < 32; k += 8) { c[(left + own.y + k) * ${side} + top + own.x] = tile[own.x][own.y + k]; }`,
  });
  const n = productSide;
  const square = { global: [n, n], local: [16, 16], floats: n * n };
  const product = (row, column) => ({
    ...square,
    opencl: `${xy} float sum = 0;
      for (int k = 0; k < ${n}; k++) sum += a[${row} * ${n} + k] * b[k * ${n} + ${column}];
      c[${row} * ${n} + ${column}] = sum;`,
    wgsl: `var sum = 0.0;
      for (var k = 0u; k < ${n}; k++) { sum += a[id.${row} * ${n} + k] * b[k * ${n} + id.${column}]; }
      c[id.${row} * ${n} + id.${column}] = sum;`,
  });
  const branches = (every) => ({
    global: [branchItems, 1],
    local: [256, 1],
    floats: branchItems,
    opencl: `${xy} float v = a[x];
      if (x / ${every} % 2) for (int k = 0; k < 500; k++) v = v * 0.5f + 1;
      else for (int k = 0; k < 500; k++) v = v * 0.25f - 3;
      c[x] = v;`,
    wgsl: `var v = a[id.x];
      if id.x / ${every} % 2 == 1 { for (var k = 0; k < 500; k++) { v = v * 0.5 + 1; } }
      else { for (var k = 0; k < 500; k++) { v = v * 0.25 - 3; } }
      c[id.x] = v;`,
  });
  return {
    copy: {
      ...whole,
      opencl: `${xy} c[y * ${side} + x] = a[y * ${side} + x];`,
      wgsl: `c[id.y * ${side} + id.x] = a[id.y * ${side} + id.x];`,
    },
    "naive transpose": {
      ...whole,
      opencl: `${xy} c[x * ${side} + y] = a[y * ${side} + x];`,
      wgsl: `c[id.x * ${side} + id.y] = a[id.y * ${side} + id.x];`,
    },
    "transpose, 32 × 32 tile": tiled(32),
    "transpose, 32 × 33 tile": tiled(33),
    "product, x as the row": product("x", "y"),
    "product, x as the column": product("y", "x"),
    "tiled product": {
      ...square,
      opencl: `__local float left[16][16], top[16][16];
        ${xy} int lx = get_local_id(0), ly = get_local_id(1); float sum = 0;
        for (int start = 0; start < ${n}; start += 16) {
          left[ly][lx] = a[y * ${n} + start + lx]; top[ly][lx] = b[(start + ly) * ${n} + x];
          barrier(CLK_LOCAL_MEM_FENCE);
          for (int k = 0; k < 16; k++) sum += left[ly][k] * top[k][lx];
          barrier(CLK_LOCAL_MEM_FENCE);
        }
        c[y * ${n} + x] = sum;`,
      shared: "var<workgroup> left: array<array<f32, 16>, 16>; var<workgroup> top: array<array<f32, 16>, 16>;",
      wgsl: `var sum = 0.0;
        for (var start = 0u; start < ${n}; start += 16) {
          left[own.y][own.x] = a[id.y * ${n} + start + own.x]; top[own.y][own.x] = b[(start + own.y) * ${n} + id.x];
          workgroupBarrier();
          for (var k = 0; k < 16; k++) { sum += left[own.y][k] * top[k][own.x]; }
          workgroupBarrier();
        }
        c[id.y * ${n} + id.x] = sum;`,
    },
    "branch by lane": branches(1),
    "branch by subgroup": branches(32),
  };
}

export function experimentOf({ global, local, floats, opencl }) {
  const source = `__kernel void k(__global const float *a, __global const float *b, __global float *c) { ${opencl} }`;
  return { global, local, source, args: Array(3).fill({ length: floats, fill: 1 }) };
}

/** In microseconds for one launch: the median of seven batches of about 20 ms. */
async function timeByHand(device, { global, local, floats, shared = "", wgsl }) {
  const code = `@group(0) @binding(0) var<storage> a: array<f32>;
    @group(0) @binding(1) var<storage> b: array<f32>;
    @group(0) @binding(2) var<storage, read_write> c: array<f32>;
    ${shared}
    @compute @workgroup_size(${local}) fn main(@builtin(global_invocation_id) id: vec3u,
      @builtin(local_invocation_id) own: vec3u, @builtin(workgroup_id) group: vec3u) { _ = &b; ${wgsl} }`;
  const { STORAGE, COPY_DST, COPY_SRC, MAP_READ, QUERY_RESOLVE } = GPUBufferUsage;
  const buffers = [0, 1, 2].map(() => device.createBuffer({ size: 4 * floats, usage: STORAGE | COPY_DST }));
  for (const buffer of buffers) device.queue.writeBuffer(buffer, 0, new Float32Array(floats).fill(1));
  const [resolved, readable] = [QUERY_RESOLVE | COPY_SRC, MAP_READ | COPY_DST].map((usage) =>
    device.createBuffer({ size: 16, usage }),
  );
  const module = device.createShaderModule({ code });
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module } });
  const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
  const bindings = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const querySet = device.createQuerySet({ type: "timestamp", count: 2 });

  async function batch(repeats) {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass({
      timestampWrites: { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 },
    });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindings);
    for (let turn = 0; turn < repeats; turn++) pass.dispatchWorkgroups(global[0] / local[0], global[1] / local[1]);
    pass.end();
    encoder.resolveQuerySet(querySet, 0, 2, resolved, 0);
    encoder.copyBufferToBuffer(resolved, 0, readable, 0, 16);
    device.queue.submit([encoder.finish()]);
    await readable.mapAsync(GPUMapMode.READ);
    const [begin, end] = new BigUint64Array(readable.getMappedRange());
    readable.unmap();
    return Number(end - begin) / 1000 / repeats;
  }

  const repeats = Math.ceil(20_000 / Math.max(await batch(4), 20));
  const times = [];
  for (let round = 0; round < 12; round++) times.push(await batch(repeats));
  for (const buffer of buffers) buffer.destroy();
  return times.slice(5).sort((a, b) => a - b)[3];
}

/** Gives each kernel's microseconds by the page's clock and by hand. */
export async function timeTextbookKernels({ side, productSide, branchItems }) {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  const device = await adapter.requestDevice({ requiredFeatures: ["timestamp-query"] });
  const times = {};
  for (const [name, kernel] of Object.entries(textbookKernels(side, productSide, branchItems))) {
    const { medianNs, errors } = await ndrangeLab.time(experimentOf(kernel));
    if (errors.length) throw new Error(`${name}: ${errors[0].message}`);
    times[name] = { page: medianNs / 1000, hand: await timeByHand(device, kernel) };
  }
  return times;
}

/** From now on, every timestamp that this page reads is rounded down as Chrome rounds it for most visitors. */
export function roundTimestamps() {
  const holders = new WeakSet();
  const { resolveQuerySet, copyBufferToBuffer } = GPUCommandEncoder.prototype;
  const { getMappedRange } = GPUBuffer.prototype;
  GPUCommandEncoder.prototype.resolveQuerySet = function (...given) {
    holders.add(given[3]);
    resolveQuerySet.apply(this, given);
  };
  GPUCommandEncoder.prototype.copyBufferToBuffer = function (...given) {
    if (holders.has(given[0])) holders.add(given[2]);
    copyBufferToBuffer.apply(this, given);
  };
  GPUBuffer.prototype.getMappedRange = function (...given) {
    const bytes = getMappedRange.apply(this, given);
    if (holders.has(this)) new BigUint64Array(bytes).forEach((ns, at, all) => (all[at] = ns - (ns % 65_536n)));
    return bytes;
  };
}

async function millisecondsUntil(words, start) {
  const started = performance.now();
  start();
  while (!document.body.textContent.includes(words)) {
    if (performance.now() - started > 120_000) throw new Error(`The page never said “${words}”`);
    await new Promise((waited) => setTimeout(waited, 20));
  }
  return performance.now() - started;
}

/** Gives the milliseconds until the counts of a transpose show, and those of a sweep in one and in two dimensions. */
export async function timeCountsAndSweeps({ side }) {
  const small = { global: 64, source: "out[get_global_id(0)] = 1;", profile: true };
  const sweep = () =>
    millisecondsUntil("is fastest", () =>
      [...document.querySelectorAll("button")].find((button) => button.textContent === "Try every local size").click(),
    );
  const transpose = experimentOf(textbookKernels(side, side, side)["naive transpose"]);
  await ndrangeLab.run(small);
  const counts = await millisecondsUntil("strided by", () => ndrangeLab.run({ ...transpose, profile: true }));
  await ndrangeLab.current();
  const heatMap = await sweep();
  const add = "int i = get_global_id(0); c[i] = a[i] + b[i];";
  await ndrangeLab.run(experimentOf({ global: side * side, local: 256, floats: side * side, opencl: add }));
  return { counts, heatMap, bars: await sweep() };
}
