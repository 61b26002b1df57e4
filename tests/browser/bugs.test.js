// Findings, who touched what, stepping and exercises, as a student meets them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import {
  choose,
  click,
  current,
  find,
  follow,
  linkOf,
  rewrite,
  run,
  sees,
  select,
  selectedIds,
  showTab,
  textOf,
  visit,
} from "./support/page.js";
import {
  BUGS_FOUND,
  COMPARISON,
  EXERCISE,
  FINDINGS,
  GRADE,
  HOW_IT_RAN,
  LEGEND,
  MAIN,
  NOTICES,
  SOURCE,
  STEP,
  TOUCHES,
} from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);
const gallery = (file) => readFileSync(new URL(`../../content/gallery/${file}.cl`, import.meta.url), "utf8");

// Pixels of the grid in the colour that marks items.
function markedPixels() {
  const canvas = document.querySelector("[role=application][aria-label=Work-items]");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return new Uint32Array(data.buffer).filter((pixel) => pixel === 0xff3c1cbd).length;
}

test("from a racy kernel to the marked items, to the fix, to a clean run", async () => {
  const source = (middle) =>
    `__kernel void k(__global int *out, __local int *s) {\nint own = get_local_id(0);\ns[own] = own;\n${middle}\nout[get_global_id(0)] = s[own / 2];\n}`;
  const page = await open();
  const racy = await run(page, { global: 16, local: 8, source: source("") });
  assert.deepEqual(
    [racy.engine, racy.findings.map(({ kind, line, buffer }) => [kind, line, buffer])],
    ["gpu", [["race", 5, "s"]]],
  );
  await sees(page, BUGS_FOUND, "found 1 bug. Race, on line 5");
  assert.equal(await page.getByRole("tab", { name: "Bugs 1" }).count(), 1);
  assert.match(await find(page, SOURCE).locator("[data-label=Race]").textContent(), /s\[own \/ 2\]/);
  await click(page, "Explain it");
  await sees(
    page,
    FINDINGS,
    /Race, line 5\. Item 0 writes s\[0\] on line 3, and item 1 reads it on line 5.*Put barrier\(CLK_LOCAL_MEM_FENCE\)/,
  );
  await page.waitForFunction(markedPixels);
  await sees(page, LEGEND, "16 marked items");
  await click(page, /^Show items 0/);
  await showTab(page, "Output");
  await sees(page, TOUCHES, "Item 0 of group 0 writes");
  await showTab(page, "Work-items");
  assert.equal((await selectedIds(page))[0], "0");
  await rewrite(find(page, SOURCE), source("barrier(CLK_LOCAL_MEM_FENCE);"));
  await sees(page, HOW_IT_RAN, "no bugs found");
  assert.deepEqual((await current(page)).findings, []);
  assert.equal(await page.evaluate(markedPixels), 0);
});

test("a large launch says that only a sample was checked, and is all checked on request", async () => {
  const page = await open();
  const racingAt = (first) => ({
    global: 2 ** 17,
    local: 64,
    source: `int i = get_global_id(0); out[i == ${first} ? i + 1 : i] = 1;`,
  });
  assert.equal((await run(page, racingAt(2 ** 17 - 2))).findings[0].kind, "same-value-race");
  const large = await run(page, racingAt(200));
  assert.deepEqual([large.engine, large.checked, large.findings], ["gpu", false, null]);
  await sees(page, HOW_IT_RAN, "Of its 2,048 groups, 64 were checked for bugs, the first and the last among them.");
  await click(page, "Check it");
  assert.equal((await current(page)).findings[0].kind, "same-value-race");
});

test("an item shows its elements, an element its items, and a buffer what was never or often written", async () => {
  const page = await open();
  await run(page, { global: 8, item: 5, source: "int i = get_global_id(0);\natomic_add(&out[i / 2], in[i]);" });
  await sees(page, TOUCHES, /Item 5 of group 0 reads.*in\[5\]; atomically updates.*out\[2\]/);
  await choose(page, "Writes");
  await sees(page, ["note", "How often elements were written"], /4 never.*4 more often/);
  await choose(page, "After");
  await click(page, "out[2]");
  await sees(page, TOUCHES, "out[2], which ends as 9, is updated atomically on line 2 by items 4, 5.");
  await click(page, "Show the groups");
  await page.waitForFunction(markedPixels);
  await showTab(page, "Output");
  await find(page, ["application", "out, after"]).press("ArrowRight");
  await sees(page, TOUCHES, /items 6, 7\..*Item 7 of group 0 reads in\[7\]/);
  await select(page, "Buffer", "in");
  const input = find(page, ["application", "in, after"]);
  const { width, height } = await input.boundingBox();
  await input.click({ position: { x: width / 2 + 4, y: height / 2 } });
  await sees(page, TOUCHES, "in[4], which ends as 4, is read on line 2 by item 4.");
});

test("an item that touches an element twice is marked and counted once", async () => {
  const page = await open();
  await run(page, { global: 8, item: 5, source: "out[get_global_id(0)]++;" });
  await page.getByRole("button", { name: "out[5]" }).first().click();
  await showTab(page, "Work-items");
  await sees(page, LEGEND, "1 marked item modelled");
});

test("strays that the GPU caught are marked as recorded, and a missing item is announced beside a kernel", async () => {
  const page = await open();
  const experiment = {
    global: 4,
    item: 9,
    source: "out[get_global_id(0) + 9] = 1;",
    args: [{ length: 4 }],
    engine: "gpu",
  };
  await run(page, { ...experiment, check: "never" });
  await showTab(page, "Work-items");
  await sees(page, LEGEND, /marked items? recorded/);
  await page.getByText("in place of item 9").waitFor();
  await run(page, experiment);
  await showTab(page, "Output");
  await sees(page, TOUCHES, "nothing within a buffer");
});

test("the stepper goes by line and by barrier, forwards and back", async () => {
  const page = await open();
  await run(page, { global: 8, local: 4, item: 5, source: gallery("06-reduction") });
  await showTab(page, "Step");
  const view = async (row) => [
    (await textOf(page, ["group", "Variables"])).trim(),
    String(
      await find(page, ["list", `scratch, ${row}`])
        .getByRole("listitem")
        .allTextContents(),
    ),
  ];
  await choose(page, "Line by line");
  await sees(page, STEP, "about to run line 4");
  await click(page, "Next step");
  assert.deepEqual(await view("at first"), ["n = 8 i = 5 own = 1", "4,?,?,?"]);
  assert.match(await find(page, SOURCE).locator(".lit").textContent(), /scratch\[own\] = i < n/);
  await choose(page, "Barrier to barrier");
  await click(page, "Next step");
  await sees(page, STEP, "Item 5 reads scratch[1] and scratch[3], and writes scratch[1].");
  assert.deepEqual(await view("stride = 2"), ["n = 8 i = 5 own = 1 stride = 2", "10,12,6,7"]);
  await click(page, "Previous step");
  assert.deepEqual(await view("at first"), ["n = 8 i = 5 own = 1", "4,5,6,7"]);
  await choose(page, "Line by line");
  await click(page, "Previous step");
  await sees(page, STEP, "about to run line 7");
});

test("a grade that arrives before the edit's own run keeps its wrong element", async () => {
  const page = await open("exercise=from-the-parts");
  await sees(page, COMPARISON, "not as expected");
  await page.evaluate(() => {
    const { mapAsync } = GPUBuffer.prototype;
    const released = new Promise((release) => (window.release = release));
    GPUBuffer.prototype.mapAsync = function (...range) {
      return released.then(() => mapAsync.apply(this, range));
    };
  });
  await rewrite(find(page, SOURCE), "kernel void renamed(global int *out) { out[get_global_id(0)] = 0; }");
  await click(page, "Check my answer");
  await sees(page, GRADE, "Not yet");
  await page.evaluate(() => window.release());
  await sees(page, TOUCHES, /out\[1\].* is written on line 1 by item 1/);
});

test("an exercise opens the launch that fails, gives hints one at a time, and keeps the work", async () => {
  const page = await open();
  await follow(page, "Learn");
  await follow(page, /^From a loop to a kernel/);
  await follow(page, /Exercise: Write your ID/);
  await sees(page, EXERCISE, "writes its global ID");
  await sees(page, SOURCE, "Your code goes here");
  await sees(page, COMPARISON, "has not changed “out” yet");
  assert.doesNotMatch(await textOf(page, MAIN), /no bugs/);
  await visit(page, "exercise=from-the-parts");
  await sees(page, EXERCISE, "Work out the global ID");
  await find(page, SOURCE).press("Control+z");
  assert.match(await find(page, SOURCE).textContent(), /from_the_parts/);
  const answer = (size) =>
    `kernel void k(global int *out) { out[get_global_id(0)] = get_group_id(0) * ${size} + get_local_id(0); }`;
  await rewrite(find(page, SOURCE), answer(4));
  await click(page, "Check my answer");
  await sees(page, GRADE, "Not yet, with 21 in groups of 7. out[7] is 4, and should be 7.");
  await sees(page, TOUCHES, /out\[7\].* is written on line 1 by item 7/);
  assert.match(await linkOf(page), /^exercise=from-the-parts&language=opencl&global=21&local=7/);
  await click(page, "Hint");
  assert.equal(await page.getByText(/^Hint \d of/).count(), 1);
  await rewrite(find(page, SOURCE), answer("get_local_size(0)"));
  await click(page, "Check my answer");
  await sees(page, GRADE, "Solved.");
  await sees(page, GRADE, "modelled");

  await page.goto(page.url().replace(/#.*/, "#exercise=from-the-parts"));
  await page.reload();
  await sees(page, SOURCE, "get_local_size(0) + get_local_id(0); }");
  assert.equal(await page.getByText(/^Hint \d of/).count(), 1);
  await follow(page, "Learn");
  await sees(page, ["link", /^Work-items and groups/], "1 of 4");
});

test("exercises work with storage that is blocked, full or damaged, and overwrite nothing", async () => {
  const blocked = () => Object.defineProperty(window, "localStorage", { get: () => JSON.parse("blocked") });
  const full = () => (Storage.prototype.setItem = () => JSON.parse("full"));
  const later = () => localStorage.setItem("ndrange-lab.work", '{"version":2,"work":{}}');
  for (const prepare of [blocked, full, later]) {
    const page = await open("exercise=own-id", { prepare });
    await sees(page, SOURCE, "Your code goes here");
    await rewrite(find(page, SOURCE), "kernel void k(global int *out) { out[get_global_id(0)] = get_global_id(0); }");
    await click(page, "Check my answer");
    await sees(page, GRADE, "Solved");
    await sees(page, NOTICES, "not saving your work");
    if (prepare === later)
      assert.equal(await page.evaluate(() => localStorage.getItem("ndrange-lab.work")), '{"version":2,"work":{}}');
  }
});
