import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { path, steps } from "./support/lessons.js";
import {
  click,
  current,
  find,
  follow,
  linkOf,
  reload,
  rewrite,
  sees,
  sourceOf,
  textOf,
  visit,
  withoutGpu,
} from "./support/page.js";
import {
  ANSWER,
  EXERCISE,
  FIGURE,
  FINDINGS,
  GLOBAL,
  GRADE,
  GRID,
  LESSON,
  LOCAL,
  MAIN,
  NOTICES,
  SELECTION,
  SOURCE,
  TOUCHES,
} from "./support/parts.js";

const EXERCISE_COUNT = readdirSync("content/exercises").length;

const open = useChromium(SOFTWARE_WEBGPU);
const predict = (page, name) => click(find(page, LESSON), name);
async function outcome(page) {
  const answer = find(page, ANSWER).filter({ hasText: /Right|cannot tell|The answer/ });
  return answer.textContent({ timeout: 90_000 });
}

async function assertOnlyTheQuestionIsDrawn(page, link) {
  const figure = find(page, FIGURE);
  let drawings = figure.getByText(/^What one unit/);
  for (const role of ["figure", "img", "list", "group"]) {
    drawings = drawings.or(figure.getByRole(role, { name: /question|Will the time|Compute units|each way/ }));
  }
  await drawings.first().waitFor();
  assert.equal(await drawings.count(), 1, link);
  assert.equal(await page.getByRole("application").count(), 0, link);
  assert.doesNotMatch(await textOf(page, FIGURE), /Wave \d|ran as|would run|Race|stored run|launch has \d+ work/, link);
  assert.equal(
    await figure
      .getByText(/is ignored/)
      .filter({ visible: true })
      .count(),
    0,
    link,
  );
}

test("every lesson can be completed, and the progress is kept", async () => {
  const page = await open("lesson=kernels&step=loop");
  assert.equal((await current(page)).engine, "gpu");
  for (const { link, right, isMeasured } of path) {
    assert.match(await linkOf(page), new RegExp(`^${link}(&(global|args|buffers)=|$)`));
    await current(page);
    if (!right) {
      await follow(page, "Skip");
      continue;
    }
    await assertOnlyTheQuestionIsDrawn(page, link);
    await predict(page, right);
    const answer = await outcome(page);
    if (isMeasured) {
      // What a software adapter's timing shows is not ours to say, but it must be that adapter's own.
      assert.match(answer, /^(Right|This run cannot tell|You said).* recorded/s, link);
      assert.doesNotMatch(answer, /This is from a stored run/, link);
    } else {
      assert.ok(answer.startsWith(`Right: ${right}.`), `${link}: ${answer}`);
    }
    await follow(page, /^(Next|Finish)/);
  }
  await reload(page);
  await sees(
    page,
    MAIN,
    `You have answered ${steps.length} of its ${steps.length} questions and solved 0 of its ${EXERCISE_COUNT} exercises.`,
  );
});

// The native tests check the answer of every step without a GPU. What the page does with it depends only on its kind.
test("without a GPU, each kind of step is drawn and answered, and the progress is kept", async () => {
  const oneOfEachKind = new Map(steps.map((step) => [step.kind, step]));
  const page = await open("lesson=kernels&step=loop", { prepare: withoutGpu });
  assert.equal((await current(page)).engine, "simulator");
  for (const { link, right, isMeasured } of oneOfEachKind.values()) {
    await visit(page, link);
    await assertOnlyTheQuestionIsDrawn(page, link);
    await predict(page, right);
    const answer = await outcome(page);
    assert.ok(answer.startsWith(`Right: ${right}.`), `${link}: ${answer}`);
    if (isMeasured) assert.match(answer, /This is from a stored run/, link);
  }
  await visit(page, "view=learn&step=end");
  await reload(page);
  await sees(page, MAIN, `You have answered ${oneOfEachKind.size} of its ${steps.length} questions`);
});

test("a lesson is one click from each question on the first screen", async () => {
  const page = await open();
  for (const [question, lesson] of [
    ["Start here", "kernels"],
    [/local IDs/, "groups"],
    [/work_dim/, "dimensions"],
    [/prime/, "uneven-sizes"],
  ]) {
    await follow(page, question);
    assert.match(await linkOf(page), new RegExp(`^lesson=${lesson}&`));
    await page.goBack();
  }
});

test("a lesson explains a wrong answer, and takes the right one from the run", async () => {
  const page = await open("lesson=groups&step=repeat");
  await predict(page, "256");
  assert.match(await outcome(page), /You said “256”\. That is its global ID.*The answer: 0\..* recorded/);
  await find(page, LOCAL).fill("1024");
  await sees(page, ANSWER, /The answer: 0\..*With your change, the answer is: 256/);
  assert.equal(await linkOf(page), "lesson=groups&step=repeat&local=1024");
  await click(page, "Reset this step");
  await click(page, "Open in Explore");
  assert.equal(await linkOf(page), "global=1024&local=256&device=gtx-1650-ti&item=256");
});

// Whether nothing covers the top or the foot of a part.
const isInView = (locator) =>
  locator.evaluate(async (part) => {
    await new Promise((laidOut) => requestAnimationFrame(() => requestAnimationFrame(laidOut)));
    const { left, top, bottom, width } = part.getBoundingClientRect();
    return [top + 2, bottom - 2].every((y) => part.contains(document.elementFromPoint(left + width / 2, y)));
  });

test("a lesson shows its answer and Next without scrolling by hand, on a phone and in a low window", async () => {
  for (const [width, height, link, choice] of [
    [360, 740, "lesson=kernels", "24"],
    [390, 844, "lesson=bank-conflicts", "1"],
    [1024, 560, "lesson=races", "Nothing"],
  ]) {
    const page = await open(link, { viewport: { width, height }, hasTouch: true });
    await assertOnlyTheQuestionIsDrawn(page, link);
    await predict(page, choice);
    await outcome(page);
    await current(page);
    assert.deepEqual(
      [await isInView(find(page, ANSWER)), await isInView(find(page, ["link", /^Next/]))],
      [true, true],
      link,
    );
  }
});

test("an exercise on a phone keeps its check, its grade and Next in view, and says that it is solved", async () => {
  const page = await open("exercise=guard", { viewport: { width: 390, height: 844 }, hasTouch: true });
  assert.deepEqual(
    await page
      .getByRole("tab")
      .allTextContents()
      .then((names) => names.map((name) => name.split(" ")[0])),
    ["Output", "Bugs"],
  );
  const check = find(page, ["button", "Check my answer"]);
  assert.ok(await isInView(check));
  await rewrite(find(page, SOURCE), (await sourceOf(page)).replace("sum[i] =", "if (i < n) sum[i] ="));
  await check.click();
  await sees(page, GRADE, "Solved");
  for (const part of [check, find(page, GRADE), find(page, ["link", /^Next/])]) assert.ok(await isInView(part));
  await reload(page);
  await sees(page, EXERCISE, "✓ Solved");
  await click(page, "Earlier answers");
  await find(page, ["button", /^Your answer.*open now.*if \(i < n\) sum/]).click();
  await click(page, "More views");
  assert.equal(await page.getByRole("tab").count(), 6);
});

test("a step with a kernel draws a refused launch, and not the last one that ran", async () => {
  const page = await open("lesson=races&step=within");
  await find(page, ["figure", "The question"]).waitFor();
  await find(page, GLOBAL).fill("7");
  await sees(page, ["figure", "The question"], "the launch: 7 items");
  await find(page, GLOBAL).fill("8");
  await predict(page, "A race");
  await find(page, ["figure", "The answer"]).waitFor();
  await find(page, LOCAL).fill("3");
  await sees(page, ["figure", "The refused launch"], "2 whole groups of 3, with 2 left over");
  assert.equal(await find(page, ["figure", "The answer"]).count(), 0);
  await find(page, LOCAL).fill("8");
  await sees(page, ["figure", "The answer"], "Race");
});

test("a failed exercise with swapped buffers gives its wrong element one value", async () => {
  const page = await open("exercise=running-maximum");
  await click(page, "Check my answer");
  await sees(page, GRADE, "data[0] is 0, and should be 50");
  await sees(page, TOUCHES, "data[0], which this launch calls next[0] and leaves as 0,");
});

test("a refused step draws its own launch, and not the last step's grid", async () => {
  const page = await open("lesson=dimensions&step=image");
  await click(page, "Just show me");
  await find(page, GRID).waitFor();
  await visit(page, "lesson=uneven-sizes&step=refused");
  await click(page, "Just show me");
  await sees(page, ["figure", "The refused launch"], "16 whole groups of 64, with 7 left over");
  assert.equal(await find(page, GRID).or(find(page, SELECTION)).count(), 0);
  await click(page, "Pad to 1,088");
  await find(page, GRID).waitFor();
});

test("a step's figure follows an edit, outlasts a mistake, and gives way to the run", async () => {
  const page = await open("lesson=races&step=within");
  await click(page, "Just show me");
  await sees(page, ["figure", "The answer"], "Race, on line 5");
  const source = await sourceOf(page);
  await rewrite(find(page, SOURCE), source.replace("10 * own;", "10 * own; barrier("));
  await sees(page, FIGURE, "OpenCL refuses this");
  await sees(page, ["figure", "The answer"], "Race, on line 5");
  await rewrite(find(page, SOURCE), source.replace("10 * own;", "10 * own; barrier(CLK_LOCAL_MEM_FENCE);"));
  await sees(page, ["figure", "The answer"], "The checks find nothing");
  await click(page, "Show the run");
  await sees(page, FINDINGS, "They met none");

  // No such figure can be drawn of a kernel without local memory.
  await visit(page, "lesson=bank-conflicts&step=stride");
  await click(page, "Just show me");
  await sees(page, ["figure", "The answer"], "takes 2 turns");
  await sees(page, ANSWER, "The answer: 2");
  await rewrite(find(page, SOURCE), "kernel void pick(global float *out) { out[get_global_id(0)] = 1; }");
  await sees(page, ANSWER, "no answer yet");
  await find(page, ["region", "Counts"]).waitFor();
  // A step about banks must not turn to sectors.
  assert.doesNotMatch(await textOf(page, FIGURE), /coalesced/);
});

test("a lesson works with storage that is blocked, and leaves damaged progress alone", async () => {
  const blocked = () => Object.defineProperty(window, "localStorage", { get: () => JSON.parse("blocked") });
  const damaged = () => localStorage.setItem("ndrange-lab.progress", "{damaged");
  for (const prepare of [blocked, damaged]) {
    const page = await open("lesson=kernels", { prepare });
    await click(page, "Just show me");
    assert.match(await outcome(page), /The answer: 8/);
    await sees(page, NOTICES, "not saving your work");
    await follow(page, "Learn");
    await sees(page, ["link", /^From a loop/], "1 of 4");
    if (prepare === damaged)
      assert.equal(await page.evaluate(() => localStorage.getItem("ndrange-lab.progress")), "{damaged");
  }
});
