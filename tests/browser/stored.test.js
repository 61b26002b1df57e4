// What the page once stored or handed out must open whole in every later release.
//
// The page itself wrote the files in tests/data/stored/. Never edit one: when a format changes, add a file beside it.
// Each saved kernel and course is the very text of its key, and other-keys-1.json has the rest of localStorage.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import {
  click,
  current,
  drop,
  find,
  follow,
  fromMenu,
  openFile,
  reload,
  rewrite,
  savedBy,
  sees,
  select,
  sourceOf,
  visit,
} from "./support/page.js";
import { ANSWER, CHECK, DIALOG, FACTS, GRADE, LIMITS, MARKS, READINGS, SOURCE } from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);
const stored = (file) => readFileSync(new URL(`../data/stored/${file}`, import.meta.url), "utf8");
const sourceIn = (file) => JSON.parse(stored(file)).experiment.source;
const keyOf = (kind, file) => `ndrange-lab.${kind}.${JSON.parse(stored(file)).id}`;
const COURSE_LINK = stored("course-link-1.txt").trim();
const COURSES = ["region", "Courses"];

// Run in the page.
async function putIntoIndexedDb([key, text, database = "ndrange-lab"]) {
  const request = indexedDB.open(database, 1);
  request.onupgradeneeded = () => request.result.createObjectStore("texts");
  await new Promise((opened) => (request.onsuccess = opened));
  const transaction = request.result.transaction("texts", "readwrite");
  transaction.objectStore("texts").put(text, key);
  await new Promise((written) => (transaction.oncomplete = written));
  request.result.close();
}

async function openWithStorage() {
  const entries = JSON.parse(stored("other-keys-1.json"));
  for (const file of ["kernel-1.json", "shader-1.json", "answer-1.json"]) {
    entries[keyOf("kernel", file)] = stored(file);
  }
  for (const file of ["saved-course-here-1.json", "saved-course-link-1.json", "saved-course-site-1.json"]) {
    entries[keyOf("course", file)] = stored(file);
  }
  const page = await open();
  await page.evaluate((entries) => Object.assign(localStorage, entries), entries);
  await page.evaluate(putIntoIndexedDb, [keyOf("kernel", "large-kernel-1.json"), stored("large-kernel-1.json")]);
  await reload(page);
  return page;
}

async function openKernel(page, name) {
  await fromMenu(page, "Your kernels");
  await click(find(page, DIALOG), name);
  return current(page);
}

async function assertKernelIsWhole(page) {
  const { buffers } = await openKernel(page, "Every kind Ø");
  assert.deepEqual(buffers, {
    picture: [10, 20, 30, 255, 200, 100, 50, 255],
    texels: [0.25, 0.75],
    grey: [40, 90],
    table: [1.5, 2.5],
    typed: [7, -8, 9],
    same: [5, 5],
    counting: [0, 1, 2],
    noise: [57, 96, 61],
    // These come from the sampler, the struct, the vector, the long, the float, and the header with the build options.
    out: [200n, 10n, 42n, 2n ** 60n + 2n, 4n, 43n],
  });
  await sees(page, ["group", "Arguments"], "24 bytes of local memory");
}

async function assertSetAsideArgumentsComeBack(page) {
  await click(page, /^Change counting/);
  await select(page, "Contents of counting", "Typed data");
  assert.deepEqual((await current(page)).buffers.counting, [11, 12, 13]);

  await find(page, SOURCE).press("Control+Home");
  await find(page, SOURCE)
    .locator(".cm-line", { hasText: /^\) \{$/ })
    .click();
  await page.keyboard.press("Home");
  await page.keyboard.insertText(
    ", int old_value, global int *old_buffer, local int *old_local, read_only image2d_t old_image, sampler_t old_sampler",
  );
  await sees(page, ["group", "Arguments"], /48 bytes of local memory.*normalized coords true, repeat, linear/s);
  const { buffers } = await current(page);
  assert.deepEqual([buffers.old_buffer, buffers.old_image], [[4, 5, 6], [0.5]]);
  assert.equal(await page.getByLabel("Value of old_value").inputValue(), "77");
}

async function assertShaderIsWhole(page) {
  const { buffers } = await openKernel(page, "Untitled");
  assert.deepEqual(buffers.out, [0, -3, -6, -9]);
}

async function assertCoursesAreWhole(page) {
  await visit(page, "view=learn");
  for (const copy of ["Teacher's copy, ", "Student's copy from a link", "A hosted course.*Course from week-1.txt"]) {
    await sees(page, COURSES, new RegExp(copy));
  }
  // The server has no week-1.txt, so this is the copy that was kept.
  await follow(page, "A hosted course");
  await sees(page, ["heading"], "A hosted course");
  await find(page, ["link", /^Work-items and groups/]).waitFor();

  await follow(find(page, COURSES).getByRole("listitem").filter({ hasText: "Teacher's copy" }), "My course");
  await follow(page, "Edit this course");
  await sees(page, CHECK, "No mistake");
  assert.equal(String(await savedBy(page, "Save my own copy")), stored("teachers-course-1.txt"));
}

async function assertAnswerIsWhole(page) {
  await visit(page, COURSE_LINK);
  await sees(page, ["link", /^Twice/], "✓ done");
  await sees(page, ["link", /^A new lesson/], "✓ done");
  await follow(page, /^Twice/);
  await sees(page, SOURCE, "in[i] + in[i]");
  assert.equal(await sourceOf(page), sourceIn("answer-1.json"));
  assert.equal(await page.getByText(/^Hint \d of/).count(), 1);
}

async function assertDeviceIsWhole(page) {
  await visit(page, "global=512&local=512");
  await select(page, "Limits of", "Limits of Tiny & co");
  await sees(page, LIMITS, "512 of 64");
}

test("saved kernels open with their arguments, files and headers, and with what was set aside", async () => {
  const page = await openWithStorage();
  await assertShaderIsWhole(page);
  await assertKernelIsWhole(page);
  await sees(page, SOURCE, "kernel void every");
  assert.equal(await sourceOf(page), sourceIn("kernel-1.json"));
  await assertSetAsideArgumentsComeBack(page);
});

test("a large kernel opens from IndexedDB", async () => {
  const page = await openWithStorage();
  await openKernel(page, "large");
  await sees(page, FACTS, "2 ints, all 41");
  await click(page, "Share");
  const file = await savedBy(page, "Experiment (JSON)", find(page, DIALOG));
  assert.equal(JSON.parse(file).experiment.source, sourceIn("large-kernel-1.json"));
});

test("a picture opens from within its kernel, again once it has been moved apart, and from apart", async () => {
  const page = await openWithStorage();
  const [within, apart] = ["kernel-with-picture-1.json", "kernel-with-picture-2.json"];
  await page.evaluate(putIntoIndexedDb, [keyOf("kernel", within), stored(within)]);
  await page.evaluate(([key, text]) => localStorage.setItem(key, text), [keyOf("kernel", apart), stored(apart)]);
  const { storedData } = JSON.parse(stored(apart));
  await page.evaluate(putIntoIndexedDb, [storedData, stored("data-of-kernel-2.json"), "ndrange-lab-data"]);
  await reload(page);
  const redOf = async (name) => (await openKernel(page, name)).buffers.in.filter((_, index) => index % 4 === 0);
  assert.deepEqual(await redOf("picture1"), Array(80 * 80).fill(1));
  await page.waitForFunction((key) => localStorage[key]?.includes("storedData"), keyOf("kernel", within));
  await reload(page);
  assert.deepEqual(await redOf("picture2"), Array(80 * 80).fill(2));
  assert.deepEqual(await redOf("picture1"), Array(80 * 80).fill(1));
});

test("saved courses of each origin open, with the answer and the progress in them", async () => {
  const page = await openWithStorage();
  await assertCoursesAreWhole(page);
  await assertAnswerIsWhole(page);
});

test("the theme, the devices, the last course and the student's name are remembered", async () => {
  const page = await openWithStorage();
  assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
  await assertDeviceIsWhole(page);
  await follow(page, "Learn");
  await sees(page, ["heading"], "My course");
  await find(page, ["link", "Hand in"]).first().click();
  assert.equal(await find(page, ["textbox", "Your name"]).inputValue(), "Student Ø");
});

test("a workbook brings its kernels, courses, answer, progress and device into an empty browser", async () => {
  const page = await open();
  await openFile(page, stored("workbook-1.json"));
  await sees(page, READINGS, "2 kernels, 1 answer");
  await click(page, "Close");
  await assertShaderIsWhole(page);
  await assertKernelIsWhole(page);
  await assertSetAsideArgumentsComeBack(page);
  await assertCoursesAreWhole(page);
  await assertAnswerIsWhole(page);
  await assertDeviceIsWhole(page);
});

test("a student's copy opens from its file and from its link, and grades by its packed results", async () => {
  const fromFile = await open();
  await drop(fromFile, { "course.txt": stored("students-copy-1.txt") });
  const fromLink = await open(COURSE_LINK);
  for (const page of [fromFile, fromLink]) {
    await follow(page, /^A new lesson/);
    await click(page, "1");
    await sees(page, ANSWER, "Right: 1");
    await follow(page, "Learn");
    await follow(page, /^Twice/);
    await click(page, "Check my answer");
    await sees(page, GRADE, "Not yet, with 12 in groups of 8. out[1] is 0, and should be 2");
    await rewrite(find(page, SOURCE), sourceIn("answer-1.json"));
    await click(page, "Check my answer");
    await sees(page, GRADE, "Solved");
  }
});

test("a teacher's copy marks an answer on all of its launches", async () => {
  const handIn = {
    format: "ndrange-lab hand-in",
    version: 1,
    course: JSON.parse(stored("answer-1.json")).course,
    student: "Student Ø",
    answers: [{ exercise: "twice", source: sourceIn("answer-1.json") }],
  };
  const page = await open();
  await drop(page, { "own.txt": stored("teachers-course-1.txt"), "answers.json": JSON.stringify(handIn) });
  await sees(page, MARKS, /Student Ø.*1 of 1.*Solved.*3 of 3 launches/s);
});

test("a sequence with its data and its header opens from a link and from a file", async () => {
  const fromLink = await open(stored("sequence-link-1.txt").trim());
  const fromFile = await open();
  await openFile(fromFile, stored("sequence-experiment-1.json"));
  for (const page of [fromLink, fromFile]) {
    await sees(page, ["timer", "Rounds done"], "After 2 of 3");
    const { buffers, enqueues } = await current(page);
    assert.deepEqual(buffers, { table: [1, 2, 3, 4], now: [13, 96, 144, 192], next: [11, 44, 66, 88] });
    // The second launch is the one that was shown.
    assert.deepEqual([enqueues[0].global[0], enqueues[0].offset[0]], [3, 1]);
  }
});
