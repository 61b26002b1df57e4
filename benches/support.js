import { SOFTWARE_WEBGPU, launchChromium } from "../tests/browser/support/browsers.js";
import { spy } from "../tests/browser/support/page.js";
import { serveSite } from "../tests/browser/support/site.js";

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

// With SwiftShader the 2D canvas would be drawn by an emulated GPU, which no visitor has.
export const FLAGS = process.argv.includes("--hardware")
  ? ["--enable-unsafe-webgpu", "--enable-gpu"]
  : [...SOFTWARE_WEBGPU, "--disable-accelerated-2d-canvas"];

// Gives `measure` a way to open the page and a way to report a figure, then prints the figures.
export async function bench(measure) {
  const site = await serveSite();
  const browser = await launchChromium(FLAGS);
  const figures = [];
  async function inNewPage(work) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, serviceWorkers: "block" });
    await page.addInitScript(spy);
    await page.goto(site.url);
    await work(page);
    await page.close();
  }
  try {
    await measure(
      inNewPage,
      (figure, value, target = "") => figures.push({ figure, value: Number(value.toFixed(2)), target }),
      site,
    );
    console.log(`Chromium ${browser.version()}`);
    console.table(figures);
  } finally {
    await browser.close();
    site.close();
  }
}
