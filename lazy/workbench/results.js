// The right half, below the grid: three views of the run, and the simulation that informs them.
import { buffersView } from "./buffers.js";
import { link, make } from "../dom.js";
import { lanesView, showLanes } from "./lanes.js";
import { page, state, update, watch } from "./state.js";
import { rewind, stepperView } from "./stepper.js";
import { touchesView } from "./touches.js";

/** Whether the visitor has asked to look into a launch that was too large to check. */
let insists = false;
let [isLooking, isOutdated] = [false, false];
const note = make("p", { className: "faint" });

async function look() {
  isOutdated = isLooking;
  if (isLooking) return;
  const { answer, item, element } = state;
  if (answer?.status !== "ran" || !item.length) return note.replaceChildren();
  if (answer.unchecked && !insists) {
    const insist = () => {
      insists = true;
      look();
    };
    return note.replaceChildren(
      link("Simulate this launch", insist),
      " to see who touched what, its lanes and its steps.",
    );
  }
  isLooking = true;
  note.replaceChildren();
  const slow = setTimeout(() => note.replaceChildren("Simulating…"), 300);
  const inspection = await page.inspect({ item, element });
  clearTimeout(slow);
  note.replaceChildren();
  isLooking = false;
  if (isOutdated) return look();
  update({ inspection: inspection ? { ...inspection, element } : undefined });
}

const views = { Buffers: buffersView, Lanes: lanesView, Step: stepperView };
const tabs = Object.entries(views).map(([name, view]) => {
  const input = make("input", { type: "radio", name: "view", checked: !view.hidden });
  input.onchange = () => {
    for (const other of Object.values(views)) other.hidden = other !== view;
    touchesView.hidden = view === lanesView;
    showLanes();
    rewind();
  };
  return make("label", {}, input, make("span", {}, name));
});

export const resultsView = make(
  "div",
  { className: "views", hidden: true },
  make("div", { className: "segmented", role: "radiogroup", ariaLabel: "View" }, ...tabs),
  note,
  stepperView,
  touchesView,
  buffersView,
  lanesView,
);

watch(["answer"], () => (insists = false));
watch(["answer", "item", "element"], look);
watch(["answer"], () => {
  resultsView.hidden = !state.answer || (state.answer.status !== "ran" && !buffersView.hasChildNodes());
  resultsView.classList.toggle("stale-results", state.answer?.status !== "ran");
});
addEventListener("themechange", () => update({ inspection: state.inspection }));
