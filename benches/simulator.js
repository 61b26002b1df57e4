// The simulator with every check, in the page and on the command line. `docs/measurements.md` explains each figure.
//
// Its arguments are this checkout's `ndrange`, and perhaps another checkout to compare with, whose page and command
// line are built for release. `--command-line` leaves the page out, and `--quick` Oclgrind.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { launchChromium } from "../tests/browser/support/browsers.js";
import { serveSite } from "../tests/browser/support/site.js";
import { FLAGS, median } from "./support.js";

const [ndrange, otherCheckout] = process.argv.slice(2).filter((word) => !word.startsWith("--"));
const ROUNDS = 3;

const random = (length) => ({ length, fill: "random" });
const matrices = (n) => [random(n * n), random(n * n), { length: n * n }, { value: n }];
const counting = (bytes) => `<size=${bytes} range=0:1:${bytes / 4 - 1}>`;
const zeros = (bytes) => `<size=${bytes} fill=0>`;

// `oclgrind` is the same launch in the format of `oclgrind-kernel`.
const CASES = [
  {
    name: "256 × 256 product",
    file: "../content/gallery/10-product.cl",
    launch: { global: "256x256", local: "16x16", args: matrices(256) },
    oclgrind: ["256 256 1", "16 16 1", counting(2 ** 18), counting(2 ** 18), zeros(2 ** 18), "<size=4> 256"],
  },
  {
    name: "reduction of 1,048,576",
    file: "../content/gallery/06-reduction.cl",
    launch: {
      global: 2 ** 20,
      local: 256,
      args: [random(2 ** 20), { length: 4096 }, { localBytes: 1024 }, { value: 2 ** 20 }],
    },
    oclgrind: ["1048576 1 1", "256 1 1", counting(2 ** 22), zeros(2 ** 14), "<size=1024>", "<size=4> 1048576"],
  },
  {
    name: "7 × 7 stencil on 512 × 512",
    file: "simulated/stencil.cl",
    launch: {
      global: "512x512",
      local: "16x16",
      args: [random(2 ** 18), { length: 2 ** 18 }, { value: 512 }, { value: 512 }],
    },
    oclgrind: ["512 512 1", "16 16 1", counting(2 ** 20), zeros(2 ** 20), "<size=4> 512", "<size=4> 512"],
  },
  {
    name: "2,048 bodies",
    file: "simulated/n-body.cu",
    launch: { global: 2048, local: 128, args: [random(8192), { length: 8192 }, { value: 2048 }] },
  },
  {
    name: "histogram of 8,388,608",
    file: "simulated/histogram.cu",
    launch: { global: 2 ** 16, local: 256, args: [random(2 ** 23), { length: 256 }, { value: 2 ** 23 }] },
  },
  {
    name: "256 × 256 product in doubles",
    file: "simulated/doubles.cu",
    launch: { global: "256x256", local: "16x16", args: matrices(256) },
  },
  {
    name: "256 × 256 tiled product",
    file: "../content/gallery/11-tiled-product.cl",
    launch: { global: "256x256", options: "-DTILE=16", args: matrices(256) },
  },
  { name: "Mandelbrot, 512 × 512", file: "../content/gallery/13-mandelbrot.cl", launch: { global: "512x512" } },
  { name: "vector add of 4,194,304", file: "../content/gallery/02-vector-add.cl", launch: { global: 2 ** 22 } },
  {
    name: "1,048,576 option prices",
    file: "simulated/prices.cu",
    launch: { global: 2 ** 20, local: 256, args: [random(2 ** 20), { length: 2 ** 20 }, { value: 2 ** 20 }] },
  },
  {
    name: "sum of 1,048,576 by shuffles",
    file: "simulated/shuffles.cu",
    launch: { global: 2 ** 20, local: 256, args: [random(2 ** 20), { length: 4096 }, { value: 2 ** 20 }] },
  },
  {
    name: "one item, 4,194,304 turns",
    file: "simulated/serial.cl",
    launch: { global: 1, local: 1, args: [random(2 ** 22), { length: 2 ** 22 }, { value: 2 ** 22 }] },
  },
];

function timed(program, words, options) {
  const start = performance.now();
  execFileSync(program, words, { ...options, stdio: ["ignore", "ignore", "pipe"] });
  return performance.now() - start;
}

// It throws unless the kernel is found clean.
function timeCommand(program, path, launch) {
  const keys = Object.entries(launch).flatMap(([key, value]) => [
    "--set",
    `${key}=${typeof value === "object" ? JSON.stringify(value) : value}`,
  ]);
  return timed(program, ["check", path, ...keys]);
}

function timeOclgrind(source, description) {
  const folder = mkdtempSync(`${tmpdir()}/ndrange-lab-`);
  writeFileSync(`${folder}/k.cl`, source);
  writeFileSync(`${folder}/k.sim`, ["k.cl", source.match(/void (\w+)/)[1], ...description, ""].join("\n"));
  const ms = timed("oclgrind-kernel", ["--data-races", "--uninitialized", "k.sim"], { cwd: folder });
  rmSync(folder, { recursive: true });
  return ms;
}

// In the page: from `run` to its result. Each round has a new source, so that nothing is reused.
async function timeRun([experiment, round]) {
  const source = `${experiment.source}// ${round}`;
  const start = performance.now();
  const result = await ndrangeLab.run({ ...experiment, source, engine: "simulator", check: "always" });
  if (result.status !== "ran" || result.findings.length) throw new Error("The kernel did not run cleanly");
  return performance.now() - start;
}

// After its result a page still paints, and surveys the launch. The next run must not pay for that.
async function rest() {
  const busyMs = () => cpus().reduce((sum, { times }) => sum + times.user + times.sys, 0);
  for (let tries = 0; tries < 50; tries++) {
    const before = busyMs();
    await sleep(200);
    if (busyMs() - before <= 40) return;
  }
}

// The releases take turns, so that a busy moment of the machine hits both.
async function medians(timers) {
  const times = timers.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, time] of timers.entries()) {
      await rest();
      times[index].push(await time(round));
    }
  }
  return times.map(median);
}

async function timeInPages(browser, sites, experiment) {
  const pages = [];
  for (const site of sites) {
    const page = await browser.newPage({ serviceWorkers: "block" });
    await page.goto(site.url);
    await page.evaluate(timeRun, [experiment, "first"]);
    pages.push(page);
  }
  const times = await medians(pages.map((page) => (round) => page.evaluate(timeRun, [experiment, round])));
  for (const page of pages) await page.close();
  return times;
}

const programs = otherCheckout ? [ndrange, `${otherCheckout}/target/release/ndrange`] : [ndrange];
const sites = [await serveSite()];
if (otherCheckout) sites.push(await serveSite(undefined, () => `${otherCheckout}/dist`));
const browser = process.argv.includes("--command-line") ? null : await launchChromium(FLAGS);
const tenths = (value) => Math.round(value * 10) / 10 || "";
const rows = {};
for (const { name, file, launch, oclgrind } of CASES) {
  const path = fileURLToPath(new URL(file, import.meta.url));
  const source = readFileSync(path, "utf8");
  const [command, otherCommand] = await medians(programs.map((program) => () => timeCommand(program, path, launch)));
  const [page, otherPage] = browser ? await timeInPages(browser, sites, { ...launch, source }) : [];
  const theirs = oclgrind && !process.argv.includes("--quick") ? timeOclgrind(source, oclgrind) : NaN;
  rows[name] = {
    "command, ms": tenths(command),
    "other ÷ command": tenths(otherCommand / command),
    "Oclgrind ÷ command": tenths(theirs / command),
    "page, ms": tenths(page),
    "other ÷ page": tenths(otherPage / page),
    "Oclgrind ÷ page": tenths(theirs / page),
  };
}
console.table(rows);
await browser?.close();
for (const site of sites) site.close();
