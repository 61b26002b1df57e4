// The start of Explore with ten large pictures saved, against its start with none.
import { launchChromium } from "../tests/browser/support/browsers.js";
import { spy } from "../tests/browser/support/page.js";
import { addKernelWithPicture, untilSaved } from "../tests/browser/support/pictures.js";
import { FLAGS, bench, median } from "./support.js";

const ROUNDS = 15;
const KERNELS = 10;
const SIDE = 2048;

async function start(context, url) {
  const page = await context.newPage();
  await page.addInitScript(spy);
  await page.goto(url);
  const ms = await page.evaluate(() => ndrangeLab.current().then(() => performance.now()));
  // Whatever the page reads in the background counts too.
  await page.waitForTimeout(500);
  const session = await context.newCDPSession(page);
  await session.send("HeapProfiler.collectGarbage");
  const { usedSize } = await session.send("Runtime.getHeapUsage");
  const bytes = usedSize + (await page.evaluate(() => window.memory.buffer.byteLength));
  await page.close();
  return { ms, megabytes: bytes / 1e6 };
}

await bench(async (_, report, site) => {
  const browser = await launchChromium(FLAGS);
  const options = { viewport: { width: 1280, height: 720 }, serviceWorkers: "block" };
  const empty = await browser.newContext(options);
  const full = await browser.newContext(options);
  const page = await full.newPage();
  await page.goto(site.url);
  for (let number = 1; number <= KERNELS; number++) {
    await addKernelWithPicture(page, number, SIDE);
    await untilSaved(page);
  }
  await page.close();

  const withNone = [];
  const withTen = [];
  for (let round = 0; round < ROUNDS; round++) {
    withNone.push(await start(empty, site.url));
    withTen.push(await start(full, site.url));
  }
  for (const unit of ["ms", "megabytes"]) {
    const [none, ten] = [withNone, withTen].map((starts) => median(starts.map((figures) => figures[unit])));
    report(`Explore's start with no saved kernel, ${unit}`, none);
    report("with ten, each with 4 megapixels ÷ with none", ten / none, "≤ 1.2");
  }
  await browser.close();
});
