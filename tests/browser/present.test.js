import assert from "node:assert/strict";
import test from "node:test";
import { NO_GPU, useChromium } from "./support/browsers.js";
import { path } from "./support/lessons.js";
import {
  click,
  current,
  find,
  follow,
  fromMenu,
  glimpses,
  linkOf,
  rewrite,
  run,
  sees,
  showTab,
  sourceOf,
  textOf,
  visit,
} from "./support/page.js";
import { ANSWER, DIALOG, EXERCISE, FINDINGS, GRID, LESSON, MAIN, SCHEDULE, SOURCE } from "./support/parts.js";

// Without a GPU, the timed steps show their stored runs at once.
const open = useChromium(NO_GPU);

function scrollingBoxes() {
  const boxes = [document.documentElement, ...document.querySelectorAll("main, main section, [role=tabpanel]")];
  const excess = (box) => Math.max(box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight);
  return boxes.filter((box) => excess(box) > 1).map((box) => `${box.ariaLabel ?? box.localName} by ${excess(box)}`);
}

async function isDrawn(page) {
  await current(page);
  await page.getByText("Drawing…").waitFor({ state: "detached" });
}

test("a clicker walks every step, each fits 1280 × 720 in large type, and answers wait to be asked for", async () => {
  const page = await open(path[0].link);
  await fromMenu(page, "Present");
  await find(page, ["button", "Stop presenting"]).waitFor();
  assert.ok(await page.getByText("A CPU runs").evaluate((text) => parseFloat(getComputedStyle(text).fontSize) >= 19.9));
  const overflowing = [];
  async function measure(name) {
    await isDrawn(page);
    overflowing.push(...(await page.evaluate(scrollingBoxes)).map((box) => `${name}: ${box}`));
  }
  for (const { link, right } of path) {
    assert.ok((await linkOf(page)).startsWith(`${link}&`), link);
    await measure(link);
    if (right) {
      assert.equal(
        await find(page, ANSWER).or(page.getByRole("application")).or(find(page, FINDINGS)).count(),
        0,
        link,
      );
      await page.keyboard.press("PageDown");
      await sees(page, ANSWER, "The answer");
      await measure(`${link}, answered`);
    }
    await page.keyboard.press("PageDown");
  }
  assert.deepEqual(overflowing, []);

  // One press too many stays at the ending.
  await page.keyboard.press("PageDown");
  await sees(page, MAIN, "end of the path");
  await page.keyboard.press("PageUp");
  assert.match(await linkOf(page), new RegExp(`^${path.at(-1).link}&.*mode=present$`));
});

test("the figure of a barrier or a race fills the screen under its kernel", async () => {
  const page = await open("lesson=barriers&mode=present");
  for (const link of ["lesson=barriers&step=return", "lesson=races&step=between"]) {
    await visit(page, `${link}&mode=present`);
    await page.keyboard.press("PageDown");
    const drawing = find(page, ["figure", "The answer"]).locator("svg");
    const { width, height } = await drawing.boundingBox();
    assert.ok(width > 500 && height > 200, `${link}: ${width} × ${height}`);
  }
});

test("a clicker's arrows work after a press on a square or a tab", async () => {
  const page = await open("lesson=kernels&step=bundles&mode=present");
  await page.keyboard.press("ArrowRight");
  await find(page, GRID).click();
  await page.keyboard.press("ArrowRight");
  await showTab(page, "Bugs");
  assert.match(await linkOf(page), /^exercise=own-id/);
  await page.keyboard.press("ArrowLeft");
  await sees(page, LESSON, "They come in groups");
});

test("a class gets only the hints that the lecturer asks for in front of it", async () => {
  const page = await open("exercise=guard");
  for (let hint = 0; hint < 3; hint++) await click(page, "Hint");
  await sees(page, EXERCISE, "under if (i < n)");
  await fromMenu(page, "Present");
  await find(page, ["button", "Stop presenting"]).waitFor();
  assert.doesNotMatch(await textOf(page, EXERCISE), /Hint 1|i < n/);
  await click(page, "Hint");
  await sees(page, EXERCISE, "Hint 1 of 3");
  assert.doesNotMatch(await textOf(page, EXERCISE), /Hint 2/);
  await page.keyboard.press("Escape");
  await sees(page, EXERCISE, "Hint 3 of 3");
});

test("a class sees no line of an earlier answer, and Escape leaves a menu or the editor first", async () => {
  const page = await open("exercise=guard");
  await rewrite(find(page, SOURCE), (await sourceOf(page)).replace("sum[i] =", "if (i < n) sum[i] ="));
  await click(page, "Check my answer");
  await sees(page, EXERCISE, "✓ Solved");
  await fromMenu(page, "Present");
  await find(page, ["button", "Stop presenting"]).waitFor();
  await click(page, "Earlier answers");
  await find(page, ["button", /^Your answer/]).waitFor();
  assert.doesNotMatch(await textOf(page, EXERCISE), /i < n/);
  await page.keyboard.press("Escape");
  await find(page, ["button", /^Your answer/]).waitFor({ state: "detached" });
  await find(page, SOURCE).press("Escape");
  await page.keyboard.press("Tab");
  assert.match(await linkOf(page), /mode=present/);
  await page.keyboard.press("Escape");
  await find(page, ["button", "Open"]).waitFor();
});

test("the reveal plays the waves, and a link closes the large QR code", async () => {
  const page = await open("lesson=compute-units&step=waves&mode=present");
  await glimpses(page, SCHEDULE, "Wave 3 of 4", () => page.keyboard.press("PageDown"));
  await click(page, "Share");
  await click(page, "Enlarge the QR code");
  assert.equal((await find(page, ["button", "Enlarge the QR code"]).boundingBox()).height, 720);
  await visit(page, "lesson=groups&mode=present");
  await find(page, DIALOG).waitFor({ state: "hidden" });
});

test("a 2D kernel is large enough for the back of the room", async () => {
  const page = await open();
  await run(page, {
    global: "32x32",
    local: "8x8",
    mode: "present",
    source: "out[get_global_id(1) * 32 + get_global_id(0)] = get_local_id(0);",
  });
  for (const tab of ["Output", "Work-items"]) {
    await showTab(page, tab);
    const { width, height } = await page.getByRole("application").boundingBox();
    assert.ok(Math.min(width, height) >= 300, `${tab}: ${width} × ${height}`);
  }
});

test("every step and exercise fits an embed in a column of 800 × 720, and none leads out of it", async () => {
  const page = await open(`${path[0].link}&mode=embed`, { viewport: { width: 800, height: 720 } });
  const overflowing = [];
  for (const { link, right } of path) {
    if (right) {
      await click(page, "Just show me");
      await sees(page, ANSWER, "The answer");
    }
    await isDrawn(page);
    overflowing.push(...(await page.evaluate(scrollingBoxes)).map((box) => `${link}: ${box}`));
    assert.equal(await find(page, ["link", /All lessons|Explore/]).count(), 0);
    await follow(page, /^(Next|Finish|Skip)/);
  }
  assert.deepEqual(overflowing, []);
  assert.equal(await linkOf(page), "view=learn&step=end&mode=embed");
});

test("the screen can be blanked, the keys are listed, and Escape ends it", async () => {
  const page = await open("lesson=groups&mode=present");
  await page.getByRole("button", { name: "Stop presenting" }).waitFor();
  await page.keyboard.press("b");
  assert.equal(await find(page, LESSON).isVisible(), false);
  await page.keyboard.press("PageDown");
  assert.deepEqual([await find(page, LESSON).isVisible(), await find(page, ANSWER).count()], [true, 0]);
  await page.keyboard.press("?");
  await sees(page, DIALOG, "Page Down");
  await page.keyboard.press("Escape");
  assert.match(await linkOf(page), /mode=present/);
  await page.keyboard.press("Escape");
  await find(page, ["button", "Open"]).waitFor();
  assert.equal(await linkOf(page), "lesson=groups");
});
