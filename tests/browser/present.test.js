import assert from "node:assert/strict";
import test from "node:test";
import { useChromium } from "./support/browsers.js";
import { steps } from "./support/lessons.js";
import { click, current, linkOf, sees } from "./support/page.js";

// Without a GPU, the timed steps show their stored runs at once.
const open = useChromium(["--disable-gpu"]);

test("a clicker walks every step, each fits 1280 × 720 in large type, and answers wait to be asked for", async () => {
  const page = await open(steps[0].link);
  await click(page, "Present");
  await page.getByRole("button", { name: "Stop presenting" }).waitFor();
  assert.ok(await page.locator(".parts > p").evaluate((text) => parseFloat(getComputedStyle(text).fontSize) >= 19.9));
  const overflowing = [];
  async function measure(name) {
    await current(page);
    const size = await page.evaluate(() => [
      document.documentElement.scrollWidth,
      document.documentElement.scrollHeight,
    ]);
    if (size[0] > 1280 || size[1] > 720) overflowing.push(`${name}: ${size}`);
  }
  for (const { link } of steps) {
    assert.ok((await linkOf(page)).startsWith(`${link}&`), link);
    await measure(link);
    assert.equal(await page.locator(".outcome, .stage canvas:visible, .finding:visible").count(), 0, link);
    await page.keyboard.press("PageDown");
    await sees(page, ".outcome", "The answer");
    await measure(`${link}, answered`);
    if (link !== steps.at(-1).link) await page.keyboard.press("PageDown");
  }
  assert.deepEqual(overflowing, []);
  await page.keyboard.press("PageUp");
  assert.equal(await linkOf(page), `${steps.at(-2).link}&mode=present`);
});

test("the screen can be blanked, the keys are listed, and Escape ends it", async () => {
  const page = await open("lesson=groups&mode=present");
  await page.getByRole("button", { name: "Stop presenting" }).waitFor();
  await page.keyboard.press("b");
  assert.equal(await page.locator(".lesson").isVisible(), false);
  await page.keyboard.press("PageDown");
  assert.deepEqual([await page.locator(".lesson").isVisible(), await page.locator(".outcome").count()], [true, 0]);
  await page.keyboard.press("?");
  await sees(page, "dialog", "Page Down");
  await page.keyboard.press("Escape");
  assert.match(await linkOf(page), /mode=present/);
  await page.keyboard.press("Escape");
  await page.locator(".masthead").waitFor();
  assert.equal(await linkOf(page), "lesson=groups");
});
