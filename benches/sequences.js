// The Game of Life, played and run through. `docs/measurements.md` explains.
import { bench, median } from "./support.js";

// A software adapter would take hours over the sizes that the figures are for.
const [side, played] = process.argv.includes("--hardware") ? [512, 10_000] : [64, 600];

await bench(async (inNewPage, report) => {
  await inNewPage(async (page) => {
    await page.route("**/life.js", (route) => route.fulfill({ path: `${import.meta.dirname}/in-page/life.js` }));
    const call = (name, rounds) =>
      page.evaluate(async ([name, sizes]) => (await import("./life.js"))[name](sizes), [name, { side, rounds }]);
    const times = await call("timeRounds", 1000);
    const [ours, twoRounds, bare] = [times.page, times.twoRounds, times.bare].map(median);
    report("1,000 rounds in bare JavaScript, ms", bare);
    report("the whole run ÷ bare", ours / bare);
    report("the rounds alone ÷ bare", (ours - twoRounds) / bare, "≤ 2");
    const { roundsPerSecond, picturesPerSecond, bytes } = await call("play", played);
    report(`rounds a second at ${side} × ${side}`, roundsPerSecond, "≥ 60");
    report("pictures a second", picturesPerSecond);
    report("memory at the end ÷ after a tenth", bytes[9] / bytes[0], "1");
  });
});
