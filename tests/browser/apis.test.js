// Explore in each API's words, with the right limit marked, on a desktop and on a phone.
import assert from "node:assert/strict";
import test from "node:test";
import { EMPTY_EDITOR, SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import {
  choose,
  chooseApi,
  click,
  current,
  find,
  follow,
  run,
  sees,
  select,
  showTab,
  sourceOf,
  textOf,
  visit,
} from "./support/page.js";
import { ALL_LIMITS, GLOBAL, GRID, LIMITS, LOCAL, MAIN, SCHEDULE, SELECTION, SOURCE } from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);
const LISTING = ["region", "The launch as code"];

async function assertInView(locator, what) {
  const { y, height } = await locator.boundingBox();
  const main = await find(locator.page(), MAIN).boundingBox();
  assert.ok(y >= main.y - 1 && y + height <= main.y + main.height + 1, `${what} lies from ${y} to ${y + height}`);
}

test("the adapter's limits are its own, and only NULL's pick is marked as modelled", async () => {
  const page = await open();
  await sees(page, LIMITS, "As the adapter reports");
  assert.deepEqual(await find(page, LIMITS).locator(".gauge .modelled").allTextContents(), ["256", "256", "4"]);
  assert.equal(await find(page, LIMITS).locator(".toolbar .modelled").count(), 0);
  await find(page, LOCAL).click();
  await page.keyboard.type("64");
  assert.equal((await current(page)).enqueues[0].local[0], 64);
  assert.equal(await find(page, LIMITS).locator(".modelled").count(), 0);

  await follow(page, "All limits");
  await page.waitForFunction(() => document.activeElement.matches(".all-limits"));
  await assertInView(find(page, ALL_LIMITS).getByRole("row").nth(1), "The first limit");
});

test("the limit that CUDA or WebGPU refuses a launch by is marked, and a button mends it", async () => {
  const page = await open();
  for (const [link, gauges, fix] of [
    ["language=wgsl&groups=70000&local=2", ["Workgroups along x70,000 of 65,535"], "Use 35,000 workgroups of 4"],
    ["language=cuda&groups=1x70000&local=2", ["Blocks along y70,000 of 65,535"], "Use 1 × 35,000 blocks of 2 × 2"],
    ["language=cuda&groups=2&local=64x32", ["Threads in a block2,048 of 1,024"], "Use 4 × 1 blocks of 32 × 32"],
  ]) {
    assert.equal((await visit(page, link)).status, "invalid");
    assert.deepEqual(await find(page, LIMITS).locator(".gauge.wrong").allTextContents(), gauges);
    await click(page, fix);
    assert.equal((await current(page)).status, "ran");
  }
});

test("with CUDA chosen, Explore speaks CUDA", async () => {
  const page = await open("global=1000&local=256");
  await chooseApi(page, "cuda");
  await sees(page, ["status", "Selected thread"], /Selected thread.*blockIdx.x \* blockDim.x \+ threadIdx.x/s);
  for (const tab of ["Picture", "On compute units"]) {
    await showTab(page, tab);
    const words = await find(page, ["region", "Result"]).innerText();
    assert.doesNotMatch(words, /\b(work-item|item|group|subgroup)s?\b/i, tab);
  }
  await showTab(page, "As code");
  await sees(page, LISTING, "local_ids<<<dim3(4), dim3(256)>>>");
});

test("the WebGPU listing is a shader that gives the launch's local IDs", async () => {
  const page = await open("language=wgsl&global=5x3&local=4x2");
  await showTab(page, "As code");
  await sees(page, LISTING, "dispatchWorkgroups(2, 2)");
  const source = await textOf(page, LISTING);
  await choose(page, "CUDA");
  await sees(page, LISTING, "__global__");
  const { buffers, findings } = await run(page, { source, groups: [2, 2], args: [{ length: 15 }] });
  assert.deepEqual([buffers.result, findings], [[0, 1, 2, 3, 0, 4, 5, 6, 7, 4, 0, 1, 2, 3, 0], []]);
});

test("on a phone the picture, the three names and the sizes are in view together, and padding is named", async () => {
  const page = await open("", { viewport: { width: 390, height: 844 } });
  const names = find(page, SELECTION).getByRole("table");
  const photo = "global=1920x1080&local=16x16&fit=pad&item=5,1085";
  for (const link of ["global=1024", "global=1000&local=256&fit=pad&item=1010", "global=24x12&local=8x4", photo]) {
    await visit(page, link);
    for (const part of [find(page, GRID), names, find(page, GLOBAL)]) await assertInView(part, link);
    const { x, width } = await names.boundingBox();
    assert.ok(x + width <= 390, link);
    // A name that broke would take two lines.
    const lines = await names.getByText("local_invocation_id").evaluate((cell) => {
      const range = new Range();
      range.selectNodeContents(cell);
      return range.getClientRects().length;
    });
    assert.equal(lines, 1, link);
    assert.equal(await page.getByText("which is padding").isVisible(), link.includes("pad"));
  }
});

test("the model of compute units is of one card", async () => {
  const page = await open("global=65536&local=256&units=gtx-1650-ti");
  await select(page, "What a unit holds", "As many groups as fit on the H100");
  await sees(page, SCHEDULE, /132 units \(as on the H100\).*A unit of the H100/s);
  await click(page, "GTX 1650 Ti");
  await sees(page, SCHEDULE, /16 units \(as on the GTX 1650 Ti\).*A unit of the GTX 1650 Ti/s);
});

test("Tab indents in the editor, and leaves it after Escape", async () => {
  const page = await open(EMPTY_EDITOR);
  await find(page, SOURCE).pressSequentially("x;");
  await page.keyboard.press("Tab");
  assert.equal(await sourceOf(page), "    x;");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Tab");
  assert.equal(await page.evaluate(() => document.activeElement.closest(".editor")), null);
});
