// Runs before the wasm: sets the theme, offers window.ndrangeLab, and explains a failed start.
(() => {
  /** @typedef {{ run(experiment: unknown): Promise<unknown>, current(): Promise<unknown>, read(text: unknown): Promise<unknown>, time(experiment: unknown): Promise<unknown>, grade(experiment: unknown): Promise<unknown> }} Lab */

  /** @returns {string | null} */
  function savedTheme() {
    try {
      return localStorage.getItem("ndrange-lab.theme");
    } catch {
      return null;
    }
  }

  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  /** @param {string | null} [chosen] */
  function applyTheme(chosen = savedTheme()) {
    const dark = chosen ? chosen === "dark" : systemIsDark.matches;
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    dispatchEvent(new Event("themechange"));
  }
  systemIsDark.addEventListener("change", () => applyTheme());
  applyTheme();

  function toggleTheme() {
    const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    applyTheme(theme);
    try {
      localStorage.setItem("ndrange-lab.theme", theme);
    } catch {
      // Blocked storage only means that the choice is not remembered.
    }
  }

  /** @type {(lab: Lab) => void} */
  let resolveLab;
  /** @type {(error: Error) => void} */
  let rejectLab;
  /** @type {Promise<Lab>} */
  const ready = new Promise((resolve, reject) => {
    resolveLab = resolve;
    rejectLab = reject;
  });
  ready.catch(() => {});
  /** @type {Lab | undefined} */
  let lab;
  let hasFailed = false;

  /** @param {string} message */
  function fail(message) {
    hasFailed = true;
    rejectLab(new Error(message));
    const [box, text, reload] = ["boot", "boot-message", "boot-reload"].map((id) => document.getElementById(id));
    if (!box || !text || !reload) {
      addEventListener("DOMContentLoaded", () => fail(message));
      return;
    }
    text.textContent = message;
    box.hidden = reload.hidden = false;
    reload.onclick = () => location.reload();
    box.scrollIntoView();
  }

  /** @returns {Promise<string>} */
  async function whyStartFailed() {
    if (location.protocol === "file:") {
      return "Browsers do not run this page from a file. Serve its folder over HTTP, for example with “python3 -m http.server”.";
    }
    if (typeof WebAssembly === "undefined") {
      return "This browser has WebAssembly switched off. Allow it for this site, or use another browser.";
    }
    const files = Array.from(
      document.querySelectorAll("link[rel$=preload]"),
      (link) => link.getAttribute("href") ?? "",
    );
    try {
      const page = await fetch(location.href, { cache: "reload" });
      const newest = await page.text();
      if (page.ok && !files.every((file) => newest.includes(file))) {
        return "Your browser kept an old copy of this page, whose files are gone. Reload to get the new one; your link is kept.";
      }
      for (const address of files.map((file) => new URL(file, location.href))) {
        if (!(await fetch(address, { cache: "reload" })).ok) {
          return `The server has no ${address.pathname}. If you host this page, copy all of its files into one folder; a sub-folder's address must end in “/”.`;
        }
      }
    } catch {
      return "The page's files did not arrive. Check the connection, then reload.";
    }
    return "This browser could not start the page. Reload, or update the browser.";
  }

  async function explainFailedStart() {
    const message = lab ? "" : await whyStartFailed();
    if (!lab) fail(message);
  }
  addEventListener(
    "error",
    ({ target }) => (target instanceof HTMLScriptElement || target === window) && explainFailedStart(),
    true,
  );
  // A host that rewrites the page's own script breaks its hash in the policy.
  addEventListener(
    "securitypolicyviolation",
    ({ target }) => target instanceof HTMLScriptElement && target.type === "module" && explainFailedStart(),
  );

  /** hooks/finish.js writes these. @param {string} name */
  const meta = (name) => document.querySelector(`meta[name=${name}]`)?.getAttribute("content");
  /** The query ties the files that Trunk does not hash to this build. @param {string} file */
  const addressOf = (file) => `./${file}?${meta("build")}`;

  /** @type {Promise<unknown> | undefined} */
  let editor;
  let failedLoads = 0;
  /** A browser remembers a failed import, so each new try has its own fragment. */
  const loadEditor = () =>
    (editor ??= import(addressOf("editor.js") + (failedLoads ? `#${failedLoads}` : "")).catch((error) => {
      editor = undefined;
      failedLoads += 1;
      throw error;
    }));

  // The content and the fonts are fetched while the wasm is on its way. Late fonts do not hold up the page for long.
  const FONT_WAIT_MS = 1000;
  const contentFiles = fetch(addressOf("content.json"))
    .then((response) => response.text())
    .catch(() => "");
  const fonts = Promise.allSettled(Array.from(document.fonts, (font) => font.load()));
  // A canvas does not redraw its lettering when a font arrives.
  document.fonts.addEventListener("loadingdone", () => dispatchEvent(new Event("themechange")));
  async function loadContent() {
    await Promise.race([fonts, new Promise((late) => setTimeout(late, FONT_WAIT_MS))]);
    return contentFiles;
  }

  /** It rejects where the page works only online: without HTTPS, or with storage blocked. */
  async function keepOffline() {
    if (!meta("offline")) throw new Error("A development server keeps nothing");
    await (await ready).current();
    const { serviceWorker } = navigator;
    const tellBuild = () => serviceWorker.controller?.postMessage(meta("build"));
    serviceWorker.addEventListener("controllerchange", tellBuild);
    tellBuild();
    const registration = await serviceWorker.register("offline.js");
    registration.update().catch(() => {});
    // A service worker becomes active only once it has every file.
    await serviceWorker.ready;
  }
  const keptOffline = keepOffline();
  keptOffline.catch(() => {});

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

  /** @param {string} scalar @param {Uint8Array<ArrayBuffer>} bytes */
  function listOf(scalar, bytes) {
    const Type = ARRAYS[/** @type {keyof ARRAYS} */ (scalar)] ?? Uint8Array;
    // Buffers that shared a binding on the GPU start at any multiple of 4.
    const { buffer, byteOffset } = bytes.byteOffset % Type.BYTES_PER_ELEMENT ? bytes.slice() : bytes;
    const values = new Type(buffer, byteOffset, Math.floor(bytes.length / Type.BYTES_PER_ELEMENT));
    // `Array.from` takes several times as long.
    const list = new Array(values.length);
    for (let index = 0; index < values.length; index++) list[index] = values[index];
    return list;
  }

  /** @param {FileSystemEntry} entry @returns {Promise<File[]>} */
  async function filesUnder(entry) {
    if (entry.isFile) {
      const path = entry.fullPath.slice(1);
      /** @type {Blob[]} */
      const parts = await new Promise((resolve) =>
        // A file that cannot be read still gets its row.
        /** @type {FileSystemFileEntry} */ (entry).file(
          (file) => resolve([file]),
          () => resolve([]),
        ),
      );
      return [new File(parts, path)];
    }
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    const files = [];
    // A folder is read in batches, and an empty one ends them.
    for (;;) {
      /** @type {FileSystemEntry[]} */
      const batch = await new Promise((resolve) => reader.readEntries(resolve, () => resolve([])));
      if (batch.length === 0) return files.sort((one, other) => (one.name < other.name ? -1 : 1));
      files.push(...(await Promise.all(batch.map(filesUnder))).flat());
    }
  }

  /** Of a drop, or of a change to a file input. @param {Event} event */
  async function filesOfEvent(event) {
    if (!(event instanceof DragEvent)) {
      const input = /** @type {HTMLInputElement} */ (event.target);
      const chosen = [...(input.files ?? [])];
      return chosen.map((file) => (file.webkitRelativePath ? new File([file], file.webkitRelativePath) : file));
    }
    const lists = [...(event.dataTransfer?.items ?? [])].map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesUnder(entry) : (item.getAsFile() ?? []);
    });
    return (await Promise.all(lists)).flat();
  }

  Object.assign(window, {
    ndrangeLab: {
      /** @param {unknown} experiment */
      run: (experiment) => (lab ? lab.run(experiment) : ready.then((started) => started.run(experiment))),
      current: () => (lab ? lab.current() : ready.then((started) => started.current())),
      /** @param {unknown} text */
      read: (text) => ready.then((started) => started.read(text)),
      /** @param {unknown} experiment */
      time: (experiment) => ready.then((started) => started.time(experiment)),
      /** @param {unknown} experiment */
      grade: (experiment) => ready.then((started) => started.grade(experiment)),
    },
    ndrangeLabBoot: {
      fail,
      toggleTheme,
      addressOf,
      loadContent,
      filesOfEvent,
      showPage() {
        document.getElementById("boot")?.toggleAttribute("hidden", !hasFailed);
      },
      loadEditor,
      keptOffline: () => keptOffline,
      // Plain HTTP has no `navigator.storage`.
      keepStorage: async () => Boolean(await navigator.storage?.persist()),
      wasReloaded: () =>
        performance.getEntriesByType("navigation").some((entry) => "type" in entry && entry.type === "reload"),
      /** A script's copy of a buffer is made only if it asks for it. @param {object} buffers @param {string} name @param {string} scalar @param {Uint8Array<ArrayBuffer>} bytes */
      addBuffer(buffers, name, scalar, bytes) {
        /** @type {unknown[] | undefined} */
        let list;
        Object.defineProperty(buffers, name, { enumerable: true, get: () => (list ??= listOf(scalar, bytes)) });
      },
      /** JSON has no BigInt, typed arrays or NaN. @param {unknown} args */
      jsonOfArguments: (args) =>
        JSON.stringify(args, (_, value) => {
          if (ArrayBuffer.isView(value)) return Array.from(/** @type {Uint8Array} */ (value));
          return typeof value === "bigint" || (typeof value === "number" && !isFinite(value)) ? String(value) : value;
        }),
      /** @param {Lab["run"]} run @param {Lab["current"]} current @param {Lab["read"]} read @param {Lab["time"]} time @param {Lab["grade"]} grade */
      started(run, current, read, time, grade) {
        lab = { run, current, read, time, grade };
        resolveLab(lab);
      },
    },
  });
})();
