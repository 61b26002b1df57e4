// Kernels that need what WGSL lacks, from `run` to their result. `docs/measurements.md` explains each figure.
import { timeEmulation } from "./in-page/emulation.js";
import { bench } from "./support.js";

// A software adapter gets a 64th of the work.
const shrink = process.argv.includes("--hardware") ? 1 : 64;

await bench(async (inNewPage, report) => {
  await inNewPage(async (page) => {
    for (const [name, figures] of Object.entries(await page.evaluate(timeEmulation, shrink))) {
      if (figures.engine !== "gpu" || !figures.agrees) throw new Error(`${name}: ${JSON.stringify(figures)}`);
      report(`${name}, the first time, ms`, figures.firstMs);
      report(`${name}, once it is compiled, ms`, figures.laterMs, "≤ 1000");
      report(`${name}, one launch, µs`, figures.launchUs);
    }
  });
});
