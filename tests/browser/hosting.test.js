// The packaged site on a plain server: offline, across a release, and under its content security policy.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  cpSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { extname } from "node:path";
import test, { after, before } from "node:test";
import { SOFTWARE_WEBGPU, launchForTests } from "./support/browsers.js";
import { serveSite } from "./support/site.js";
import { click, current, run, sees } from "./support/page.js";
import { EXERCISE, READINGS, SOURCE } from "./support/parts.js";

const folder = mkdtempSync(`${tmpdir()}/ndrange-lab-`);
const first = `${folder}/ndrange-lab`;
const second = `${folder}/second`;
const buildIn = (site) => readFileSync(`${site}/index.html`, "utf8").match(/name="build" content="(\w+)"/)[1];
const buildOf = (page) => page.locator("meta[name=build]").getAttribute("content");
const kept = (page) => page.evaluate(async () => (await caches.keys()).map((name) => name.split(" ").at(-1)));
const KERNEL = { global: 2, source: "out[get_global_id(0)] = 7;" };
let browser;

async function until(condition) {
  for (let tries = 0; !(await condition()); tries++) {
    assert.ok(tries < 300, `never: ${condition}`);
    await new Promise((again) => setTimeout(again, 100));
  }
}

// The run's status, and whether its editor is the second release's.
async function runInEditor(page) {
  const { status } = await run(page, KERNEL);
  await sees(page, SOURCE, "= 7;");
  return [status, await page.evaluate(() => window.isSecond)];
}

// A visitor who has been to the site once.
async function visitor(context, roots) {
  const site = await serveSite("/~course/week 1/", () => roots[0]);
  const profile = await browser.newContext();
  context.after(() => profile.close().then(site.close));
  const page = await profile.newPage();
  await page.goto(site.url);
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  return { site, page, profile };
}

before(async () => {
  execFileSync("scripts/package", ["--built", `${folder}/site.tar.gz`]);
  execFileSync("tar", ["-xzf", "site.tar.gz"], { cwd: folder });
  cpSync(first, second, { recursive: true });
  appendFileSync(`${second}/editor.js`, "\nwindow.isSecond = true;");
  execFileSync("node", ["hooks/finish.js"], { env: { ...process.env, TRUNK_STAGING_DIR: second } });
  browser = await launchForTests(SOFTWARE_WEBGPU);
});
after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

test("the archive carries the licences of the crates and scripts within it", () => {
  const notices = readFileSync(`${first}/THIRD-PARTY.txt`, "utf8");
  for (const name of ["leptos", "wgpu", "libm", "@codemirror/view", "qrcodegen"])
    assert.match(notices, new RegExp(`^${name} [\\d.]+: MIT`, "m"));
  assert.match(notices, /Permission is hereby granted/);
  assert.doesNotMatch(notices, /^(opencl3|eslint) /m);
});

test("after one visit to the archive's site, all of it works with the server gone", async (context) => {
  const { site, page } = await visitor(context, [first]);
  site.close();
  await page.goto("about:blank");
  await page.goto(`${site.url}index.html#global=12&local=4`);
  assert.equal((await current(page)).agreed, 12);
  assert.deepEqual((await run(page, { ...KERNEL, engine: "simulator" })).buffers, { out: [7, 7] });
  await page.reload();
  await sees(page, SOURCE, "= 7;");
  await click(page, "Open");
  await page.getByLabel("Text to read").fill("k<<<2, 2>>>();");
  await sees(page, READINGS, "CUDA");
  await page.goto("about:blank");
  await page.goto(`${site.url}#exercise=guard`);
  await sees(page, EXERCISE, "the launch is padded");
  assert.deepEqual(await page.evaluate(() => Array.from(document.fonts, ({ status }) => status)), ["loaded", "loaded"]);
});

test("a course beside the archive's site and the manual both work with the server gone", async (context) => {
  const { site, page } = await visitor(context, [first]);
  cpSync(`${first}/example-course.txt`, `${first}/week-1.txt`);
  context.after(() => rmSync(`${first}/week-1.txt`));
  await run(page, { course: "week-1.txt" });
  site.close();
  await page.goto(`${site.url}manual.html`);
  await sees(page, ["heading"], "A six-week plan");
  await page.goto(`${site.url}#course=week-1.txt&exercise=scale`);
  await click(page, "Check my answer");
  await sees(page, EXERCISE, "Not yet, with 30 in groups of 8");
});

test("a visitor who has never used WGSL can do so offline", async (context) => {
  const { site, page } = await visitor(context, [first]);
  await until(() => page.evaluate(() => Boolean(navigator.serviceWorker.controller)));
  site.close();
  const { status } = await run(page, { groups: 1, source: "@compute @workgroup_size(1) fn main() {}" });
  assert.equal(status, "ran");
});

test("the page says when it is ready for offline use, and not before", async (context) => {
  const site = await serveSite("/lab/", () => first);
  const profile = await browser.newContext();
  context.after(() => profile.close().then(site.close));
  let arrive;
  const arrived = new Promise((resolve) => (arrive = resolve));
  site.holdBack("worker_bg.wasm", arrived);
  const page = await profile.newPage();
  await page.goto(site.url);
  await current(page);
  await click(page, "More");
  await sees(page, ["status", "Offline use"], "not ready for offline use yet");
  arrive();
  await sees(page, ["status", "Offline use"], /is ready for offline use.*Browsers may clear what it keeps/);
  site.close();
  await page.reload();
  assert.equal((await run(page, KERNEL)).status, "ran");
});

test("a new release replaces the kept one, while a tab on the old one goes on working", async (context) => {
  const roots = [first];
  const { site, page: old, profile } = await visitor(context, roots);
  roots[0] = second;
  const page = await profile.newPage();
  await page.goto(site.url);
  await until(
    async () =>
      await page.evaluate(
        (build) =>
          caches.match("./", { cacheName: `ndrange-lab ${new URL(".", location.href)} ${build}` }).then(Boolean),
        buildIn(second),
      ),
  );
  // A reload in the instant when one service worker hands over to the next can stall.
  await until(() =>
    page.evaluate(async () => {
      const { installing, waiting, active } = await navigator.serviceWorker.ready;
      return !installing && !waiting && active.state === "activated";
    }),
  );
  await page.reload();
  assert.equal(await buildOf(page), buildIn(second));
  assert.deepEqual(await runInEditor(old), ["ran", undefined]);
  await old.close();
  await page.reload();
  await until(async () => (await kept(page)).length === 1);
  site.close();
  await page.reload();
  assert.deepEqual([await kept(page), ...(await runInEditor(page))], [[buildIn(second)], "ran", true]);
});

test("a release that is half uploaded does not replace a whole one", async (context) => {
  const roots = [first];
  const broken = `${folder}/broken`;
  const { site, page } = await visitor(context, roots);
  cpSync(second, broken, { recursive: true });
  cpSync(`${first}/editor.js`, `${broken}/editor.js`);
  roots[0] = broken;
  const outcome = await page.evaluate(async () => {
    const registration = await navigator.serviceWorker.ready;
    // The first call may join the page's own update, which asked before the upload.
    const installing = (await registration.update()).installing ?? (await registration.update()).installing;
    while (installing?.state === "installing") await new Promise((changed) => (installing.onstatechange = changed));
    return installing?.state;
  });
  assert.equal(outcome, "redundant");
  site.close();
  await page.reload();
  assert.deepEqual([await buildOf(page), (await run(page, KERNEL)).status], [buildIn(first), "ran"]);
});

test("the site works whatever Trunk calls its files", async (context) => {
  const renamed = `${folder}/renamed`;
  cpSync(first, renamed, { recursive: true });
  let index = readFileSync(`${renamed}/index.html`, "utf8");
  for (const [place, file] of readdirSync(renamed)
    .filter((file) => /^(ndrange-lab|worker[._])/.test(file))
    .entries()) {
    renameSync(`${renamed}/${file}`, `${renamed}/${place}${extname(file)}`);
    index = index.replaceAll(file, `${place}${extname(file)}`);
  }
  writeFileSync(`${renamed}/index.html`, index);
  execFileSync("node", ["hooks/finish.js"], { env: { ...process.env, TRUNK_STAGING_DIR: renamed } });
  const { site, page } = await visitor(context, [renamed]);
  site.close();
  await page.reload();
  assert.deepEqual((await run(page, KERNEL)).buffers, { out: [7, 7] });
});

test("the policy forbids requests to another origin, and inline scripts", async (context) => {
  const { page } = await visitor(context, [first]);
  const other = await serveSite();
  context.after(other.close);
  await page.evaluate(async (url) => {
    window.blocked = [];
    addEventListener("securitypolicyviolation", (event) => window.blocked.push(event.effectiveDirective));
    await fetch(url, { mode: "no-cors" }).catch(() => {});
    await Object.assign(new Image(), { src: `${url}icon.svg` })
      .decode()
      .catch(() => {});
    document.head.append(Object.assign(document.createElement("script"), { textContent: "window.ran = true" }));
  }, other.url);
  await until(() => page.evaluate(() => window.blocked.length >= 3));
  assert.deepEqual(await page.evaluate(() => window.blocked), ["connect-src", "img-src", "script-src-elem"]);
});
