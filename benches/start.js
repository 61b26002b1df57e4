// The cold start, against a bare page that runs the same launch. `docs/measurements.md` explains each figure.
import { launchChromium } from "../tests/browser/support/browsers.js";
import { serveSite } from "../tests/browser/support/site.js";
import { FLAGS, bench, median } from "./support.js";

const ROUNDS = 11;

// In the page: the time from the navigation's start to the first recorded picture.
async function firstPicture() {
  const { agreed } = await (window.bare ?? ndrangeLab.current());
  if (agreed !== 1024) throw new Error("The launch was not recorded");
  return performance.now();
}

// A new browser each time, so that nothing is cached and the GPU process starts too.
async function coldStart(url) {
  const browser = await launchChromium(FLAGS);
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  await page.addInitScript(`addEventListener("DOMContentLoaded", () => (window.firstPicture = (${firstPicture})()))`);
  await page.waitForTimeout(500);
  await page.goto(url);
  const ms = await page.evaluate(() => window.firstPicture);
  await browser.close();
  return ms;
}

await bench(async (_, report, site) => {
  const bare = await serveSite("/", () => `${import.meta.dirname}/bare`);
  const times = [[], []];
  for (let turn = 0; turn < 2 * ROUNDS; turn++) times[turn % 2].push(await coldStart([site, bare][turn % 2].url));
  bare.close();
  const [ours, theirs] = times.map(median);
  report("first recorded picture, ms", ours);
  report("the bare page's, ms", theirs);
  report("ours ÷ bare", ours / theirs, "≤ 2");
});
