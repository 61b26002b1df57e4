// Several launches, as a student builds and plays them.
import assert from "node:assert/strict";
import test from "node:test";
import { EMPTY_EDITOR, SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { assertEnginesAgree } from "./support/kernels.js";
import { casesOf } from "./support/labs.js";
import {
  click,
  current,
  drop,
  exported,
  find,
  fromGallery,
  glimpses,
  linkOf,
  reload,
  rewrite,
  run,
  sees,
  showTab,
  sourceOf,
  visit,
  withoutGpu,
} from "./support/page.js";
import { FACTS, FINDINGS, HOW_IT_RAN, MAIN, PROBLEMS, SOURCE } from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);
const ROUNDS = ["timer", "Rounds done"];

const MIRROR = `__kernel void square(__global int *squares) {
    int i = get_global_id(0);
    squares[i] = i * i;
}
__kernel void mirror(__global const int *squares, __global int *out) {
    int i = get_global_id(0);
    out[i] = squares[get_global_size(0) - 1 - i];
}`;

const COUNT = {
  source:
    "__kernel void k(__global const int *now, __global int *next) { next[get_global_id(0)] = now[get_global_id(0)] + 1; }",
  global: 4,
  buffers: { now: { fill: 0 } },
  swap: [["now", "next"]],
  repeat: 8,
};

test("the test sequences and images give the simulator's buffers on the GPU", async () => {
  await assertEnginesAgree(await open(), ["sequences.txt", "images.txt", "textures.txt"].flatMap(casesOf));
});

test("textures give what the browser makes of the same shader", async () => {
  const page = await open();
  const bare = await open();
  const address = new URL("exported.html", bare.url()).href;
  for (const [name, experiment] of casesOf("textures.txt")) {
    const { buffers } = await run(page, { ...experiment, engine: "simulator" });
    const body = await exported(page, "Host page (HTML)");
    await bare.route(address, (route) => route.fulfill({ body, contentType: "text/html" }));
    await bare.goto(address);
    const text = await bare.locator("#output").filter({ hasNotText: "Running" }).textContent();
    for (const [buffer, numbers] of text.split("\n").map((line) => line.split(": "))) {
      assert.ok(buffer in buffers, `${name}: ${text}`);
      // A GPU blends with weights of 8 bits, and may round a normalised value either way.
      const room = name.includes("LINEAR") ? 0.01 : name.endsWith("norm") ? 1 : 1e-5;
      const theirs = numbers.split(" ").map(Number);
      const place = buffers[buffer].findIndex((value, at) => !(Math.abs(value - theirs[at]) <= room));
      assert.equal(place, -1, `${name}: ${buffer}[${place}] is ${buffers[buffer][place]}, not ${theirs[place]}`);
    }
  }
});

test("a second launch is added, joined by name, checked, kept and taken out again", async () => {
  const page = await open();
  await run(page, { source: MIRROR, global: 8, local: 4 });
  await click(page, "Add a launch");
  assert.deepEqual((await current(page)).buffers.out, [49, 36, 25, 16, 9, 4, 1, 0]);
  await sees(page, HOW_IT_RAN, /no bugs found/);
  assert.deepEqual((await reload(page)).buffers.out, [49, 36, 25, 16, 9, 4, 1, 0]);

  await click(page, "Move earlier");
  assert.notDeepEqual((await current(page)).buffers.out, [49, 36, 25, 16, 9, 4, 1, 0]);
  await click(page, "Remove");
  assert.deepEqual(Object.keys((await current(page)).buffers), ["squares"]);
  await click(page, "Run it once");
  assert.doesNotMatch(await linkOf(page), /launches/);

  const launches = [
    { kernel: "square", global: 8 },
    { kernel: "mirror", global: 9 },
  ];
  const { findings } = await run(page, { source: MIRROR, launches, buffers: { squares: { length: 8 } } });
  assert.deepEqual(
    findings.map(({ kind, launch, line }) => [kind, launch, line]),
    [["out-of-bounds", 1, 7]],
  );
  await showTab(page, "Bugs");
  await sees(page, FINDINGS, /launch 2/i);
});

test("a lab that is pasted back keeps its rounds, and an answer keeps its exercise's", async () => {
  const page = await open(EMPTY_EDITOR);
  await fromGallery(page, "Game of Life");
  const { cells } = (await current(page)).buffers;
  await rewrite(find(page, SOURCE), `// Mine\n${await sourceOf(page)}`);
  assert.deepEqual((await current(page)).buffers.cells, cells);

  await visit(page, "exercise=running-maximum");
  await rewrite(find(page, SOURCE), "kernel void k(global int *data, global int *next, int distance, int n) {}");
  assert.equal((await current(page)).itemCount, 32);
  await sees(page, ["status", "Comparison"], "“data”");
});

for (const [engine, prepare] of [["the GPU"], ["the simulator", withoutGpu]])
  test(`rounds are scrubbed and played on ${engine}`, async () => {
    const page = await open("", { prepare });
    assert.deepEqual((await run(page, COUNT)).buffers.now, [8, 8, 8, 8]);
    await find(page, ["slider", "Round"]).fill("0");
    await page.waitForURL(/stopAfter=0/);
    assert.deepEqual((await reload(page)).buffers.now, [0, 0, 0, 0]);
    await sees(page, ROUNDS, "After 0 of 8");
    await find(page, ["slider", "Round"]).fill("3");
    await sees(page, FACTS, "all 3,");
    await page.waitForURL(/stopAfter=3/);
    assert.deepEqual((await reload(page)).buffers.now, [3, 3, 3, 3]);
    await glimpses(page, FACTS, /all [4-7],/, () => click(page, "Play"));
    await sees(page, ROUNDS, "After 8 of 8");
    await find(page, ["button", "Play"]).waitFor();
    await sees(page, FACTS, "all 8,");

    await find(page, ["textbox", "Rounds"]).fill("many");
    await sees(page, PROBLEMS, /many/);
  });

test("a pasted Life gets a board, and rounds without a second launch", async () => {
  const page = await open();
  const source = `kernel void life(global const int *cells, global int *next, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1), n = -cells[y * w + x];
    for (int i = 0; i < 9; i++) n += cells[(y + i / 3 - 1 + h) % h * w + (x + i % 3 - 1 + w) % w];
    next[y * w + x] = n == 3 || (n == 2 && cells[y * w + x]);
  }`;
  const { cells: start, next: first } = (await run(page, { source, global: [16, 16] })).buffers;
  assert.deepEqual([...new Set(start)].sort(), [0, 1]);
  await find(page, ["textbox", "Rounds"]).pressSequentially("12");
  await click(page, "Swap two buffers");
  await sees(page, ROUNDS, "After 12 of 12");
  for (const [rounds, board] of [start, first].entries()) {
    await find(page, ["slider", "Round"]).fill(`${rounds}`);
    await page.waitForURL(new RegExp(`stopAfter=${rounds}`));
    assert.deepEqual((await current(page)).buffers.cells, board);
  }
});

test("a file that one launch was given can be replaced once it has rounds", async () => {
  const page = await open();
  await run(page, { source: COUNT.source, global: 4 });
  await drop(page, { "one.csv": "1\n2\n" });
  await sees(page, MAIN, "now now holds one.csv");
  await current(page);
  await find(page, ["textbox", "Rounds"]).fill("3");
  await click(page, "Swap two buffers");
  assert.deepEqual((await current(page)).buffers.now, [4, 5]);
  await drop(page, { "two.csv": "10\n20\n30\n" });
  await sees(page, MAIN, "now now holds two.csv");
  assert.deepEqual((await current(page)).buffers.now, [13, 23, 33]);
});
