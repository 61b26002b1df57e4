// Chromium without flags has navigator.gpu, but no adapter.
import assert from "node:assert/strict";
import test from "node:test";
import { NO_GPU, useChromium } from "./support/browsers.js";
import { click, colourBy, current, example, picture, run, selectedIds, showTab, textOf } from "./support/page.js";
import { LEGEND, NOTICES, SUMMARY } from "./support/parts.js";

const open = useChromium(NO_GPU);

test("the explorer works in full, and nothing claims to be recorded", async () => {
  const page = await open();
  assert.match(await textOf(page, NOTICES), /offers no GPU adapter.*hardware acceleration/);
  assert.deepEqual(await selectedIds(page), ["777", "3", "9"]);
  const first = await picture(page);
  await example(page, "Invalid");
  await click(page, "Split off the remainder");
  const { status, engine, agreed, items } = await current(page, 1000);
  assert.deepEqual(
    [status, engine, agreed, items[999].globalId, items[999].groupId],
    ["ran", "simulator", null, [999, 0, 0], [0, 0, 0]],
  );
  assert.notEqual(await picture(page), first);
  assert.match(await textOf(page, SUMMARY), /would run.*Not run on a GPU/);
  await colourBy(page, "Subgroup");
  assert.match(await textOf(page, LEGEND), /24 idle lanes modelled/);
  await colourBy(page, "Arrival");
  assert.match(await textOf(page, LEGEND), /Only a GPU can record arrival/);
  for (const tab of ["Picture", "Table"]) {
    await showTab(page, tab);
    assert.equal(await page.getByText(/^recorded/).count(), 0);
  }
  assert.equal((await run(page, { global: "2^24" })).status, "ran");
});

test("engine=gpu never falls back", async () => {
  const { status, errors, itemCount } = await current(await open("engine=gpu"));
  assert.deepEqual([status, errors[0].code, itemCount], ["unsupported", "NO_GPU", 1024]);
});
