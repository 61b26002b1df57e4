import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, afterEach, before } from "node:test";
import { chromium } from "playwright-core";
import { current } from "./page.js";
import { serveSite } from "./site.js";

export const SOFTWARE_WEBGPU = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--use-webgpu-adapter=swiftshader",
];

export function findProgram(name) {
  return execFileSync("sh", ["-c", 'command -v "$0"', name], { encoding: "utf8" }).trim();
}

export function launchChromium(args) {
  return chromium.launch({ executablePath: findProgram(process.env.CHROMIUM ?? "chromium"), args });
}

// Gives a test file `open`. A test fails if its page throws, or asks for anything from another origin.
export function useChromium(args) {
  let browser, site;
  const contexts = [];
  const faults = [];
  before(async () => ([browser, site] = await Promise.all([launchChromium(args), serveSite()])));
  afterEach(async () => {
    await Promise.all(contexts.splice(0).map((context) => context.close()));
    assert.deepEqual(faults.splice(0), []);
  });
  after(async () => {
    await browser?.close();
    site?.close();
  });

  // `prepare` runs in the page before its own scripts; `route` may stand in for the server.
  return async function open(link = "", { prepare, route, host, broken, waitUntil, ...options } = {}) {
    const context = await browser.newContext({
      viewport: { width: 1280, height: 720 },
      serviceWorkers: "block",
      ...options,
    });
    contexts.push(context);
    context.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 30_000));
    const page = await context.newPage();
    const url = new URL(site.url);
    url.hostname = host ?? url.hostname;
    if (!broken) page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => new URL(request.url()).origin === url.origin || faults.push(request.url()));
    for (const script of [prepare ?? []].flat()) await page.addInitScript(script);
    await route?.(page);
    await page.goto(link ? `${url}#${link}` : url.href, { waitUntil });
    if (!broken) await current(page);
    return page;
  };
}
