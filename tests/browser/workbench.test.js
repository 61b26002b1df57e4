// The visitor's own kernel, from the editor and from scripts.
import assert from "node:assert/strict";
import test from "node:test";
import { deflateRawSync } from "node:zlib";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import {
  click,
  current,
  find,
  follow,
  fromGallery,
  linkOf,
  rewrite,
  run,
  sees,
  select,
  showTab,
  textOf,
} from "./support/page.js";
import { DIALOG, FACTS, GLOBAL, HOW_IT_RAN, LOCAL, MAIN, SOURCE } from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);
const kernel = (body) => `__kernel void k(__global int *out) {\nint i = get_global_id(0);\n${body}\n}`;

test("a typed fragment is wrapped, follows the launch, shows its mistakes, and survives a reload", async () => {
  const page = await open("global=6&local=3");
  await showTab(page, "As code");
  await click(page, "Write a kernel for this launch");
  const editor = find(page, SOURCE);
  await rewrite(editor, "int i = get_global_id(0);\nresult[i] = get_local_id(0)");
  await editor.locator("[data-label=Error] .cm-lintRange-error").waitFor();
  assert.match(await textOf(page, MAIN), /Line 2: A “;” is missing/);
  await editor.press("Control+End");
  await editor.press(";");
  await page.getByText("they ran as").waitFor();
  assert.deepEqual((await current(page)).buffers, { result: [0, 1, 2, 0, 1, 2] });
  await find(page, GLOBAL).fill("9");
  assert.equal((await current(page)).buffers.result.length, 9);
  assert.match(decodeURIComponent(await linkOf(page)), /args=\[\{"fill":0,"length":9\}\]/);
  await page.reload();
  await page.getByText("they ran as").waitFor();
  assert.match(await editor.textContent(), /get_local_id\(0\);/);
});

test("every kernel in the gallery runs cleanly, and the form changes its arguments", async () => {
  const page = await open("source=x");
  await click(page, "Gallery");
  const exhibits = find(page, DIALOG).getByRole("link");
  const labels = await exhibits.evaluateAll((links) => links.map((link) => link.querySelector("b").textContent));
  assert.equal(labels.length, 20);
  assert.equal(await page.locator("dialog a canvas").count(), labels.length);
  await page.waitForFunction(() =>
    [...document.querySelectorAll("dialog a canvas")].every(
      (canvas) =>
        new Set(new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer))
          .size > 2,
    ),
  );
  await click(page, "Close");
  for (const label of labels) {
    await fromGallery(page, label);
    const { status, findings } = await current(page);
    assert.deepEqual([status, findings ?? []], ["ran", []], label);
    assert.match(await textOf(page, HOW_IT_RAN), /no bugs found|Only the first \d+ rounds were checked/, label);
    assert.doesNotMatch(await textOf(page, HOW_IT_RAN), /another value/, label);
    assert.equal(await find(page, MAIN).evaluate((main) => main.scrollHeight - main.clientHeight), 0, label);
  }
  await fromGallery(page, "Guard");
  await page.getByLabel("Value of factor").fill("0.5");
  await page.keyboard.press("Enter");
  assert.deepEqual((await current(page)).buffers.out.slice(249), [124.5, 125]);
  assert.match(
    await textOf(page, MAIN),
    /251 floats, from 0 to 125, with a sum of 15687.5\. The kernel changed 250 of them.*recorded/,
  );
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
  await sees(page, ["region", "Printed"], "<b>1152921504606846977</b>");

  const sourceZ = deflateRawSync(kernel("out[i] = N;")).toString("base64url");
  const stray = await run(page, { global: 4, sourceZ, options: "-D N=7", args: [{ length: 3 }] });
  assert.deepEqual([stray.status, stray.engine, stray.buffers.out], ["ran", "gpu", [7, 7, 7]]);
  assert.deepEqual(
    { ...stray.findings[0], message: "" },
    {
      kind: "out-of-bounds",
      line: 3,
      message: "",
      count: 1,
      items: [[3, 0, 0]],
      buffer: "out",
      index: 3,
      onGuess: false,
    },
  );

  const refusal = async (experiment) => {
    const { status, errors } = await run(page, { global: 4, ...experiment });
    return [status, errors[0].code, errors[0].line];
  };
  assert.deepEqual(await refusal({ source: kernel("j = 1;") }), ["invalid", "CL_BUILD_PROGRAM_FAILURE", 3]);
  assert.deepEqual(await refusal({ source: kernel("image3d_t p;") }), ["unsupported", "UNSUPPORTED_SOURCE", 3]);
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
  await click(page, "Cancel");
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
  await click(page, "Cancel");
  assert.equal((await cancelled).errors[0].code, "CANCELLED");
  assert.equal((await run(page, { global: 2, source: kernel("out[i] = 5;") })).engine, "gpu");
});

test("the WGSL stands beside the source, and a line on either side lights its counterpart", async () => {
  const page = await open();
  await run(page, { source: kernel("out[i] = 7;") });
  await showTab(page, "WGSL");
  const source = find(page, SOURCE);
  const wgsl = find(page, ["textbox", "Generated WGSL"]);
  await source.getByText("out[i] =").click();
  await wgsl.locator(".lit", { hasText: "write_int_out(i, 7, 0u);" }).waitFor();
  await wgsl.locator(".cm-line", { hasText: "let i = " }).click();
  await source.locator(".lit", { hasText: "int i = get_global_id(0);" }).waitFor();
  await follow(page, "Explore");
  assert.deepEqual([(await current(page)).agreed, await source.isVisible()], [1024, false]);
});

test("under a refused launch the source still opens and compiles, and its results come back with the launch", async () => {
  const page = await open(
    `global=1000&local=256&sourceZ=${deflateRawSync(kernel("out[i] = j;")).toString("base64url")}`,
  );
  await sees(page, SOURCE, "out[i] = j;");
  await sees(page, MAIN, "“j” is not declared");
  await run(page, { global: 4, local: 2, source: kernel("out[i] = 3;") });
  await find(page, LOCAL).fill("3");
  await sees(page, MAIN, "OpenCL refuses this.");
  await find(page, LOCAL).fill("2");
  assert.deepEqual((await current(page)).buffers, { out: [3, 3, 3, 3] });
});

test("an edit that is taken back at once leaves the first result", async () => {
  const page = await open();
  await run(page, { global: 2, source: kernel("out[i] = 3;") });
  await find(page, GLOBAL).evaluate(async (field) => {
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
  await follow(page, "Explore");
  await page.goBack();
  await find(page, GLOBAL).fill("3");
  assert.deepEqual((await current(page)).buffers.out, [2, 2, 2]);
  await page.getByLabel("Value of a").fill("5");
  await page.getByLabel("Value of b").fill("2");
  await current(page);
  await page.keyboard.type("0\n");
  assert.deepEqual((await current(page)).buffers.out, [25, 25, 25]);
  await rewrite(find(page, SOURCE), source(", int c"));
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
  await sees(page, FACTS, "from 0.1 to 12698512,");
  await select(page, "Shown as", "Numbers");
  await sees(page, ["region", "Numbers"], /12698512.*0\.1/);
  await select(page, "Buffer", "whole");
  await sees(page, FACTS, "which is 704982704");
});

test("nothing of the last run passes for the present one's", async () => {
  const page = await open();
  const source = "kernel void k(global int *out, int a, int b) { *out = a + b; }";
  const args = [null, { value: 5 }, { value: 2 }];
  await run(page, { global: 1, source, args });
  const editor = find(page, SOURCE);
  await rewrite(editor, `${source}}`);
  await sees(page, MAIN, "OpenCL refuses this.");
  await page.getByLabel("Value of a").fill("6");
  await page.keyboard.press("Enter");
  await rewrite(editor, source);
  assert.deepEqual((await current(page)).buffers, { out: [8] });

  const long = run(page, {
    engine: "simulator",
    global: 2 ** 20,
    source: kernel("for (int k = 0; k < 100000; k++) out[i] += k;"),
  });
  await page.getByText("items done").waitFor();
  assert.equal(await page.getByText("no bugs found").isVisible(), false);
  await click(page, "Cancel");
  await long;
  assert.equal(await page.getByLabel("Value of a").isVisible(), false);

  await run(page, { source: "out[0] = get_locl_id(0);" });
  await sees(page, MAIN, "so they were read as");
});

test("the editor colours its code, completes a built-in, and has a line of help for it", async () => {
  const page = await open("view=code&global=4");
  await find(page, SOURCE).pressSequentially("int i = get_gr");
  await page.getByRole("option", { name: /^get_group_id/ }).click();
  await page.keyboard.type("(0");
  await sees(page, ["note", "Help"], "get_group_id(axis) Which group");
  const colourOf = (word) =>
    find(page, SOURCE)
      .getByText(word, { exact: true })
      .evaluate((span) => getComputedStyle(span).color);
  assert.equal(new Set([await colourOf("int"), await colourOf("get_group_id"), await colourOf("0")]).size, 3);
});
