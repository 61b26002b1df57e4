// The buffers before and after the run, as pictures in the launch's shape and as numbers.
import { counted, make, mark, refill } from "../dom.js";
import { picture, sampledIndices } from "./picture.js";
import { state, watch } from "./state.js";

const NUMBERS_SHOWN = 64;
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

/** @param {number | bigint} value @param {string} scalar */
const written = (value, scalar) => String(scalar === "float" ? Number(Number(value).toPrecision(7)) : value);

/** @param {HTMLCanvasElement} canvas @param {...(Node | string)} caption */
const figure = (canvas, ...caption) =>
  make("figure", {}, canvas, make("figcaption", { className: "faint" }, ...caption));

/** Light for the least value and dark for the greatest. A vector shows the mean of its lanes. @param {import("./picture.js").Shape} shape @param {string} title @param {Scalars} values @param {number} lanes */
function valuesFigure(shape, title, values, lanes) {
  const used = Math.min(lanes, 16);
  const samples = sampledIndices(shape).map((index) => {
    let sum = 0;
    for (let lane = 0; lane < used; lane++) sum += Number(values[index * lanes + lane]);
    return sum / used;
  });
  const finite = samples.filter(Number.isFinite);
  const [least, most] = [
    finite.reduce((a, b) => Math.min(a, b), Infinity),
    finite.reduce((a, b) => Math.max(a, b), -Infinity),
  ];
  const colours = samples.map((value) =>
    Number.isFinite(value)
      ? [0, 4, 14].map((tint) => tint + 225 - (185 * (value - least)) / (most - least || 1))
      : undefined,
  );
  const [low, high] = [least, most].map((value) => written(value, "float"));
  const range = !finite.length
    ? "no finite values"
    : least === most
      ? `all ${low}`
      : `${low} (light) to ${high} (dark)`;
  return figure(
    picture(shape, title, colours),
    `${title}: ${range}${lanes > 1 ? ", as each element's mean" : ""}${samples.length < shape.length ? ", in a sample" : ""}`,
  );
}

/** Only where the writes are not one for each element. @param {import("./picture.js").Shape} shape @param {Uint8Array} writes */
function writesFigure(shape, writes) {
  const tally = [0, 0, 0];
  for (const count of writes) tally[Math.min(count, 2)]++;
  if (tally[1] === writes.length) return "";
  const key = ["never", "once", "more often"].flatMap((word, kind) => {
    const swatch = make("span", { className: "swatch" });
    swatch.style.background = `rgb(${WRITE_COLOURS[kind]})`;
    return tally[kind]
      ? [make("span", { className: "key" }, swatch, `${tally[kind].toLocaleString("en")} ${word}`)]
      : [];
  });
  return figure(
    picture(
      shape,
      "writes",
      sampledIndices(shape).map((index) => WRITE_COLOURS[Math.min(writes[index], 2)]),
    ),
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

/** @param {Scalars} before @param {Scalars} after */
function countChanges(before, after) {
  let changed = 0;
  if (before !== after)
    for (let index = 0; index < after.length; index++) if (!Object.is(before[index], after[index])) changed++;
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
