// Marks that are fair, however a class arrives and whatever goes wrong meanwhile.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import test from "node:test";
import { NO_GPU, useChromium } from "./support/browsers.js";
import { click, drop, editorOf, find, follow, reload, rewrite, sees, textOf } from "./support/page.js";
import { CHECK, EXERCISE, GRADE, MAIN, MARKS, PROGRESS } from "./support/parts.js";

const open = useChromium(NO_GPU);
const EXAMPLE = readFileSync("docs/example-course.txt", "utf8");
const STUDENTS_COPY = readFileSync("tests/data/course-1.txt", "utf8");
const HAND_IN = readFileSync("tests/data/hand-in-1.json", "utf8");
const SCALE = JSON.parse(HAND_IN).answers[1].source;

async function answer(page, source, verdict) {
  await rewrite(editorOf(page), source);
  await click(page, "Check my answer");
  await sees(page, GRADE, verdict);
}

test("a zip asks for its course, is not marked by a student's copy, and is still there after a reload", async () => {
  const page = await open();
  await drop(page, { "class.zip": readFileSync("tests/data/class.zip") });
  await sees(page, MAIN, "These files answer the course “first-kernels”. Drop your own copy");
  await reload(page);
  await sees(page, MAIN, "These files answer the course “first-kernels”");
  await drop(page, { "mine.txt": EXAMPLE });
  await sees(page, PROGRESS, "Marked 2 of 3 files");
  await drop(page, { "copy.txt": STUDENTS_COPY, "again.json": HAND_IN });
  await sees(page, PROGRESS, "Marked 2 of 5 files");
  const table = await textOf(page, MARKS);
  assert.match(table, /class.zip.Student Ø_101.answers.json.*2 of 3.*3 of 3 launches.*Student B_102.work.zip.*2 of 3/s);
  assert.match(table, /copy.txt.*a copy of a course.*again.json.*It repeats “class.zip.*Solved by0 of 22 of 2/s);

  await reload(page);
  await sees(page, PROGRESS, "Marked 2 of 5 files");
  assert.equal(await textOf(page, MARKS), table);
  const otherTab = await page.context().newPage();
  await otherTab.goto(page.url());
  await sees(otherTab, PROGRESS, "Marked 2 of 5 files");
  await click(otherTab, "Clear the table");
  await reload(otherTab);
  await drop(page, { "again.json": HAND_IN });
  await sees(page, PROGRESS, "Marked 1 file");
  await reload(page);
  await sees(page, PROGRESS, "Marked 1 file");
});

test("a folder for each student gives a row for each, and names that differ only in form are one", async (context) => {
  const folder = mkdtempSync(`${tmpdir()}/ndrange-lab-`);
  context.after(() => rmSync(folder, { recursive: true }));
  const right = HAND_IN.replace("get_local_id", "get_global_id");
  for (const [name, text] of [
    ["one", HAND_IN.replace("Ø", "e\u0308")],
    ["two", right.replace("Ø", "\u00eb")],
  ]) {
    mkdirSync(`${folder}/class/${name}`, { recursive: true });
    writeFileSync(`${folder}/class/${name}/answers.json`, text);
    writeFileSync(`${folder}/class/${name}/.DS_Store`, "");
  }
  const chosen = await open("course=example-course.txt&step=mark");
  await chosen.getByLabel("Add a folder").setInputFiles(`${folder}/class`);

  const dropped = await open("course=example-course.txt&step=mark");
  const browser = await dropped.context().newCDPSession(dropped);
  const data = { items: [], files: [`${folder}/class`], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await browser.send("Input.dispatchDragEvent", { type, x: 400, y: 400, data });

  for (const page of [chosen, dropped]) {
    await sees(page, PROGRESS, "Marked 2 files");
    await sees(page, MARKS, /class.one.answers.json\s*2 files give this student's name/);
    await sees(page, MARKS, /class.two.answers.json\s*2 files give this student's name/);
  }
});

test("a worker that fails costs no student a point", async () => {
  const failGrading = () => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (...message) {
      const body = new TextDecoder().decode(message[0].Grade?.at(-1));
      if (!window.isMended && body.includes("Unlucky")) {
        this.dispatchEvent(new ErrorEvent("error", { message: "out of memory" }));
      } else {
        post.apply(this, message);
      }
    };
  };
  const page = await open("course=example-course.txt&step=mark", { prepare: failGrading });
  const unlucky = HAND_IN.replace("Ø", "B").replace("get_local_id", "/* Unlucky */ get_local_id");
  await drop(page, { "a.json": HAND_IN, "b.json": unlucky });
  await sees(page, PROGRESS, "Marked 1 of 2 files");
  await sees(page, MARKS, /Student B.*Not marked.*says nothing against it.*✓ Solved/s);
  await page.evaluate(() => (window.isMended = true));
  await click(page, "Try again");
  await sees(page, PROGRESS, "Marked 2 files");
  await sees(page, MARKS, /Student B.*2 of 3/s);
});

test("a teacher's check leaves out the launches for marking, and a new edition that an answer fails says so", async () => {
  const page = await open();
  await drop(page, { "course.txt": EXAMPLE });
  await sees(page, MAIN, "teacher's own copy");
  await page.evaluate(() => (location.hash += "&exercise=scale"));
  await answer(page, SCALE.replace("* factor", "* 3"), "Solved");

  await drop(page, { "course.txt": EXAMPLE.replace("title: Scale a vector", "title: Scale it\ntolerance: 1e-6") });
  await sees(page, MAIN, /✓ done|1 of \d/);
  await drop(page, { "course.txt": EXAMPLE.replace("factor * x[i]", "factor + x[i]") });
  await sees(page, MAIN, "changed since you solved it");
  await reload(page);
  await sees(page, MAIN, "changed since you solved it");
  await page.evaluate(() => (location.hash += "&exercise=scale"));
  await sees(page, EXERCISE, "your answer no longer passes");
  await answer(page, SCALE.replace("* factor", "+ factor"), "Solved");
  assert.doesNotMatch(await textOf(page, EXERCISE), /no longer passes/);
});

test("a port shows its budget, the check names what it lets through, and a file is named in any script", async () => {
  const opencl = "kernel void k(global int *y, int n) { int i = get_global_id(0); if (i < n) y[i] = i; }";
  const cuda = "__global__ void k(int *y, int n) { int i = threadIdx.x; if (i < n) y[i] = i; }";
  const course = `course: ports\ntitle: Ports\n\nname: port\ntitle: Port it\ntask: Port it.\nlaunch: global=64&local=64
budget: mostItemGlobalAccesses <= 1 | an item does too much\nstarter: ${cuda}\nreference: ${opencl}\n`;
  const page = await open();
  await drop(page, { "course.txt": course });
  await follow(page, "Edit this course");
  await sees(page, CHECK, /No mistake.*typical wrong answers would pass.*lacks this guard/s);
  await click(page, "Try it as a student");
  await sees(page, EXERCISE, /mostItemGlobalAccesses may be at most 1.*__global__/s);
  await click(page, "Check my answer");
  await sees(page, GRADE, "Write it in OpenCL C");
  await answer(page, opencl, "Solved");

  await follow(page, "Learn");
  await find(page, ["link", "Hand in"]).first().click();
  await sees(page, MAIN, "It passes every launch here");
  await find(page, ["textbox", "Your name"]).fill("विद्यार्थी एक");
  await click(page, "Save the file");
  await sees(page, MAIN, "Saved ports-विद्यार्थी-एक.json");
});

test("a folder of kernels is not taken for a class", async () => {
  const page = await open("view=code&global=4");
  await drop(page, { "lab/add.cl": "kernel void k() {}" });
  await sees(page, ["dialog"], "holds no answers to mark");
  assert.equal(await find(page, PROGRESS).count(), 0);
});
