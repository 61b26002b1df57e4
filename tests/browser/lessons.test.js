import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { path, steps } from "./support/lessons.js";
import { click, current, find, follow, linkOf, reload, sees, textOf } from "./support/page.js";
import { ANSWER, FIGURE, LESSON, LOCAL, MAIN, NOTICES } from "./support/parts.js";

const predict = (page, name) => click(find(page, LESSON), name);
async function outcome(page) {
  const answer = find(page, ANSWER).filter({ hasText: /Right|cannot tell|The answer/ });
  return answer.textContent({ timeout: 90_000 });
}

for (const [name, flags, engine] of [
  ["with WebGPU", SOFTWARE_WEBGPU, "gpu"],
  ["without WebGPU", ["--disable-gpu"], "simulator"],
]) {
  describe(name, () => {
    const open = useChromium(flags);
    test("every lesson can be completed, and the progress is kept", async () => {
      const page = await open("lesson=kernels&step=loop");
      assert.equal((await current(page)).engine, engine);
      for (const { link, right, timed } of path) {
        assert.match(await linkOf(page), new RegExp(`^${link}(&(global|args|buffers)=|$)`));
        await current(page);
        if (!right) {
          await follow(page, "Skip");
          continue;
        }
        // The question is drawn, and the result is not.
        const drawings = ["figure", "img", "list", "group"].map((role) =>
          find(page, FIGURE).getByRole(role, { name: /question|Will the time|Compute units|each way/ }),
        );
        drawings.push(find(page, FIGURE).getByText(/^The baseline is|^What one unit/));
        assert.equal(await drawings.reduce((one, other) => one.or(other)).count(), 1, link);
        assert.equal(await page.getByRole("application").count(), 0, link);
        assert.doesNotMatch(await textOf(page, FIGURE), /Wave \d|ran as|would run|Race|stored run/, link);
        await predict(page, right);
        // What a software adapter's timing shows is not ours to say.
        assert.match(
          await outcome(page),
          timed && engine === "gpu" ? /^(Right|This run cannot tell|You said)/ : /^Right/,
          link,
        );
        await follow(page, /^(Next|Finish)/);
      }
      await reload(page);
      await sees(
        page,
        MAIN,
        `You have answered ${steps.length} of its ${steps.length} questions and solved 0 of its 19 exercises.`,
      );
    });
  });
}

describe("a lesson", () => {
  const open = useChromium(SOFTWARE_WEBGPU);

  test("is one click from each question on the first screen", async () => {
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

  test("explains a wrong answer, and takes the right one from the run", async () => {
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

  test("shows its answer on a phone without scrolling by hand", async () => {
    const page = await open("lesson=kernels", { viewport: { width: 360, height: 740 }, hasTouch: true });
    await predict(page, "24");
    await outcome(page);
    await current(page);
    const { y, height } = await find(page, ANSWER).boundingBox();
    assert.ok(y > 0 && y + height < 740 - 52, `${y} + ${height}`);
  });

  test("works with storage that is blocked, and leaves damaged progress alone", async () => {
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
});
