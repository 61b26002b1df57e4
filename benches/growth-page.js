// How the page's time grows with a job. `docs/measurements.md` explains each figure.
import { readFileSync } from "node:fs";
import { find, sees, select } from "../tests/browser/support/page.js";
import { TOUCHES } from "../tests/browser/support/parts.js";
import { bench, median } from "./support.js";

const PRODUCT = readFileSync("content/gallery/10-product.cl", "utf8");
const STEP = `__kernel void count(__global const int *now, __global int *next) {
  int i = get_global_id(0);
  next[i] = now[i] + 1;
}`;

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

// The buffers stay in the page.
const timeRun = (page, experiment) =>
  timed(() =>
    page.evaluate(async (experiment) => {
      const { status } = await ndrangeLab.run({ engine: "simulator", ...experiment });
      if (status !== "ran") throw new Error(`The kernel did not run: ${status}`);
    }, experiment),
  );

const steps = (items, length, rounds) => ({
  source: STEP,
  global: items,
  buffers: { now: { length, fill: 0 }, next: { length } },
  swap: [["now", "next"]],
  repeat: rounds,
});

await bench(async (inNewPage, report) => {
  await inNewPage(async (page) => {
    await timeRun(page, steps(64, 64, 999));
    for (const length of [64, 419_430, 4_194_304]) {
      report(`1,000 rounds of 64 items, buffers of ${length}, ms`, await timeRun(page, steps(64, length, 1000)));
    }
    for (const rounds of [1000, 10_000]) {
      const experiment = steps(4096, 4096, rounds);
      report(`${rounds} rounds of 4,096 items, ms`, await timeRun(page, experiment));
      const stopAfter = 0.9 * rounds;
      const scrub = async () => {
        await find(page, ["slider", "Round"]).fill(`${stopAfter}`);
        await page.getByText(`all ${stopAfter},`).waitFor();
      };
      report(`back to round ${stopAfter}, ms`, await timed(scrub));
    }
  });
  for (const side of [240, 512]) {
    await inNewPage(async (page) => {
      const matrix = { length: side * side, fill: "random" };
      const args = [matrix, matrix, { length: side * side }, { value: side }];
      const product = { source: PRODUCT, global: [side, side], local: [16, 16], args, check: "always" };
      report(`a product of ${side} × ${side}, ms`, await timeRun(page, product));
      await select(page, "Buffer", "c");
      const presses = [];
      for (let element = 0; element < 8; element++) {
        const press = async () => {
          await find(page, ["application", "c, after"]).press("ArrowRight");
          await sees(page, TOUCHES, `c[${element}], which ends`);
        };
        presses.push(await timed(press));
      }
      report("choosing its first element, ms", presses[0]);
      report("and each further one, ms", median(presses.slice(1)));
    });
  }
});
