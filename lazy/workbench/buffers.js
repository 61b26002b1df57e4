// The buffers before and after the run, as pictures in the launch's shape and as numbers.
import { counted, make, mark, refill } from "../dom.js";
import { picture, sampledIndices } from "./picture.js";
import { state, watch } from "./state.js";

const NUMBERS_SHOWN = 64;
const BITS = { 1: Int8Array, 2: Int16Array, 4: Int32Array, 8: BigInt64Array };
/** For an element that was written never, once, and more often. */
const WRITE_COLOURS = [
  [246, 214, 120],
  [176, 183, 193],
  [189, 28, 60],
];

/** By buffer: whether the visitor has opened or closed it, and the first index shown. @type {Map<string, { open?: boolean, start?: number }>} */
const choices = new Map();
/** @type {WeakMap<BufferPair, number>} */
const changeCounts = new WeakMap();

/** A float gets the fewest digits that read back as the same float. @param {number | bigint} value @param {string} scalar */
function written(value, scalar) {
  if (scalar !== "float" || !Number.isFinite(value)) return String(value);
  const roundings = Array.from({ length: 9 }, (_, digits) => Number(Number(value).toPrecision(digits + 1)));
  return String(roundings.find((rounded) => Math.fround(rounded) === Math.fround(Number(value))));
}

/** @param {HTMLCanvasElement} canvas @param {...(Node | string)} caption */
const figure = (canvas, ...caption) =>
  make("figure", {}, canvas, make("figcaption", { className: "faint" }, ...caption));

/** Light for the least value and dark for the greatest. A vector shows the mean of its lanes. @param {import("./picture.js").Shape} shape @param {string} title @param {Scalars} values @param {number} lanes */
function valuesFigure(shape, title, values, lanes) {
  const [used, indices] = [Math.min(lanes, 16), sampledIndices(shape)];
  const samples = new Float64Array(indices.length);
  let [least, most] = [Infinity, -Infinity];
  for (let cell = 0; cell < indices.length; cell++) {
    let sum = 0;
    for (let lane = 0; lane < used; lane++) sum += Number(values[indices[cell] * lanes + lane]);
    samples[cell] = sum / used;
    if (!Number.isFinite(sum)) continue;
    least = Math.min(least, samples[cell]);
    most = Math.max(most, samples[cell]);
  }
  /** @param {number} cell */
  const colourOf = (cell) => {
    const grey = 225 - (185 * (samples[cell] - least)) / (most - least || 1);
    return Number.isFinite(grey) ? [grey, grey + 4, grey + 14] : undefined;
  };
  const [low, high] = [least, most].map((value) =>
    written(value, lanes > 1 || values instanceof Float32Array ? "float" : ""),
  );
  const range = least > most ? "no finite values" : least === most ? `all ${low}` : `${low} (light) to ${high} (dark)`;
  return figure(
    picture(shape, title, colourOf),
    `${title}: ${range}${lanes > 1 ? ", as each element's mean" : ""}${samples.length < shape.length ? ", in a sample" : ""}`,
  );
}

/** Only where the writes are not one for each element. @param {import("./picture.js").Shape} shape @param {Uint8Array} writes */
function writesFigure(shape, writes) {
  const tally = [0, 0, 0];
  for (const count of writes) tally[Math.min(count, 2)]++;
  if (tally[1] === writes.length) return "";
  const indices = sampledIndices(shape);
  const key = ["never", "once", "more often"].flatMap((word, kind) => {
    const swatch = make("span", { className: "swatch" });
    swatch.style.background = `rgb(${WRITE_COLOURS[kind]})`;
    return tally[kind]
      ? [make("span", { className: "key" }, swatch, `${tally[kind].toLocaleString("en")} ${word}`)]
      : [];
  });
  return figure(
    picture(shape, "writes", (cell) => WRITE_COLOURS[Math.min(writes[indices[cell]], 2)]),
    "Written: ",
    ...key,
    mark("modelled"),
  );
}

/** @param {BufferPair} buffer @param {Record<string, Scalars>} states @param {{ start?: number }} choice */
function numbers({ parameter: { name, scalar }, lanes, after }, states, choice) {
  const table = make("table", {});
  const chosen = state.element?.[0] === name ? state.element[1] : undefined;
  const own = state.inspection?.byItem.findLast(({ region }) => state.inspection?.regions[region].name === name)?.index;
  /** @param {number} start */
  function list(start) {
    const indices = Array.from({ length: Math.min(NUMBERS_SHOWN, after.length - start) }, (_, step) => start + step);
    const classOf = (/** @type {number} */ index) => (Math.floor(index / lanes) === chosen ? "chosen" : "");
    /** @param {string} title @param {(index: number) => string} cell */
    const row = (title, cell) =>
      make(
        "tr",
        {},
        make("th", { scope: "row" }, title),
        ...indices.map((index) => make("td", { className: classOf(index) }, cell(index))),
      );
    const label = (/** @type {number} */ index) =>
      lanes > 1 ? `${Math.floor(index / lanes)}.${index % lanes}` : String(index);
    table.replaceChildren(
      row("Index", label),
      ...Object.entries(states).map(([title, values]) => row(title, (index) => written(values[index], scalar))),
    );
  }
  const start = Math.min(choice.start ?? Math.max((chosen ?? own ?? 0) * lanes - 2, 0), Math.max(after.length - 8, 0));
  list(start);
  const slider = make("input", {
    type: "range",
    max: String(after.length - 1),
    value: String(start),
    ariaLabel: `First index of ${name} shown`,
  });
  slider.oninput = () => list((choice.start = Number(slider.value)));
  return [make("div", { className: "scroller", tabIndex: 0 }, table), slider];
}

/** Compares bits, which is quicker than comparing floats and lets a NaN equal itself. @param {Scalars} before @param {Scalars} after */
function countChanges(before, after) {
  if (before === after) return 0;
  const Bits = BITS[/** @type {keyof BITS} */ (after.BYTES_PER_ELEMENT)];
  const [old, now] = [before, after].map(({ buffer, byteOffset, length }) => new Bits(buffer, byteOffset, length));
  let changed = 0;
  for (let index = 0; index < now.length; index++) if (old[index] !== now[index]) changed++;
  return changed;
}

/** @param {BufferPair} buffer @param {Answer} answer */
function bufferView(buffer, { dim = 1, width = 1, notOnGpu }) {
  const {
    parameter: { name, scalar },
    lanes,
    before,
    after,
  } = buffer;
  const changed = changeCounts.get(buffer) ?? countChanges(before, after);
  changeCounts.set(buffer, changed);
  const choice = choices.get(name) ?? {};
  choices.set(name, choice);

  const length = Math.floor(after.length / lanes);
  const shape = {
    name,
    length,
    columns: Math.min(length, dim > 1 ? width : Math.max(16, 2 ** Math.ceil(Math.log2(Math.sqrt(2 * length))))),
  };
  /** @type {Record<string, Scalars>} */
  const states = changed ? { Before: before, After: after } : { Unchanged: after };
  const writes = state.inspection?.regions.find((region) => region.name === name)?.writes.memory;
  const figures =
    length && shape.columns
      ? Object.entries(states).map(([title, values]) => valuesFigure(shape, title, values, lanes))
      : [];
  const summary = make(
    "summary",
    {},
    make("b", { className: "code" }, name),
    ` ${after.length.toLocaleString("en")} × ${scalar}, ${changed.toLocaleString("en")} changed `,
    mark(notOnGpu ? "modelled" : "recorded"),
  );
  const pictures = make("div", { className: "figures" }, ...figures, writes?.length ? writesFigure(shape, writes) : "");
  const view = make(
    "details",
    { className: "buffer", open: state.element?.[0] === name || (choice.open ?? true) },
    summary,
    pictures,
    ...numbers(buffer, states, choice),
  );
  summary.onclick = () => void (choice.open = !view.open);
  return { view, changed };
}

export const buffersView = make("div", { className: "buffers" });

watch(["answer", "item", "element"], () => choices.forEach((choice) => delete choice.start));
watch(["answer", "inspection", "element"], () => {
  const { answer } = state;
  // After an error the last results stay, faded.
  if (answer && answer.status !== "ran") return;
  const views = (answer?.buffers ?? []).map((buffer) => bufferView(buffer, /** @type {Answer} */ (answer)));
  const printed = answer?.printed
    ? [
        make("h3", {}, `Printed: ${counted(answer.printed.trimEnd().split("\n").length, "line")}`),
        make("pre", { className: "printed", tabIndex: 0 }, answer.printed),
      ]
    : [];
  refill(buffersView, [
    ...printed,
    ...views.sort((a, b) => Math.sign(b.changed) - Math.sign(a.changed)).map(({ view }) => view),
  ]);
});
