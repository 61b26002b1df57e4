// Each export gives a file's name and content, or throws the reason why there is none.
import { keysOf } from "../link.js";
import { csv, experimentJson } from "./files.js";

/** A spreadsheet holds one row more. */
const MAX_ROWS = 1_048_576;
const ROWS_AT_ONCE = 16_384;

/** @typedef {(bridge: Bridge) => Promise<[string, BlobPart[]]>} Export */

async function ran() {
  const result = await ndrangeLab.current();
  if (result.status !== "ran") throw new Error(`Nothing ran. ${result.errors[0]?.message ?? ""}`);
  return result;
}

/** Pauses between pieces, so that the tab stays alive. @param {string[]} headings @param {number} count @param {(start: number, count: number) => Promise<unknown[][]>} rows */
async function table(headings, count, rows) {
  if (count > MAX_ROWS)
    throw new Error(
      `That would be ${count.toLocaleString("en")} rows, and the limit is ${MAX_ROWS.toLocaleString("en")}.`,
    );
  const pieces = [csv([headings])];
  for (let start = 0; start < count; start += ROWS_AT_ONCE) {
    pieces.push(csv(await rows(start, Math.min(ROWS_AT_ONCE, count - start))));
    await new Promise((resume) => setTimeout(resume));
  }
  return pieces;
}

/** @type {Export} */
async function picture() {
  await ran();
  const grid = /** @type {HTMLCanvasElement} */ (document.querySelector(".picture canvas"));
  if (!grid.clientWidth) throw new Error("The grid is not in view. Show it first.");
  const words = (/** @type {Element | null} */ element) =>
    [...(element?.childNodes ?? [])]
      .filter((node) => !(node instanceof HTMLButtonElement) || !/again/.test(node.textContent))
      .map((node) => (node instanceof HTMLElement && node.matches(".ramp") ? "to" : node.textContent))
      .join(element?.closest(".legend") ? " " : "")
      .trim();
  const lines = [
    words(document.querySelector(".headline")),
    words(document.querySelector(".evidence")).replace(/^\w+/, "$&:"),
    `Colours: ${words(document.querySelector(".legend p"))}`,
  ];
  const [scale, style] = [grid.width / grid.clientWidth, getComputedStyle(document.body)];
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(Math.max(grid.width, 720 * scale), grid.height + 84 * scale).getContext("2d")
  );
  const { width, height } = context.canvas;
  context.fillStyle = style.backgroundColor;
  context.fillRect(0, 0, width, height);
  context.drawImage(grid, Math.floor((width - grid.width) / 2), 56 * scale);
  context.fillStyle = style.color;
  lines.forEach((line, place) => {
    context.font = `${(place ? 13 : 18) * scale}px ${style.fontFamily}`;
    context.fillText(line, 12 * scale, place < 2 ? (26 + 20 * place) * scale : height - 10 * scale, width - 24 * scale);
  });
  return ["ndrange-lab.png", [await context.canvas.convertToBlob()]];
}

/** @type {Export} */
async function records() {
  const { itemCount, items, agreed } = await ran();
  const hasArrival = "arrival" in ((await items(0, 1))[0] ?? {});
  const headings = [
    "enqueue",
    ...["global", "local", "group", "local_size"].flatMap((name) => ["x", "y", "z"].map((axis) => `${name}_${axis}`)),
    "padding",
    ...(hasArrival ? ["arrival"] : []),
    "source",
  ];
  const row = (/** @type {Item} */ item) => [
    item.enqueue,
    ...item.globalId,
    ...item.localId,
    ...item.groupId,
    ...item.localSize,
    item.padding,
    ...(hasArrival ? [item.arrival] : []),
    agreed === null ? "computed" : "recorded",
  ];
  return [
    "ndrange-lab-records.csv",
    await table(headings, itemCount, async (start, count) => (await items(start, count)).map(row)),
  ];
}

/** @type {Export} */
async function buffers() {
  const { buffers: all, engine } = await ran();
  const columns = Object.values(all);
  if (!columns.length) throw new Error("Only a kernel of your own has buffers.");
  const row = (/** @type {number} */ index) => [
    index,
    ...columns.map((values) => values[index]),
    engine === "gpu" ? "recorded" : "modelled",
  ];
  const length = Math.max(...columns.map((values) => values.length));
  return [
    "ndrange-lab-buffers.csv",
    await table(["index", ...Object.keys(all), "source"], length, async (start, count) =>
      Array.from({ length: count }, (_, step) => row(start + step)),
    ),
  ];
}

/** @type {Export} */
async function measurements(bridge) {
  const samples = bridge.samples();
  if (!samples.length) throw new Error("Nothing has been measured yet. Run an experiment under “Measure your GPU”.");
  return [
    "ndrange-lab-measurements.csv",
    [csv([["experiment", "adapter", "source", "varied", "value", "nanoseconds"], ...samples])],
  ];
}

/** @type {Export} */
async function experiment() {
  await ndrangeLab.current();
  return ["ndrange-lab.json", [experimentJson(keysOf(location.hash, ["mode"]))]];
}

/** @type {Export} */
async function hostProgram(bridge) {
  return ["ndrange-lab.c", [await bridge.hostProgram()]];
}

export const EXPORTS = {
  "Picture (PNG)": picture,
  "Records (CSV)": records,
  "Buffers (CSV)": buffers,
  "Measurements (CSV)": measurements,
  "Experiment (JSON)": experiment,
  "Host program (C)": hostProgram,
};
