// A student's own code, as it is first pasted.
import assert from "node:assert/strict";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { click, current, find, paste, rewrite, run, sees, select, sourceOf, textOf } from "./support/page.js";
import { FACTS, GLOBAL, HOW_IT_RAN, MAIN, READINGS, SOURCE } from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);
const NOTES = ["status", "Notes"];
const ROWS = "out[get_global_id(1) * width + get_global_id(0)] = 7;";

test("a pasted kernel gets a launch that suits it, until the visitor or a script chooses one", async () => {
  const page = await open("view=code&global=1024");
  await rewrite(find(page, SOURCE), ROWS);
  await sees(page, FACTS, "64 × 64 ints, all 7");
  await rewrite(find(page, SOURCE), "out[get_global_id(0)] = 8;");
  await sees(page, FACTS, "1,024 ints, all 8");

  await find(page, GLOBAL).fill("512");
  await rewrite(find(page, SOURCE), ROWS);
  await sees(page, NOTES, "reads an ID along y, but this launch has 1 dimension");
  assert.doesNotMatch(await textOf(page, HOW_IT_RAN), /no bugs/);
  await click(page, "Run it on 64 × 64");
  await sees(page, HOW_IT_RAN, "no bugs found");

  const { enqueues, notes } = await run(page, { source: ROWS });
  assert.deepEqual([enqueues[0].global, notes[0].code, notes[0].line], [[1024, 1, 1], "UNUSED_AXIS", 1]);
});

test("a near miss asks about the guess, with a button to change it", async () => {
  const page = await open("view=code&global=8");
  await rewrite(find(page, SOURCE), "int i = get_global_id(0);\nout[i] = in[i + 1];");
  await sees(page, MAIN, "Does “in” have 9 elements? Its length of 8 is a guess.");
  await click(page, "Explain it");
  await click(page, "Give “in” 9");
  await sees(page, HOW_IT_RAN, "no bugs found");
  await sees(page, ["group", "Arguments"], /out.*guessed.*in.*9 ints.*typed/);
});

test("Open asks for what a text leaves open, and the editor runs a host file and keeps all of it", async () => {
  const host = (size) => `const char *s = "kernel void k(global int *out) { out[get_global_id(0)] = 3; }";
size_t g = ${size} * 2;\nclEnqueueNDRangeKernel(q, k, 1, NULL, &g, NULL, 0, NULL, NULL);`;
  const page = await open();
  await paste(page, host("width"));
  await sees(page, READINGS, "“width” has no value");
  await page.getByLabel("Value of width").pressSequentially("10", { delay: 150 });
  await sees(page, READINGS, "20");
  await click(page, "Set it up");
  await sees(page, FACTS, "20 ints, all 3");

  await rewrite(find(page, SOURCE), host("3"));
  await sees(page, FACTS, "6 ints, all 3");
  assert.equal(await sourceOf(page), host("3"));

  const [reading] = await page.evaluate((text) => ndrangeLab.read(text), host("(argc > 1 ? atoi(argv[1]) : 4)"));
  assert.deepEqual([reading.unresolved, reading.assumed, (await current(page)).itemCount], [[], ["g"], 6]);
  assert.equal((await run(page, reading.experiment)).buffers.out.length, 8);
  assert.deepEqual(await page.evaluate(() => ndrangeLab.read("Good morning")), []);
});

test("numbers are read as they are written, and two readings are asked about", async () => {
  const page = await open("view=code&global=2");
  await rewrite(
    find(page, SOURCE),
    "kernel void k(global float *in, global float *out) { out[get_global_id(0)] = in[get_global_id(0)]; }",
  );
  await click(page, /^Change in/);
  await page.getByLabel("Length of in").fill("-1");
  await sees(page, MAIN, "-1 is negative");
  await page.getByLabel("Length of in").fill("64*64");
  assert.equal((await current(page)).buffers.in.length, 4096);
  await select(page, "Contents of in", "All the same");
  await page.getByLabel("Fill of in").fill("0,5");
  assert.deepEqual((await current(page)).buffers.out, [0.5, 0.5]);
  await select(page, "Contents of in", "Typed data");
  await page.getByLabel("Data of in").fill("1,000; 2,500");
  await click(page, "Do you mean 1000, 2500?");
  assert.deepEqual((await current(page)).buffers.out, [1000, 2500]);
});

test("an endless loop is named while it runs, and can be left to run or stopped", async () => {
  const page = await open("view=code&global=4&engine=simulator");
  await rewrite(find(page, SOURCE), "int i = get_global_id(0);\nfor (int j = 0; j < 10; i++) out[j] += 1;");
  await sees(page, ["status", "Slow loop"], "line 2 is very long, and may be endless. Stop Keep going");
  await click(page, "Stop");
  await sees(page, MAIN, "cancelled");
});

test("any name works on the GPU, and loose maths gets a note at its line", async () => {
  const page = await open();
  const source = "kernel void k(global float *ptr) {\nptr[0] = length((float2)(ptr[1]));\n}";
  const { engine, notes } = await run(page, { global: 1, source, engine: "gpu" });
  assert.deepEqual([engine, notes.at(-1).code, notes.at(-1).line], ["gpu", "GPU_ACCURACY", 2]);
});

test("two mistakes are both named, and a doubtful line runs with a warning", async () => {
  const page = await open("view=code&global=4");
  await rewrite(find(page, SOURCE), "kernel void k(global int *out) {\nout[0] = 1\nout[1] = z;\n}");
  await sees(page, MAIN, /Line 2: A “;” is missing.*Line 3: “z” is not declared/s);
  await rewrite(find(page, SOURCE), "int i = get_global_id(0);\nif (i < 2); out[i] = 1;");
  await sees(page, NOTES, /Line 2.*whole body/);
});
