import assert from "node:assert/strict";
import test from "node:test";
import axe from "axe-core";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { choose, click, run, sees, textOf } from "./support/page.js";

const open = useChromium(SOFTWARE_WEBGPU);
const RACY = {
  global: 16,
  local: 8,
  source: "__local int s[8];\nint own = get_local_id(0);\nif (own) s[own] = 1;\nout[own] = s[own / 2];",
};
const noGpu = () => delete Navigator.prototype.gpu;

// Each leads on from the one before.
const VIEWS = {
  explorer: (page) => run(page, {}),
  "every fold": async (page) => {
    await run(page, { global: "10x10", local: "4x4", fit: "pad", colour: "subgroup" });
    await page.evaluate(() => document.querySelectorAll(".fold").forEach((fold) => (fold.open = true)));
  },
  "a refused launch": async (page) => {
    await page.evaluate(() => document.querySelectorAll(".fold").forEach((fold) => (fold.open = false)));
    await run(page, { global: 1000, local: 256 });
  },
  "a question": (page) => run(page, { lesson: "compute-units", step: "waves" }),
  "an answer": (page) => click(page, "Just run it").then(() => sees(page, ".outcome", "answer")),
  findings: (page) => run(page, RACY).then(() => sees(page, ".by-item", "Item")),
  lanes: (page) => choose(page, "Lanes"),
  stepper: (page) => choose(page, "Step").then(() => click(page, "Barrier »")),
  WGSL: (page) => click(page, "WGSL"),
  "a build error": (page) => click(page, "WGSL").then(() => run(page, { source: "out[0] = ;" })),
  exercise: (page) =>
    run(page, { exercise: "guard" })
      .then(() => click(page, "Hint"))
      .then(() => click(page, "Check my answer"))
      .then(() => sees(page, ".grade", "Not yet")),
  share: (page) => click(page, "Share").then(() => page.locator(".qr").waitFor()),
  paste: (page) =>
    click(page, "Close")
      .then(() => click(page, "Paste"))
      .then(() => page.getByLabel("Text to read").fill("k<<<n, 4>>>();"))
      .then(() => sees(page, ".reading", "CUDA")),
  keys: (page) =>
    click(page, "Close")
      .then(() => click(page, "Keys"))
      .then(() => sees(page, "dialog", "Page Down")),
  presenting: (page) =>
    click(page, "Close")
      .then(() => run(page, { lesson: "groups", mode: "present" }))
      .then(() => click(page, "256"))
      .then(() => sees(page, ".outcome", "answer")),
  embedded: (page) => run(page, { mode: "embed" }).then(() => sees(page, ".mode-bar", "Open in")),
};

const SETTINGS = {
  "light, with a GPU": { colorScheme: "light" },
  "dark, with stored measurements": { colorScheme: "dark", prepare: noGpu },
  "on a phone": { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true, prepare: noGpu },
};

for (const [name, options] of Object.entries(SETTINGS)) {
  test(`axe finds nothing serious in any view, and none scrolls sideways: ${name}`, async () => {
    const [page, found] = [await open("", options), []];
    await page.evaluate(axe.source);
    for (const [view, reach] of Object.entries(VIEWS)) {
      await reach(page);
      const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      found.push(
        ...serious.map(
          ({ id, nodes }) =>
            `${view}: ${id} at ${nodes
              .slice(0, 3)
              .map(({ target }) => target)
              .join("; ")}`,
        ),
      );
      if (await page.evaluate((width) => document.documentElement.scrollWidth > width, page.viewportSize().width))
        found.push(`${view}: too wide`);
    }
    assert.deepEqual(found, []);
  });
}

test("the selected item and the verdict are in live regions, and reduced motion stills every animation", async () => {
  const page = await open("", { reducedMotion: "reduce" });
  await page.locator(".picture canvas").press("ArrowRight");
  await sees(page, ".selection[role=status]", "778");
  await run(page, { global: 1000, local: 256 });
  assert.match(
    await textOf(page, ".summary[role=status], [role=alert]"),
    /OpenCL refuses this launch.*CL_INVALID_WORK_GROUP_SIZE/,
  );
  await run(page, { lesson: "compute-units", step: "waves" });
  await click(page, "Just run it");
  await page.locator(".stage .play").click();
  await page.locator(".stage .resident").first().waitFor();
  assert.equal(await page.evaluate(() => document.getAnimations().length), 0);
});
