// What is on the screen while the page starts.
import assert from "node:assert/strict";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { find, picture, textOf } from "./support/page.js";
import { GLOBAL, GRID, LIMITS, SUMMARY } from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);

function noteFirstPicture() {
  addEventListener("DOMContentLoaded", () => {
    window.first = ndrangeLab.current().then(() => {
      const canvas = document.querySelector("[role=application]");
      const { x, y, width, height } = canvas.getBoundingClientRect();
      return { box: { x, y, width, height }, image: canvas.toDataURL(), words: document.body.innerText };
    });
  });
}

test("a figure is painted while the wasm is on its way", async () => {
  const page = await open("", {
    broken: true,
    route: (page) => page.route("**/*.wasm", () => {}),
    waitUntil: "commit",
  });
  await page.getByText("16 items in groups of 4").waitFor();
  assert.equal(await page.locator(".preview span:visible").count(), 4);
});

for (const [width, height] of [
  [1920, 1080],
  [1280, 720],
  [1200, 720],
  [1024, 768],
  [390, 844],
]) {
  test(`at ${width} × ${height} the first result comes with its picture, which the controls do not move`, async () => {
    const page = await open("", { prepare: noteFirstPicture, viewport: { width, height } });
    const { box, image, words } = await page.evaluate(() => window.first);
    assert.match(words, /1,024 of 1,024 records agree/);
    assert.doesNotMatch(words, /Starting/);
    await find(page, LIMITS).waitFor();
    await page.evaluate(() => new Promise((later) => setTimeout(later, 200)));
    assert.deepEqual(await find(page, GRID).boundingBox(), box);
    assert.ok((await picture(page)) === image, "the picture changed");
  });
}

test("the controls do not wait for a GPU that never answers", async () => {
  const prepare = () => (GPU.prototype.requestAdapter = () => new Promise(() => {}));
  const page = await open("", { prepare, broken: true });
  await find(page, GLOBAL).fill("77");
  assert.equal(await textOf(page, SUMMARY), "Looking for a GPU…");
});

test("the page has its icon", async () => {
  const page = await open();
  await page.locator("link[rel=icon][href='icon.svg']").waitFor({ state: "attached" });
});
