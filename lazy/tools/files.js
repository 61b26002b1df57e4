// The formats of the files that the page writes and opens. docs/links-and-scripts.md describes them.

const FORMAT = "ndrange-lab experiment";
const MAX_BYTES = 8 << 20;

/** @param {Record<string, string>} experiment */
export const experimentJson = (experiment) =>
  `${JSON.stringify({ format: FORMAT, version: 1, experiment }, null, 2).replaceAll("<", "\\u003c")}\n`;

/** Undefined for text that is not meant as one. Throws if it is one and cannot be read. @param {string} text @returns {Record<string, unknown> | undefined} */
export function experimentIn(text) {
  if (!/^\s*\{\s*"/.test(text)) return undefined;
  let file;
  try {
    file = JSON.parse(text);
  } catch (cause) {
    throw new Error(`This JSON is damaged or cut short: ${/** @type {Error} */ (cause).message}`, { cause });
  }
  if (file.format !== FORMAT || file.experiment?.constructor !== Object)
    throw new Error("This JSON is not an experiment that the page saved.");
  if (file.version !== 1)
    throw new Error("This experiment is of a version that the page does not know. Reload to get its newest release.");
  return file.experiment;
}

/** Windows writes UTF-16 when output is sent to a file. @param {File} file */
export async function textOf(file) {
  if (file.size > MAX_BYTES) throw new Error("This file is larger than the page's limit of 8 MiB.");
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[String(bytes.slice(0, 2))] ?? "utf-8";
  const text = new TextDecoder(encoding).decode(bytes);
  if (text.includes("\0")) throw new Error("This file is not text.");
  return encoding === "utf-8" && text.includes("\ufffd") ? new TextDecoder("windows-1252").decode(bytes) : text;
}

/** A spreadsheet would run text that starts like a formula. @param {unknown} value */
function cell(value) {
  if (typeof value !== "string") return String(value ?? "");
  const text = /^[=+\-@\t\r]/.test(value) ? `'${value}` : value;
  return /[",\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @param {unknown[][]} rows */
export const csv = (rows) => rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");
