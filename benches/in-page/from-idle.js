// Runs in the page, and needs nothing but the page and `cost.js`, so that any driver of a browser can send it there.
import { experimentOf, textbookKernels } from "./cost.js";

const MICROSECONDS = { ns: 1e-3, µs: 1, ms: 1e3, s: 1e6 };

/** @param {number} milliseconds */
const sleep = (milliseconds) => new Promise((waited) => setTimeout(waited, milliseconds));

/**
 * @param {ParentNode} within
 * @param {string} text
 */
function buttonOf(within, text) {
  return [...within.querySelectorAll("button, a")].find((button) => button.textContent.trim() === text);
}

/**
 * Lets the GPU idle, presses a button, and gives the seconds until it is offered again.
 * @param {ParentNode} within
 * @param {string} text
 * @param {number} idleMs
 */
async function pressAfterIdling(within, text, idleMs) {
  await sleep(idleMs);
  const started = performance.now();
  buttonOf(within, text).click();
  do await sleep(20);
  while (!buttonOf(within, text));
  return (performance.now() - started) / 1000;
}

/**
 * Gives each run's seconds, its conclusion, and the width of its steps if it found any.
 * @param {{ title: string, runs: number, idleMs: number }} plan
 */
export async function measureFromIdle({ title, runs, idleMs }) {
  await ndrangeLab.current();
  buttonOf(document, "Your GPU").click();
  await sleep(500);
  const card = document.querySelector(`section[aria-label="${title}"]`);
  const results = [];
  for (let run = 0; run < runs; run++) {
    const seconds = await pressAfterIdling(card, "Measure", idleMs);
    const words = card.querySelector(".words").textContent;
    results.push({ seconds, words, period: Number(/steps up every (\d+)/.exec(words)?.[1] ?? 0) });
  }
  return results;
}

/**
 * For each kernel: the microseconds that "Time it" shows from idle, and those that a script gets straight after.
 * @param {{ side: number, productSide: number, branchItems: number, idleMs: number }} plan
 */
export async function timeFromIdle({ side, productSide, branchItems, idleMs }) {
  const textbook = textbookKernels(side, productSide, branchItems);
  const ofItems = (items, opencl) => experimentOf({ global: items, local: 64, floats: items, opencl });
  const kernels = {
    "add of 1,024": ofItems(1024, "int i = get_global_id(0); c[i] = a[i] + b[i];"),
    "add in place": ofItems(branchItems, "int i = get_global_id(0); c[i] += a[i];"),
    "branch by lane": experimentOf(textbook["branch by lane"]),
    "naive transpose": experimentOf(textbook["naive transpose"]),
    product: experimentOf(textbook["product, x as the row"]),
    "product of thrice the side": experimentOf(textbookKernels(0, 3 * productSide, 0)["product, x as the row"]),
  };
  const times = {};
  for (const [name, experiment] of Object.entries(kernels)) {
    await ndrangeLab.run({ ...experiment, profile: true });
    await sleep(500);
    const section = document.querySelector(".timings");
    const seconds = await pressAfterIdling(section, "Time it", idleMs);
    const [figure, unit] = section.querySelector(".bar-row.good b").textContent.split(/\s/);
    const { medianNs, speed } = await ndrangeLab.time(experiment);
    times[name] = { seconds, idle: figure.replace(",", "") * MICROSECONDS[unit], warm: medianNs / 1000, speed };
  }
  return times;
}
