import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { path, steps } from "./support/lessons.js";
import { click, current, find, follow, linkOf, reload, sees, textOf, visit, withoutGpu } from "./support/page.js";
import { ANSWER, FIGURE, LESSON, LOCAL, MAIN, NOTICES } from "./support/parts.js";

const EXERCISE_COUNT = readdirSync("content/exercises").length;

const open = useChromium(SOFTWARE_WEBGPU);
const predict = (page, name) => click(find(page, LESSON), name);
async function outcome(page) {
  const answer = find(page, ANSWER).filter({ hasText: /Right|cannot tell|The answer/ });
  return answer.textContent({ timeout: 90_000 });
}

async function assertOnlyTheQuestionIsDrawn(page, link) {
  const figure = find(page, FIGURE);
  let drawings = figure.getByText(/^The baseline is|^What one unit/);
  for (const role of ["figure", "img", "list", "group"]) {
    drawings = drawings.or(figure.getByRole(role, { name: /question|Will the time|Compute units|each way/ }));
  }
  assert.equal(await drawings.count(), 1, link);
  assert.equal(await page.getByRole("application").count(), 0, link);
  assert.doesNotMatch(await textOf(page, FIGURE), /Wave \d|ran as|would run|Race|stored run/, link);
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

test("a lesson shows its answer on a phone without scrolling by hand", async () => {
  const page = await open("lesson=kernels", { viewport: { width: 360, height: 740 }, hasTouch: true });
  await predict(page, "24");
  await outcome(page);
  await current(page);
  const { y, height } = await find(page, ANSWER).boundingBox();
  assert.ok(y > 0 && y + height < 740 - 52, `${y} + ${height}`);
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
