// A buffer as a picture, one cell for each element, with the selection drawn over it.
import { colour, make } from "../dom.js";
import { state, update } from "./state.js";

/** Beyond this many cells a side, the picture is a sample, so that its cost is bounded. */
const MOST_CELLS = 256;
const [WIDEST_PX, TALLEST_PX, LARGEST_CELL_PX] = [288, 160, 18];

/** @typedef {{ name: string, length: number, columns: number }} Shape */

/** @param {Shape} shape @returns {Uint32Array} the index of each cell, row by row; past the end for a gap */
export function sampledIndices({ length, columns }) {
  const rows = Math.ceil(length / columns);
  const [across, down] = [columns, rows].map((count) => Math.min(count, MOST_CELLS));
  const indices = new Uint32Array(across * down);
  for (let y = 0; y < down; y++) {
    const first = Math.floor((y * rows) / down) * columns;
    for (let x = 0; x < across; x++) indices[y * across + x] = first + Math.floor((x * columns) / across);
  }
  return indices;
}

/** A read has a dot, a write a frame, and the chosen element a heavy one. @param {CanvasRenderingContext2D} context @param {Shape} shape @param {number[]} cellPx */
function drawSelection(context, { name, columns }, [wide, tall]) {
  /** @param {number} index @param {number} share @param {string} token @param {number} thickness */
  function frame(index, share, token, thickness) {
    const [width, height] = [wide, tall].map((px) => Math.max(px, 6) * share);
    const [x, y] = [
      ((index % columns) + 0.5) * wide - width / 2,
      (Math.floor(index / columns) + 0.5) * tall - height / 2,
    ];
    for (const [style, lineWidth] of [
      [colour("--paper"), thickness + 2],
      [colour(token), thickness],
    ]) {
      Object.assign(context, { strokeStyle: style, lineWidth }).strokeRect(x, y, width, height);
    }
  }
  const { byItem = [], regions = [] } = state.inspection ?? {};
  for (const { region, index, verb } of byItem)
    if (regions[region].name === name) frame(index, verb === "reads" ? 0.15 : 0.8, "--global", 2);
  if (state.element?.[0] === name) frame(state.element[1], 0.9, "--wrong", 3);
}

/** @param {Shape} shape @param {string} title @param {(cell: number) => number[] | undefined} colourOf for a cell of `sampledIndices`, as red, green and blue */
export function picture(shape, title, colourOf) {
  const { name, length, columns } = shape;
  const rows = Math.ceil(length / columns);
  const [across, down] = [columns, rows].map((count) => Math.min(count, MOST_CELLS));
  const image = new ImageData(across, down);
  const { data } = image;
  for (let cell = 0; cell < across * down; cell++) {
    const rgb = colourOf(cell);
    if (!rgb) continue;
    for (let channel = 0; channel < 3; channel++) data[4 * cell + channel] = rgb[channel];
    data[4 * cell + 3] = 255;
  }
  const texture = make("canvas", { width: across, height: down });
  texture.getContext("2d")?.putImageData(image, 0, 0);

  const fitting = Math.min(WIDEST_PX / columns, TALLEST_PX / rows, LARGEST_CELL_PX);
  const [width, height] = [columns, rows].map((count) =>
    Math.max(Math.round(count * (fitting > 1 ? Math.floor(fitting) : fitting)), 6),
  );
  const canvas = make("canvas", {
    width: 2 * width,
    height: 2 * height,
    tabIndex: 0,
    role: "application",
    ariaLabel: `${name}, ${title}. Arrow keys choose an element.`,
  });
  canvas.style.width = `${width / 16}rem`;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(2, 2);
  context.imageSmoothingEnabled = false;
  context.drawImage(texture, 0, 0, width, height);
  const cellPx = [width / columns, height / rows];
  if (fitting >= 8) {
    for (let column = 1; column < columns; column++) context.clearRect(column * cellPx[0] - 0.5, 0, 1, height);
    for (let row = 1; row < rows; row++) context.clearRect(0, row * cellPx[1] - 0.5, width, 1);
  }
  drawSelection(context, shape, cellPx);

  /** @param {number} index */
  const choose = (index) => index >= 0 && index < length && update({ element: [name, index] });
  canvas.onclick = ({ offsetX, offsetY }) =>
    choose(
      Math.floor((offsetY / canvas.clientHeight) * rows) * columns +
        Math.floor((offsetX / canvas.clientWidth) * columns),
    );
  canvas.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (!step) return;
    event.preventDefault();
    choose(state.element?.[0] === name ? state.element[1] + step : 0);
  };
  return canvas;
}
