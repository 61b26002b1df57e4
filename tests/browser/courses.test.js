// A teacher's own course, from writing it to marking it.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import {
  click,
  current,
  drop,
  exported,
  find,
  follow,
  fromMenu,
  linkOf,
  paste,
  reload,
  rewrite,
  run,
  savedBy,
  sees,
  sharedLink,
  sourceOf,
  textOf,
  visit,
} from "./support/page.js";
import {
  ANSWER,
  CHECK,
  COMPARISON,
  COURSE_TEXT,
  EXERCISE,
  GRADE,
  LESSON,
  MAIN,
  MARKS,
  NOTICES,
  PREVIEW,
  PROGRESS,
  READINGS,
  SOURCE,
} from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);
const EXAMPLE = readFileSync("docs/example-course.txt", "utf8");
const STUDENTS_COPY = readFileSync("tests/data/course-1.txt", "utf8");
const HAND_IN = readFileSync("tests/data/hand-in-1.json", "utf8");
const SCALE = JSON.parse(HAND_IN).answers[1].source;
const TWICE = `__kernel void twice(__global const int *in, __global int *out, int n) {
    int i = get_global_id(0);
    if (i < n) out[i] = 2 * in[i];
}`;

async function answer(page, source, verdict) {
  await rewrite(find(page, SOURCE), source);
  await click(page, "Check my answer");
  await sees(page, GRADE, verdict);
}

async function handIn(page, name) {
  await follow(page, "Learn");
  await find(page, ["link", "Hand in"]).first().click();
  await find(page, ["textbox", "Your name"]).fill(name);
  return savedBy(page, "Save the file");
}

// The native tests have built it already, so this takes no time after them.
function findCommandLine() {
  if (process.env.NDRANGE) return process.env.NDRANGE;
  const built = execFileSync("cargo", ["test", "--locked", "--no-run", "--message-format=json"], {
    encoding: "utf8",
    maxBuffer: 2 ** 26,
    stdio: "pipe",
  });
  const { executable } = built
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .find(({ target }) => target?.name === "ndrange");
  return executable;
}

test("a teacher writes an exercise, two students hand it in, and the page and the command line mark alike", async (context) => {
  const teacher = await open();
  await run(teacher, { source: TWICE, global: 60, local: 16, fit: "pad" });
  await fromMenu(teacher, "Make this an exercise");
  await sees(teacher, CHECK, "No mistake");
  await sees(teacher, PREVIEW, /Write the body of twice.*1 for marking only.*Expected on the first launch/s);
  const copy = await savedBy(teacher, "Save a student's copy");
  const own = await savedBy(teacher, "Save my own copy");
  assert.doesNotMatch(String(copy), /2 \* in|marking launch/);

  const files = { "broken.json": HAND_IN.slice(0, 99) };
  // The wrong answer is right on the launches that students see, so only the teacher's copy can tell.
  for (const [name, source] of [
    ["=Right", TWICE],
    ["<b>Wrong</b>", TWICE.replace("i < n", "i < min(n, 60)")],
  ]) {
    const student = await open();
    await drop(student, { "course.txt": copy });
    await sees(student, MAIN, "not by NDRange Lab");
    await follow(student, /^Start the first exercise/);
    await sees(student, COMPARISON, "has not changed “out” yet");
    await answer(
      student,
      TWICE.replace("2 *", "3 *"),
      /Not yet, with 60 in groups of 16. out\[0\] is 69, and should be 46/,
    );
    await answer(student, source, "Solved");
    await sees(student, COMPARISON, "has the expected values");
    // What a student tries after solving it is not what they hand in.
    await find(student, SOURCE).pressSequentially("oops");
    files[`${name.replace(/\W/g, "")}.json`] = await handIn(student, name);
    await student.close();
  }

  await reload(teacher);
  await drop(teacher, files);
  await sees(teacher, PROGRESS, "Marked 2 of 3 files");
  const rows = await find(teacher, MARKS).getByRole("row").allTextContents();
  assert.match(rows[1], /Not marked. The file is damaged/);
  assert.match(rows[2], /=Right.*1 of 1.*Solved.*4 of 4 launches, 120 global accesses/);
  assert.match(rows[3], /<b>Wrong<\/b>.*0 of 1.*With 77 in groups of 16: out\[60\] is 0.*3 of 4 launches/);
  const table = String(await savedBy(teacher, "Save as CSV"));
  assert.match(table, /^Right.json,'=Right,1,1,/m);

  await click(teacher, /Open the answer of <b>Wrong/);
  await sees(teacher, EXERCISE, "This is the answer of <b>Wrong</b>");
  assert.match(await sourceOf(teacher), /min\(n, 60\)/);
  await sees(teacher, COMPARISON, "17 of the");
  assert.match(await sharedLink(teacher), /^exercise=twice&language=opencl&courseZ=[\w-]+$/);
  await follow(teacher, "Back to the marks");
  await sees(teacher, PROGRESS, "Marked 2 of 3 files");

  const folder = mkdtempSync(`${tmpdir()}/ndrange-lab-`);
  context.after(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries({ ...files, "own.txt": own }))
    writeFileSync(`${folder}/${name}`, content);
  const options = ["grade", "own.txt", ...Object.keys(files), "--csv"];
  const { status, stdout } = spawnSync(findCommandLine(), options, { cwd: folder, encoding: "utf8" });
  assert.deepEqual([status, stdout], [1, table]);
});

test("the editor names a mistake at its line, keeps the text over a reload, and hands out nothing broken", async () => {
  const page = await open("global=1024&local=256&item=300");
  await fromMenu(page, "Make this a lesson step");
  await sees(page, PREVIEW, /global ID 300.*✓ 44/s);
  await sees(page, CHECK, "No mistake");
  const broken = EXAMPLE.replace("if (i < n) y", "if (i <= n) y");
  await rewrite(find(page, COURSE_TEXT), broken);
  const line = broken.split("\n").findIndex((text) => text.includes("<= n) y")) + 1;
  await sees(page, CHECK, `Line ${line}: The reference fails`);
  await click(page, "Save a student's copy");
  await sees(page, MAIN, "only once its check finds no mistake");
  await reload(page);
  await sees(page, CHECK, `Line ${line}: The reference fails`);
  await click(page, "See the whole course");
  await sees(page, ["region", "Courses"], /First kernels.*My course/s);
  await drop(page, { "a.json": HAND_IN });
  await sees(page, MAIN, "Nothing is marked, because the course has a mistake");
});

test("a student's copy that is pasted over the teacher's leaves the teacher's saved", async () => {
  const page = await open();
  await fromMenu(page, "Make this a lesson step");
  await rewrite(find(page, COURSE_TEXT), EXAMPLE);
  await sees(page, CHECK, "No mistake");
  await rewrite(find(page, COURSE_TEXT), String(await savedBy(page, "Save a student's copy")));
  await reload(page);
  await click(page, "See the whole course");
  await sees(page, ["region", "Courses"], "Student's copy");
  await sees(page, ["region", "Courses"], "Teacher's copy");
});

test("an older edition that is pasted over the newer leaves the newer saved", async () => {
  const page = await open("view=learn&step=write");
  const editions = ["Newer", "Older"].map((edition) => EXAMPLE.replace("First kernels", `${edition} kernels`));
  for (const text of [...editions, ...editions]) await rewrite(find(page, COURSE_TEXT), text);
  await reload(page);
  await click(page, "See the whole course");
  await sees(page, ["region", "Courses"], /Older kernels.*Newer kernels/s);
  assert.equal((await textOf(page, ["region", "Courses"])).match(/Teacher's copy/g).length, 2);
});

test("a link from the teacher's copy holds the student's, whose progress is its own", async () => {
  const teacher = await open();
  await paste(teacher, EXAMPLE);
  await sees(teacher, READINGS, "“First kernels”, with 3 lessons and 2 exercises");
  await click(teacher, "Open it");
  const link = await sharedLink(teacher);
  assert.match(link, /^courseZ=[\w-]+$/);

  const page = await open(`${link}&lesson=squares`);
  await sees(page, LESSON, "not by NDRange Lab");
  await click(page, "25");
  await sees(page, ANSWER, "Right: 25");
  await visit(page, `${link}&exercise=own-id`);
  await answer(page, "kernel void k(global int *out) { out[get_global_id(0)] = get_global_id(0); }", "Solved");
  await follow(page, "Explore");
  await reload(page);
  await follow(page, "Learn");
  await sees(page, MAIN, /First kernels.*1 of 4.*✓ done.*Student's copy from a link/s);
  const work = await exported(page, "All my work (JSON)");
  assert.doesNotMatch(String(work), /factor \* x/);
  await visit(page, "exercise=own-id");
  assert.doesNotMatch(await sourceOf(page), /kernel void k\(/);
  await follow(page, "Learn");
  await sees(page, MAIN, "Start the first lesson");

  await drop(teacher, { "work.json": work });
  await sees(teacher, READINGS, "1 answer");
  await click(teacher, "Close");
  await sees(teacher, MAIN, /1 of 4.*Student's copy from a link/s);
});

test("a hosted course opens, outlasts its server, and is never fetched from another site", async () => {
  let serve = (request) => request.fulfill({ body: `\ufeff${STUDENTS_COPY.replaceAll("\n", "\r\n")}` });
  const route = (page) => page.route("**/week.txt", (request) => serve(request));
  const page = await open("course=week.txt&exercise=scale", { route });
  await answer(page, SCALE, "Solved");
  serve = (request) => request.abort();
  await reload(page);
  assert.equal((await sourceOf(page)).trim(), SCALE.trim());
  assert.match(await linkOf(page), /^course=week.txt&exercise=scale/);
  await find(page, ["textbox", "global"]).fill("20");
  await sees(page, COMPARISON, "no expected result for this launch");

  for (const [link, words] of [
    ["course=nope.txt&exercise=guard", "error 404"],
    ["course=icon.svg", "not a course's file"],
    ["course=//127.0.0.1:1/a.txt", "on another site"],
    ["courseZ=abc", "damaged or cut short"],
    ["savedCourse=abc", "only its sender's browser"],
  ]) {
    await visit(page, link);
    await sees(page, ["alert"], words);
    assert.equal((await current(page)).status, "unreadable");
  }
});

test("a course's markup stays text, and its Markdown gives elements", async () => {
  const markup = '<img src="x" onerror="window.ran = 1"> ![a](//127.0.0.1:1/a.png) [b](javascript:ran=1)';
  const page = await open();
  await drop(page, {
    "c.txt":
      EXAMPLE.replace("title: First kernels", `title: ${markup}`).replace("task:", `task: ${markup}`) + "titel: a",
  });
  await sees(page, ["heading"], markup);
  await sees(page, NOTICES, /This course has a mistake, in line \d+: There is no field called “titel”/);
  await follow(page, /^Scale a vector/);
  await sees(page, EXERCISE, markup);
  assert.deepEqual(await find(page, EXERCISE).getByRole("listitem").allTextContents(), [
    "The launch is padded to whole groups.",
    "x must stay as it is.",
  ]);
  assert.deepEqual(await page.evaluate(() => [document.querySelector("img, [href^=javascript]"), window.ran]), [
    null,
    undefined,
  ]);
});

test("an endless loop costs only its own cell, and the teacher's copy may come with the files", async () => {
  const page = await open();
  const endless = HAND_IN.replace("if (", "while (").replace("Ø", "A");
  await drop(page, { "a.json": endless, "own.txt": EXAMPLE, "b.json": HAND_IN, "photo.png": "\0" });
  await sees(page, PROGRESS, "Marked 2 of 3 files");
  assert.match(
    await textOf(page, MARKS),
    /Student A.*0 of 3.*ever end.*Student Ø.*2 of 3.*photo.png.*Not marked.*0 of 2.*1 of 2/s,
  );
  await drop(page, { "c.json": HAND_IN.replace("get_local_id", "get_global_id") });
  await sees(page, MARKS, /(2 files give this student's name.*){2}/s);
});

test("scripts read, run and grade a course without changing the page", async () => {
  const page = await open();
  const entries = await page.evaluate((text) => ndrangeLab.read(text), EXAMPLE);
  assert.deepEqual(entries.map(({ title }) => title).slice(2), [
    "A table of squares",
    "Sizes that do not divide",
    "Scale a vector",
  ]);
  const grade = (experiment) => page.evaluate((experiment) => ndrangeLab.grade(experiment), experiment);
  assert.equal((await grade({ ...entries[4].experiment, source: SCALE })).solved, true);
  assert.equal(
    (await grade({ course: "example-course.txt", exercise: "scale", source: SCALE.replace("* factor", "* 3") })).kind,
    "wrong-value",
  );
  assert.equal(await linkOf(page), "");
  assert.equal((await run(page, entries[2].experiment)).buffers.out[5], 25);
});

test("an embedded exercise tells its host each result, but only if it is asked to", async () => {
  const page = await open();
  await page.evaluate(() => {
    window.heard = [];
    addEventListener("message", ({ data }) => window.heard.push(data));
  });
  for (const report of ["", "&report=https://example.org", "&report=true"]) {
    await page.evaluate((report) => {
      const src = `index.html#course=example-course.txt&exercise=scale&mode=embed${report}`;
      document.body.replaceChildren(Object.assign(document.createElement("iframe"), { src, width: 800, height: 700 }));
    }, report);
    const frame = page.frameLocator("iframe");
    await answer(frame, SCALE.replace("* factor", "* 0"), "Not yet");
    await answer(frame, SCALE, "Solved");
  }
  await page.waitForFunction(() => window.heard.length >= 2);
  const about = { type: "ndrange-lab result", course: "first-kernels", exercise: "scale" };
  const [wrong, ...others] = await page.evaluate(() => window.heard);
  assert.deepEqual(
    [wrong.solved, wrong.kind, others],
    [false, "wrong-value", [{ ...about, solved: true, reason: null, kind: null }]],
  );
});

test("the page links to its manual, in which every link leads somewhere", async () => {
  const page = await open();
  await click(page, "More");
  const [manual] = await Promise.all([page.context().waitForEvent("page"), follow(page, "Manual ↗")]);
  await sees(manual, ["heading"], "Writing a course");
  const { lost, links } = await manual.evaluate(() => {
    const all = Array.from(document.links, (link) => link.getAttribute("href"));
    return {
      lost: all.filter((link) => link.startsWith("#") && !document.getElementById(link.slice(1))),
      links: all.filter((link) => link.startsWith("./#")),
    };
  });
  assert.deepEqual(lost, []);
  assert.ok(links.length > 30);
  for (const link of new Set(links)) {
    await visit(page, link.slice(3));
    assert.equal(await textOf(page, NOTICES), "", link);
  }
});
