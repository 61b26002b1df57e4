// Steps the selected item by line, or its group from barrier to barrier, through a recorded simulation.
import { button, make, mark, refill } from "../dom.js";
import { idText, state, update, watch } from "./state.js";

const MOST_ELEMENTS = 256;
let place = 0;

/** @param {Inspection} inspection @param {Region} region @param {number} number @param {number} since the writes that the last stop had seen */
function localMemory({ localWrites, moments }, { name, length }, number, since) {
  /** @type {Map<number, { text: string, isNew: boolean }>} */
  const values = new Map();
  localWrites
    .slice(0, moments[place].localWrites)
    .forEach(([region, index, text], order) => region === number && values.set(index, { text, isNew: order >= since }));
  const cells = Array.from({ length: Math.min(length, MOST_ELEMENTS) }, (_, index) => {
    const { text = "?", isNew = false } = values.get(index) ?? {};
    const className = `cell${isNew ? " new" : ""}${String(state.element) === String([name, index]) ? " chosen" : ""}`;
    const cell = button(text, () => update({ element: [name, index] }), { className, title: `${name}[${index}]` });
    cell.prepend(make("small", {}, `${index} `));
    return cell;
  });
  const title = make(
    "p",
    {},
    make("b", { className: "code" }, `__local ${name}`),
    length > MOST_ELEMENTS ? ` (the first ${MOST_ELEMENTS} of ${length})` : "",
  );
  return make("div", {}, title, make("div", { className: "lanes" }, ...cells));
}

export const stepperView = make("div", { hidden: true });

/** @param {number} [to] */
export function showStepper(to) {
  const { inspection } = state;
  if (stepperView.hidden || !inspection?.moments.length) return stepperView.replaceChildren();
  const { moments, regions, cut } = inspection;
  place = Math.min(to ?? place, moments.length - 1);
  const { line, stop, variables } = moments[place];
  const gathers = moments.flatMap((moment, own) => (moment.stop === "line" ? [] : [own]));
  /** @param {string} label @param {number | undefined} target */
  const step = (label, target) => {
    const exists = target !== undefined && target >= 0 && target < moments.length && target !== place;
    return button(label, () => exists && showStepper(target), { ariaDisabled: String(!exists) });
  };
  const lastGather = gathers.findLast((own) => own < place);
  const controls = [
    step("« Barrier", lastGather ?? 0),
    step("‹ Line", place - 1),
    step("Line ›", place + 1),
    step(
      "Barrier »",
      gathers.find((own) => own > place),
    ),
  ];
  const where = {
    line: `is about to run line ${line}.`,
    barrier: `waits on line ${line}, at its group's barrier ${gathers.indexOf(place) + 1}. The others have all had their turn.`,
    end: "and the rest of its group have had their last turn.",
  }[stop];
  const earlier = new Map(moments[place - 1]?.variables);
  const shown = variables.map(([name, text]) =>
    make("span", { className: earlier.get(name) === text ? "variable" : "variable new" }, `${name} = ${text}`),
  );
  const since = moments[stop === "line" ? place - 1 : (lastGather ?? -1)]?.localWrites ?? 0;
  refill(stepperView, [
    make(
      "div",
      { className: "toolbar" },
      ...controls,
      make("span", { className: "faint" }, `Step ${place + 1} of ${moments.length} `, mark("modelled")),
    ),
    make("p", { role: "status" }, make("b", { className: "global" }, `Item ${idText(state.item)} `), where),
    make("div", { className: "variables code" }, ...shown),
    ...regions.map((region, number) => region.isLocal && localMemory(inspection, region, number, since)),
    make(
      "p",
      { className: "faint" },
      "A ? has not been set. Between barriers the simulator runs a group's items one after another; a GPU need not.",
    ),
    (cut.includes("moments") || cut.includes("localWrites")) &&
      make(
        "p",
        { className: "wrong" },
        "This run is too long to keep whole, so its later steps are incomplete. Try a smaller one.",
      ),
  ]);
  if (to !== undefined || !state.line) update({ line: stop === "end" ? 0 : line });
}

export const rewind = () => showStepper(place);

watch(["inspection", "element"], () => showStepper());
watch(["answer"], () => (place = 0));
