// The controls, the grid, the link and the script interface, as a visitor meets them.
import assert from "node:assert/strict";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { choose, click, current, linkOf, picture, run, selectedIds, textOf } from "./support/page.js";

const open = useChromium(SOFTWARE_WEBGPU);

test("an edit repaints, an error keeps the picture as stale, and each fix runs", async () => {
  const page = await open();
  const first = await picture(page);
  await page.fill("#global", "1000");
  await current(page);
  const second = await picture(page);
  assert.notEqual(second, first);
  for (const fix of [
    "Pad to 1,024",
    "Use local 250",
    "Split off the remainder",
    "Allow non-uniform groups",
    "Pass NULL",
  ]) {
    await click(page, "Invalid");
    assert.match(
      await textOf(page, ".stale .problems"),
      /−54 CL_INVALID_WORK_GROUP_SIZE.*1000 = 3 × 256 \+ 232.*stale/,
    );
    await click(page, fix);
    assert.equal((await current(page)).status, "ran");
    assert.equal(await page.locator(".stale, .problems").count(), 0);
  }
  assert.equal(await picture(page), second);
});

test("every example gives its own result", async () => {
  const page = await open();
  const results = [];
  for (const button of await page.locator(".examples button").all()) {
    await button.click();
    const { status, enqueues } = await current(page);
    results.push(`${status} ${enqueues[0]?.dim ?? ""}`.trim());
  }
  assert.deepEqual(results, ["ran 1", "ran 2", "ran 3", "ran 1", "ran 1", "invalid"]);
});

test("sizes are echoed, offer their other reading, and step by keyboard", async () => {
  const page = await open();
  await page.fill("#global", "65,536");
  assert.match(await textOf(page, "#global-echo"), /read as 65 × 536/);
  await click(page, "Read as 65,536");
  assert.equal((await current(page)).itemCount, 65536);
  await page.fill("#global", "N/2");
  assert.match(await textOf(page, "#global-echo"), /“N” is a name/);
  assert.equal(await page.inputValue("#global"), "N/2");
  await page.fill("#global", "64x9");
  for (const key of ["ArrowUp", "Home", "Shift+ArrowUp", "ArrowDown"]) await page.press("#global", key);
  assert.equal(await page.inputValue("#global"), "127x10");
});

test("the drivers' choices for NULL follow the device, and one can be taken", async () => {
  const page = await open("global=1009");
  const picks = () => page.locator(".drivers b").allTextContents();
  assert.deepEqual(await picks(), ["1", "1", "1", "1"]);
  await page.getByLabel("Limits of").selectOption("gtx-1650-ti");
  assert.deepEqual(await picks(), ["1,009", "1", "1,009", "1"]);
  assert.match(await textOf(page, ".null"), /modelled.*256 even on a 1024 device/);
  await choose(page, "AMD");
  assert.equal((await current(page)).enqueues[0].local[0], 1);
});

test("keys, clicks, the go-to field and the table move one selection", async () => {
  const page = await open("global=16x8&local=4x4&offset=100,%20200");
  const canvas = page.locator(".picture canvas");
  for (const key of ["Home", "ArrowRight", "PageDown", "ArrowDown"]) await canvas.press(key);
  assert.deepEqual(await selectedIds(page), ["(101, 205)", "(0, 1)", "(1, 1)"]);
  assert.match(await textOf(page, "#records .current"), /\(101, 205\)/);
  assert.match(await textOf(page, "#functions"), /get_global_size\(d\)1681computed/);

  const { width, height } = await canvas.boundingBox();
  await canvas.click({ position: { x: width / 2, y: height / 2 } });
  assert.match((await selectedIds(page))[0], /\(10[78], 20[34]\)/);

  const goTo = async (id) => {
    await page.getByLabel("Go to a global ID").fill(id);
    await page.keyboard.press("Enter");
  };
  await goTo("5, 5");
  assert.match(await textOf(page, ".go-to"), /run from \(100, 200\) to \(115, 207\)/);
  await goTo("115, 200");
  await page.locator("#records summary").click();
  await click(page, "Next records");
  await page.locator("#records tbody tr").nth(2).click();
  assert.equal((await selectedIds(page))[0], "(102, 201)");
  await page.reload();
  await current(page);
  assert.equal((await selectedIds(page))[0], "(102, 201)");
});

test("every drag, wheel turn, pinch and key moves the view, without another dispatch", async () => {
  const page = await open("global=512x512&local=16x16", { hasTouch: true });
  await page.evaluate(() => (GPUQueue.prototype.submit = () => reportError(new Error("dispatched again"))));
  const canvas = page.locator(".picture canvas");
  const seen = [await picture(page)];
  const changes = async (action) => {
    await action();
    await current(page);
    const now = await picture(page);
    assert.ok(!seen.includes(now), String(action));
    seen.push(now);
  };
  await page.mouse.move(800, 350);
  await changes(() => page.mouse.wheel(0, -300));
  await page.mouse.down();
  await changes(() => page.mouse.move(830, 360));
  await changes(() => page.mouse.move(860, 370));
  await page.mouse.up();
  const touch = await page.context().newCDPSession(page);
  const fingers = (type, gap) =>
    touch.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: gap
        ? [
            { x: 800 - gap, y: 350 },
            { x: 800 + gap, y: 350 },
          ]
        : [],
    });
  await fingers("touchStart", 30);
  await changes(() => fingers("touchMove", 90));
  await fingers("touchEnd");
  await changes(() => canvas.press("+"));
  await changes(() => canvas.press("Shift+ArrowLeft"));
  await canvas.press("f");
  assert.equal(await picture(page), seen[0]);
  for (const colouring of ["Global ID", "Group ID", "Subgroup"]) await changes(() => choose(page, colouring));
  await changes(() => click(page, "Switch between light and dark"));
});

test("the link holds the experiment, and Back and Forward walk through edits", async () => {
  const page = await open();
  await page.locator("#local").clear();
  await page.locator("#local").pressSequentially("1<<6");
  await click(page, "2D");
  assert.equal(await linkOf(page), "global=24x12&local=8x4");
  await page.goBack();
  assert.deepEqual([await linkOf(page), (await current(page)).enqueues[0].local[0]], ["global=1024&local=64", 64]);
  await page.goBack();
  assert.deepEqual([await page.inputValue("#local"), (await current(page)).enqueues[0].local[0]], ["NULL", 256]);
  await page.goForward();
  assert.equal(await page.inputValue("#local"), "64");
  await page.evaluate(() => (location.hash = "global=1000+24&fit=split&local=100"));
  assert.equal((await current(page)).enqueues.length, 2);
});

test("of a burst of edits the last one wins, in the picture and in the link", async () => {
  const page = await open();
  const statuses = await page.evaluate(async () => {
    const runs = [ndrangeLab.run({ global: "8M" })];
    await new Promise((started) => setTimeout(started, 20));
    for (let global = 1; global <= 250; global++) runs.push(ndrangeLab.run({ global }));
    return (await Promise.all(runs)).map((result) => result.status);
  });
  assert.deepEqual(statuses, [...Array(250).fill("stopped"), "ran"]);
  assert.match(await textOf(page, ".summary"), /250 of 250/);
  await page.waitForFunction(() => location.hash === "#global=250");
});

test("markup in a link stays text", async () => {
  const markup = encodeURIComponent("<img src=x onerror=reportError(1)>");
  const page = await open(
    ["global", "device", "colour", "item", "maxGroup", markup].map((key) => `${key}=${markup}`).join("&"),
  );
  assert.equal((await current(page)).status, "unreadable");
  assert.equal(await page.locator("img").count(), 0);
  assert.match(await textOf(page, ".banners"), /no such setting: “<img src=x/);
  assert.match(await textOf(page, ".problems"), /device = “<img src=x/);
  await click(page, "Start again");
  assert.equal((await current(page)).status, "ran");
});

test("scripts may call early, get bad experiments answered, and lose items once replaced", async () => {
  const prepare = () =>
    addEventListener("DOMContentLoaded", () => (window.early = ndrangeLab.run({ global: "70000" })));
  const page = await open("", { prepare });
  const seen = await page.evaluate(async () => {
    const early = await window.early;
    const lengths = [
      (await early.items(0, 1e9)).length,
      (await early.items(69990, 50)).length,
      (await early.items(1e12, 1)).length,
    ];
    const bad = [];
    for (const experiment of [
      { global: [-4] },
      { global: [1, 2, 3, 4] },
      { local: {} },
      "1024",
      { dim: 4 },
      { local: 0 },
      { global: 0 },
    ]) {
      const { status, errors } = await ndrangeLab.run(experiment);
      bad.push(`${status} ${errors[0]?.code ?? ""}`.trim());
    }
    return { lengths, bad, replaced: await early.items(0, 1).catch((error) => error.message) };
  });
  assert.deepEqual(seen.lengths, [65536, 10, 0]);
  const refusals = ["invalid CL_INVALID_WORK_DIMENSION", "invalid CL_INVALID_WORK_GROUP_SIZE", "ran"];
  assert.deepEqual(seen.bad, [...Array(4).fill("unreadable UNREADABLE"), ...refusals]);
  assert.match(seen.replaced, /replaced/);
});

test("a hidden page does not wait for a frame", async () => {
  const page = await open();
  await page.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    window.requestAnimationFrame = window.setTimeout = () => 0;
  });
  assert.equal((await run(page, { global: 64 })).agreed, 64);
});

test("at 1280×720 the essentials are in view, and on a phone nothing overflows or is too small to touch", async () => {
  const desk = await open();
  for (const selector of ["#local", ".gauge", ".selection", ".legend"]) {
    const { y, height } = await desk.locator(selector).boundingBox();
    assert.ok(y + height <= 720, selector);
  }
  const phone = await open("global=100x100x9&local=8x8x8&offset=4000000000", {
    viewport: { width: 360, height: 740 },
    hasTouch: true,
  });
  for (const fix of [null, "Use local 8 × 8 × 4 and pad to 104 × 104 × 12"]) {
    if (fix) await click(phone, fix);
    await current(phone);
    const faults = await phone.evaluate(() => {
      document.querySelectorAll("details").forEach((fold) => (fold.open = true));
      const targets = [...document.querySelectorAll("button, select, summary, input:not([type=checkbox]), .flag")];
      const small = targets.filter((target) => target.offsetParent && target.offsetHeight < 43.5);
      return [document.documentElement.scrollWidth, ...small.map((target) => target.outerHTML)];
    });
    assert.deepEqual(faults, [360]);
  }
});

test("a link to an item that the launch lacks says so", async () => {
  const page = await open("global=16&local=4&item=5000");
  assert.match(await textOf(page, ".selection"), /in place of item 5000/);
  await run(page, { global: 8192, item: 5000 });
  assert.match(await textOf(page, ".selection"), /Selected work-item/);
});

test("the launch's controls and limits fit a 1280 × 720 screen in every dimension", async () => {
  const page = await open();
  await page.locator(".glance").waitFor();
  for (const global of ["1024", "1000x24", "64x8x8"]) {
    await run(page, { global });
    assert.equal(await page.locator(".side").evaluate((side) => side.scrollHeight - side.clientHeight), 0, global);
  }
});
