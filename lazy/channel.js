// Talks to a worker that compiles and simulates, one call at a time. Ending the worker is how a call is cancelled.

/** @typedef {{ value: any, bytes: Uint8Array<ArrayBuffer>[] }} Reply */

export class Channel {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {((problem: Problem) => void) | undefined} */
  #reject;

  get isBusy() {
    return Boolean(this.#reject);
  }

  /** Rejects the call that is under way with this problem. @param {string} code @param {string} message */
  stop(code, message) {
    if (!this.#reject) return;
    this.#worker?.terminate();
    this.#reject({ code, message });
    this.#worker = this.#reject = undefined;
  }

  /**
   * Calls a function of worker/src/main.rs. Rejects with a Problem.
   * @param {string} call @param {unknown[]} parameters @param {{ progress(done: number): void, onGpu: OnGpu }} [hooks]
   * @returns {Promise<Reply>}
   */
  call(call, parameters, hooks) {
    this.stop("REPLACED", "Another run took this one's place.");
    const worker = (this.#worker ??= new Worker(
      new URL(`worker-loader.js${new URL(import.meta.url).search}`, import.meta.url),
    ));
    /** @param {string} cause */
    const fail = (cause) => this.stop("WORKER_FAILED", `The compiler could not run (${cause}). Try again, or reload.`);
    /** @param {number} done */
    const proceed = (done) => {
      if (done && worker === this.#worker) hooks?.progress(done);
      return worker === this.#worker;
    };
    return new Promise((resolve, reject) => {
      this.#reject = reject;
      worker.onerror = (event) => fail(event.message ?? "its files did not load");
      worker.onmessage = ({ data: { kind, json, bytes, done, cause } }) => {
        if (kind === "failure") return fail(cause);
        if (kind === "progress") return proceed(done);
        if (kind === "gpu") {
          return hooks?.onGpu({ ...JSON.parse(json), bytes }, proceed).then(
            (bindings) =>
              worker.postMessage(
                { bindings },
                bindings.map(({ buffer }) => buffer),
              ),
            (cause) => worker.postMessage({ cause }),
          );
        }
        this.#reject = undefined;
        resolve({ value: JSON.parse(json), bytes });
      };
      worker.postMessage({ call, parameters });
    });
  }
}
