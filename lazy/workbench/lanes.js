// One subgroup on one line: the element that each lane touches, and which lanes take a branch.
import { colour, counted, make, mark, refill } from "../dom.js";
import { idText, state, update, verbText, watch } from "./state.js";

/** What one memory transaction fetches on NVIDIA's GPUs. */
const BLOCK_BYTES = 128;
let turn = 0;

/** @param {number[]} indices @param {Region} region */
function pattern(indices, { isLocal, elementBytes }) {
  const steps = new Set(indices.slice(1).map((index, place) => index - indices[place]));
  const [step] = steps;
  const runs = indices.filter((index, place) => index !== indices[place - 1] + 1).length;
  const uneven = runs <= indices.length / 2 ? `In ${runs} consecutive runs` : "Scattered";
  const shape =
    indices.length < 2
      ? "One lane"
      : steps.size > 1
        ? uneven
        : step === 0
          ? "All the same element"
          : Math.abs(step) === 1
            ? "Consecutive"
            : `Strided by ${step}`;
  if (isLocal) return `${shape}, in local memory.`;
  const blocks = new Set(indices.map((index) => Math.floor((index * elementBytes) / BLOCK_BYTES))).size;
  const fewest = Math.ceil((new Set(indices).size * elementBytes) / BLOCK_BYTES);
  const judgement =
    indices.length < 2
      ? ""
      : blocks <= fewest + Number(steps.size === 1 && Math.abs(step) === 1)
        ? ": coalesced"
        : `, where ${fewest} could hold it`;
  return `${shape}. ${counted(blocks, "block")} of ${BLOCK_BYTES} bytes${judgement}.`;
}

/** A line from each lane to its place in memory: parallel when coalesced, a fan when strided. @param {(number | null)[]} lanes @param {number} own */
function fan(lanes, own) {
  const indices = lanes.flatMap((index) => index ?? []);
  const least = Math.min(...indices);
  const span = Math.max(Math.max(...indices) - least + 1, lanes.length);
  const canvas = make("canvas", {
    width: 1200,
    height: 110,
    className: "fan",
    role: "img",
    ariaLabel: `Lanes above, elements ${least} to ${least + span - 1} below`,
  });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.fillStyle = colour("--rule");
  context.fillRect(0, 88, 1200, 22);
  lanes.forEach((index, lane) => {
    const [from, wide] = [((lane + 0.5) * 1200) / lanes.length, 1200 / span];
    context.fillStyle = context.strokeStyle = colour(index === null ? "--rule" : lane === own ? "--ink" : "--subgroup");
    context.fillRect(from - 7, 0, 14, 14);
    if (index === null) return;
    context.fillRect((index - least) * wide + 1, 88, Math.max(wide - 2, 3), 22);
    context.lineWidth = lane === own ? 4 : 2;
    context.stroke(new Path2D(`M${from} 14L${(index - least + 0.5) * wide} 88`));
  });
  return canvas;
}

/** @param {Row} row @param {Inspection} inspection */
function rowView({ access, lanes }, { regions, subgroup }) {
  const own = subgroup.findIndex((id) => String(id) === String(state.item));
  const active = lanes.flatMap((value) => value ?? []);
  const cells = lanes.map((value, lane) => {
    const className = `lane${value === null ? " unused" : !access && value ? " taken" : ""}${lane === own ? " selected" : ""}`;
    return make("span", { className }, value === null ? "–" : access ? String(value) : value ? "yes" : "no");
  });
  const held = active.filter(Boolean).length;
  const split = held && held < active.length ? " They diverge, so the subgroup runs both sides." : "";
  const title = access
    ? [
        make(
          "b",
          {},
          `${verbText(access[1]).replace(/^./, (letter) => letter.toUpperCase())} ${regions[access[0]].name}. `,
        ),
        pattern(active, regions[access[0]]),
      ]
    : [make("b", {}, "Branch. "), `The test holds in ${held} of ${counted(active.length, "lane")}.${split}`];
  return make(
    "div",
    { className: "lane-row" },
    make("p", {}, ...title),
    access ? fan(lanes, own) : "",
    make("div", { className: "lanes" }, ...cells),
  );
}

export const lanesView = make("div", { hidden: true });

export function showLanes() {
  const { inspection } = state;
  if (lanesView.hidden || !inspection) return lanesView.replaceChildren();
  const { rows, subgroup } = inspection;
  const lines = [...new Set(rows.map(({ line }) => line))].sort((a, b) => a - b);
  const line = lines.includes(state.line) ? state.line : (rows.find(({ access }) => access)?.line ?? lines[0]);
  const turns = [...new Set(rows.filter((row) => row.line === line).map((row) => row.turn))];
  if (!turns.includes(turn)) turn = 0;
  const lineChoice = make(
    "select",
    { ariaLabel: "Line" },
    ...lines.map((own) => new Option(`Line ${own}`, String(own), false, own === line)),
  );
  lineChoice.onchange = () => update({ line: Number(lineChoice.value) });
  const turnChoice = make(
    "select",
    { ariaLabel: "Time", hidden: turns.length < 2 },
    ...turns.map((own) => new Option(`Time ${own + 1}`, String(own), false, own === turn)),
  );
  turnChoice.onchange = () => {
    turn = Number(turnChoice.value);
    showLanes();
  };
  const members = make(
    "span",
    {},
    make("b", { className: "subgroup" }, "Subgroup"),
    ` of items ${idText(subgroup[0])} to ${idText(subgroup[subgroup.length - 1])} `,
    mark("modelled"),
  );
  if (!rows.length)
    return refill(lanesView, [make("p", {}, "This subgroup touches no shared memory, and takes no branch.")]);
  refill(lanesView, [
    make("div", { className: "toolbar" }, lineChoice, turnChoice, members),
    ...rows
      .filter((row) => row.line === line && row.turn === turn)
      .slice(0, 16)
      .map((row) => rowView(row, inspection)),
  ]);
}

watch(["inspection", "line"], showLanes);
