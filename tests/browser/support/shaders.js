// The WGSL test shaders on the simulator, through the page's GPU path, and handed to the browser as they are.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

const [header, ...sections] = readFileSync(new URL("../../data/wgsl-shaders.txt", import.meta.url), "utf8").split(
  "\n## ",
);
const part = (name) => header.split(`\n${name}:`)[1].split("\n\n")[0].trim();
const shaders = sections.map((section) => {
  const [name, ...lines] = section.split("\n");
  const [inside, outside = ""] = lines.join("\n").split("\n--\n").reverse();
  const source = part("harness")
    .replace("OUTSIDE", () => outside)
    .replace("INSIDE", () => inside);
  return [name, { ...Object.fromEntries(new URLSearchParams(part("launch"))), source }];
});

async function differenceInPage([experiment, takesGpuPath]) {
  const simulated = await ndrangeLab.run({ ...experiment, engine: "simulator" });
  if (simulated.status !== "ran" || simulated.findings.length)
    return JSON.stringify([simulated.errors, simulated.findings]);
  const expected = { ...simulated.buffers };

  // This is the harness's Settings, laid out by hand.
  const settings = new Float32Array([0, 1.5, 0, 0, 1, 2, 3, 0, 0, 1, -1, 0]);
  new Uint32Array(settings.buffer)[0] = 100;
  const inputs = [
    Int32Array.from(expected.a),
    Float32Array.from(expected.f),
    new Int32Array(128),
    new Float32Array(128),
    settings,
  ];
  const device = (window.ownDevice ??= await (await navigator.gpu.requestAdapter()).requestDevice());
  device.pushErrorScope("validation");
  const types = ["read-only-storage", "read-only-storage", "storage", "storage", "uniform"];
  const layout = device.createBindGroupLayout({
    entries: types.map((type, binding) => ({ binding, visibility: GPUShaderStage.COMPUTE, buffer: { type } })),
  });
  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const entries = inputs.map((data, binding) => {
    const buffer = device.createBuffer({ size: data.byteLength, usage: STORAGE | UNIFORM | COPY_SRC | COPY_DST });
    device.queue.writeBuffer(buffer, 0, data);
    return { binding, resource: { buffer } };
  });
  const compute = { module: device.createShaderModule({ code: experiment.source }), entryPoint: "k" };
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(
    device.createComputePipeline({ layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }), compute }),
  );
  pass.setBindGroup(0, device.createBindGroup({ layout, entries }));
  pass.dispatchWorkgroups(2);
  pass.end();
  const copy = device.createBuffer({ size: 1024, usage: COPY_DST | MAP_READ });
  [2, 3].forEach((binding, place) =>
    encoder.copyBufferToBuffer(entries[binding].resource.buffer, 0, copy, 512 * place, 512),
  );
  device.queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  if (error) return error.message;
  await copy.mapAsync(GPUMapMode.READ);
  const bytes = copy.getMappedRange();
  const results = { "as it is": { out: new Int32Array(bytes, 0, 128), r: new Float32Array(bytes, 512) } };

  if (takesGpuPath) {
    const ours = await ndrangeLab.run({ ...experiment, engine: "gpu", check: "never" });
    if (ours.status !== "ran" || ours.findings) return JSON.stringify([ours.errors, ours.findings]);
    results["through the page"] = ours.buffers;
  }
  for (const [way, buffers] of Object.entries(results))
    for (const name of ["out", "r"]) {
      // WGSL asks little of a GPU's sine and logarithm, so floats have more room than in OpenCL's tests.
      const room = (value) => (name === "r" ? 1e-4 * Math.max(1, Math.abs(value)) : 0);
      const index = expected[name].findIndex((value, at) => !(Math.abs(value - buffers[name][at]) <= room(value)));
      if (index >= 0)
        return `${name}[${index}] is ${buffers[name][index]} ${way}, and ${expected[name][index]} simulated`;
    }
  return null;
}

export async function assertShadersAgree(page, context) {
  const differences = [];
  for (const [name, experiment] of shaders) {
    const difference = await page.evaluate(differenceInPage, [experiment, !name.endsWith("(simulator)")]);
    if (difference) differences.push(`${name}: ${difference}`);
  }
  assert.deepEqual(differences, []);
  context.diagnostic(`${shaders.length} shaders`);
  assert.ok(shaders.length >= 40);
}

/** Each probe of WGSL's static rules, as its verdict, its line and its source. */
function probes() {
  const [header, ...rest] = readFileSync(new URL("../../data/wgsl-rules.txt", import.meta.url), "utf8").split("\n## ");
  const harness = header.split("\nharness:\n")[1];
  return Array.from(rest.join("\n").matchAll(/^(\w+): (.*)$/gm), ([, verdict, text]) => {
    const [inside, outside = ""] = text.split(" -- ").reverse();
    const source = text.includes("@compute")
      ? harness.split("@compute")[0].replace("OUTSIDE", () => text)
      : harness.replace("OUTSIDE", () => outside).replace("INSIDE", () => inside);
    return { verdict, text, source };
  });
}

/** The browser's first error for each source, or null. */
async function errorsInPage(sources) {
  const adapter = await navigator.gpu.requestAdapter();
  const device = await adapter.requestDevice({ requiredFeatures: ["subgroups"] });
  const errorIn = async (code) => {
    device.pushErrorScope("validation");
    const module = device.createShaderModule({ code });
    device.popErrorScope();
    const error = (await module.getCompilationInfo()).messages.find(({ type }) => type === "error");
    if (error) throw error;
    await device.createComputePipelineAsync({ layout: "auto", compute: { module, entryPoint: "k" } });
    return null;
  };
  return Promise.all(sources.map((source) => errorIn(source).catch((error) => error.message)));
}

// crates/engine/tests/engine/shaders.rs holds the same verdicts against the engine.
export async function assertRulesAreTheBrowsers(page) {
  const all = probes();
  const errors = await page.evaluate(
    errorsInPage,
    all.map(({ source }) => source),
  );
  const differences = all
    .map(({ verdict, text }, index) => ({ verdict, text, error: errors[index] }))
    .filter(({ verdict, error }) => (verdict === "refuses") !== (error !== null));
  assert.deepEqual(differences, []);
  assert.ok(all.length > 300);
}
