// CUDA and WGSL in the page, as a student uses them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import {
  click,
  current,
  exported,
  find,
  follow,
  paste,
  reload,
  rewrite,
  run,
  sees,
  select,
  showTab,
} from "./support/page.js";
import { EXERCISE, FINDINGS, GRADE, LAUNCH, PROBLEMS, SUMMARY } from "./support/parts.js";
import { assertRulesAreTheBrowsers, assertShadersAgree } from "./support/shaders.js";

const open = useChromium(SOFTWARE_WEBGPU);
const editor = (page, language) => find(page, ["textbox", `${language} source`]);
const translation = (file) => readFileSync(new URL(`../../content/translations/${file}`, import.meta.url), "utf8");

const PROGRAM = `#include <stdio.h>
template <int BY> __global__ void scale(float *out, size_t n) {
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = BY * i * 0.5;
}
int main() {
    float *out;
    cudaMalloc(&out, 96 * sizeof(float));
    scale<6><<<3, 32>>>(out, 96);
}`;

const SHADER = `struct Settings { count: u32, step: i32 }
@group(0) @binding(0) var<storage, read_write> out: array<i32>;
@group(0) @binding(1) var<uniform> settings: Settings;
@compute @workgroup_size(\${size})
fn main(@builtin(global_invocation_id) id: vec3u) { // </script><b>
    if id.x < settings.count { out[id.x] = i32(id.x) * settings.step; }
}`;

test("every test shader gives the same buffers on both engines, and as it is", async (context) => {
  await assertShadersAgree(await open(), context);
});

test("Chromium takes and refuses the shaders that the engine does", async () => {
  await assertRulesAreTheBrowsers(await open());
});

test("a whole .cu file runs on the GPU with its own launch, in CUDA's words", async () => {
  const page = await open();
  await paste(page, PROGRAM);
  await click(page, "Set it up");
  await editor(page, "CUDA").waitFor();
  const result = await current(page);
  assert.deepEqual([result.engine, result.buffers.out.length, result.buffers.out[95]], ["gpu", 96, 285]);
  assert.ok(result.notes.some((note) => note.message.startsWith("main did not run")));

  await find(page, ["textbox", "grid"]).fill("1x70000");
  await sees(page, PROBLEMS, "A grid can be at most 65,535 along y");
  await find(page, ["textbox", "grid"]).fill("2");
  assert.equal((await reload(page)).itemCount, 64);
  assert.match(String(await exported(page, "Host program (CUDA)")), /scale<6>, dim3\(2, 1, 1\), dim3\(32, 1, 1\)/);

  await rewrite(editor(page, "CUDA"), "__global__ void k(int *out) { out[threadIdx.x] = blockIdx.x; }");
  await current(page);
  await showTab(page, "Bugs");
  await sees(page, FINDINGS, "are in different blocks");
});

test("a shader asks for its hole, takes members from the form, and is exported as a page that runs", async () => {
  const page = await open("view=code");
  await rewrite(editor(page, "OpenCL C"), SHADER);
  await sees(page, PROBLEMS, "“size” is a hole");
  await find(page, ["textbox", "Value of size"]).pressSequentially("16");
  await find(page, ["textbox", "dispatchWorkgroups"]).fill("2");
  await sees(page, LAUNCH, "@workgroup_size(16)");
  await page.getByRole("button", { name: "Change settings" }).click();
  await find(page, ["textbox", "Value of settings.step"]).fill("-3");
  await current(page);
  const { buffers, engine, findings } = await reload(page);
  assert.deepEqual([engine, findings, buffers.out.length, buffers.out[31]], ["gpu", [], 32, -93]);

  const body = await exported(page, "Host page (HTML)");
  const address = new URL("exported.html", page.url()).href;
  await page.route(address, (route) => route.fulfill({ body, contentType: "text/html" }));
  await page.goto(address);
  await page.getByText(`out: ${buffers.out.join(" ")}`).waitFor();
  assert.equal(await page.locator("b").count(), 0);
});

test("an endless loop in a shader is stopped, and the device is kept", async () => {
  const page = await open();
  const source = translation("02-vector-add.wgsl");
  const endless = source.replace("c[id.x] =", "while a[id.x] >= 0 { c[id.x] += 1; } c[id.x] =");
  assert.equal((await run(page, { source: endless, groups: 1, engine: "gpu" })).errors[0].code, "OUT_OF_STEPS");
  assert.equal((await run(page, { source, groups: 1, engine: "gpu" })).buffers.c[63], 126);
});

test("a worker loads naga only for WGSL", async () => {
  const page = await open("view=code");
  const asked = [];
  page.context().on("request", (request) => request.url().includes("wgsl") && asked.push(request.url()));
  await reload(page);
  await click(page, "Gallery");
  await click(page, "Close");
  await run(page, { source: PROGRAM, groups: 1, local: 4 });
  assert.deepEqual(asked, []);
  await run(page, { source: translation("02-vector-add.wgsl"), groups: 1 });
  // Its two files, for the worker that runs the shader and for the one that tries other sizes.
  assert.equal(asked.length, 4);
});

test("naga is kept for use offline, where a shader gives its result", async () => {
  const page = await open("view=code", { serviceWorkers: "allow" });
  const kept = await page.evaluate(async () => {
    await window.ndrangeLabBoot.keptOffline();
    const requests = await (await caches.open((await caches.keys())[0])).keys();
    return requests.filter(({ url }) => url.includes("wgsl")).length;
  });
  assert.equal(kept, 2);
  await run(page, { source: translation("02-vector-add.wgsl"), groups: 1 });
  await page.context().setOffline(true);
  assert.equal((await reload(page)).buffers.c[63], 126);
});

test("the explorer spells one launch for each API, and judges it by that API's rules", async () => {
  const page = await open();
  const api = (label) => select(page, "API: OpenCL, CUDA or WebGPU", label);
  await api("kernel<<<grid, block>>>");
  await sees(page, SUMMARY, "1,024 threads ran as 4 blocks of 256");
  await api("dispatchWorkgroups(…");
  await sees(page, SUMMARY, "1,024 invocations ran as 4 workgroups of 256");
  await find(page, ["textbox", "size"]).fill("1");
  await find(page, ["textbox", "count"]).fill("70000");
  await sees(page, SUMMARY, "WebGPU refuses this launch");
  await api("clEnqueueNDRangeKernel(…");
  await sees(page, SUMMARY, "70,000 work-items ran as 70,000 groups of 1");
});

test("an exercise keeps an answer for each language, and scripts can grade one", async () => {
  const page = await open("exercise=guard&language=cuda");
  const answers = {};
  for (const [language, name] of [
    ["CUDA", "thread"],
    ["WGSL", "invocation"],
  ]) {
    await select(page, "Language", language);
    await sees(page, EXERCISE, `more ${name}s than that`);
    await click(page, "Check my answer");
    await sees(page, GRADE, "Not yet");
    const starter = await editor(page, language).innerText();
    answers[language] = starter.replace(/sum\[i\] = .*;/, "if (i < n) { $& }");
    await rewrite(editor(page, language), answers[language]);
    await click(page, "Check my answer");
    await sees(page, GRADE, "Solved");
  }
  await reload(page);
  await select(page, "Language", "CUDA");
  await editor(page, "CUDA").filter({ hasText: "if (i < n)" }).waitFor();

  const grade = (experiment) => page.evaluate((own) => ndrangeLab.grade(own), experiment);
  assert.deepEqual(await grade({ exercise: "guard", source: answers.WGSL }), {
    solved: true,
    reason: null,
    kind: null,
  });
  const wrong = await grade({ exercise: "guard", source: answers.CUDA.replace("i < n", "i <= n") });
  assert.deepEqual([wrong.solved, wrong.kind], [false, "out-of-bounds"]);
  assert.match((await grade({ exercise: "nothing" })).reason, /no exercise called “nothing”/);
});

test("the gallery shows a kernel in all three languages, and opens each", async () => {
  const page = await open("view=code");
  await click(page, "Gallery");
  await page.getByText("The same kernel in OpenCL C, CUDA and WGSL").click();
  await select(page, "Kernel to compare", "Tree reduction");
  await sees(page, ["region", "CUDA"], "__syncthreads()");
  await follow(page, "Open the WGSL");
  await editor(page, "WGSL").waitFor();
  assert.deepEqual((await current(page)).buffers.sums.slice(0, 4), [120, 376, 632, 888]);
});

test("a struct's buffer that has a picture and a member still shows the picture's length and layout", async () => {
  const page = await open();
  const source = `struct Q { x: f32, y: f32 }
    @group(0) @binding(0) var<storage, read_write> total: Q;
    @compute @workgroup_size(1) fn main() { total.x += total.y; }`;
  await run(page, { groups: 1, source, args: [{ file: "shapes 4x4", value: { y: 8 } }] });
  await sees(page, ["group", "Arguments"], "shapes 4x4 as Grey, 16 floats");
});
