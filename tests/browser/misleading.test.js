// What is on screen belongs to the present experiment, and says what the visitor needs.
import assert from "node:assert/strict";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { steps } from "./support/lessons.js";
import {
  click,
  current,
  example,
  find,
  linkOf,
  openFile,
  paste,
  reload,
  rewrite,
  run,
  sees,
  select,
  sharedLink,
  showTab,
  textOf,
  visit,
  withoutGpu,
} from "./support/page.js";
import {
  ANSWER,
  FACTS,
  FINDINGS,
  GLOBAL,
  GRID,
  HOW_IT_RAN,
  LIMITS,
  MAIN,
  NOTICES,
  PROBLEMS,
  READINGS,
  SCHEDULE,
  SOURCE,
  STEP,
} from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);

// The software adapter allows 256 items in a group.
function allowing1024() {
  for (const name of ["maxComputeInvocationsPerWorkgroup", "maxComputeWorkgroupSizeX", "maxComputeWorkgroupSizeY"])
    Object.defineProperty(GPUSupportedLimits.prototype, name, { get: () => 1024 });
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = function (descriptor) {
    return requestDevice.call(this, { ...descriptor, requiredLimits: {} });
  };
}

test("Open keeps its text when a selection ends outside it, and when it is closed", async () => {
  const page = await open();
  await paste(page, "k<<<4, 64>>>();");
  const box = find(page, ["textbox", "Text to read"]);
  await box.hover();
  await page.mouse.down();
  await page.mouse.move(5, 5);
  await page.mouse.up();
  assert.equal(await box.inputValue(), "k<<<4, 64>>>();");
  await page.mouse.click(5, 5);
  await box.waitFor({ state: "hidden" });
  await click(page, "Open");
  await sees(page, READINGS, "CUDA");
});

test("a shared link gives the same launch on an adapter with other limits", async () => {
  const large = await open("", { prepare: allowing1024 });
  const small = await open();
  for (const [sender, recipient, experiment, local] of [
    [large, small, { global: "1024x1024", local: "32x32" }, [32, 32, 1]],
    [large, small, { global: 1009 }, [1009, 1, 1]],
    [small, large, { global: 1009 }, [1, 1, 1]],
  ]) {
    await run(sender, experiment);
    for (const link of [await sharedLink(sender), await linkOf(sender)]) {
      await run(recipient, {});
      const { status, enqueues } = await visit(recipient, link);
      assert.deepEqual([status, enqueues[0].local], ["ran", local], link);
    }
  }
  await reload(small);
  assert.doesNotMatch(await textOf(small, LIMITS), /sender/);
});

test("Share has the present link, however the browser throttles its history", async () => {
  const page = await open("global=64&local=1");
  await example(page, "2D");
  await click(page, "Share");
  await visit(page, "global=64&local=1");
  const linkIs = (end) =>
    page.waitForFunction((end) => document.querySelector("[aria-label=Link]").value.endsWith(end), end);
  await linkIs("#global=64&local=1");
  await click(page, "Close");
  await page.evaluate(() => (History.prototype.replaceState = History.prototype.pushState = () => {}));
  for (let press = 0; press < 10; press++) await find(page, GLOBAL).press("ArrowUp");
  assert.deepEqual([await sharedLink(page), await linkOf(page)], ["global=74&local=1", "global=64&local=1"]);
});

test("what was never typed follows the launch after a reload, and in a shared link", async () => {
  const page = await open("view=code&global=4");
  await rewrite(find(page, SOURCE), "kernel void k(global int *out, int by) { out[get_global_id(0)] = by; }");
  await page.getByLabel("Value of by").fill("7");
  await current(page);
  const recipient = await open(await sharedLink(page));
  await reload(page);
  for (const own of [page, recipient]) {
    await sees(own, ["group", "Arguments"], /4 ints.*follows the launch/);
    await find(own, GLOBAL).fill("6");
    const { buffers, findings } = await current(own);
    assert.deepEqual([buffers.out, findings], [Array(6).fill(7), []]);
  }
});

test("a lesson's other arguments stay when one is edited", async () => {
  const page = await open("lesson=barriers&step=guard");
  await click(page, "Arguments");
  await page.getByLabel("Value of n").fill("32");
  const { buffers, findings } = await current(page);
  assert.deepEqual([buffers.out.length, findings[0].kind], [30, "out-of-bounds"]);
});

test("the model of compute units shows this launch's waves, or why there are none", async () => {
  const page = await open("global=4096&local=64");
  await showTab(page, "On compute units");
  await sees(page, SCHEDULE, "64 groups take 4 waves");
  for (const [global, reason] of [
    ["4097", /CL_INVALID_WORK_GROUP_SIZE/],
    ["2^40", /too large/],
  ]) {
    await find(page, GLOBAL).fill(global);
    await sees(page, SCHEDULE, reason);
    assert.doesNotMatch(await textOf(page, SCHEDULE), /waves|Wave \d/);
  }
});

test("a pasted device is one more in the menu, and an example keeps it", async () => {
  const page = await open("global=512&local=512");
  await paste(
    page,
    "Device Name  Tiny\nMax compute units  3\nMax work item sizes  64x64x64\nMax work group size  64\n",
  );
  await click(page, "Set it up");
  await sees(page, LIMITS, "512 of 64");
  await select(page, "Limits of", "Limits of H100");
  await sees(page, LIMITS, "512 of 1,024");
  await reload(page);
  await select(page, "Limits of", "Limits of Tiny");
  await example(page, "2D");
  await sees(page, LIMITS, "32 of 64");
});

test("adding the barrier is the second half of its step, and the right answer stays right", async () => {
  const page = await open("lesson=races");
  await click(page, "A race");
  await sees(page, ANSWER, /Right: A race.*Now try this\. Put barrier/);
  await find(page, SOURCE).getByText("tile[own] =").click();
  await page.keyboard.press("End");
  await page.keyboard.insertText(" barrier(CLK_LOCAL_MEM_FENCE)");
  await sees(page, ANSWER, /Right: A race.*Put barrier.*no answer yet/);
  await page.keyboard.insertText(";");
  await sees(page, ANSWER, /^Right: A race.*Put barrier.*Done\. The race is gone/);
});

test("a timed step that cannot tell says why, and offers the stored run", async () => {
  // Without a GPU the stored run is the result, so a doctored one stands in for a noisy or a slow measurement.
  const doctored = (edit) => (page) =>
    page.route("**/content.json*", async (request) => {
      const files = await (await request.fetch()).json();
      await request.fulfill({
        json: { ...files, "runs/uneven.txt": files["runs/uneven.txt"].replace(/^x and ns: 0 .*\n/m, edit) },
      });
    });
  for (const [edit, words] of [
    [`x and ns: 0 ${"3000 30000 99000 ".repeat(7).trim()}\n`, "too noisy to call"],
    ["", "too slow to time"],
  ]) {
    const page = await open("lesson=uneven-sizes&step=time-it", { prepare: withoutGpu, route: doctored(edit) });
    await click(page, "Pad and guard");
    await sees(page, ANSWER, new RegExp(`cannot tell: ${words}.*Use a stored run`));
  }
  const page = await open("lesson=uneven-sizes&step=time-it");
  await page.evaluate(() => (GPUBuffer.prototype.mapAsync = () => new Promise(() => {})));
  await click(page, "Pad and guard");
  await click(page, "Use a stored run from an H100");
  await sees(page, ANSWER, /Right: Pad and guard.*from a stored run/);
});

test("in a loop's second turn its variable is unset again, and another item lights its own line", async () => {
  const page = await open();
  const source =
    "kernel void k(global int *out) {\nif (get_global_id(0) == 0)\nfor (int turn = 0; turn < 2; turn++) {\nint t = turn + 5;\nout[0] += t;\n}\nelse\nout[1] = 1;\n}";
  await run(page, { global: 2, item: 0, source });
  await showTab(page, "Step");
  const seen = [];
  for (let step = 0; step < 6; step++) {
    const line = (await find(page, STEP).textContent()).match(/line (\d)/)[1];
    const variables = await find(page, ["group", "Variables"]).allTextContents();
    seen.push(`${line}: ${variables.join(" ").trim()}`);
    await click(page, "Next step");
  }
  assert.deepEqual(seen.slice(2), ["4: turn = 0", "5: turn = 0 t = 5", "3: turn = 0", "4: turn = 1"]);
  await find(page, ["slider", "Step"]).fill("1");
  await sees(page, STEP, "line 3");
  await page.getByLabel("Item to follow").fill("1");
  await sees(page, STEP, "Item 1 is about to run line 8");
  await find(page, SOURCE).locator(".lit", { hasText: "out[1] = 1;" }).waitFor();
});

test("a transpose is drawn in the shape that it writes, and another width can be chosen", async () => {
  const page = await open();
  await run(page, {
    global: "8x4",
    source: "int x = get_global_id(0), y = get_global_id(1);\nout[x * 4 + y] = in[y * 8 + x];",
  });
  await sees(page, FACTS, "4 × 8");
  await page.getByLabel("Width of the picture").fill("16");
  await sees(page, FACTS, "16 × 2");
  await select(page, "Buffer", "in");
  await sees(page, FACTS, "8 × 4");
});

test("500 faulty lines are said to be more than the findings shown", async () => {
  const page = await open();
  await run(page, { global: 1, source: "out[5] = 1;\n".repeat(500), args: [{ length: 1 }], engine: "simulator" });
  await sees(page, HOW_IT_RAN, "more than 50 findings");
  await showTab(page, "Bugs 1+");
  await sees(page, FINDINGS, "There are more findings than these");
});

test("a file of 7 MB is refused without reaching the box", async () => {
  const page = await open();
  await openFile(page, "int a;\n".repeat(1_000_000));
  await sees(page, READINGS, "limit of 1 MiB");
  assert.equal(await find(page, ["textbox", "Text to read"]).inputValue(), "");
});

test("a worker or an editor that fails to download has a button that tries again", async () => {
  const route = async (page) => {
    for (const file of ["worker_bg.wasm", "editor.js"])
      await page.context().route(`**/${file}*`, (request) => request.abort(), { times: 1 });
  };
  const page = await open("global=2&source=out[get_global_id(0)]=5;", { broken: true, route });
  await click(find(page, PROBLEMS), "Try again");
  await sees(page, FACTS, "all 5");
  await click(find(page, ["region", "Kernel"]), "Try again");
  await sees(page, SOURCE, "=5;");
});

test("a browser without WebGPU gets advice that can help on its system", async () => {
  for (const [userAgent, advice] of [
    [
      "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 Version/26.0 Safari/605.1.15",
      /only on macOS 26 or later.*Chrome and Edge/,
    ],
    ["Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/150.0.0.0 Safari/537.36", /chrome:\/\/flags/],
  ]) {
    const notice = await textOf(await open("", { prepare: withoutGpu, userAgent }), NOTICES);
    assert.match(notice, advice);
    assert.doesNotMatch(notice, /update|current/i);
  }
});

test("the focus survives a fix, one item is singular, and short groups replace padding", async () => {
  const page = await open("global=1000&local=256");
  await find(page, ["button", "Pad to 1,024"]).press("Enter");
  await page.waitForFunction(() => document.activeElement.ariaLabel === "Result");
  await select(page, "If local does not divide global", "Allow short, non-uniform groups");
  assert.equal((await current(page)).itemCount, 1000);
  await run(page, { global: 1 });
  assert.doesNotMatch(await textOf(page, MAIN), /\b1 (work-)?(items|groups)/);
});

test("no title gives its step's answer away", () => {
  for (const { link, titles, right } of steps) {
    const telling = right.toLowerCase().replace(/^an? /, "");
    assert.ok(!titles.toLowerCase().includes(telling) && !/refused|error\b|not a rule|too many/i.test(titles), link);
  }
});

test("far out, a 1D launch of large groups still shows the whole ramp", async () => {
  const page = await open("global=100352&local=1024&device=h100");
  const reds = await find(page, GRID).evaluate((canvas) => {
    const pixels = new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
    // The ramp's opaque colours are green, unlike the borders and the lettering.
    const greens = [...new Set(pixels)].filter(
      (pixel) => pixel >>> 24 === 255 && ((pixel >> 8) & 255) > (pixel & 255) + 20,
    );
    return greens.map((pixel) => pixel & 255);
  });
  assert.ok(Math.min(...reds) < 25 && Math.max(...reds) > 205, String(reds));
});
