// Runs in the page, and needs nothing but the page, so that any driver of a browser can send it there.

/** Times a vector add through the page and in bare JavaScript, in turn. Gives the milliseconds of each round. */
export async function timeVectorAdds({ items, rounds }) {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  const device = await adapter.requestDevice();
  const code = `@group(0) @binding(0) var<storage> a: array<f32>;
    @group(0) @binding(1) var<storage> b: array<f32>;
    @group(0) @binding(2) var<storage, read_write> c: array<f32>;
    @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
      let i = id.x + id.y * 256 * 256;
      c[i] = a[i] + b[i];
    }`;
  const source = `__kernel void add(__global const float *a, __global const float *b, __global float *c) {
    int i = get_global_id(0);
    c[i] = a[i] + b[i];
  }`;

  // It fills the inputs, uploads them, compiles, runs, and copies the result out.
  async function bare() {
    const { STORAGE, COPY_DST, COPY_SRC, MAP_READ } = GPUBufferUsage;
    const usages = [STORAGE | COPY_DST, STORAGE | COPY_DST, STORAGE | COPY_SRC, MAP_READ | COPY_DST];
    const [a, b, c, readable] = usages.map((usage) => device.createBuffer({ size: 4 * items, usage }));
    for (const buffer of [a, b]) {
      const values = new Float32Array(items);
      for (let index = 0; index < items; index++) values[index] = index;
      device.queue.writeBuffer(buffer, 0, values);
    }
    const module = device.createShaderModule({ code });
    const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module } });
    const entries = [a, b, c].map((buffer, binding) => ({ binding, resource: { buffer } }));
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.dispatchWorkgroups(256, items / 256 / 256);
    pass.end();
    encoder.copyBufferToBuffer(c, 0, readable, 0, 4 * items);
    device.queue.submit([encoder.finish()]);
    await readable.mapAsync(GPUMapMode.READ);
    const sums = new Float32Array(readable.getMappedRange().slice(0));
    for (const buffer of [a, b, c, readable]) buffer.destroy();
    return () => sums;
  }

  // It also records and checks every item's IDs, and paints the grid and the buffers.
  async function page() {
    const result = await ndrangeLab.run({ global: items, local: 256, source });
    if (result.engine !== "gpu" || result.agreed !== items) throw new Error("The launch did not run on the GPU");
    return () => result.buffers.c;
  }

  const times = { page: [], bare: [] };
  for (let round = 0; round < rounds; round++) {
    for (const [name, work] of Object.entries({ page, bare })) {
      // Nothing of the last round is left for this one to reuse.
      await ndrangeLab.run({ global: 256, source: `${source}// ${round}` });
      await new Promise((rested) => setTimeout(rested, 300));
      const start = performance.now();
      const sums = await work();
      times[name].push(performance.now() - start);
      if (sums()[items - 1] !== 2 * (items - 1)) throw new Error(`The sum is wrong: ${name}`);
    }
  }
  return times;
}
