// A step or an exercise is the same through its own Share link and its embed, and an answer stays its author's.
import assert from "node:assert/strict";
import test from "node:test";
import { NO_GPU, useChromium } from "./support/browsers.js";
import { path, steps } from "./support/lessons.js";
import {
  click,
  current,
  drop,
  editorOf,
  find,
  follow,
  linkOf,
  reload,
  rewrite,
  savedKernels,
  sees,
  select,
  sharedLink,
  textOf,
  visit,
} from "./support/page.js";
import { ANSWER, EXERCISE, GRADE, MARKS, SOURCE } from "./support/parts.js";

const open = useChromium(NO_GPU);
const SOLUTION = "kernel void mine(global int *out) { out[get_global_id(0)] = get_global_id(0); }";
const LANGUAGES = { "OpenCL C": "opencl", CUDA: "cuda", WGSL: "wgsl" };

const isSolved = (page) => page.evaluate(() => /"solved":true/.test(localStorage["ndrange-lab.work"]));
const answersIn = async (page) => (await savedKernels(page)).filter((kernel) => kernel.experiment.exercise);

async function checkAnswer(page, verdict) {
  await click(page, "Check my answer");
  await sees(page, GRADE, verdict);
}

test("every step is shared as it was taught, and its embed gives its explanation", async () => {
  const sender = await open();
  const recipient = await open();
  for (const { link, right } of steps) {
    await visit(sender, link);
    // Share gives the link that the address shows once the run has ended.
    assert.equal(await linkOf(sender), link);
    await visit(recipient, `${link}&mode=embed`);
    await click(find(recipient, ["group"]).and(recipient.locator(".choices")), right);
    await sees(recipient, ANSWER, `Right: ${right}`);
    assert.doesNotMatch(await textOf(recipient, ANSWER), /as you changed it|With your change/, link);
  }
});

test("a link to a step that spells its guesses out, as Share once did, gives the step as it was", async () => {
  const page = await open("lesson=coalescing");
  const { link, right } = steps.find(({ link }) => link.startsWith("lesson=coalescing"));
  assert.equal(await sharedLink(page), "lesson=coalescing");
  const { buffers } = await current(page);
  const args = Object.values(buffers).map(({ length }) => ({ length }));
  await visit(page, `${link}&args=${JSON.stringify(args)}&guessed=${args.map((_, index) => index).join("-")}`);
  await click(page, right);
  await sees(page, ANSWER, "Right");
  assert.doesNotMatch(await textOf(page, ANSWER), /as you changed it/);
});

test("every exercise, in each language, runs the same through its link and its embed", async () => {
  const sender = await open();
  const recipient = await open();
  const runOf = async (page, link) => {
    const { status, enqueues, buffers } = await visit(page, link);
    return JSON.stringify({ status, enqueues, buffers });
  };
  let count = 0;
  for (const { link } of path.filter(({ link }) => link.startsWith("exercise="))) {
    await visit(sender, link);
    const offered = await find(sender, ["combobox", "Language"]).locator("option").allTextContents();
    for (const language of offered.length ? offered : ["OpenCL C"]) {
      const sent = await runOf(sender, `${link}&language=${LANGUAGES[language]}`);
      const shared = await linkOf(sender);
      assert.equal(await runOf(recipient, shared), sent, shared);
      assert.equal(await runOf(recipient, `${shared}&mode=embed`), sent, shared);
      count++;
    }
  }
  assert.ok(count > 30, `${count}`);
});

test("an exercise that is shared from OpenCL opens on the launch for the language that it was answered in", async () => {
  const page = await open("exercise=reduction");
  const { buffers } = await current(page);
  const shared = await sharedLink(page);
  await select(page, "Language", "CUDA");
  await find(page, ["textbox", "CUDA source"]).press("Control+End");
  await page.keyboard.type("// mine");
  const args = JSON.stringify([{ length: 32, fill: "random" }, { length: 4 }, { localBytes: 32 }, { value: 32 }]);
  // The second is as Share once wrote it.
  for (const link of [shared, `exercise=reduction&global=32&local=8&fit=pad&args=${args}&guessed=2`]) {
    await visit(page, "global=8");
    const result = await visit(page, link);
    await sees(page, ["textbox", "CUDA source"], "// mine");
    assert.deepEqual([result.status, result.buffers.in], ["ran", buffers.in], link);
  }
});

test("an embedded exercise opens in the whole page with its answer, which is the visitor's", async () => {
  const embed = await open("exercise=own-id&mode=embed");
  await rewrite(find(embed, SOURCE), SOLUTION);
  await checkAnswer(embed, "Solved");
  const href = await find(embed, ["link", /^Open in NDRange Lab/]).getAttribute("href");
  // Another port has another storage, as a frame on another site has.
  const page = await open(href.slice(1));
  await sees(page, SOURCE, "mine");
  await checkAnswer(page, "Solved");
  assert.deepEqual([await isSolved(page), (await answersIn(page)).length], [true, 1]);
});

test("an answer from a link stays its sender's, until the visitor makes it theirs", async () => {
  const page = await open(`exercise=own-id&source=${encodeURIComponent(SOLUTION)}`);
  await checkAnswer(page, "Solved");
  await editorOf(page).press("Control+End");
  await page.keyboard.type(" ");
  await reload(page);
  await checkAnswer(page, "Solved");
  assert.deepEqual([await isSolved(page), await answersIn(page)], [false, []]);
  await click(page, "Make it my answer");
  await checkAnswer(page, "Solved");
  assert.deepEqual([await isSolved(page), (await answersIn(page)).length], [true, 1]);
});

test("a teacher who types into a student's answer keeps the way back to the marks", async () => {
  const page = await open("view=learn");
  const course = await page.evaluate(
    async () => (await (await fetch("content.json")).json())["course.txt"].match(/^course: (.*)/m)[1],
  );
  const handIn = {
    format: "ndrange-lab hand-in",
    version: 1,
    course,
    student: "Student 1",
    answers: [{ exercise: "own-id", source: SOLUTION }],
  };
  await drop(page, { "answers.json": JSON.stringify(handIn) });
  await click(page, /Open the answer of Student 1/);
  await editorOf(page).press("Control+End");
  await page.keyboard.type(" ");
  await checkAnswer(page, "Solved");
  await sees(page, EXERCISE, "This is the answer of Student 1");
  assert.deepEqual([await isSolved(page), await answersIn(page)], [false, []]);
  assert.doesNotMatch(await linkOf(page), /Student/);
  await follow(page, "Back to the marks");
  await sees(page, MARKS, "Student 1");
});
