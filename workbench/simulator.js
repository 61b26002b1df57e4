// Talks to the worker that compiles and simulates. Ending the worker is how a run is cancelled.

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

/** @type {Worker | undefined} */
let worker;
/** @type {((answer: Answer) => void) | undefined} */
let finish;

/** @param {Uint8Array<ArrayBuffer>} bytes @param {string} scalar @returns {Scalars} */
function scalars(bytes, scalar) {
  const Type = ARRAYS[/** @type {keyof ARRAYS} */ (scalar)];
  return Type ? new Type(bytes.buffer, 0, Math.floor(bytes.length / Type.BYTES_PER_ELEMENT)) : bytes;
}

/** @param {string} status @param {string} code @param {string} message */
export function stop(status, code, message) {
  if (!finish) return;
  worker?.terminate();
  worker = undefined;
  finish({ status, errors: [{ code, message }] });
}

/** @param {string} cause */
const fail = (cause) => stop("unsupported", "WORKER_FAILED", `The simulator could not run (${cause}). Try again, or reload.`);

/** @param {string} link @param {Uint32Array} limits @param {(done: number) => void} progress @returns {Promise<Answer>} */
export function run(link, limits, progress) {
  worker ??= new Worker(new URL(`worker-loader.js${new URL(import.meta.url).search}`, import.meta.url));
  worker.onerror = (event) => fail(event.message ?? "its files did not load");
  worker.onmessage = ({ data }) => {
    if (data.failure) return fail(data.failure);
    if (!data.answer) return progress(data.done);
    /** @type {Answer} */
    const answer = JSON.parse(data.answer);
    answer.args = JSON.stringify(answer.specs);
    answer.buffers = answer.parameters?.flatMap((parameter, place) => {
      const [before, after] = data.buffers.slice(2 * place);
      return after ? [{ parameter, before: scalars(before, parameter.scalar), after: scalars(after, parameter.scalar) }] : [];
    });
    finish?.(answer);
  };
  worker.postMessage({ link, limits });
  return new Promise((resolve) => {
    finish = (answer) => {
      finish = undefined;
      resolve(answer);
    };
  });
}
