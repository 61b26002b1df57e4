// Sharing, exporting, pasting and opening files.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import test from "node:test";
import jsQR from "jsqr";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import {
  click,
  current,
  exported,
  find,
  fromMenu,
  linkOf,
  openFile,
  paste,
  reload,
  run,
  sees,
  select,
  textOf,
  visit,
  withoutGpu,
} from "./support/page.js";
import { DIALOG, EXERCISE, GLOBAL, LAUNCH, LIMITS, MAIN, NOTICES, READINGS, SOURCE } from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);
const data = (file) => readFileSync(new URL(`../data/${file}`, import.meta.url), "utf8");
const MARKUP = "<img src=x onerror=window.injected=1><b id=injected>";

const closed = (page) => find(page, DIALOG).waitFor({ state: "hidden" });
const rowsOf = (csv) =>
  csv
    .toString()
    .trimEnd()
    .split("\r\n")
    .map((line) => line.split(","));

// What the program prints on PoCL: its buffers, and its other lines.
function onPocl(program) {
  const folder = mkdtempSync(`${tmpdir()}/ndrange-lab-`);
  writeFileSync(`${folder}/host.c`, program);
  execFileSync("cc", ["-std=c99", "-Wall", "-Werror", "host.c", "-o", "host", "-lOpenCL"], { cwd: folder });
  const output = execFileSync("./host", {
    cwd: folder,
    encoding: "utf8",
    env: { ...process.env, OCL_ICD_VENDORS: "pocl.icd" },
  });
  rmSync(folder, { recursive: true });
  const buffers = {};
  const printed = output.replace(
    /^(\w+)\[\d+\] = (.*)\n/gm,
    (_, name, values) => (buffers[name] ??= []).push(...values.split(" ").map(Number)) && "",
  );
  return { buffers, printed };
}

test("the link and its QR code open the same experiment", async () => {
  const page = await open();
  const { buffers } = await run(page, {
    global: 6,
    source: `// ${"a long comment, ".repeat(30)}\nout[get_global_id(0)] = 1 + 2;`,
  });
  await click(page, "Share");
  const { pixels, size } = await find(page, ["button", "Enlarge the QR code"])
    .locator("svg")
    .evaluate((code) => {
      const size = 4 * code.viewBox.baseVal.width;
      const context = new OffscreenCanvas(size, size).getContext("2d");
      context.fillStyle = getComputedStyle(code.parentElement).backgroundColor;
      context.fillRect(0, 0, size, size);
      context.setTransform(4, 0, 0, 4, -4 * code.viewBox.baseVal.x, -4 * code.viewBox.baseVal.y);
      context.fillStyle = getComputedStyle(code).fill;
      context.fill(new Path2D(code.querySelector("path").getAttribute("d")));
      return { size, pixels: [...context.getImageData(0, 0, size, size).data] };
    });
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  assert.equal(jsQR(Uint8ClampedArray.from(pixels), size, size).data, link);
  assert.match(link, /sourceZ=/);
  const other = await open(link.split("#")[1]);
  assert.deepEqual((await current(other)).buffers, buffers);
  await sees(other, SOURCE, "a long comment");
});

test("the snippet embeds the experiment in a course page, without touching that page's history", async () => {
  const page = await open("global=48&local=16");
  await click(page, "Share");
  await find(page, ["button", "Enlarge the QR code"]).waitFor();
  const snippet = await page.getByRole("textbox", { name: "Snippet" }).inputValue();
  await page.route("**/course.html", (route) =>
    route.fulfill({ contentType: "text/html", body: `<h1>Week 1</h1>${snippet}` }),
  );
  await page.goto(new URL("/course.html", page.url()).href);
  const frame = page.frameLocator("iframe");
  const entries = await page.evaluate(() => history.length);
  await frame.getByText("48 work-items ran as 3 groups").waitFor();
  assert.equal(await find(frame, ["navigation", "Places"]).isVisible(), false);
  await find(frame, GLOBAL).fill("64");
  await frame.getByText("64 work-items ran").waitFor();
  assert.equal(await frame.getByRole("link").getAttribute("href"), "#global=64&local=16");
  assert.equal(await page.evaluate(() => history.length), entries);
});

test("the picture, the records, the buffers and the experiment are exported, and read back", async () => {
  const page = await open("global=10x3&local=4x2&fit=pad&offset=5x0&item=6x1");
  const png = [...(await exported(page, "Picture (PNG)"))];
  const colours = await page.evaluate(async (bytes) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(bytes)]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    return [...new Set(new Uint32Array(context.getImageData(0, 0, image.width, image.height).data.buffer))];
  }, png);
  assert.ok(
    colours.includes(0xff238aee) && colours.every((colour) => colour >>> 24 === 255),
    "group borders, on an opaque ground",
  );

  const [headings, ...rows] = rowsOf(await exported(page, "Records (CSV)"));
  const { items } = await current(page, 48);
  assert.deepEqual(
    rows,
    items.map((item) =>
      [item.enqueue, item.globalId, item.localId, item.groupId, item.localSize, item.padding, "recorded"]
        .flat()
        .map(String),
    ),
  );
  assert.equal(headings.length, rows[0].length);

  await run(page, { global: 2, source: "out[get_global_id(0)] = 1 + in[1];" });
  assert.deepEqual(rowsOf(await exported(page, "Buffers (CSV)")), [
    ["index", "out", "in", "source"],
    ["0", "2", "0", "recorded"],
    ["1", "2", "1", "recorded"],
  ]);
  const json = await exported(page, "Experiment (JSON)");
  const link = await linkOf(page);
  await run(page, { global: 2 ** 21 });
  await click(page, "Share");
  await click(page, "Records (CSV)");
  await sees(page, DIALOG, "the limit is 1,048,576");
  await click(page, "Close");
  await openFile(page, json);
  await closed(page);
  await current(page);
  assert.equal(await linkOf(page), link);
});

test("measurements are exported with their origin", async () => {
  const page = await open("", { prepare: withoutGpu });
  const lines = (await exported(page, "Measurements (CSV)")).toString().split("\r\n");
  const [groups, ...samples] = readFileSync(new URL("../../content/runs/waves.txt", import.meta.url), "utf8")
    .match(/^x and ns: (.*)/m)[1]
    .split(" ");
  assert.deepEqual(
    lines.slice(1, samples.length + 1).map((line) => line.split(",").slice(-3).join()),
    samples.map((ns) => `groups,${groups},${ns}`),
  );
  assert.match(lines[1], /^waves,NVIDIA H100/);
  assert.ok(lines.some((line) => line.includes(",way,Pad and guard,")));
});

test("the C program builds, and gives the page's output on PoCL", async () => {
  const page = await open("global=10x3&local=4x2&fit=split&offset=5x7");
  const ids = onPocl(await exported(page, "Host program (C)")).buffers;
  const { items } = await current(page, 30);
  items.sort((a, b) => a.globalId[1] - b.globalId[1] || a.globalId[0] - b.globalId[0]);
  const flat = (name) => items.flatMap((item) => item[name].slice(0, 2));
  assert.deepEqual(ids, { global_id: flat("globalId"), local_id: flat("localId"), group_id: flat("groupId") });

  const source = `\ufeff// */ "??/ @ ${MARKUP} ядро\r\ntypedef struct { short p; int q; } S;
    kernel void k(global const float2 *a, global const uchar *b, global short *c, constant int *d, global float *out, local int *s, S pair, float by) {
      int i = get_global_id(0);\u00a0s[get_local_id(0)] = b[i]; barrier(CLK_LOCAL_MEM_FENCE);
      out[i] += a[i].y * by + s[0] – d[i % 3] + pair.q + sizeof(0.5) + N; c[i] *= -2;
      if (i == 0) printf("%d%%\\n", N);
    }`;
  const args = [
    { fill: "random", seed: 3 },
    { fill: "random" },
    { fill: "index" },
    { data: [1, -2, 3] },
    { fill: 0.5 },
    null,
    { bytes: [1, 0, 0, 0, 9, 0, 0, 0] },
    { value: 2 },
  ];
  for (const experiment of [
    { global: 12, local: 4, source, args, options: "–D N=7" },
    { global: 5, source: "result[get_global_id(0)] = n;" },
  ]) {
    const { buffers, printed } = await run(page, experiment);
    const theirs = onPocl(await exported(page, "Host program (C)"));
    const rounded = Object.fromEntries(
      Object.entries(theirs.buffers).map(([name, values]) => [name, values.map(Math.fround)]),
    );
    assert.deepEqual([rounded, theirs.printed], [buffers, printed]);
  }
});

test("a launch that is too large to draw is still exported as C", async () => {
  const page = await open("global=8192x8192&local=16x16");
  const { buffers } = onPocl(await exported(page, "Host program (C)"));
  assert.deepEqual(
    [buffers.global_id.slice(-2), buffers.group_id.slice(-2)],
    [
      [8191, 8191],
      [511, 511],
    ],
  );
  // This one is too large even to run.
  const source = "out[get_global_id(1) / 4 * width + get_global_id(0) / 4] = 1;";
  const args = [{ length: 2 ** 26 }, { value: 8192 }];
  assert.equal((await run(page, { global: [32768, 32768], source, args })).status, "unsupported");
  assert.match(String(await exported(page, "Host program (C)")), /malloc\(268435456\)/);
});

test("every form of pasted text is shown as read, and set up", async () => {
  const page = await open("offset=3&fit=pad");
  for (const [text, title, global, local] of [
    [
      "size_t g[2] = {640, 480};\nclEnqueueNDRangeKernel(queue, kernel, 2, NULL, g, NULL, 0, NULL, NULL);",
      "clEnqueueNDRangeKernel on line 2",
      [640, 480, 1],
      [160, 1, 1],
    ],
    ["prg.k(queue, (500, 100), None, a)", "PyOpenCL", [500, 100, 1], [250, 1, 1]],
    ["k<<<4, 256>>>(a);", "CUDA", [1024, 1, 1], [256, 1, 1]],
    ["@workgroup_size(8, 8)\ndispatchWorkgroups(4, 4)", "WebGPU", [32, 32, 1], [8, 8, 1]],
    ["dims=2, globalsize=80x192x1, localsize=16x16x1", "OpenCV", [80, 192, 1], [16, 16, 1]],
  ]) {
    await paste(page, text);
    await sees(page, READINGS, title);
    await click(page, "Set it up");
    const [enqueue] = (await current(page)).enqueues;
    assert.deepEqual([enqueue.global, enqueue.local, enqueue.offset], [global, local, [0, 0, 0]], title);
  }
  await paste(page, "k<<<blocks, 64>>>(a);");
  await sees(page, READINGS, "“blocks” has no value");
  await click(page, "Close");

  const second = "Device Name  Tiny\nMax compute units  3\nMax work item sizes  64x64x64\nMax work group size  64\n";
  await openFile(page, Buffer.from(`\ufeff${data("clinfo-pocl.txt")}${second}`.replaceAll("\n", "\r\n"), "utf16le"));
  await sees(page, READINGS, "pthread-haswell");
  await find(page, ["group", /Tiny/]).getByRole("button").click();
  assert.equal((await current(page)).errors[0].code, "CL_INVALID_WORK_GROUP_SIZE");
  assert.match(await textOf(page, LIMITS), /Limits of Tiny.*256 of 64/);
  await select(page, "Limits of", "Limits of this adapter");

  await openFile(page, "\ufeffkernel void k(global int *out) {\r\n\tout[0] = 4;\r\n}");
  await click(page, "Set it up");
  assert.equal((await current(page)).buffers.out[0], 4);
});

test("a file that cannot be opened says why, and changes nothing", async () => {
  const page = await open("global=77");
  for (const [content, words] of [
    ['{"format": "ndrange-lab exp', "damaged or cut short"],
    ['{"name": 1}', "not an experiment"],
    [data("experiment-1.json").replace('"version": 1', '"version": 2'), "version"],
    ["\0\x01", "not text"],
    ["", "empty"],
    ["x".repeat(9 << 20), "1 MiB"],
  ]) {
    await openFile(page, content);
    await sees(page, READINGS, words);
    await click(page, "Close");
  }
  assert.equal(await linkOf(page), "global=77");
});

test("markup in a link, a kernel, a file and a device's name stays text, in the page and in exports", async () => {
  const page = await open(
    `${encodeURIComponent(MARKUP)}=1&global=${encodeURIComponent(MARKUP)}&exercise=${encodeURIComponent(MARKUP)}`,
  );
  const shows = async (selector) => {
    await sees(page, selector, "<img src=x");
    assert.deepEqual(
      await page.evaluate(() => [window.injected, document.querySelectorAll("#injected, img[src]").length]),
      [undefined, 0],
    );
  };
  await shows(NOTICES);
  await openFile(
    page,
    JSON.stringify({
      format: "ndrange-lab experiment",
      version: 1,
      experiment: { global: 1, source: `#error ${MARKUP}\nkernel void k() {}` },
    }),
  );
  await shows(MAIN);
  await run(page, { global: 1, source: `kernel void k() { printf("${MARKUP}"); }` });
  await shows(["region", "Printed"]);
  await paste(page, `Device Name  ${MARKUP}"'\nMax work group size  64`);
  await shows(READINGS);
  await click(page, /^Set (it )?up/);
  await click(find(page, LAUNCH), "More");
  await shows(["combobox", "Limits of"]);

  const json = (await exported(page, "Experiment (JSON)")).toString();
  assert.deepEqual([JSON.parse(json).experiment.deviceName, json.includes("<")], [`${MARKUP}"'`, false]);
  assert.equal(onPocl(await exported(page, "Host program (C)")).printed, MARKUP);
  await click(page, "Share");
  await find(page, ["button", "Enlarge the QR code"]).waitFor();
  const snippet = await page.getByRole("textbox", { name: "Snippet" }).inputValue();
  const parsed = await page.evaluate(
    (html) =>
      [...new DOMParser().parseFromString(html, "text/html").body.querySelectorAll("*")].map(({ localName, src }) => [
        localName,
        new URLSearchParams(src).get("deviceName"),
      ]),
    snippet,
  );
  assert.deepEqual(parsed, [["iframe", `${MARKUP}"'`]]);
});

test("an adapter's name cannot become a formula in a CSV", async () => {
  const route = (page) =>
    page.route("**/content.json*", async (request) => {
      const files = await (await request.fetch()).json();
      const waves = files["runs/waves.txt"].replace(/^adapter: .*/m, 'adapter: =1+1, "b"');
      await request.fulfill({ json: { ...files, "runs/waves.txt": waves } });
    });
  const page = await open("", { prepare: withoutGpu, route });
  assert.match((await exported(page, "Measurements (CSV)")).toString(), /^waves,"'=1\+1, ""b""",/m);
});

test("a link, a file and saved work of version 1 open whole", async () => {
  const page = await open(data("link-1.txt").trim());
  const expected = { buffers: { a: [65, 0, 0, 0, 0, 0], out: [0, 198, 0, 0, 0, 0, 0, 0] }, global: [8, 1, 1] };
  const found = async () => {
    const { buffers, enqueues } = await current(page);
    return { buffers, global: enqueues[0].global };
  };
  assert.deepEqual(await found(), expected);
  await run(page, {});
  await openFile(page, data("experiment-1.json"));
  await closed(page);
  assert.deepEqual(await found(), expected);

  await page.evaluate(
    ([progress, work]) => Object.assign(localStorage, { "ndrange-lab.progress": progress, "ndrange-lab.work": work }),
    [data("progress-1.txt"), data("work-1.json")],
  );
  await page.goto(page.url().replace(/#.*/, "#exercise=next"));
  await page.reload();
  await sees(page, SOURCE, "// half done");
  await sees(page, EXERCISE, "From the parts");
  assert.equal(await page.getByText(/^Hint \d of/).count(), 2);
  await visit(page, "exercise=own-id");
  await sees(page, SOURCE, "out[get_global_id(0)] = get_global_id(0); }");
  await visit(page, "view=learn&step=end");
  await sees(page, MAIN, /answered 38 of its \d+ questions and solved 1 of/);
  await fromMenu(page, "Your kernels");
  await click(page, "Untitled");
  assert.deepEqual((await current(page)).buffers, { out: [9, 9, 9] });

  // It is carried over once, so what is deleted stays deleted.
  const draft = page.getByRole("listitem").filter({ hasText: "from an earlier visit" });
  await click(page, /^Your kernels/);
  await click(draft, "Delete");
  await reload(page);
  await fromMenu(page, "Your kernels");
  await sees(page, DIALOG, "New kernel");
  assert.equal(await draft.count(), 0);
});
