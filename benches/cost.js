// The page's timing against hand-written WGSL, and how soon counts and sweeps come. `docs/measurements.md` explains.
import { bench } from "./support.js";

// A software adapter would take hours over the sizes that the figures are for.
const SIZES = process.argv.includes("--hardware")
  ? { side: 4096, productSide: 1024, branchItems: 2 ** 20 }
  : { side: 128, productSide: 64, branchItems: 2 ** 12 };

await bench(async (inNewPage, report) => {
  await inNewPage(async (page) => {
    await page.route("**/cost.js", (route) => route.fulfill({ path: `${import.meta.dirname}/in-page/cost.js` }));
    const call = (name) =>
      page.evaluate(async ([name, sizes]) => (await import("./cost.js"))[name](sizes), [name, SIZES]);
    if (process.argv.includes("--like-chrome")) await call("roundTimestamps");
    for (const [name, { page, hand }] of Object.entries(await call("timeTextbookKernels"))) {
      report(`${name}, µs`, page);
      report(`${name}, ours ÷ by hand`, page / hand, "≤ 1.3");
    }
    const { counts, heatMap, bars } = await call("timeCountsAndSweeps");
    report(`counts of a ${SIZES.side} × ${SIZES.side} transpose, ms`, counts, "≤ 1000");
    report("a sweep in two dimensions, ms", heatMap, "≤ 10000");
    report("a sweep in one dimension, ms", bars, "≤ 10000");
  });
});
