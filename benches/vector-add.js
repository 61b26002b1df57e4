// A large kernel from `run` to its result, against bare JavaScript. `docs/measurements.md` explains each figure.
import { timeVectorAdds } from "./in-page/vector-add.js";
import { bench, median } from "./support.js";

await bench(async (inNewPage, report) => {
  for (const items of [2 ** 22, 2 ** 24]) {
    await inNewPage(async (page) => {
      const times = await page.evaluate(timeVectorAdds, { items, rounds: 9 });
      const [ours, bare] = [times.page, times.bare].map(median);
      report(`adding ${items.toLocaleString("en")} floats, ms`, ours);
      report("the same in bare JavaScript, ms", bare);
      report("ours ÷ bare", ours / bare, "≤ 3");
    });
  }
});
