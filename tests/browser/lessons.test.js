import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { lessonCount, steps } from "./support/lessons.js";
import { click, current, linkOf, textOf } from "./support/page.js";

const predict = (page, name) => page.locator(".choices").getByRole("button", { name, exact: true }).click();
const outcome = (page) => page.locator(".outcome").textContent({ timeout: 90_000 });

for (const [name, flags, engine] of [
  ["with WebGPU", SOFTWARE_WEBGPU, "gpu"],
  ["without WebGPU", ["--disable-gpu"], "simulator"],
]) {
  describe(name, () => {
    const open = useChromium(flags);
    test("every lesson can be completed, and the progress is kept", async () => {
      const page = await open("lesson=kernels&step=loop");
      assert.equal((await current(page)).engine, engine);
      for (const { link, right, timed } of steps) {
        assert.equal(await linkOf(page), link);
        await current(page);
        assert.equal(
          await page.locator(".stage canvas:visible, .stage .chart:visible, .units:visible").count(),
          0,
          link,
        );
        await predict(page, right);
        // What a software adapter's timing shows is not ours to say.
        assert.match(
          await outcome(page),
          timed && engine === "gpu" ? /^(Right|This run cannot tell|You said)/ : /^Right/,
          link,
        );
        await page.locator(".lesson .next").click();
      }
      await page.reload();
      await current(page);
      assert.equal(await page.locator(".syllabus .strong").count(), lessonCount);
    });
  });
}

describe("a lesson", () => {
  const open = useChromium(SOFTWARE_WEBGPU);

  test("is one click from each question on the first screen", async () => {
    const page = await open();
    for (const [question, lesson] of [
      [/local IDs/, "groups"],
      [/work_dim/, "dimensions"],
      [/prime/, "uneven-sizes"],
    ]) {
      await page.locator(".questions").getByRole("button", { name: question }).click();
      assert.match(await linkOf(page), new RegExp(`^lesson=${lesson}&`));
      await page.goBack();
    }
  });

  test("explains a wrong answer, and takes the right one from the run", async () => {
    const page = await open("lesson=groups&step=repeat");
    await predict(page, "256");
    assert.match(await outcome(page), /You said “256”\. That is its global ID.*The answer: 0\. recorded/);
    await page.fill("#local", "1024");
    await page.getByText("Right: 256").waitFor();
    assert.equal(await linkOf(page), "lesson=groups&step=repeat&local=1024");
    await click(page, "Reset this step");
    await click(page, "Leave the lesson");
    assert.equal(await linkOf(page), "global=1024&local=256&device=gtx-1650-ti&item=256");
  });

  test("works with storage that is blocked, and leaves damaged progress alone", async () => {
    const blocked = () => Object.defineProperty(window, "localStorage", { get: () => JSON.parse("blocked") });
    const damaged = () => localStorage.setItem("ndrange-lab.progress", "{damaged");
    for (const prepare of [blocked, damaged]) {
      const page = await open("lesson=kernels", { prepare });
      await click(page, "Just run it");
      assert.match(await outcome(page), /The answer: 8/);
      assert.match(await textOf(page, ".syllabus"), /1 of 3 done/);
      if (prepare === damaged)
        assert.equal(await page.evaluate(() => localStorage.getItem("ndrange-lab.progress")), "{damaged");
    }
  });
});
