// The visitor's own kernel, from the editor and from scripts.
import assert from "node:assert/strict";
import test from "node:test";
import { deflateRawSync } from "node:zlib";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { click, current, linkOf, run, sees, textOf } from "./support/page.js";

const open = useChromium(SOFTWARE_WEBGPU);
const kernel = (body) => `__kernel void k(__global int *out) {\nint i = get_global_id(0);\n${body}\n}`;

test("a typed fragment is wrapped, follows the launch, shows its mistakes, and survives a reload", async () => {
  const page = await open("global=6&local=3");
  await page.locator(".questions").getByRole("button", { name: "Run your own kernel" }).click();
  const editor = page.getByRole("textbox", { name: "OpenCL C source" });
  await editor.fill("int i = get_global_id(0);\nresult[i] = get_local_id(0)");
  await page.locator(".cm-lintRange-error").waitFor();
  assert.match(await textOf(page, ".remarks-list"), /Line 2: A “;” is missing/);
  await editor.press("Control+End");
  await editor.press(";");
  await page.getByText("they ran as").waitFor();
  assert.deepEqual((await current(page)).buffers, { result: [0, 1, 2, 0, 1, 2] });
  await page.fill("#global", "9");
  assert.equal((await current(page)).buffers.result.length, 9);
  assert.match(decodeURIComponent(await linkOf(page)), /args=\[\{"fill":0,"length":9\}\]/);
  await page.reload();
  await page.getByText("they ran as").waitFor();
  assert.match(await editor.textContent(), /get_local_id\(0\);/);
});

test("every kernel in the gallery runs cleanly, and the form changes its arguments", async () => {
  const page = await open("source=x");
  const gallery = page.getByLabel("Gallery");
  await gallery.waitFor();
  for (const label of (await gallery.locator("option").allTextContents()).slice(1)) {
    await gallery.selectOption({ label });
    const { status, findings } = await current(page);
    assert.deepEqual([status, findings], ["ran", []], label);
  }
  await gallery.selectOption({ label: "Guard" });
  await page.getByLabel("Value of factor").fill("0.5");
  await page.keyboard.press("Enter");
  assert.deepEqual((await current(page)).buffers.out.slice(249, 252), [124.5, 125, 0]);
  assert.match(await textOf(page, ".results"), /out 256 × float, 250 changed recorded/);
});

test("scripts get buffers, output, findings and three different refusals", async () => {
  const page = await open();
  const wide = await page.evaluate(async () => {
    const source = 'kernel void k(global long *v, long by) { v[0] += by; printf("<b>%ld</b>", v[0]); }';
    const { buffers, printed } = await ndrangeLab.run({
      global: 1,
      source,
      args: [{ data: [2n ** 60n] }, { value: "1" }],
    });
    return [buffers.v[0] === 2n ** 60n + 1n, printed];
  });
  assert.deepEqual(wide, [true, "<b>1152921504606846977</b>"]);
  await page.locator(".printed").waitFor();
  assert.equal(await page.locator(".printed b").count(), 0);

  const sourceZ = deflateRawSync(kernel("out[i] = N;")).toString("base64url");
  const stray = await run(page, { global: 4, sourceZ, options: "-D N=7", args: [{ length: 3 }] });
  assert.deepEqual([stray.status, stray.engine, stray.buffers.out], ["ran", "gpu", [7, 7, 7]]);
  assert.deepEqual(
    { ...stray.findings[0], message: "" },
    { kind: "out-of-bounds", line: 3, message: "", count: 1, items: [[3, 0, 0]], buffer: "out", index: 3 },
  );

  const refusal = async (experiment) => {
    const { status, errors } = await run(page, { global: 4, ...experiment });
    return [status, errors[0].code, errors[0].line];
  };
  assert.deepEqual(await refusal({ source: kernel("j = 1;") }), ["invalid", "CL_BUILD_PROGRAM_FAILURE", 3]);
  assert.deepEqual(await refusal({ source: kernel("image2d_t p;") }), ["unsupported", "UNSUPPORTED_SOURCE", 3]);
  assert.deepEqual(await refusal({ source: kernel("out[i] = " + "(".repeat(9999)) }), [
    "unsupported",
    "UNSUPPORTED_SOURCE",
    3,
  ]);
  assert.deepEqual(await refusal({ source: kernel("for (;;);") }), ["stopped", "OUT_OF_STEPS", 3]);
  assert.deepEqual(await refusal({ sourceZ: "!!" }), ["unreadable", "UNREADABLE", undefined]);

  const required = await run(page, { global: 8, source: `__attribute__((reqd_work_group_size(2,1,1))) ${kernel("")}` });
  assert.deepEqual(required.enqueues[0].local, [2, 1, 1]);
});

test("a long run can be cancelled, or overtaken by an edit", async () => {
  const page = await open();
  const long = {
    engine: "simulator",
    global: 2 ** 20,
    source: kernel("for (int k = 0; k < 100000; k++) out[i] += k;"),
  };
  const cancelled = run(page, long);
  await page.locator(".source").getByRole("button", { name: "Cancel" }).click();
  assert.equal((await cancelled).errors[0].code, "CANCELLED");
  const overtaken = run(page, long);
  await page.getByText("items done").waitFor();
  assert.deepEqual((await run(page, { global: 2, source: kernel("out[i] = 5;") })).buffers, { out: [5, 5] });
  assert.equal((await overtaken).status, "stopped");
});

test("a long run on the GPU can be cancelled too", async () => {
  const page = await open();
  const cancelled = run(page, {
    global: 2 ** 22,
    source: kernel("uint h = i; for (int k = 0; k < 20000; k++) h = h * h + k; out[i] = h;"),
  });
  await page.locator(".source").getByRole("button", { name: "Cancel" }).click();
  assert.equal((await cancelled).errors[0].code, "CANCELLED");
  assert.equal((await run(page, { global: 2, source: kernel("out[i] = 5;") })).engine, "gpu");
});

test("the WGSL stands beside the source, and a line on either side lights its counterpart", async () => {
  const page = await open();
  await run(page, { source: kernel("out[i] = 7;") });
  await click(page, "WGSL");
  await page.locator(".source .cm-line").nth(2).click();
  await page.locator(".wgsl .lit", { hasText: "write_int_out(i, 7, 0u);" }).waitFor();
  await page.locator(".wgsl .cm-line", { hasText: "let i = " }).click();
  await page.locator(".source .lit", { hasText: "int i = get_global_id(0);" }).waitFor();
  await click(page, "Close the editor");
  assert.deepEqual([(await current(page)).agreed, await page.locator(".source").isVisible()], [1024, false]);
});

test("under a refused launch the source still opens and compiles, and its results come back with the launch", async () => {
  const page = await open(
    `global=1000&local=256&sourceZ=${deflateRawSync(kernel("out[i] = j;")).toString("base64url")}`,
  );
  await sees(page, ".source .cm-content", "out[i] = j;");
  await sees(page, ".remarks-list", "“j” is not declared");
  await run(page, { global: 4, local: 2, source: kernel("out[i] = 3;") });
  await page.fill("#local", "3");
  await sees(page, ".remarks-list", "OpenCL refuses this.");
  await page.fill("#local", "2");
  assert.deepEqual((await current(page)).buffers, { out: [3, 3, 3, 3] });
});

test("an edit that is taken back at once leaves the first result", async () => {
  const page = await open();
  await run(page, { global: 2, source: kernel("out[i] = 3;") });
  await page.locator("#global").evaluate(async (field) => {
    for (const value of [3, 2]) {
      field.value = value;
      field.dispatchEvent(new Event("input", { bubbles: true }));
      await new Promise((later) => setTimeout(later, 5));
    }
  });
  await page.waitForTimeout(1000);
  assert.deepEqual((await current(page)).buffers, { out: [3, 3] });
});

test("guesses follow the launch after Back, and typed arguments outlast a new parameter and a rebuilt form", async () => {
  const page = await open();
  const source = (more) => `kernel void k(global int *out, int a, int b${more}) { out[get_global_id(0)] = a + b; }`;
  await run(page, { global: 2, source: source("") });
  await click(page, "2D");
  await page.goBack();
  await page.fill("#global", "3");
  assert.deepEqual((await current(page)).buffers.out, [2, 2, 2]);
  await page.getByLabel("Value of a").fill("5");
  await page.getByLabel("Value of b").fill("2");
  await current(page);
  await page.keyboard.type("0\n");
  assert.deepEqual((await current(page)).buffers.out, [25, 25, 25]);
  await page.getByRole("textbox", { name: "OpenCL C source" }).fill(source(", int c"));
  await page.getByLabel("Value of c").waitFor();
  assert.deepEqual((await current(page)).buffers.out, [25, 25, 25]);
  await run(page, { global: 1, source: source(""), kernel: "gone" });
  await click(page, "Run the first kernel");
  assert.equal((await current(page)).status, "ran");
});

test("numbers are shown with all the digits that they need", async () => {
  const page = await open();
  const source =
    "kernel void k(global int *whole, global float *real) { *whole = 704982704; real[0] = 12698512; real[1] = 0.1f; }";
  await run(page, { global: 1, source, args: [{ length: 1 }, { length: 2 }] });
  assert.match(await textOf(page, ".buffer figcaption"), /all 704982704.*0\.1 \(light\) to 12698512 \(dark\)/);
});

test("nothing of the last run passes for the present one's", async () => {
  const page = await open();
  const source = "kernel void k(global int *out, int a, int b) { *out = a + b; }";
  const args = [null, { value: 5 }, { value: 2 }];
  await run(page, { global: 1, source, args });
  const editor = page.getByRole("textbox", { name: "OpenCL C source" });
  await editor.fill(`${source}}`);
  await sees(page, ".remarks-list", "OpenCL refuses this.");
  await page.getByLabel("Value of a").fill("6");
  await page.keyboard.press("Enter");
  await editor.fill(source);
  assert.deepEqual((await current(page)).buffers, { out: [8] });

  const long = run(page, {
    engine: "simulator",
    global: 2 ** 20,
    source: kernel("for (int k = 0; k < 100000; k++) out[i] += k;"),
  });
  await page.getByText("items done").waitFor();
  assert.equal(await page.getByText("no bugs found").isVisible(), false);
  await page.locator(".source").getByRole("button", { name: "Cancel" }).click();
  await long;
  assert.equal(await page.getByLabel("Value of a").isVisible(), false);

  await run(page, { source: "out[0] = get_locl_id(0);" });
  await sees(page, ".remarks-list", "so they were read as");
});
