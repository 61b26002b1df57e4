// The controls, the grid, the link and the script interface, as a visitor meets them.
import assert from "node:assert/strict";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import {
  choose,
  click,
  colourBy,
  current,
  example,
  find,
  follow,
  fromMenu,
  linkOf,
  picture,
  reload,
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
  FUNCTIONS,
  GLOBAL,
  GRID,
  LAUNCH,
  LEGEND,
  LIMITS,
  LOCAL,
  MAIN,
  NOTICES,
  PROBLEMS,
  RECORDS,
  SELECTION,
  SOURCE,
  SUMMARY,
} from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);

test("an edit repaints, an error keeps the picture as stale, and each fix runs", async () => {
  const page = await open();
  const first = await picture(page);
  await find(page, GLOBAL).fill("1000");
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
    await example(page, "Invalid");
    assert.match(await textOf(page, PROBLEMS), /−54 CL_INVALID_WORK_GROUP_SIZE.*1000 = 3 × 256 \+ 232/);
    await click(page, fix);
    assert.equal((await current(page)).status, "ran");
    assert.deepEqual(
      [await textOf(page, PROBLEMS), await find(page, GRID).evaluate((grid) => getComputedStyle(grid).opacity)],
      ["", "1"],
    );
  }
  assert.equal(await picture(page), second);
  await find(page, ["textbox", "local"]).fill("256");
  await sees(page, PROBLEMS, /232.*stale/);
});

test("every example gives its own result", async () => {
  const page = await open();
  const results = [];
  for (const name of ["1D", "2D", "3D", "Prime size", "Offset", "Invalid"]) {
    await example(page, name);
    const { status, enqueues } = await current(page);
    results.push(`${status} ${enqueues[0]?.dim ?? ""}`.trim());
  }
  assert.deepEqual(results, ["ran 1", "ran 2", "ran 3", "ran 1", "ran 1", "invalid"]);
});

test("sizes are echoed, offer their other reading, and step by keyboard", async () => {
  const page = await open();
  await find(page, GLOBAL).fill("65,536");
  assert.match(await textOf(page, LAUNCH), /read as 65 × 536/);
  await click(page, "Read as 65,536");
  assert.equal((await current(page)).itemCount, 65536);
  await find(page, GLOBAL).fill("N/2");
  assert.match(await textOf(page, LAUNCH), /“N” is a name/);
  assert.equal(await find(page, GLOBAL).inputValue(), "N/2");
  await find(page, GLOBAL).fill("64x9");
  for (const key of ["ArrowUp", "Home", "Shift+ArrowUp", "ArrowDown"]) await find(page, GLOBAL).press(key);
  assert.equal(await find(page, GLOBAL).inputValue(), "127x10");
  await click(page, "×2 Double the global size");
  assert.equal(await find(page, GLOBAL).inputValue(), "254x20");
});

test("the drivers' choices for NULL follow the device, and one can be taken", async () => {
  const page = await open("global=1009");
  await click(page, "Other drivers");
  const picks = async () => (await textOf(page, ["radiogroup", "Driver"])).match(/(?<=picks )[\d,]+/g).slice(0, 4);
  assert.deepEqual(await picks(), ["1", "1", "1", "1"]);
  await select(page, "Limits of", "Limits of GTX 1650 Ti");
  assert.deepEqual(await picks(), ["1,009", "1", "1,009", "1"]);
  assert.match(await textOf(page, LAUNCH), /256 even on a 1024 device.*modelled/);
  await choose(page, /^AMD/);
  assert.equal((await current(page)).enqueues[0].local[0], 1);
});

test("keys, clicks, the go-to field and the table move one selection", async () => {
  const page = await open("global=16x8&local=4x4&offset=100,%20200");
  const canvas = find(page, GRID);
  for (const key of ["Home", "ArrowRight", "PageDown", "ArrowDown"]) await canvas.press(key);
  assert.deepEqual(await selectedIds(page), ["(101, 205)", "(0, 1)", "(1, 1)"]);
  await showTab(page, "Table");
  assert.match(await find(page, RECORDS).locator("[aria-current]").textContent(), /\(101, 205\)/);
  assert.match(await textOf(page, FUNCTIONS), /get_global_size\(d\)1681computed/);

  await showTab(page, "Picture");
  const { width, height } = await canvas.boundingBox();
  await canvas.click({ position: { x: width / 2, y: height / 2 } });
  assert.match((await selectedIds(page))[0], /\(10[78], 20[34]\)/);

  const goTo = async (id) => {
    await page.getByLabel("Go to a global ID").fill(id);
    await page.keyboard.press("Enter");
  };
  await showTab(page, "Table");
  await goTo("5, 5");
  assert.match(await textOf(page, MAIN), /run from \(100, 200\) to \(115, 207\)/);
  await goTo("115, 200");

  await click(page, "Next records");
  await find(page, RECORDS).getByRole("row").nth(3).click();
  assert.equal((await selectedIds(page))[0], "(102, 201)");
  await page.reload();
  await current(page);
  assert.equal((await selectedIds(page))[0], "(102, 201)");
});

test("every drag, wheel turn, pinch and key moves the view, without another dispatch", async () => {
  const page = await open("global=512x512&local=16x16", { hasTouch: true });
  await page.evaluate(() => (GPUQueue.prototype.submit = () => reportError(new Error("dispatched again"))));
  const canvas = find(page, GRID);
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
  for (const colouring of ["Global ID", "Group ID", "Subgroup"]) await changes(() => colourBy(page, colouring));
  await changes(() => fromMenu(page, "Switch between light and dark"));
});

test("the link holds the experiment, and Back and Forward walk through edits", async () => {
  const page = await open();
  await find(page, LOCAL).clear();
  await find(page, LOCAL).pressSequentially("1<<6");
  await example(page, "2D");
  assert.equal(await linkOf(page), "global=24x12&local=8x4");
  await page.goBack();
  assert.deepEqual([await linkOf(page), (await current(page)).enqueues[0].local[0]], ["global=1024&local=64", 64]);
  await page.goBack();
  assert.deepEqual([await find(page, LOCAL).inputValue(), (await current(page)).enqueues[0].local[0]], ["NULL", 256]);
  await page.goForward();
  assert.equal(await find(page, LOCAL).inputValue(), "64");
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
  assert.match(await textOf(page, SUMMARY), /250 of 250/);
  await page.waitForFunction(() => location.hash === "#global=250");
});

test("markup in a link stays text", async () => {
  const markup = encodeURIComponent("<img src=x onerror=reportError(1)>");
  const page = await open(
    ["global", "device", "colour", "item", "maxGroup", markup].map((key) => `${key}=${markup}`).join("&"),
  );
  assert.equal((await current(page)).status, "unreadable");
  assert.equal(await page.locator("img").count(), 0);
  assert.match(await textOf(page, NOTICES), /no such setting: “<img src=x/);
  assert.match(await textOf(page, PROBLEMS), /device = “<img src=x/);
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

function tooSmallOrTooWide() {
  const targets = [
    ...document.querySelectorAll("button, select, a, input:not([type=checkbox], [type=radio]), label:has(input)"),
  ];
  const small = targets.filter((target) => target.checkVisibility() && target.offsetHeight < 43.5);
  const wide = [document.documentElement, document.querySelector("main")].filter((box) => box.scrollWidth > 360);
  return [...small, ...wide].map((fault) => fault.outerHTML.slice(0, 120));
}

test("at 1280×720 the essentials are in view, and on a phone nothing overflows or is too small to touch", async () => {
  const desk = await open();
  for (const part of [LOCAL, LIMITS, SELECTION, LEGEND]) {
    const { y, height } = await find(desk, part).boundingBox();
    assert.ok(y + height <= 720, String(part));
  }
  const phone = await open("global=100x100x9&local=8x8x8&offset=4000000000", {
    viewport: { width: 360, height: 740 },
    hasTouch: true,
  });
  for (const fix of [null, "Use local 8 × 8 × 4 and pad to 104 × 104 × 12"]) {
    if (fix) await click(phone, fix);
    await current(phone);
    assert.deepEqual(await phone.evaluate(tooSmallOrTooWide), []);
  }
  for (const link of ["view=gpu", "view=learn", "view=code", "lesson=races", "exercise=guard"]) {
    await visit(phone, link);
    assert.deepEqual(await phone.evaluate(tooSmallOrTooWide), [], link);
  }
});

test("a link to an item that the launch lacks says so", async () => {
  const page = await open("global=16&local=4&item=5000");
  assert.match(await textOf(page, SELECTION), /in place of item 5000/);
  await run(page, { global: 8192, item: 5000 });
  assert.match(await textOf(page, SELECTION), /Selected work-item/);
});

test("the launch's controls and limits fit a 1280 × 720 screen in every dimension", async () => {
  const page = await open();

  for (const global of ["1024", "1000x24", "64x8x8"]) {
    await run(page, { global });
    assert.equal(
      await find(page, LIMITS).evaluate(({ parentElement: side }) => side.scrollHeight - side.clientHeight),
      0,
      global,
    );
  }
});

test("the first screen has at most 30 controls, and says what the page is for", async (context) => {
  const page = await open();
  const roles = ["button", "link", "tab", "radio", "checkbox", "combobox", "textbox", "slider", "application"];
  const count = await roles
    .map((role) => page.getByRole(role))
    .reduce((one, other) => one.or(other))
    .count();
  context.diagnostic(`${count} controls`);
  assert.ok(count > 15 && count <= 30, `${count} controls`);
  assert.match(await textOf(page, MAIN), /shows how a GPU runs a program/);
  assert.match(
    await textOf(page, SELECTION),
    /777get_global_id\(0\)global_invocation_id\.x.*9get_local_id\(0\)local_invocation_id\.xthreadIdx\.x/,
  );
});

test("at 360×740 the grid, the two sizes and the navigation share the first screen", async () => {
  const page = await open("", { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true });
  const places = await find(page, ["navigation", "Places"]).boundingBox();
  assert.equal(places.y + places.height, 740);
  for (const part of [GRID, GLOBAL, LOCAL]) {
    const { y, height } = await find(page, part).boundingBox();
    assert.ok(y > 0 && y + height <= places.y, String(part));
  }
});

test("each place is one press away, has its link, and is found as it was left", async () => {
  const page = await open("global=48&local=16");
  const headings = {
    Learn: /Learn how a GPU runs/,
    Code: /mandelbrot.*192 × 128 ints/,
    "Your GPU": /Its limits/,
    Explore: /48 work-items/,
  };
  for (const [place, words] of Object.entries(headings)) {
    await follow(page, place);
    await sees(page, MAIN, words);
    await reload(page);
    await sees(page, MAIN, words);
    assert.equal(await find(page, ["link", place]).getAttribute("aria-current"), "page");
    if (place !== "Explore") await visit(page, "global=48&local=16");
  }
  await follow(page, "Code");
  await rewrite(find(page, SOURCE), "out[0] = 3;");
  await follow(page, "Explore");
  await sees(page, SUMMARY, "48 work-items");
  await follow(page, "Code");
  await sees(page, SOURCE, "out[0] = 3;");
});
