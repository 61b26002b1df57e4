// Whether the timings hold when they begin on an idle GPU. `docs/measurements.md` explains.
import { bench, median } from "./support.js";

// A software adapter has no clock to fall, and would take hours over the sizes that the figures are for.
const PLAN = process.argv.includes("--hardware")
  ? { runs: 10, idleMs: 5000, side: 4096, productSide: 1024, branchItems: 2 ** 20 }
  : { runs: 1, idleMs: 0, side: 128, productSide: 32, branchItems: 2 ** 12 };

await bench(async (inNewPage, report) => {
  await inNewPage(async (page) => {
    for (const file of ["cost.js", "from-idle.js"]) {
      await page.route(`**/${file}`, (route) => route.fulfill({ path: `${import.meta.dirname}/in-page/${file}` }));
    }
    const call = (file, name, plan) =>
      page.evaluate(async ([file, name, plan]) => (await import(`./${file}`))[name](plan), [file, name, plan]);
    if (process.argv.includes("--like-chrome")) await call("cost.js", "roundTimestamps");
    for (const title of ["Waves", "Lanes"]) {
      const runs = await call("from-idle.js", "measureFromIdle", { ...PLAN, title });
      const usual = median(runs.map(({ period }) => period));
      report(`${title}: the width of a step, or 0 for none`, usual);
      report(`${title}: runs that gave it`, runs.filter(({ period }) => period === usual).length, `= ${PLAN.runs}`);
      report(`${title}: the longest run, s`, Math.max(...runs.map(({ seconds }) => seconds)), "≤ 8");
    }
    for (const [name, { idle, warm }] of Object.entries(await call("from-idle.js", "timeFromIdle", PLAN))) {
      report(`${name}, µs`, idle);
      report(`${name}, from idle ÷ warm`, idle / warm, "0.9 to 1.1");
    }
  });
});
