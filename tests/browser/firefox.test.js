import assert from "node:assert/strict";
import test from "node:test";
import puppeteer from "puppeteer-core";
import { findProgram } from "./support/browsers.js";
import { assertKernelsAgree } from "./support/kernels.js";
import { assertShadersAgree } from "./support/shaders.js";
import { serveSite } from "./support/site.js";
import { current, run } from "./support/page.js";

test("Firefox records, and runs kernels, on its GPU", async (context) => {
  const site = await serveSite();
  context.after(() => site.close());
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: findProgram(process.env.FIREFOX ?? "firefox-esr"),
    extraPrefsFirefox: { "dom.webgpu.enabled": true, "gfx.webgpu.ignore-blocklist": true },
  });
  context.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(site.url);

  const first = await current(page);
  assert.deepEqual([first.engine, first.agreed], ["gpu", 1024]);
  const split = await run(
    page,
    { global: "21x11", local: "8x4", offset: "3x5", fit: "split", arrival: true, engine: "gpu" },
    999,
  );
  assert.deepEqual([split.agreed, split.items.at(-1).globalId], [231, [23, 15, 0]]);
  assert.match(
    await page.$eval("[role=status][aria-label=Summary]", (summary) => summary.textContent),
    /231 of 231 records agree/,
  );
  await assertKernelsAgree(page, context);
  await assertShadersAgree(page, context);
});
