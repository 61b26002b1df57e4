// A buffer before and after the run: as a picture in the launch's shape, and as numbers.
import { make } from "./dom.js";

const [MOST_PIXELS, NUMBERS_SHOWN] = [256, 64];

/** @param {number | bigint} value @param {string} scalar */
const written = (value, scalar) => String(scalar === "float" ? Number(Number(value).toPrecision(7)) : value);

/** Light for the least value and dark for the greatest, sampled so that its cost is bounded. @param {Scalars} values @param {number} width */
function picture(values, width) {
  const size = [width, Math.ceil(values.length / width)];
  const [columns, rows] = size.map((count) => Math.max(1, Math.min(count, MOST_PIXELS)));
  const samples = Array.from({ length: columns * rows }, (_, pixel) => {
    const [x, y] = [((pixel % columns) * size[0]) / columns, (Math.floor(pixel / columns) * size[1]) / rows].map(Math.floor);
    return Number(values[y * width + x]);
  });
  const finite = samples.filter(Number.isFinite);
  const [least, most] = [finite.reduce((a, b) => Math.min(a, b), Infinity), finite.reduce((a, b) => Math.max(a, b), -Infinity)];
  const image = new ImageData(columns, rows);
  samples.forEach((value, pixel) => {
    const grey = 235 - (215 * (value - least)) / (most - least || 1);
    if (Number.isFinite(value)) image.data.set([grey, grey + 4, grey + 14, 255], 4 * pixel);
  });
  const canvas = make("canvas", { width: columns, height: rows });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  const [low, high] = [least, most].map((value) => written(value, "float"));
  const range = least === most ? `all ${low}` : `${low} (light) to ${high} (dark)`;
  return { canvas, range: finite.length ? range + (samples.length < values.length ? ", in a sample" : "") : "no finite values" };
}

/** @param {NonNullable<Answer["buffers"]>[number]} buffer @param {number | undefined} launchWidth */
export function bufferView({ parameter: { name, scalar, scalarsPerElement }, before, after }, launchWidth) {
  const width = launchWidth ? launchWidth * scalarsPerElement : Math.min(after.length, 2 ** Math.ceil(Math.log2(2 * Math.sqrt(after.length)))) || 1;
  let changed = 0;
  for (let index = 0; index < after.length; index++) changed += Number(!Object.is(before[index], after[index]));
  const states = changed ? { Before: before, After: after } : { Unchanged: after };
  const figures = Object.entries(states).map(([title, values]) => {
    const { canvas, range } = picture(values, width);
    return make("figure", {}, canvas, make("figcaption", { className: "faint" }, `${title}: ${range}`));
  });

  const table = make("table", {});
  /** @param {number} start */
  function list(start) {
    const indices = Array.from({ length: Math.min(NUMBERS_SHOWN, after.length - start) }, (_, step) => start + step);
    /** @param {string} title @param {(index: number) => string} cell */
    const row = (title, cell) => make("tr", {}, make("th", { scope: "row" }, title), ...indices.map((index) => make("td", {}, cell(index))));
    table.replaceChildren(row("Index", String), ...Object.entries(states).map(([title, values]) => row(title, (index) => written(values[index], scalar))));
  }
  list(0);
  const slider = make("input", { type: "range", max: String(after.length - 1), value: "0", ariaLabel: `First index of ${name} shown` });
  slider.oninput = () => list(Number(slider.value));
  const count = `${after.length.toLocaleString("en")} × ${scalar}, ${changed.toLocaleString("en")} changed`;
  return make(
    "details",
    { className: "buffer", open: changed > 0 },
    make("summary", {}, make("b", { className: "code" }, name), ` ${count}`),
    make("div", { className: "figures" }, ...figures),
    make("div", { className: "scroller", tabIndex: 0 }, table),
    slider,
  );
}
