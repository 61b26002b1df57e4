// Puts a program's functions that look alike side by side. Gzip looks back only 32 kB, so that saves about 3%.
import { spawnSync } from "node:child_process";

const CODE_SECTION = 10;
const FUNCTION_NAMES = 1;
/** Functions are compared by the runs of so many bytes that they share. */
const RUN_BYTES = 6;
/** A run that more functions have says little of any. */
const MOST_SHARERS = 100;
/** How much the functions that are already placed still count, with each further one. */
const FADING = 0.96;

/** A number as wasm writes it, seven bits to a byte. @param {number} value @returns {number[]} */
const encoded = (value) => (value < 128 ? [value] : [128 | (value & 127), ...encoded(value >> 7)]);
/** @param {number[]} bytes */
const withLength = (bytes) => [...encoded(bytes.length), ...bytes];

/** @param {Buffer} wasm */
function functionBodies(wasm) {
  let offset = 8;
  /** @returns {number} */
  function readNumber() {
    const byte = wasm[offset++];
    return byte < 128 ? byte : (byte & 127) + 128 * readNumber();
  }
  function readBytes() {
    const length = readNumber();
    offset += length;
    return wasm.subarray(offset - length, offset);
  }
  while (readNumber() !== CODE_SECTION) readBytes();
  // The section's own length comes before the number of its functions.
  readNumber();
  return Array.from({ length: readNumber() }, readBytes);
}

/** A hash of each. @param {Buffer} body */
function runsIn(body) {
  const runs = new Set();
  for (let start = 0; start + RUN_BYTES <= body.length; start++) {
    let hash = 0;
    for (let index = start; index < start + RUN_BYTES; index++) hash = Math.imul(hash, 16777619) ^ body[index];
    runs.add(hash);
  }
  return runs;
}

/** The place of each function. The next is always the one that shares most with those just before. @param {Buffer[]} bodies */
function placesOf(bodies) {
  const runs = bodies.map(runsIn);
  /** @type {Map<number, number[]>} */
  const sharersOf = new Map();
  for (const [index, ofBody] of runs.entries()) {
    for (const run of ofBody) {
      if (!sharersOf.has(run)) sharersOf.set(run, []);
      sharersOf.get(run)?.push(index);
    }
  }
  // A long function shares much with any other, so it is held back.
  const weights = bodies.map((body) => (body.length + 30) ** -0.7);
  const scores = new Float64Array(bodies.length);
  const places = new Int32Array(bodies.length).fill(-1);
  for (let place = 0; place < bodies.length; place++) {
    let best = -1;
    for (let index = 0; index < bodies.length; index++) {
      scores[index] *= FADING;
      if (places[index] < 0 && (best < 0 || scores[index] > scores[best])) best = index;
    }
    places[best] = place;
    for (const run of runs[best]) {
      const sharers = sharersOf.get(run) ?? [];
      if (sharers.length > MOST_SHARERS) continue;
      for (const index of sharers) scores[index] += weights[index] / Math.sqrt(sharers.length);
    }
  }
  return places;
}

/**
 * Each function is named after its place, and wasm-opt sorts them by name.
 * @param {Buffer<ArrayBuffer>} wasm It has no names.
 */
export function withLikeFunctionsTogether(wasm) {
  const imported = WebAssembly.Module.imports(new WebAssembly.Module(wasm)).filter(({ kind }) => kind === "function");
  const places = [...placesOf(functionBodies(wasm))];
  const names = places.flatMap((place, index) => [
    ...encoded(imported.length + index),
    ...withLength([...Buffer.from(`f${String(place).padStart(6, "0")}`)]),
  ]);
  const nameList = [FUNCTION_NAMES, ...withLength([...encoded(places.length), ...names])];
  const nameSection = [0, ...withLength([...withLength([...Buffer.from("name")]), ...nameList])];
  const options = ["-", "--output=-", "--reorder-functions-by-name", "--strip-debug"];
  const input = Buffer.concat([wasm, Buffer.from(nameSection)]);
  const { status, stdout, stderr, error } = spawnSync("wasm-opt", options, { input, maxBuffer: 2 * input.length });
  if (status === 0) return stdout;
  // Trunk may have used a wasm-opt of its own. The site works all the same.
  console.warn(`The site is a little larger than it could be, as wasm-opt did not run: ${error?.message ?? stderr}`);
  return wasm;
}
