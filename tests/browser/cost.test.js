// What a kernel costs, as a student finds it out. No test here depends on how long anything takes.
import assert from "node:assert/strict";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import {
  click,
  current,
  find,
  reload,
  rewrite,
  run,
  sees,
  select,
  sharedLink,
  showTab,
  textOf,
  withoutGpu,
} from "./support/page.js";
import { ANSWER, GLOBAL, LEGEND, LOCAL, MAIN, SCHEDULE, SOURCE } from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);
const VERDICT = ["status", "Verdict"];
const TIMES = ["status", "Times"];
const OUTPUTS = ["status", "Outputs"];
const FIGURES = ["region", "Figures"];
const OCCUPANCY = ["group", "Occupancy"];
const IDS = "int x = get_global_id(0), y = get_global_id(1);\n";
const TRANSPOSE = { global: "64x64", local: "16x16", source: `${IDS}out[x * 64 + y] = in[y * 64 + x];` };

test("a script gets the counts for the launch and for each line, with or without a GPU", async () => {
  for (const prepare of [undefined, withoutGpu]) {
    const page = await open("", { prepare });
    const { totals, lines, sampled } = (await run(page, { ...TRANSPOSE, profile: true })).profile;
    assert.deepEqual(
      [totals.globalLoadRequests, totals.globalLoadSectors, totals.globalStoreSectors, sampled],
      [128, 512, 2048, false],
    );
    assert.deepEqual(lines.map((line) => [line.line, line.globalStoreSectors]).slice(0, 2), [
      [1, 0],
      [2, 2048],
    ]);
    assert.equal((await run(page, TRANSPOSE)).profile, undefined);
    assert.equal((await run(page, { ...TRANSPOSE, profile: true, sectorBytes: 7 })).profile, null);
    await sees(page, MAIN, "sectorBytes is a power of two from 4 to 128, not “7”");
  }
});

test("verdicts stand beside their lines, and each can be drawn", async () => {
  const page = await open();
  const source =
    "int i = get_global_id(0);\nif (i % 4)\nout[i] = in[8 * i];\nelse out[i] = 0;\nout[i]++;\nout[i] = in[2 * i];";
  await run(page, { global: 64, local: 64, source });
  await showTab(page, "Cost");
  await sees(page, VERDICT, "On line 2, the lanes of a subgroup disagree in 2 of 2 tests");
  await find(page, SOURCE).getByText("reads in: strided by 2").click();
  await sees(page, VERDICT, /On line 6, a request of 32 lanes touches 8 sectors, so 2 bytes move.*swap the axes/);
  await select(page, "Verdict to draw", "Line 5, writes out: coalesced");
  await sees(page, VERDICT, "touches 4 sectors");
  await click(page, "The model");
  await page.getByLabel("Bytes in a sector").last().fill("128");
  await sees(page, VERDICT, "touches 1 sector.");
  await click(page, "Each item's work");
  await sees(page, LEGEND, /Instructions 0 to \d+/);
  await showTab(page, "Output");
  await find(page, SOURCE).getByText("coalesced").first().waitFor({ state: "detached" });
});

test("a large launch is sampled, says so, and can be counted whole", async () => {
  const page = await open();
  const source = "float v = 0; for (int k = 0; k < 300; k++) v += k; out[get_global_id(0)] = v;";
  assert.equal(
    (await run(page, { global: 65_536, local: 64, source, profile: true, check: "never" })).profile.sampled,
    true,
  );
  await sees(page, MAIN, /Only \d+ of 1,024 groups were counted/);
  await click(page, "Count them all");
  assert.equal((await current(page)).profile.sampled, false);
});

test("a baseline is compared in counts, output and time, and travels in the link", async () => {
  const page = await open();
  await run(page, TRANSPOSE);
  await showTab(page, "Cost");
  await click(page, "Make this the baseline");
  await rewrite(find(page, SOURCE), `${IDS}out[y * 64 + x] = in[y * 64 + x];`);
  await sees(page, OUTPUTS, "The outputs differ: out[1] is 1, and in the baseline 64");
  await sees(page, FIGURES, /for each byte used\s*2\.5\s*1/);
  await rewrite(find(page, SOURCE), `${IDS}out[y * 64 + x] = in[x * 64 + y];`);
  await sees(page, OUTPUTS, "The output is the same");
  await click(page, "Time it");
  await sees(page, TIMES, /the baseline.*this kernel.*a plain copy.*GB\/s.*software adapter.*recorded/);
  await click(page, "How it was timed");
  await sees(page, TIMES, "bounds checks were left out");

  await sees(await open(await sharedLink(page)), OUTPUTS, "The output is the same");
  await find(page, GLOBAL).fill("32x32");
  await sees(page, TIMES, "has changed since it was timed");
  await reload(page);
  await click(page, "The baseline");
  await click(page, "Drop the baseline");
  await find(page, OUTPUTS).waitFor({ state: "detached" });
});

test("a launch that is too small to time is offered a larger size", async () => {
  const page = await open();
  await run(page, { global: 1, source: "out[get_global_id(0)] = 1;", profile: true });
  await click(page, "Time it");
  await click(page, "Time it at 4,194,304");
  // Only the count leaves the page, since the buffer is large.
  assert.equal(await page.evaluate(async () => (await ndrangeLab.current()).itemCount), 4_194_304);
});

test("a sweep marks what it leaves out, and sets a size with a click", async () => {
  const page = await open();
  await run(page, { global: 96, local: 16, source: "out[get_global_id(0)] = get_local_size(0) < 8;", profile: true });
  await click(page, "Try every local size");
  await sees(page, TIMES, /is fastest.*96, the NULL model's pick, takes/);
  await click(page, "64: not timed");
  await sees(page, TIMES, /64 was left out.*96/);
  await click(page, "4: not timed");
  await sees(page, TIMES, "4 was left out. It changes the output");
  await click(page, /^48: /);
  await click(page, "Use this size");
  assert.equal(await find(page, LOCAL).inputValue(), "48");
  assert.match(await textOf(page, TIMES), /is fastest/);
});

test("a script can time a kernel, and is told why not", async () => {
  const page = await open("global=8");
  const time = (on, experiment) => on.evaluate((experiment) => ndrangeLab.time(experiment), experiment);
  const { status, medianNs, spreadNs, clock, speed } = await time(page, TRANSPOSE);
  assert.deepEqual([status, typeof spreadNs, clock], ["ran", "number", "timestamps"]);
  assert.ok(medianNs > 0 && spreadNs >= 0);
  assert.match(speed, /^(steady|slowed|unsteady)$/);
  assert.equal((await current(page)).itemCount, 8);
  for (const [experiment, status, code] of [
    [{ ...TRANSPOSE, local: "7x7" }, "invalid", "CL_INVALID_WORK_GROUP_SIZE"],
    [{ source: "goto end; end: out[0] = 1;" }, "unsupported", "BEYOND_WGSL"],
    [{ ...TRANSPOSE, baseline: "?" }, "unreadable", "UNREADABLE"],
    [7, "unreadable", "UNREADABLE"],
  ]) {
    const refused = await time(page, experiment);
    assert.deepEqual([refused.status, refused.errors[0].code, refused.medianNs], [status, code, null]);
  }
  assert.equal((await time(await open("", { prepare: withoutGpu }), TRANSPOSE)).errors[0].code, "NO_GPU");
});

test("a unit holds as many groups as fit, and the model names the limit", async () => {
  const page = await open("global=65536&local=128");
  await showTab(page, "On compute units");
  await select(page, "What a unit holds", "As many groups as fit on the GTX 1650 Ti");
  await sees(page, SCHEDULE, "With 8 groups to each of 16 units (as on the GTX 1650 Ti), 512 groups take 4 waves");
  await page.getByLabel("Registers for each item").last().fill("128");
  await sees(page, OCCUPANCY, "holds 4 groups, which is 50% occupancy. It runs out of registers first");
  await page.getByLabel("Bytes of local memory for each group").last().fill("1M");
  await sees(page, OCCUPANCY, "does not fit");
  await page.getByLabel("Registers for each item").last().fill("many");
  await sees(page, SCHEDULE, "many");

  await run(page, {
    local: 64,
    source: "__local int own[10000]; own[get_local_id(0)] = 1;",
    profile: true,
    card: "h100",
  });
  await sees(page, OCCUPANCY, /holds 5 groups.*local memory/);
});

test("a lesson counts, takes a change, and on a software adapter shows a stored time", async () => {
  const page = await open("lesson=bank-conflicts&step=column");
  assert.doesNotMatch(await textOf(page, MAIN), /32-way/);
  await click(page, "32");
  await sees(page, ANSWER, "Right: 32");
  await find(page, SOURCE).getByText("reads tile: 32-way").waitFor();
  await find(page, SOURCE).focus();
  const keys = ["Control+Home", "ArrowDown", "End", "ArrowLeft", "ArrowLeft", "Backspace", "3"];
  for (const key of keys) await page.keyboard.press(key);
  await sees(page, ANSWER, "Done. No bank is asked for two different words");

  const timed = await open("lesson=bank-conflicts&step=time-it");
  await click(timed, "This kernel");
  await sees(timed, ANSWER, /Right: This kernel.*stored run/);
  await sees(timed, TIMES, /A stored run, not your GPU: .*H100.*as fast as the baseline/);
});

test("an exercise with right numbers fails its budget", async () => {
  const page = await open("exercise=spread-the-banks");
  await click(page, "Check my answer");
  await sees(
    page,
    MAIN,
    "The numbers are right, but reads of local memory take extra turns: 240, where the budget is 0",
  );
});

test("a verdict stands only in the file that its line is in", async () => {
  const page = await open();
  const files = { "u.h": "int get(global const int *a, int i) { return a[i * 16]; }" };
  const source =
    '#include "u.h"\nkernel void k(global int *a, global int *o) {\no[get_global_id(0)] = get(a, get_global_id(0));\n}';
  await run(page, { global: 64, local: 32, source, files });
  await showTab(page, "Cost");
  await sees(page, VERDICT, "On line 1 of u.h");
  await sees(page, SOURCE, "writes o: coalesced");
  assert.doesNotMatch(await textOf(page, SOURCE), /reads a/);
  await click(page, "u.h");
  await sees(page, ["textbox", "u.h"], "reads a: strided by 16");
  assert.doesNotMatch(await textOf(page, ["textbox", "u.h"]), /writes o/);
});
