// The cold start, against a bare page that runs the same launch. `docs/measurements.md` explains each figure.
import { launchChromium } from "../tests/browser/support/browsers.js";
import { serveSite } from "../tests/browser/support/site.js";
import { FLAGS, bench, median } from "./support.js";

const ROUNDS = 21;

// In the page: the time from the navigation's start to the first recorded picture.
async function firstPicture() {
  const { agreed } = await (window.bare ?? ndrangeLab.current());
  if (agreed !== 1024) throw new Error("The launch was not recorded");
  return performance.now();
}

// A new profile each time, so that nothing is cached.
async function coldStart(browser, url) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, serviceWorkers: "block" });
  await page.addInitScript(`addEventListener("DOMContentLoaded", () => (window.firstPicture = (${firstPicture})()))`);
  await page.waitForTimeout(700);
  await page.goto(url);
  const ms = await page.evaluate(() => window.firstPicture);
  await page.close();
  return ms;
}

await bench(async (_, report, site) => {
  const sites = [site, await serveSite("/", () => `${import.meta.dirname}/bare`)];
  const running = await launchChromium(FLAGS);
  for (const [name, isNew] of [
    ["a running browser", false],
    ["a new browser", true],
  ]) {
    const times = [[], []];
    for (let turn = 0; turn < 2 * ROUNDS; turn++) {
      const browser = isNew ? await launchChromium(FLAGS) : running;
      times[turn % 2].push(await coldStart(browser, sites[turn % 2].url));
      if (isNew) await browser.close();
    }
    const [ours, theirs] = times.map(median);
    report(`first recorded picture in ${name}, ms`, ours);
    report("the bare page's, ms", theirs);
    report("ours ÷ bare", ours / theirs);
  }
  await running.close();
  sites[1].close();
});
