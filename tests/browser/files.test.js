// Pictures, tables and headers, as a student brings them and takes them away.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { EMPTY_EDITOR, SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { decodePicture, makePicture } from "./support/labs.js";
import {
  choose,
  click,
  current,
  drop,
  exported,
  find,
  follow,
  fromGallery,
  linkOf,
  openFile,
  reload,
  rewrite,
  run,
  sees,
  select,
  sharedLink,
} from "./support/page.js";
import { FACTS, MAIN, PROBLEMS, READINGS, SOURCE } from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);

const DOUBLE = `__kernel void k(__global const float *in, __global float *out, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height) out[y * width + x] = 2 * in[y * width + x];
}`;

async function saved(page, kind) {
  await click(page, "Save");
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, kind)]);
  return readFileSync(await download.path());
}

test("a dropped picture is blurred, saved as a PNG and read back", async () => {
  const page = await open(EMPTY_EDITOR);
  const width = 37;
  const height = 21;
  const { png, pixels } = await page.evaluate(makePicture, [width, height]);
  await fromGallery(page, "Blur");
  await current(page);
  await drop(page, { "photo.png": png });
  await sees(page, MAIN, "picture now holds photo.png, read as 37 × 21");
  assert.deepEqual((await current(page)).buffers.picture, pixels);

  const blurred = await page.evaluate(decodePicture, [...(await saved(page, "Picture (PNG)"))]);
  assert.deepEqual(blurred.size, [width, height]);
  const within = (value, size) => Math.min(Math.max(value, 0), size - 1);
  const around = [-2, -1, 0, 1, 2];
  blurred.pixels.forEach((value, at) => {
    const x = (at >> 2) % width;
    const y = Math.floor(at / 4 / width);
    const near = around.flatMap((dy) => around.map((dx) => within(y + dy, height) * width + within(x + dx, width)));
    assert.equal(
      value,
      Math.round(near.reduce((sum, place) => sum + pixels[4 * place + (at % 4)], 0) / 25),
      `${x}, ${y}`,
    );
  });
});

test("data that is too large for a link outlasts a reload, and travels in the saved file", async () => {
  const page = await open(EMPTY_EDITOR);
  const { png, pixels } = await page.evaluate(makePicture, [300, 50]);
  await fromGallery(page, "Blur");
  await current(page);
  await drop(page, { "photo.png": png });
  await sees(page, MAIN, "read as 300 × 50");
  await current(page);
  await page.waitForURL(/saved=/);
  assert.ok((await linkOf(page)).length < 1000);
  assert.deepEqual((await reload(page)).buffers.picture, pixels);

  const elsewhere = await open();
  await openFile(elsewhere, await exported(page, "Experiment (JSON)"));
  await sees(elsewhere, FACTS, "300 × 50");
  assert.deepEqual((await current(elsewhere)).buffers.picture, pixels);
});

test("the launch and the sizes follow a table, and what is saved opens again", async () => {
  const page = await open();
  await run(page, { source: DOUBLE, global: [16, 16], local: [2, 2] });
  await drop(page, { "table.csv": "\ufeffa;b;c\r\n1,5;2;3\r\n4;5;-6\r\n" });
  await sees(page, MAIN, "read as 3 × 2");
  const { buffers, enqueues, findings } = await current(page);
  assert.deepEqual(
    [buffers.out.slice(0, 6), enqueues[0].global.slice(0, 2), findings],
    [[3, 4, 6, 8, 10, -12], [4, 2], []],
  );
  assert.equal((await saved(page, "Table (CSV)")).toString(), "3,4,6\r\n8,10,-12\r\n");

  await drop(page, { "out.npy": await saved(page, "NumPy array (.npy)") });
  await sees(page, MAIN, "in now holds out.npy, read as 3 × 2");
  assert.deepEqual((await current(page)).buffers.out.slice(0, 6), [6, 8, 12, 16, 20, -24]);
  await select(page, "Shown as", "Line");
  await find(page, ["img", /out, after: value from -24 to 20, by index/]).waitFor();
  await select(page, "Shown as", "Histogram");
  await choose(page, "Both");
  for (const label of ["in, before", "out, after"])
    await find(page, ["img", new RegExp(`${label}: how many .* by value from -24 to 20`)]).waitFor();
});

test("a kernel without a guard gets a launch that fits a table exactly", async () => {
  const page = await open(EMPTY_EDITOR);
  await fromGallery(page, "Vector add");
  await current(page);
  await drop(page, { "a.csv": "1\n2\n3\n4\n5\n6\n" });
  await sees(page, MAIN, "read as 6 elements");
  const { itemCount, buffers, findings } = await current(page);
  assert.deepEqual([itemCount, buffers.c.length, findings], [6, 6, []]);
});

test("typed numbers can be brought back after a file took their place", async () => {
  const page = await open();
  await run(page, { source: DOUBLE, global: [2, 1], args: [{ data: [7, 8] }, null, null, null] });
  await drop(page, { "table.csv": "1\n2\n" });
  await sees(page, MAIN, "in now holds table.csv");
  await click(page, /^Change in/);
  await select(page, "Contents of in", "Typed data");
  assert.deepEqual((await current(page)).buffers.in, [7, 8]);
});

test("a damaged or huge file is refused with its cause, and changes nothing", async () => {
  const page = await open();
  await run(page, { source: DOUBLE, global: [4, 4] });
  const { png } = await page.evaluate(makePicture, [8, 8]);
  const link = await linkOf(page);
  for (const [name, content, cause] of [
    ["cut.png", png.slice(0, 20), "cut short"],
    ["other.png", "GIF89a", "cannot decode"],
    ["cut.pgm", "P5 4 4 255 abc", "cut short"],
    ["huge.pgm", "P5 40000 40000 255 abc", "4,194,304"],
    ["words.csv", "1,2\n3,<b>x</b>\n", "<b>x</b>"],
  ]) {
    await drop(page, { [name]: content });
    await sees(page, MAIN, new RegExp(`${name} was not opened.*${cause}`));
    assert.equal(await linkOf(page), link);
  }
});

test("a kernel is dropped with its header, and a missing one is asked for by name", async () => {
  const page = await open();
  await drop(page, {
    "scale.h": '#include "more/by.h"\nint scale(int x) { return x * BY; }',
    "k.cl":
      '#include "scale.h"\n__kernel void k(__global int *out) { out[get_global_id(0)] = scale(get_global_id(0)); }',
  });
  await find(page, READINGS).getByRole("button").first().click();
  await sees(page, ["status", "Missing file"], "more/by.h");
  await drop(page, { "by.h": "#define BY 3\nint broken(void) { return missing; }" });
  await sees(page, PROBLEMS, /by\.h/);
  const { errors } = await current(page);
  assert.deepEqual([errors[0].file, errors[0].line], ["by.h", 2]);

  await click(find(page, ["group", "Files"]), "by.h");
  await rewrite(find(page, ["textbox", "by.h"]), "#define BY 5");
  await sees(page, FACTS, "from 0");
  assert.equal((await reload(page)).buffers.out[2], 10);
});

test("how a buffer is shown lasts through an edit, another place, a reload and the link", async () => {
  const page = await open();
  await run(page, { source: DOUBLE, global: [8, 8] });
  await find(page, ["textbox", "Width of the picture"]).fill("4");
  await select(page, "Shown as", "Line");
  const showsLine = (page) => find(page, ["img", /out, after: value .* by index/]).waitFor();
  await find(page, SOURCE).pressSequentially(" ");
  await follow(page, "Explore");
  await follow(page, "Code");
  await showsLine(page);
  await reload(page);
  await showsLine(page);

  const elsewhere = await open(await sharedLink(page));
  await showsLine(elsewhere);
  await select(elsewhere, "Shown as", "Grey");
  await sees(elsewhere, FACTS, "4 × 16 floats");
});

const pictureFile = (name) => readFileSync(new URL(`../data/pictures/${name}`, import.meta.url));

test("colours that are not opaque arrive as they are stored, and are saved so", async () => {
  const page = await open();
  await run(page, { source: "kernel void k(global uchar4 *in, global uchar4 *out) { out[0] = in[0]; }", global: 1 });
  const stored = [0, 1, 128].flatMap((alpha) => [200, 100, 50, alpha]);
  const arrives = async (name, content) => {
    await drop(page, { [name]: content });
    await sees(page, MAIN, `in now holds ${name}`);
    assert.deepEqual((await current(page)).buffers.in, stored, name);
  };
  await arrives("alpha.png", pictureFile("alpha.png"));
  await select(page, "Buffer", "in");
  await arrives("saved.png", await saved(page, "Picture (PNG)"));
  // The browser goes by a picture's contents, and `drop` takes its type from the name.
  await arrives("webp.png", pictureFile("alpha.webp"));
});

test("a large photo is shrunk on request", async () => {
  const page = await open();
  await run(page, {
    source: "kernel void k(global const uchar *in, global uchar *out) { out[0] = in[0]; }",
    global: [1, 1],
  });
  const dataTransfer = await page.evaluateHandle(async () => {
    const canvas = new OffscreenCanvas(4000, 3000);
    const context = canvas.getContext("2d");
    context.fillStyle = "#808080";
    context.fillRect(0, 0, 4000, 3000);
    const transfer = new DataTransfer();
    const type = "image/jpeg";
    transfer.items.add(new File([await canvas.convertToBlob({ type })], "photo.jpg", { type }));
    return transfer;
  });
  await find(page, ["main"]).dispatchEvent("drop", { dataTransfer });
  await sees(page, MAIN, /photo.jpg was not opened.*4,000 × 3,000/);
  await click(page, "Shrink it");
  await sees(page, MAIN, "in now holds photo.jpg, read as 2,000 × 1,500");
  await select(page, "Buffer", "in");
  await sees(page, FACTS, "2,000 × 1,500 uchars, all 128");
});

test("two tables fill a product's two inputs, and a doubt about one is a question", async () => {
  const page = await open();
  const source = `kernel void matmul(int M, int N, int K, global const float *A, global const float *B, global float *C) {
    int col = get_global_id(0), row = get_global_id(1);
    if (row < M && col < N) for (int k = 0; k < K; k++) C[row * N + col] += A[row * K + k] * B[k * N + col];
  }`;
  await run(page, { source, global: [16, 16], local: [4, 4] });
  await drop(page, { "left.csv": "1,2,3\n4,5,6\n", "right.txt": "# from NumPy\n1.0e+00\n1.0e+01\n1.0e+02\n" });
  await sees(page, MAIN, "B now holds right.txt");
  assert.deepEqual((await current(page)).buffers.C, [321, 654]);

  await drop(page, { "B.csv": "0,1,2,3\n1,2,3,4\n5,6,7,8\n9,10,11,12\n" });
  await click(page, "It is a heading");
  await sees(page, MAIN, "B now holds B.csv, read as 4 × 3");
  const product = [38, 44, 50, 56, 83, 98, 113, 128];
  assert.deepEqual((await current(page)).buffers.C, product);
  assert.deepEqual((await reload(page)).buffers.C, product);
  assert.deepEqual((await current(await open(await sharedLink(page)))).buffers.C, product);
});

test("a picture opens a filter if the kernel reads none, and its channels size a third axis", async () => {
  const page = await open("view=code");
  await drop(page, { "photo.png": pictureFile("gamma.png") });
  await sees(page, MAIN, /picture now holds photo.png.*the gallery's Blur/);
  assert.deepEqual((await current(page)).buffers.picture, [64, 64, 64, 255, 200, 100, 50, 255]);

  const source = `kernel void invert(global const uchar *in, global uchar *out, int width, int channels) {
    int i = (get_global_id(1) * width + get_global_id(0)) * channels + get_global_id(2);
    out[i] = 255 - in[i];
  }`;
  await run(page, { source, global: [16, 16, 16], local: [4, 4, 4] });
  await drop(page, { "two.ppm": "P3 1 2 255 1 2 3 4 5 6" });
  await sees(page, MAIN, "in now holds two.ppm");
  assert.deepEqual((await current(page)).buffers.out, [254, 253, 252, 251, 250, 249]);
  await click(page, /^Change in/);
  await select(page, "Layout of in", "RGBA");
  assert.deepEqual((await current(page)).buffers.out, [254, 253, 252, 0, 251, 250, 249, 0]);
});
