import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import axe from "axe-core";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import {
  choose,
  click,
  drop,
  find,
  follow,
  fromMenu,
  glimpses,
  rewrite,
  run,
  sees,
  select,
  showTab,
  textOf,
  withoutGpu,
} from "./support/page.js";
import {
  ANSWER,
  CHECK,
  DIALOG,
  GRADE,
  GRID,
  MASTHEAD,
  PROBLEMS,
  PROGRESS,
  READINGS,
  SCHEDULE,
  SELECTION,
  SOURCE,
  SUMMARY,
  TOUCHES,
} from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);
const RACY = {
  global: 16,
  local: 8,
  source: "__local int s[8];\nint own = get_local_id(0);\nif (own) s[own] = 1;\nout[own] = s[own / 2];",
};

const ROUNDS = {
  global: 4,
  repeat: 3,
  files: { "one.h": "#define ONE 1" },
  source: `#include "one.h"
    kernel void k(read_only image2d_t picture, global float *out) { out[get_global_id(0)] += ONE; }`,
};

// Each leads on from the one before.
const VIEWS = {
  Explore: (page) => run(page, {}),
  "the drivers and the menu": (page) => click(page, "Other drivers").then(() => click(page, "More")),
  "the table": (page) =>
    run(page, { global: "10x10", local: "4x4", fit: "pad", colour: "subgroup" }).then(() => showTab(page, "Table")),
  "the launch as code": (page) => showTab(page, "As code"),
  "compute units": (page) => showTab(page, "On compute units"),
  "a refused launch": (page) => showTab(page, "Picture").then(() => run(page, { global: 1000, local: 256 })),
  "Your GPU": (page) => follow(page, "Your GPU"),
  Learn: (page) => follow(page, "Learn"),
  "a question": (page) => run(page, { lesson: "groups" }),
  "an answer": (page) => click(page, "256").then(() => sees(page, ANSWER, "answer")),
  "the ending": (page) => run(page, { view: "learn", step: "end" }),
  output: (page) =>
    run(page, RACY)
      .then(() => sees(page, TOUCHES, "Item"))
      .then(() => click(page, /^Change out/)),
  numbers: (page) => select(page, "Shown as", "Numbers"),
  findings: (page) => showTab(page, "Bugs"),
  cost: async (page) => {
    await showTab(page, "Cost");
    await sees(page, ["status", "Verdict"], "On line");
    for (const fold of ["Each line", "Each item's work", "Occupancy", "The model"]) await click(page, fold);
  },
  stepper: (page) => showTab(page, "Step").then(() => click(page, "Next step")),
  WGSL: (page) => showTab(page, "WGSL"),
  "a build error": (page) =>
    showTab(page, "Output")
      .then(() => rewrite(find(page, SOURCE), "out[0] = ;"))
      .then(() => sees(page, PROBLEMS, "Line 1")),
  "rounds, an image and a plot": (page) =>
    run(page, ROUNDS)
      .then(() => click(page, /^Change picture/))
      .then(() => select(page, "Shown as", "Histogram"))
      .then(() => choose(page, "Both")),
  "your kernels": (page) => click(page, /^Your kernels/),
  gallery: (page) => click(page, "Close").then(() => click(page, "Gallery")),
  exercise: (page) =>
    click(page, "Close")
      .then(() => run(page, { exercise: "guard" }))
      .then(() => click(page, "Hint"))
      .then(() => click(page, "Check my answer"))
      .then(() => sees(page, GRADE, "Not yet")),
  share: (page) => tool(page, "Share").then(() => find(page, ["button", "Enlarge the QR code"]).waitFor()),
  open: (page) =>
    click(page, "Close")
      .then(() => tool(page, "Open"))
      .then(() => page.getByLabel("Text to read").fill("k<<<n, 4>>>();"))
      .then(() => sees(page, READINGS, "CUDA")),
  help: (page) =>
    click(page, "Close")
      .then(() => fromMenu(page, "Help and keys"))
      .then(() => sees(page, DIALOG, "Page Down")),
  "a teacher's course": (page) => click(page, "Close").then(() => run(page, { course: "example-course.txt" })),
  "writing it": (page) => follow(page, "Edit this course").then(() => sees(page, CHECK, "No mistake")),
  "its marks": (page) =>
    drop(page, { "a.json": readFileSync("tests/data/hand-in-1.json"), "b.json": "{" }).then(() =>
      sees(page, PROGRESS, "Marked 1 of 2 files."),
    ),
  "handing in": (page) => run(page, { course: "example-course.txt", step: "hand-in" }),
  presenting: (page) =>
    run(page, { lesson: "races", mode: "present" })
      .then(() => click(page, "Nothing"))
      .then(() => sees(page, ANSWER, "answer")),
  embedded: (page) => run(page, { mode: "embed" }).then(() => sees(page, MASTHEAD, "Open in")),
};

// On a phone these are in the menu.
const tool = (page, name) => (page.viewportSize().width < 680 ? fromMenu(page, name) : click(page, name));

const isTooWide = () =>
  [document.documentElement, document.querySelector("main")].some((box) => box.scrollWidth > box.clientWidth);

const SETTINGS = {
  "light, with a GPU": { colorScheme: "light" },
  "dark, with stored measurements": { colorScheme: "dark", prepare: withoutGpu },
  "on a phone": { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true, prepare: withoutGpu },
};

for (const [name, options] of Object.entries(SETTINGS)) {
  test(`axe finds nothing serious in any view, and none scrolls sideways: ${name}`, async () => {
    const page = await open("", options);
    const found = [];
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
      if (await page.evaluate(isTooWide)) found.push(`${view}: too wide`);
    }
    assert.deepEqual(found, []);
  });
}

test("the selected item and the verdict are in live regions, and reduced motion stills every animation", async () => {
  const page = await open("", { reducedMotion: "reduce" });
  await find(page, GRID).press("ArrowRight");
  await sees(page, SELECTION, "778");
  await run(page, { global: 1000, local: 256 });
  assert.match(await textOf(page, SUMMARY), /OpenCL refuses this launch/);
  assert.match(await textOf(page, PROBLEMS), /CL_INVALID_WORK_GROUP_SIZE/);
  await run(page, { lesson: "compute-units", step: "waves" });
  await glimpses(page, SCHEDULE, "Wave 2 of 4", () => click(page, "Just show me"));
  // The page has no animation in CSS today, so one is added to show that the rule would still it.
  await page.addStyleTag({ content: "@keyframes fade { to { opacity: 0.9 } } main { animation: fade 1s infinite }" });
  assert.equal(await page.evaluate(() => document.getAnimations().length), 0);
});
