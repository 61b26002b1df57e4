// What happened to the kernel: where it ran, whether it was checked, and each error and finding.
import { counted, link, located, make, mark, refill } from "../dom.js";
import { editor } from "./source.js";
import { idText, page, selectItem, state, update, visitors, watch } from "./state.js";

const VERDICTS = {
  invalid: "OpenCL refuses this.",
  unsupported: "This may be valid OpenCL, but it cannot run as asked.",
  stopped: "It did not finish.",
  unreadable: "This cannot be read.",
};
const KINDS = {
  "out-of-bounds": "Out of bounds",
  race: "Race",
  "same-value-race": "Race with one value",
  "barrier-divergence": "Barrier divergence",
  uninitialized: "Uninitialized value",
  "division-by-zero": "Division by zero",
};
/** As many as crates/trace/src/kernel.rs keeps. */
const MOST_MARKED = 64;

export const remarks = make("div", { className: "remarks-list", role: "status" });

/** @param {Answer} answer */
function verdict({ status, notOnGpu, unchecked, disagreement, findings = [] }) {
  if (status !== "ran") return [make("p", { className: "strong" }, VERDICTS[/** @type {keyof VERDICTS} */ (status)])];
  const where = notOnGpu
    ? [mark("modelled"), make("b", {}, "It ran on the simulator. "), located(notOnGpu)]
    : [mark("recorded"), make("b", {}, "It ran on the GPU.")];
  const outcome = findings.length ? counted(findings.length, "finding") : "no bugs found in this launch";
  const offer = state.keys.get("check") !== "always" && link("Check it", () => page.change("check", "always"));
  const checked = unchecked
    ? [make("b", {}, "Not checked for races or unset values: "), `${unchecked}. `, offer || ""]
    : [mark("modelled"), make("b", {}, "Checked "), `on the simulator: ${outcome}.`];
  const cause = findings.length
    ? "A bug can do that."
    : "The order of atomics or the rounding of a float can do that. If there is neither, trust the simulator: drivers have faults too.";
  return [
    make("p", {}, ...where),
    make(
      "p",
      { className: "checked" },
      ...checked,
      disagreement ? ` The simulator gets another value for ${disagreement}. ${cause}` : "",
    ),
  ];
}

/** @param {Finding} finding @param {number} place */
function findingView({ kind, line, message, items }, place) {
  const isMarked = place === state.finding && !state.element;
  const show = () => {
    update({ finding: place, element: undefined, line });
    selectItem(items[0]);
  };
  const named = `${items.length > 1 ? "Items" : "Item"} ${items.slice(0, 4).map(idText).join(", ")}${items.length > 4 ? ", …" : ""}`;
  const marked = items.length < MOST_MARKED ? "marked on the grid" : `the first ${MOST_MARKED} are marked on the grid`;
  const title = make("b", { className: "wrong" }, `${KINDS[/** @type {keyof KINDS} */ (kind)]}, line ${line}. `);
  return make(
    "p",
    { className: isMarked ? "finding marked" : "finding" },
    title,
    `${message} `,
    link(`${named} (${isMarked ? marked : "mark them"})`, show),
  );
}

watch(["answer", "finding", "element"], () => {
  const { answer } = state;
  if (!answer) return remarks.replaceChildren();
  const { errors, findings = [], diagnostics = [], wrapper } = answer;
  refill(remarks, [
    ...verdict(answer),
    ...errors.map((error) => make("p", { className: "wrong" }, located(error))),
    ...findings.map(findingView),
    findings.some(
      ({ buffer, kind }) =>
        kind === "out-of-bounds" && answer.buffers?.some(({ parameter }) => parameter.name === buffer),
    ) &&
      !state.keys.has("exercise") &&
      make(
        "p",
        { className: "faint" },
        "Unless you set it, a buffer's length is the page's guess. If the kernel is right, change it under Arguments.",
      ),
    ...diagnostics
      .filter(({ severity }) => severity === "info")
      .map((note) => make("p", { className: "faint" }, located(note))),
    ...(wrapper
      ? [
          make(
            "p",
            {},
            `These lines are not a whole kernel, so they ${answer.status === "ran" ? "ran" : "were read"} as:`,
          ),
          make("pre", { tabIndex: 0 }, wrapper),
        ]
      : []),
  ]);
});

watch(["answer"], () => {
  const { errors = [], findings = [], diagnostics = [], notOnGpu } = state.answer ?? {};
  /** @param {Remark["severity"]} severity @returns {(remark: { line?: number, message: string }) => Remark} */
  const as =
    (severity) =>
    ({ line, message }) => ({ severity, line: line ?? 0, message });
  // The compiler's own errors come with their column.
  const others = diagnostics.some(({ severity }) => severity === "error") ? [] : errors.map(as("error"));
  editor.setRemarks([
    ...diagnostics,
    ...others,
    ...findings.map(as("warning")),
    ...(notOnGpu ? [as("info")(notOnGpu)] : []),
  ]);
});

watch(["answer", "finding", "element", "inspection"], () => {
  const items = state.element ? visitors()?.map(({ item }) => item) : state.answer?.findings?.[state.finding]?.items;
  const distinct = new Map(items?.map((item) => [String(item), item]));
  page.mark(
    Uint32Array.from([...distinct.values()].flat()),
    !state.element && Boolean(state.answer?.unchecked) && !state.answer?.notOnGpu,
  );
});
