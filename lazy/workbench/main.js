// The kernel workbench, as src/ui/workbench.rs and src/ui/script.rs call it.
import { argumentForm } from "./arguments.js";
import { button, make } from "../dom.js";
import { exerciseView } from "./exercise.js";
import { remarks } from "./remarks.js";
import { resultsView } from "./results.js";
import { draftOffer, editor, fillGallery, toolbar, wgslView } from "./source.js";
import { connect, page, state, update, watch } from "./state.js";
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

const progress = make("span", { className: "faint" });
const running = make(
  "p",
  { className: "row", hidden: true },
  button("Cancel", () => page.cancel()),
  progress,
);
/** Whether the element was chosen for a source whose run is still to come, as a quick grade can do. */
let elementIsAhead = false;
watch(["element"], () => (elementIsAhead = state.answer?.source !== editor.source()));

/** @param {Element} source @param {Element} results @param {Bridge} bridge */
export function mount(source, results, bridge) {
  connect(bridge);
  fillGallery();
  document.head.append(make("style", {}, layout, styles));
  source.replaceChildren(exerciseView, toolbar, editor.element, draftOffer, running, remarks, argumentForm);
  results.replaceChildren(wgslView, resultsView);
}

/** @param {string} link @param {string} source which may come from a lesson @param {Uint32Array} selected */
export function show(link, source, selected) {
  const keys = new URLSearchParams(link);
  editor.setSource(source);
  if (String(keys) !== String(state.keys) || !link) update({ keys });
  if (String(selected) !== String(state.item)) update({ item: Array.from(selected) });
}

/** @param {Bytes} bytes @param {string} scalar */
function scalars({ memory }, scalar) {
  const Type = ARRAYS[/** @type {keyof ARRAYS} */ (scalar)] ?? Uint8Array;
  // Buffers that shared a binding on the GPU start at any multiple of 4.
  const { buffer, byteOffset } = memory.byteOffset % Type.BYTES_PER_ELEMENT ? memory.slice() : memory;
  return new Type(buffer, byteOffset, Math.floor(memory.length / Type.BYTES_PER_ELEMENT));
}

/** @param {RawAnswer} raw @returns {Answer} */
function read(raw) {
  const buffers = raw.buffers.map(({ parameter, lanes, before, after }) => {
    const values = scalars(after, parameter.scalar);
    // A buffer that the kernel cannot write is there only once.
    return {
      parameter,
      lanes,
      before: before.memory === after.memory ? values : scalars(before, parameter.scalar),
      after: values,
    };
  });
  return { ...raw, specs: JSON.parse(raw.args), buffers };
}

/** @param {RawAnswer} [raw] */
export function showAnswer(raw) {
  const [answer, last] = [raw && read(raw), state.answer];
  const keepsElement =
    elementIsAhead || (answer && (answer.kernel === last?.kernel || !answer.kernel || !last?.kernel));
  update({ answer, inspection: undefined, finding: 0, element: keepsElement ? state.element : undefined });
}

/** @param {number} [done] undefined unless a run has taken long enough to be noticed */
export function showProgress(done) {
  running.hidden = done === undefined;
  // What is said of the last run must not pass for news of this one.
  remarks.hidden = !running.hidden;
  progress.textContent = done ? `${done.toLocaleString("en")} items done` : "";
}

/** `Array.from` takes several times as long. @param {Scalars} values */
function toArray(values) {
  const array = new Array(values.length);
  for (let index = 0; index < values.length; index++) array[index] = values[index];
  return array;
}

/** Adds a run to a script's result. An unchecked run that met no fault is not a clean bill. @param {object} result @param {RawAnswer} raw */
export function addResults(result, raw) {
  const { buffers = [], printed = "", findings = [], unchecked, notOnGpu, wgsl } = read(raw);
  const arrays = {};
  for (const { parameter, after } of buffers) {
    /** @type {unknown[] | undefined} */
    let copy;
    Object.defineProperty(arrays, parameter.name, { enumerable: true, get: () => (copy ??= toArray(after)) });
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
