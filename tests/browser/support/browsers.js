import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { after, afterEach, before } from "node:test";
import { chromium } from "playwright-core";
import { current } from "./page.js";
import { dist, serveSite } from "./site.js";

export const SOFTWARE_WEBGPU = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--use-webgpu-adapter=swiftshader",
];

export const NO_GPU = ["--disable-gpu"];

// A link to Code. A bare "view=code" would first run and check the Mandelbrot kernel, which takes a second.
export const EMPTY_EDITOR = "view=code&global=4";

// The path of the first of these programs that is installed.
export function findProgram(...names) {
  for (const name of names) {
    const { status, stdout } = spawnSync("sh", ["-c", 'command -v "$0"', name], { encoding: "utf8" });
    if (status === 0) return stdout.trim();
  }
  throw new Error(`Install ${names.join(" or ")}`);
}

// The whole browser, as a visitor has it. The benchmarks use this one.
export function launchChromium(args) {
  return chromium.launch({ executablePath: findProgram(process.env.CHROMIUM ?? "chromium"), args });
}

// Without these, the emulated GPU would paint the page too, which takes more time than all that the page computes.
const PAINT_ON_CPU = ["--disable-gpu-compositing", "--disable-gpu-rasterization", "--disable-accelerated-2d-canvas"];

// The headless shell is Chromium without the windows and toolbars, whose upkeep takes a quarter of the tests' time.
export function launchForTests(flags) {
  const names = process.env.CHROMIUM ? [process.env.CHROMIUM] : ["chromium-headless-shell", "chromium"];
  return chromium.launch({ executablePath: findProgram(...names), args: [...flags, ...PAINT_ON_CPU] });
}

async function newContext(browser, options) {
  const context = await browser.newContext({
    viewport: { width: 1280, height: 720 },
    serviceWorkers: "block",
    ...options,
  });
  context.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 30_000));
  return context;
}

// A process compiles each wasm file only once while some tab holds on to it. This tab does that for the tests' tabs.
async function openWasmCache(context, site) {
  const tab = await context.newPage();
  await tab.goto(`${site.url}icon.svg`);
  const files = readdirSync(dist).filter((file) => file.endsWith(".wasm"));
  await tab.evaluate(async (files) => {
    window.modules = await Promise.all(files.map((file) => WebAssembly.compileStreaming(fetch(file))));
  }, files);
  return tab;
}

// Gives a test file `open`. A test fails if its page throws, or asks for anything from another origin.
//
// A new context takes longer than most tests, so a file's tests share one. Each `open` is a new visitor all the same:
// it gets a new tab and a port of its own, and a browser keeps the storage of each port apart.
export function useChromium(flags) {
  let browser;
  let sharedContext;
  let wasmCache;
  const sites = [];
  const faults = [];

  // A site stays up until the file ends, so that no later test is given its port.
  async function newSite() {
    const site = await serveSite();
    sites.push(site);
    return site;
  }

  before(async () => {
    // All tabs share one process, and with it the compiled wasm.
    browser = await launchForTests([...flags, "--process-per-site"]);
    sharedContext = await newContext(browser);
    wasmCache = await openWasmCache(sharedContext, await newSite());
  });

  afterEach(async () => {
    for (const context of browser.contexts()) {
      if (context !== sharedContext) await context.close();
    }
    for (const page of sharedContext.pages()) {
      if (page !== wasmCache) await page.close();
    }
    await sharedContext.unrouteAll();
    assert.deepEqual(faults.splice(0), []);
  });

  after(async () => {
    await browser?.close();
    for (const site of sites) site.close();
  });

  // `prepare` runs in the page before its own scripts, and `route` may stand in for the server. A `broken` page may
  // throw, and is not waited for. Any other option is Playwright's, and gives the page a context of its own.
  return async function open(link = "", { prepare = [], route, host, broken, waitUntil, ...contextOptions } = {}) {
    const needsContext = Object.keys(contextOptions).length > 0;
    const context = needsContext ? await newContext(browser, contextOptions) : sharedContext;
    const page = await context.newPage();
    const site = await newSite();
    const url = new URL(site.url);
    if (host) url.hostname = host;

    if (!broken) page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== url.origin) faults.push(request.url());
    });
    for (const script of [prepare].flat()) await page.addInitScript(script);
    if (route) await route(page);

    await page.goto(link ? `${url}#${link}` : url.href, { waitUntil });
    if (!broken) await current(page);
    return page;
  };
}
