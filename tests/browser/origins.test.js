// The page keeps what the visitor meant: through another kernel, another place, another API and a reload.
import assert from "node:assert/strict";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { makePicture } from "./support/labs.js";
import {
  chooseApi,
  click,
  current,
  drop,
  editorOf,
  example,
  find,
  follow,
  fromGallery,
  linkOf,
  reload,
  rewrite,
  savedKernels,
  sees,
  setUp,
  sharedLink,
  showTab,
  sizesOf,
  sourceOf,
  textOf,
  visit,
} from "./support/page.js";
import { DIALOG, LIMITS, MAIN, NOTICES, PROBLEMS, SCHEDULE, SIZES_ORIGIN, SUMMARY } from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);
const NEW_KERNEL = "view=code&global=1024";

const ROW = "kernel void row(global int *out) { out[get_global_id(0)] = 1; }";
const PLANE =
  "kernel void plane(global int *out) { out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = 2; }";
const SHADER = `@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(64) fn add(@builtin(global_invocation_id) id: vec3u) { out[id.x] = 3u; }`;
const cuda = (launch) => `__global__ void fill(int *out) {
    out[(blockIdx.y * blockDim.y + threadIdx.y) * gridDim.x * blockDim.x + blockIdx.x * blockDim.x + threadIdx.x] = 4;
}
int main() { int *out; ${launch}(out); }`;
const PRODUCT = cuda("fill<<<dim3(3, 2), dim3(8, 8)>>>");

async function pasteKernel(page, text) {
  await rewrite(editorOf(page), text);
  return current(page);
}

test("a CUDA launch opens as CUDA, and that API stays through places, examples and reloads", async () => {
  const page = await open();
  assert.equal((await setUp(page, "add<<<4, 512>>>(a, b, c);")).status, "ran");
  assert.deepEqual(await sizesOf(page), { grid: "4", block: "512" });
  for (const place of ["Your GPU", "Code", "Learn"]) {
    await follow(page, place);
    await reload(page);
    await follow(page, "Explore");
    assert.equal((await current(page)).status, "ran");
    assert.deepEqual(await sizesOf(page), { grid: "4", block: "512" }, place);
  }
  await example(page, "Offset");
  await sees(page, SUMMARY, /40 threads.*CUDA has no global offset/s);
  await chooseApi(page, "opencl");
  assert.deepEqual((await current(page)).enqueues[0].offset, [960, 0, 0]);
});

test("an OpenCL launch opens as OpenCL after a CUDA file", async () => {
  const page = await open();
  await setUp(page, PRODUCT);
  const { enqueues } = await setUp(
    page,
    "size_t o = 8, g = 32; clEnqueueNDRangeKernel(q, k, 1, &o, &g, NULL, 0, NULL, NULL);",
  );
  assert.deepEqual([enqueues[0].offset[0], enqueues[0].global[0]], [8, 32]);
  await follow(page, "Code");
  await sees(page, MAIN, "__global__ void fill");
});

test("another API keeps the problem, says what it lacks, and gives the sizes back", async () => {
  const page = await open();
  for (const [link, remark] of [
    ["global=1920x1080&local=16x16&fit=pad", /padded from 1,920 × 1,080.*guard/],
    ["global=1000&local=256&fit=split", /not split.*guard/s],
    ["global=40&local=8&offset=960", /no global offset/],
  ]) {
    await visit(page, `${link}&engine=simulator`);
    const sizes = await sizesOf(page);
    for (const api of ["cuda", "wgsl"]) {
      await chooseApi(page, api);
      await sees(page, SUMMARY, remark);
    }
    await reload(page);
    await chooseApi(page, "opencl");
    await current(page);
    assert.deepEqual([await sizesOf(page), await linkOf(page)], [sizes, `${link}&engine=simulator`]);
  }
  await visit(page, "language=cuda&groups=3&local=32");
  await chooseApi(page, "opencl");
  await sees(page, SUMMARY, "96 work-items");
  assert.deepEqual(await sizesOf(page), { global: "96", local: "32" });
});

test("a kernel gets a launch that suits it, whatever kernel came before", async () => {
  const page = await open(NEW_KERNEL);
  const assertSuits = async ({ enqueues, findings }, when) => {
    assert.deepEqual([enqueues[0].dim, findings], [1, []], when);
    assert.equal(await textOf(page, SIZES_ORIGIN), "guessed", when);
  };
  await pasteKernel(page, PRODUCT);
  await assertSuits(await pasteKernel(page, SHADER), "after host code");
  await pasteKernel(page, PLANE);
  await reload(page);
  await assertSuits(await pasteKernel(page, ROW), "after a reload");

  await pasteKernel(page, PLANE);
  const recipient = await open(await sharedLink(page));
  await sees(recipient, SIZES_ORIGIN, "guessed");
  assert.equal((await pasteKernel(recipient, ROW)).enqueues[0].dim, 1);

  await fromGallery(page, "Mandelbrot");
  await assertSuits(await setUp(page, ROW), "after the gallery");
});

test("Undo in the editor brings a kernel back with its launch", async () => {
  const page = await open(`global=6x4&local=2x2&source=${encodeURIComponent(PLANE)}`);
  await pasteKernel(page, ROW);
  await editorOf(page).press("ControlOrMeta+z");
  assert.equal((await current(page)).itemCount, 24);
});

test("a pasted file brings its launch into an empty editor too, and is saved once under its kernel's name", async () => {
  const page = await open(NEW_KERNEL);
  await pasteKernel(page, cuda("fill<<<20, 256>>>"));
  assert.deepEqual(await sizesOf(page), { grid: "20", block: "256" });
  await sees(page, SIZES_ORIGIN, "from your host code");
  await pasteKernel(page, SHADER);
  await sees(page, ["button", /^Your kernels/], "add");
  await pasteKernel(page, PRODUCT);
  await sees(page, ["button", /^Your kernels/], "fill");
  assert.deepEqual(await sizesOf(page), { grid: "3x2", block: "8x8" });
  assert.equal((await savedKernels(page)).length, 3);
});

test("what host code leaves open is a marked guess, and needs no dialog", async () => {
  const page = await open("global=777");
  await setUp(page, "dim3 block(16, 16); k<<<grid, block>>>(a);");
  assert.deepEqual(await sizesOf(page), { grid: "4x4", block: "16x16" });
  await sees(page, SIZES_ORIGIN, "number of blocks guessed");

  await visit(page, NEW_KERNEL);
  await pasteKernel(page, cuda("fill<<<dim3(5, 3), block>>>"));
  assert.deepEqual(await sizesOf(page), { grid: "5x3", block: "16x16" });
  await sees(page, SIZES_ORIGIN, "block size guessed");
  await pasteKernel(page, cuda("fill<<<2, 32>>>(out); fill<<<4, 32>>>"));
  await sees(page, NOTICES, "2 launches");
  assert.equal(await find(page, DIALOG).count(), 0);
});

test("a typed launch stays for the next kernel, until Guess is pressed", async () => {
  const page = await open(NEW_KERNEL);
  await pasteKernel(page, ROW);
  await find(page, ["textbox", "global"]).fill("96");
  await reload(page);
  assert.equal((await pasteKernel(page, PLANE)).itemCount, 96);
  await click(page, "Guess the launch");
  assert.equal((await current(page)).enqueues[0].dim, 2);
});

test("Explore shows the launch and the device that were opened in Code", async () => {
  const page = await open("global=24");
  await setUp(page, `prg = cl.Program(ctx, """${ROW}""").build()\nprg.row(queue, (640,), (128,), out)`);
  await setUp(page, "Device Name  Mali\nMax compute units  3\nMax work group size  64\nMax work item sizes  64x64x64");
  await follow(page, "Explore");
  await sees(page, PROBLEMS, "on “Mali”");
  assert.deepEqual(await sizesOf(page), { global: "640", local: "128" });
  await sees(page, LIMITS, "128 of 64");
  await find(page, ["textbox", "local"]).fill("64");
  await showTab(page, "On compute units");
  await sees(page, SCHEDULE, "3 units (as on “Mali”)");
});

test("a dropped picture goes on to the input of a kernel that is pasted after it", async () => {
  const page = await open(NEW_KERNEL);
  const { png, pixels } = await page.evaluate(makePicture, [12, 5]);
  await fromGallery(page, "Blur");
  await current(page);
  await drop(page, { "pic.png": png });
  await sees(page, MAIN, "now holds pic.png");
  await pasteKernel(
    page,
    `kernel void red(global uchar *out, global const uchar4 *photo, int width) {
         int at = get_global_id(1) * width + get_global_id(0);
         out[at] = photo[at].x;
     }`,
  );
  await sees(page, MAIN, "photo now holds pic.png");
  await sees(page, SIZES_ORIGIN, "follows your data");
  const { buffers, findings } = await current(page);
  assert.deepEqual([buffers.out, findings], [pixels.filter((_, at) => at % 4 === 0), []]);
});

test("Back closes a dialog, and leaves the page behind it alone", async () => {
  const page = await open("global=8");
  await visit(page, "global=16");
  await click(page, "Share");
  await page.goBack();
  await find(page, DIALOG).waitFor({ state: "detached" });
  assert.deepEqual([(await current(page)).itemCount, await linkOf(page)], [16, "global=16"]);
  await page.goBack();
  assert.equal((await current(page)).itemCount, 8);
});

const TWICE = `kernel void twice(global const float *in, global float *out, int width) {
    int at = get_global_id(1) * width + get_global_id(0);
    out[at] = 2 * in[at];
}`;

async function dropTable(page, width, height) {
  const name = `${width}-${height}.csv`;
  await drop(page, { [name]: `${Array(width).fill(1.5)}\n`.repeat(height) });
  await sees(page, MAIN, `now holds ${name}`);
  await current(page);
  return sizesOf(page);
}

test("a file leaves typed sizes as they are, until the visitor gives them up", async () => {
  const page = await open(NEW_KERNEL);
  await pasteKernel(page, TWICE);
  await find(page, ["textbox", "global"]).fill("32x16");
  await page.getByLabel("Value of width").fill("32");
  await current(page);
  assert.equal((await dropTable(page, 48, 32)).global, "32x16");
  assert.equal(await page.getByLabel("Value of width").inputValue(), "32");
  await click(page, "Fit them to the file");
  await current(page);
  assert.deepEqual(
    [(await sizesOf(page)).global, await page.getByLabel("Value of width").inputValue()],
    ["48x32", "48"],
  );
  assert.equal((await dropTable(page, 64, 16)).global, "64x16");
  assert.equal(await find(page, ["button", "Fit them to the file"]).count(), 0);
});

test("groups that shrank for one file grow again for the next, and typed groups stay", async () => {
  const page = await open(NEW_KERNEL);
  await pasteKernel(page, TWICE);
  assert.deepEqual(await dropTable(page, 6, 3), { global: "6x3", local: "2x1" });
  assert.deepEqual(await dropTable(page, 48, 32), { global: "48x32", local: "16x16" });
  await find(page, ["textbox", "local"]).fill("4x4");
  await current(page);
  assert.deepEqual(await dropTable(page, 32, 16), { global: "32x16", local: "4x4" });
});

async function emptyEditor(page) {
  await editorOf(page).press("Control+a");
  await page.keyboard.press("Backspace");
  await current(page);
}

test("Undo brings a kernel back with all of its setup, and so does a paste into the emptied editor", async () => {
  const page = await open(NEW_KERNEL);
  await fromGallery(page, "Game of Life");
  await find(page, ["textbox", "local"]).fill("4x4");
  const { buffers, enqueues } = await current(page);
  const source = await sourceOf(page);
  const assertIsBack = async () => {
    const now = await current(page);
    assert.deepEqual([now.buffers, now.enqueues], [buffers, enqueues]);
  };
  await emptyEditor(page);
  await page.keyboard.press("Control+z");
  await assertIsBack();
  await emptyEditor(page);
  await page.keyboard.insertText(`${source}// again\n`);
  await assertIsBack();
  await pasteKernel(page, ROW);
  await editorOf(page).press("Control+z");
  await assertIsBack();
});

test("a body that is written anew under its head keeps the kernel's setup", async () => {
  const stub = `kernel void k(global int *out) {\n${"// Your code goes here, and here.\n".repeat(4)}}`;
  const page = await open(`global=6&local=3&options=-DSCALE=7&source=${encodeURIComponent(stub)}`);
  await editorOf(page).press("Control+Home");
  for (const key of ["ArrowDown", "Control+Shift+End"]) await page.keyboard.press(key);
  await page.keyboard.insertText("out[get_global_id(0)] = SCALE; }");
  assert.deepEqual((await current(page)).buffers.out, Array(6).fill(7));
});

test("a typed block outlasts the same host code, pasted again", async () => {
  const page = await open(NEW_KERNEL);
  await pasteKernel(page, cuda("fill<<<20, 256>>>"));
  await find(page, ["textbox", "block"]).fill("128");
  await current(page);
  await pasteKernel(page, `${cuda("fill<<<20, 256>>>")}// again`);
  assert.deepEqual(await sizesOf(page), { grid: "20", block: "128" });
});

test("host code that is pasted again gives its kernel, and leaves a typed size", async () => {
  const program = (number) => `import pyopencl as cl
prg = cl.Program(ctx, """
__kernel void k(__global int *out) { int i = get_global_id(0); int j = i + 1; int m = j * 2; out[i] = m + ${number}; }
""").build()
prg.k(queue, (96,), (32,), out)`;
  const page = await open(NEW_KERNEL);
  await pasteKernel(page, program(1));
  await find(page, ["textbox", "local"]).fill("16");
  await current(page);
  const { buffers } = await pasteKernel(page, program(5));
  assert.deepEqual([buffers.out[0], await sizesOf(page)], [7, { global: "96", local: "16" }]);
});

test("an answer from a link stays its author's through Undo", async () => {
  const answer = "kernel void k(global int *out) { out[get_global_id(0)] = get_global_id(0); }";
  const page = await open(`exercise=own-id&source=${encodeURIComponent(answer)}`);
  await pasteKernel(page, ROW);
  await editorOf(page).press("Control+z");
  await sees(page, MAIN, "Make it my answer");
});

test("files that come together go to the inputs of their names, whatever their order", async () => {
  const page = await open(NEW_KERNEL);
  await pasteKernel(
    page,
    `kernel void sub(global const float *x, global const float *y, global float *c) {
         int i = get_global_id(0); c[i] = x[i] - y[i];
     }`,
  );
  await drop(page, { "bias.csv": "1.5\n2.5", "x.csv": "9.5\n10.5" });
  await sees(page, MAIN, "y now holds bias.csv");
  assert.deepEqual((await current(page)).buffers.c, [8, 8]);
});

test("Back undoes a second large file, and a reload leaves it undone", async () => {
  const page = await open(NEW_KERNEL);
  await pasteKernel(page, TWICE);
  for (const [width, height] of [
    [160, 128],
    [4, 2],
  ]) {
    await dropTable(page, width, height);
    await dropTable(page, width / 2, height * 2);
    await page.goBack();
    await current(page);
    assert.equal((await sizesOf(page)).global, `${width}x${height}`);
    assert.equal((await reload(page)).buffers.in.length, width * height);
  }
});
