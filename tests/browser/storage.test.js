// A picture is stored once and read when it is needed, a text at once, and a backup always opens.
import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import test from "node:test";
import { EMPTY_EDITOR, SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import {
  click,
  current,
  editorOf,
  find,
  follow,
  fromMenu,
  pasteInto,
  reload,
  rewrite,
  savedKernels,
  sees,
  sourceOf,
  visit,
} from "./support/page.js";
import { COURSE_TEXT, DIALOG, FACTS, MAIN, NOTICES, READINGS, SOURCE } from "./support/parts.js";
import { SAVING, addKernelWithPicture, firstRed, untilSaved } from "./support/pictures.js";

const open = useChromium(SOFTWARE_WEBGPU);
const KERNEL = "kernel void own(global int *out) { out[get_global_id(0)] = 1; }";

// Run in the page before it starts: notes the size of all that goes into storage, or comes out of IndexedDB.
function watchStorage() {
  window.traffic = { written: 0, read: 0 };
  const { setItem } = Storage.prototype;
  const { put, get, getAll } = IDBObjectStore.prototype;
  Storage.prototype.setItem = function (key, text) {
    window.traffic.written += text.length;
    setItem.call(this, key, text);
  };
  IDBObjectStore.prototype.put = function (text, key) {
    window.traffic.written += text.length;
    return put.call(this, text, key);
  };
  for (const read of [get, getAll]) {
    IDBObjectStore.prototype[read.name] = function (...keys) {
      const request = read.apply(this, keys);
      request.addEventListener("success", () => (window.traffic.read += String(request.result).length));
      return request;
    };
  }
}

// Run in the page. `change` is "count" or "clear".
async function onStoredData(change) {
  const request = indexedDB.open("ndrange-lab-data");
  await new Promise((opened) => (request.onsuccess = opened));
  const asked = request.result.transaction("texts", "readwrite").objectStore("texts")[change]();
  await new Promise((done) => (asked.onsuccess = done));
  request.result.close();
  return asked.result;
}

async function openKernel(page, name) {
  await fromMenu(page, "Your kernels");
  await click(find(page, DIALOG), name);
}

test("a key press writes only the text, and a reload straight after it loses neither text nor picture", async () => {
  const page = await open("", { prepare: watchStorage });
  await addKernelWithPicture(page, 7, 2048);
  await untilSaved(page);
  await editorOf(page).press("Control+End");
  await page.evaluate(() => (window.traffic.written = 0));
  await page.keyboard.type("//abcdefgh");
  assert.ok((await page.evaluate(() => window.traffic.written)) < 50_000);
  await page.reload();
  assert.equal(await firstRed(page), 7);
  await sees(page, SOURCE, "//abcdefgh");
});

test("another tab reads no picture while the visitor types", async () => {
  const page = await open();
  await addKernelWithPicture(page, 7, 512);
  await untilSaved(page);
  const other = await page.context().newPage();
  await other.addInitScript(watchStorage);
  await other.goto(page.url().replace(/#.*/, ""));
  await fromMenu(other, "Your kernels");
  await rewrite(editorOf(page), (await sourceOf(page)).replace("picture7", "renamed"));
  await sees(other, DIALOG, "renamed");
  assert.equal(await other.evaluate(() => window.traffic.read), 0);
});

test("a paste of 60 KB outlasts a reload that comes at once", async () => {
  const page = await open(EMPTY_EDITOR);
  await find(page, SOURCE).focus();
  // IndexedDB never answers, as if the reload had come first.
  await page.evaluate(() => (IDBFactory.prototype.open = () => ({})));
  await pasteInto(find(page, SOURCE), `out[get_global_id(0)] = 41;\n${"// A comment.\n".repeat(4500)}`);
  await page.reload();
  await sees(page, FACTS, "all 41");
});

test("data is stored once, read only when its kernel opens, and removed with its last kernel", async () => {
  const page = await open("", { prepare: watchStorage });
  for (const number of [1, 2]) await addKernelWithPicture(page, number, 200);
  await untilSaved(page);
  await fromMenu(page, "Your kernels");
  await find(page, ["button", "Duplicate"]).first().click();
  await click(page, "Close");
  await follow(page, "Explore");
  await reload(page);
  assert.deepEqual(
    [await page.evaluate(() => window.traffic.read), await page.evaluate(onStoredData, "count")],
    [0, 2],
  );
  await openKernel(page, "Copy of picture2");
  assert.equal(await firstRed(page), 2);

  await fromMenu(page, "Your kernels");
  await find(page, ["button", "Delete"]).last().click();
  await reload(page);
  while ((await page.evaluate(onStoredData, "count")) !== 1) await page.waitForTimeout(50);
  assert.equal(await firstRed(page), 2);
});

test("a kernel whose data the browser has lost says so, and opens with its text", async () => {
  const page = await open();
  await addKernelWithPicture(page, 1, 200);
  await untilSaved(page);
  await page.evaluate(onStoredData, "clear");
  await reload(page);
  await sees(page, NOTICES, "did not give back this kernel's picture");
  await sees(page, SOURCE, "picture1");
});

test("a backup that is larger than any other file may be opens, with each picture", async () => {
  const page = await open();
  for (const number of [1, 2, 3, 4]) await addKernelWithPicture(page, number, 1800);
  await fromMenu(page, "Your kernels");
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, "All my work (JSON)")]);
  const path = await download.path();
  assert.ok(statSync(path).size > 64 << 20);
  // It is a file of version 1, in which each kernel holds its own data.
  const { version, kernels } = JSON.parse(readFileSync(path, "utf8"));
  assert.deepEqual([version, ...kernels.map((text) => JSON.parse(text).version)], [1, 1, 1, 1, 1]);

  const other = await open();
  await click(other, "Open");
  await other.getByLabel("Or open a file").setInputFiles(path);
  await sees(other, READINGS, "4 kernels");
  await reload(other);
  await openKernel(other, "picture3");
  assert.equal(await firstRed(other), 3);
});

test("a paste over a header, or over a course that has only its head, keeps the old text", async () => {
  const files = encodeURIComponent(JSON.stringify({ "a.h": "#define A 1" }));
  const page = await open(`global=4&files=${files}&source=${encodeURIComponent(`#include "a.h"\n${KERNEL}`)}`);
  await click(page, "a.h");
  const header = find(page, ["textbox", "a.h"]);
  await header.press("Control+End");
  await page.keyboard.type("23");
  await rewrite(header, "int b;");
  const headers = (await savedKernels(page)).map((kernel) => JSON.parse(kernel.experiment.files)["a.h"]);
  assert.deepEqual(headers, ["int b;", "#define A 123"]);

  await visit(page, "view=learn&step=write");
  await find(page, COURSE_TEXT).press("Control+End");
  await page.keyboard.type("# My plan");
  await rewrite(find(page, COURSE_TEXT), "course: other\ntitle: Another\n");
  const courses = await page.evaluate(() =>
    Object.entries(localStorage).filter(([key]) => key.startsWith("ndrange-lab.course.")),
  );
  assert.deepEqual(courses.map(([, text]) => text.includes("# My plan")).sort(), [false, true]);
});

test("the browser is asked to keep the work once there is some, and a backup is offered if it will not", async () => {
  for (const promises of [true, false]) {
    const prepare = `window.asks = 0; StorageManager.prototype.persist = async () => (window.asks++, ${promises})`;
    const page = await open(EMPTY_EDITOR, { prepare });
    assert.equal(await page.evaluate(() => window.asks), 0);
    await rewrite(find(page, SOURCE), KERNEL);
    await page.keyboard.type("//");
    await sees(page, SAVING, "saved");
    await current(page);
    assert.deepEqual(
      [await page.evaluate(() => window.asks), await find(page, ["button", "Back up"]).count()],
      [1, promises ? 0 : 1],
    );
    if (promises) continue;
    await click(page, "Back up");
    await sees(page, DIALOG, /would not promise to keep your work.*All my work/s);
  }
});

test("a reload that drops the history entry's state leaves the kernel tied to its saved copy", async () => {
  const page = await open(EMPTY_EDITOR);
  await rewrite(find(page, SOURCE), KERNEL);
  await current(page);
  await page.evaluate(() => history.replaceState(null, ""));
  await reload(page);
  await sees(page, MAIN, "own");
  await find(page, SOURCE).press("Control+End");
  await page.keyboard.type("//");
  assert.deepEqual(
    (await savedKernels(page)).map((kernel) => kernel.experiment.source),
    [await sourceOf(page)],
  );
});
