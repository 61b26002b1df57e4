// Chromium without flags has navigator.gpu, but no adapter.
import assert from "node:assert/strict";
import test from "node:test";
import { useChromium } from "./support/browsers.js";
import { choose, click, current, picture, run, selectedIds, textOf } from "./support/page.js";

const open = useChromium(["--disable-gpu"]);

test("the explorer works in full, and nothing claims to be recorded", async () => {
  const page = await open();
  assert.match(await textOf(page, ".banners"), /offers no GPU adapter.*hardware acceleration/);
  assert.deepEqual(await selectedIds(page), ["777", "3", "9"]);
  const first = await picture(page);
  await click(page, "Invalid");
  await click(page, "Split off the remainder");
  const { status, engine, agreed, items } = await current(page, 1000);
  assert.deepEqual(
    [status, engine, agreed, items[999].globalId, items[999].groupId],
    ["ran", "simulator", null, [999, 0, 0], [0, 0, 0]],
  );
  assert.notEqual(await picture(page), first);
  assert.match(await textOf(page, ".summary"), /would run.*Not run on a GPU/);
  await choose(page, "Subgroup");
  assert.match(await textOf(page, ".legend"), /modelled.*24 idle lanes/);
  await choose(page, "Arrival");
  assert.match(await textOf(page, ".legend"), /Only a GPU can record arrival/);
  assert.equal(await page.locator(":is(.stage, #functions, #records) .mark.recorded").count(), 0);
  assert.equal((await run(page, { global: "2^24" })).status, "ran");
});

test("engine=gpu never falls back", async () => {
  const { status, errors, itemCount } = await current(await open("engine=gpu"));
  assert.deepEqual([status, errors[0].code, itemCount], ["unsupported", "NO_GPU", 1024]);
});
