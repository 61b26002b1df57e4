// The kernel workbench, as src/ui/workbench.rs and src/ui/kernel_run.rs call it.
import { argumentForm } from "./arguments.js";
import { Channel } from "../channel.js";
import { button, make } from "../dom.js";
import { exerciseView } from "./exercise.js";
import { remarks } from "./remarks.js";
import { resultsView, setRun } from "./results.js";
import { draftOffer, editor, toolbar, wgslView } from "./source.js";
import { page, state, update, watch } from "./state.js";
import layout from "./layout.css";
import styles from "./styles.css";

const ARRAYS = {
  char: Int8Array,
  short: Int16Array,
  ushort: Uint16Array,
  half: Uint16Array,
  int: Int32Array,
  uint: Uint32Array,
  long: BigInt64Array,
  ulong: BigUint64Array,
  float: Float32Array,
  double: Float64Array,
};

const channel = new Channel();
const progress = make("span", { className: "faint" });
const running = make(
  "p",
  { className: "row", hidden: true },
  button("Cancel", () => channel.stop("CANCELLED", "The run was cancelled.")),
  progress,
);
let runs = 0;
/** Whether the element was chosen for a source whose run is still to come, as a quick grade can do. */
let elementIsAhead = false;
watch(["element"], () => (elementIsAhead = state.answer?.source !== editor.source()));

/** @param {Element} source @param {Element} results @param {typeof page.change} change @param {typeof page.mark} mark */
export function mount(source, results, change, mark) {
  Object.assign(page, { change, mark });
  document.head.append(make("style", {}, layout, styles));
  source.replaceChildren(exerciseView, toolbar, editor.element, draftOffer, running, remarks, argumentForm);
  results.replaceChildren(wgslView, resultsView);
  update({ answer: state.answer });
}

/** @param {string} link @param {string} source which may come from a lesson @param {Uint32Array} selected */
export function show(link, source, selected) {
  const keys = new URLSearchParams(link);
  const isPacked = !source && Boolean(keys.get("sourceZ"));
  if (!isPacked) editor.setSource(source);
  if (!source.trim() && !isPacked && state.answer)
    update({ answer: undefined, inspection: undefined, element: undefined });
  if (String(keys) !== String(state.keys) || !link) update({ keys });
  if (String(selected) !== String(state.item)) update({ item: Array.from(selected) });
}

/** @param {import("../channel.js").Reply} reply @returns {Answer} */
function withBuffers({ value, bytes }) {
  /** @type {Answer} */
  const answer = value;
  const buffers = answer.parameters?.flatMap((parameter, place) => {
    const Type = ARRAYS[/** @type {keyof ARRAYS} */ (parameter.scalar)] ?? Uint8Array;
    const [before, after] = bytes
      .slice(2 * place, 2 * place + 2)
      .map((own) => own && new Type(own.buffer, 0, Math.floor(own.length / Type.BYTES_PER_ELEMENT)));
    return after ? [{ parameter, before, after }] : [];
  });
  return { ...answer, args: JSON.stringify(answer.specs), buffers };
}

/** @param {string} link @param {Float64Array} limits @param {(done: number) => void} onProgress @param {OnGpu} onGpu @returns {Promise<Answer>} */
export async function run(link, limits, onProgress, onGpu) {
  runs++;
  const noticeable = setTimeout(() => (running.hidden = false), 400);
  /** @param {number} done */
  const report = (done) => {
    progress.textContent = `${done.toLocaleString("en")} items done`;
    onProgress(done);
  };
  /** @param {Problem} problem @returns {Answer} */
  const refused = (problem) => ({
    status: problem.code === "WORKER_FAILED" ? "unsupported" : "stopped",
    errors: [problem],
  });
  const answer = await channel.call("run", [link, limits], { progress: report, onGpu }).then(withBuffers, refused);
  clearTimeout(noticeable);
  [running.hidden, progress.textContent] = [true, ""];
  if (answer.errors[0]?.code === "REPLACED") return answer;
  const packed = new URLSearchParams(link).get("sourceZ");
  if (answer.source && packed && (packed === state.keys.get("sourceZ") || !state.keys.size))
    editor.setSource(answer.source);
  setRun(link, limits);
  const keepsElement =
    elementIsAhead || answer.kernel === state.answer?.kernel || !answer.kernel || !state.answer?.kernel;
  update({ answer, inspection: undefined, finding: 0, element: keepsElement ? state.element : undefined });
  return answer;
}

/** For a launch that the page has refused. @param {string} link @param {Float64Array} limits */
export const compileOnly = (link, limits) =>
  run(
    link,
    limits,
    () => {},
    () => Promise.reject("The launch was refused."),
  );

/** Ends a run that an edit has made pointless, unless it is about to finish anyway. */
export function overtake() {
  const overtaken = runs;
  setTimeout(() => runs === overtaken && channel.stop("REPLACED", "An edit took this run's place."), 250);
}

/** Adds the last run to a script's result. An unchecked run that met no fault is not a clean bill. @param {object} result */
export function addResults(result) {
  const { buffers = [], printed = "", findings = [], unchecked, notOnGpu, wgsl } = state.answer ?? {};
  const arrays = {};
  for (const { parameter, after } of buffers) {
    /** @type {unknown[] | undefined} */
    let copy;
    Object.defineProperty(arrays, parameter.name, { enumerable: true, get: () => (copy ??= Array.from(after)) });
  }
  const engine = notOnGpu ? "simulator" : "gpu";
  Object.assign(result, {
    engine,
    notOnGpu,
    buffers: arrays,
    printed,
    wgsl: wgsl?.text ?? null,
    checked: !unchecked,
    findings: unchecked && !findings.length ? null : findings,
  });
}
