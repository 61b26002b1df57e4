// A seeded random walk through all that can replace a value. A model of the visitor's intent says what must remain.
import assert from "node:assert/strict";
import test from "node:test";
import { NO_GPU, useChromium } from "./support/browsers.js";
import {
  chooseApi,
  current,
  drop,
  editorOf,
  find,
  follow,
  reload,
  rewrite,
  sees,
  setUp,
  sharedLink,
  sizesOf,
} from "./support/page.js";
import { MAIN } from "./support/parts.js";

const open = useChromium(NO_GPU);
const SEEDS = Number(process.env.SEEDS ?? 3);
const STEPS = 40;

// Each has an input for a table, and a value to type.
const KERNELS = [
  "kernel void row(global const float *in, global float *out, float gain) { int i = get_global_id(0); out[i] = gain * in[i]; }",
  `kernel void plane(global const float *in, global float *out, float gain) {
     int i = get_global_id(1) * get_global_size(0) + get_global_id(0); out[i] = gain + in[i]; }`,
  "__global__ void shift(const float *in, float *out, float gain) { int i = blockIdx.x * blockDim.x + threadIdx.x; out[i] = in[i] - gain; }",
  `__global__ void hosted(const float *in, float *out, float gain) { int i = blockIdx.x * blockDim.x + threadIdx.x; out[i] = in[i] / gain; }
   int main() { float *a, *b; hosted<<<5, 32>>>(a, b, 2); }`,
];
const HAS_HOST_CODE = 3;
const TABLE = Array.from({ length: 48 }, (_, index) => index + 0.5).join("\n");

const launchOf = ({ enqueues }) => JSON.stringify(enqueues);
const placeOf = (page) => page.locator("nav [aria-current=page]").textContent();

// What each kernel gets on a page that has seen nothing else.
const firstResults = [];
async function firstResult(kernel) {
  if (!firstResults[kernel]) {
    const page = await open("view=code&global=1024");
    await rewrite(editorOf(page), KERNELS[kernel]);
    firstResults[kernel] = await current(page);
    await page.close();
  }
  return firstResults[kernel];
}

// `state` is what the visitor means: Explore's sizes and API, and Code's kernel with what was typed or dropped for it.
async function assertShows(page, { place, explore, code }) {
  const result = await current(page);
  assert.equal(await placeOf(page), place);
  if (place === "Explore") {
    const sizes = {
      opencl: ["global", explore.size],
      cuda: ["grid", Math.ceil(explore.size / explore.local)],
      wgsl: ["count", Math.ceil(explore.size / explore.local)],
    };
    const [field, size] = sizes[explore.api];
    assert.equal((await sizesOf(page))[field], String(size));
  }
  if (place !== "Code") return;
  await sees(page, MAIN, KERNELS[code.kernel].match(/void \w+/)[0]);
  assert.equal(result.status, "ran", JSON.stringify(result.errors));
  if (code.gain) assert.equal(await page.getByLabel("Value of gain").inputValue(), code.gain);
  if (code.launch) assert.equal(launchOf(result), code.launch);
  if (code.hasTable) assert.deepEqual(result.buffers.in.slice(0, 2), [0.5, 1.5]);
  if (code.launch || code.hasTable) return;
  const first = await firstResult(code.kernel);
  assert.equal(launchOf(result), launchOf(first));
  assert.equal(String(result.buffers.in), String(first.buffers.in));
}

function withKernel(state, kernel) {
  const isOfCode = state.place === "Code";
  const { launch, gain, hasTable } = isOfCode ? state.code : {};
  // A kernel's own launch in its host code is newer than the one that was typed.
  return {
    ...state,
    place: "Code",
    code: { kernel, gain, hasTable, launch: kernel === HAS_HOST_CODE ? undefined : launch },
  };
}

// Each move gives the new state, or nothing if it cannot be made here.
function movesFor(page, pick) {
  const another = (state) => pick([...KERNELS.keys()].filter((kernel) => kernel !== state.code.kernel));
  return {
    async paste(state) {
      if (state.place !== "Code") return;
      const kernel = another(state);
      await rewrite(editorOf(page), KERNELS[kernel]);
      return withKernel(state, kernel);
    },
    async undo(state) {
      if (state.place !== "Code") return;
      await rewrite(editorOf(page), KERNELS[another(state)]);
      await current(page);
      await page.keyboard.press("Control+z");
      return state;
    },
    async open(state) {
      if (state.place !== "Code") return;
      const kernel = another(state);
      await setUp(page, KERNELS[kernel]);
      if (kernel !== HAS_HOST_CODE) return withKernel(state, kernel);
      return { ...withKernel(state, kernel), explore: { api: "cuda", size: 160, local: 32 } };
    },
    async drop(state) {
      if (state.place !== "Code" || state.code.hasTable || state.code.kernel === 1) return;
      await drop(page, { "table.csv": TABLE });
      await sees(page, MAIN, "now holds table.csv");
      return { ...state, code: { ...state.code, hasTable: true } };
    },
    async place(state) {
      const place = pick(["Explore", "Code", "Code", "Your GPU"].filter((place) => place !== state.place));
      await follow(page, place);
      return { ...state, place };
    },
    async api(state) {
      if (state.place !== "Explore") return;
      const api = pick(["opencl", "cuda", "wgsl"].filter((api) => api !== state.explore.api));
      await chooseApi(page, api);
      return { ...state, explore: { ...state.explore, api } };
    },
    async type(state) {
      if (state.place === "Code" && pick([true, false])) {
        const gain = pick(["3", "5", "7"].filter((gain) => gain !== state.code.gain));
        await page.getByLabel("Value of gain").fill(gain);
        await page.getByLabel("Value of gain").blur();
        return { ...state, code: { ...state.code, gain } };
      }
      if (state.place === "Your GPU") return;
      const [[field, old]] = Object.entries(await sizesOf(page));
      if (state.place === "Code" && !/^\d+$/.test(old)) return;
      const size = pick((field === "global" ? [256, 512, 768] : [2, 3, 7]).filter((size) => String(size) !== old));
      await find(page, ["textbox", field]).fill(String(size));
      if (state.place === "Code") return { ...state, code: { ...state.code, launch: launchOf(await current(page)) } };
      return { ...state, explore: { ...state.explore, size: field === "global" ? size : size * state.explore.local } };
    },
    async reload(state) {
      await reload(page);
      return state;
    },
    async share(state) {
      const recipient = await open(await sharedLink(page));
      await assertShows(recipient, state);
      await recipient.close();
      return state;
    },
  };
}

for (let seed = 1; seed <= SEEDS; seed++) {
  test(`typed values stay, and guesses never depend on what came before (seed ${seed})`, async () => {
    let random = seed * 7919;
    const pick = (options) => options[((random = (random * 48_271) % 2_147_483_647) >> 8) % options.length];
    const page = await open("global=512&local=16");
    await follow(page, "Code");
    await rewrite(editorOf(page), KERNELS[0]);
    let state = { place: "Code", explore: { api: "opencl", size: 512, local: 16 }, code: { kernel: 0 } };
    const moves = movesFor(page, pick);
    const taken = [];
    // The state before the last move, if Back undoes just that move.
    let before;
    while (taken.length < STEPS) {
      const move = pick([...Object.keys(moves), "back", "paste", "type", "place"]);
      const entries = await page.evaluate(() => navigation.currentEntry.index);
      let next;
      if (move !== "back") next = await moves[move](state);
      else if (before) {
        await page.goBack();
        // The other place stays as it was left.
        next = before.place === "Code" ? { ...before, explore: state.explore } : { ...before, code: state.code };
      }
      if (!next) continue;
      taken.push(move);
      await assertShows(page, next).catch((error) => {
        throw new Error(`After ${taken.join(", ")}, in ${JSON.stringify(next)}`, { cause: error });
      });
      const added = (await page.evaluate(() => navigation.currentEntry.index)) - entries;
      if (added === 1) before = state;
      else if (!["reload", "share"].includes(move)) before = undefined;
      state = next;
    }
    assert.ok(new Set(taken).size >= 7, taken.join(", "));
  });
}
