// Runs before the wasm: sets the theme, offers window.ndrangeLab, and explains a failed start.
(() => {
  /** @typedef {{ run(experiment: unknown): Promise<unknown>, current(): Promise<unknown> }} Lab */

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
    [resolveLab, rejectLab] = [resolve, reject];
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
  /** @param {string} name */
  const load = (name) => import(addressOf(`${name}.js`));

  // The content and the fonts are fetched while the wasm is on its way. Late fonts do not hold up the page for long.
  const FONT_WAIT_MS = 1000;
  const contentFiles = fetch(addressOf("content.json"))
    .then((response) => response.json())
    .catch(() => ({}));
  const fonts = Promise.allSettled(Array.from(document.fonts, (font) => font.load()));
  async function loadContent() {
    await Promise.race([fonts, new Promise((late) => setTimeout(late, FONT_WAIT_MS))]);
    return contentFiles;
  }

  /** @type {Bridge | undefined} */
  let bridge;
  /** @param {string} name */
  function openTool(name) {
    load("tools").then(
      (tools) => tools.open(name, bridge),
      () => fail("A part of the page did not load. Check the connection, then reload."),
    );
  }
  addEventListener("keydown", ({ key, target }) => {
    if (
      key === "?" &&
      lab &&
      !(target instanceof Element && target.closest("input[type=text], textarea, [contenteditable]"))
    )
      openTool("Keys");
  });

  async function keepOffline() {
    try {
      const { serviceWorker } = navigator;
      const tellBuild = () => serviceWorker.controller?.postMessage(meta("build"));
      serviceWorker.addEventListener("controllerchange", tellBuild);
      tellBuild();
      await (await serviceWorker.register("offline.js")).update();
    } catch {
      // Without HTTPS, or with storage blocked, the page works only online.
    }
  }

  Object.assign(window, {
    ndrangeLab: {
      /** @param {unknown} experiment */
      run: (experiment) => (lab ? lab.run(experiment) : ready.then((started) => started.run(experiment))),
      current: () => (lab ? lab.current() : ready.then((started) => started.current())),
    },
    ndrangeLabBoot: {
      fail,
      toggleTheme,
      addressOf,
      loadContent,
      showPage() {
        document.getElementById("boot")?.toggleAttribute("hidden", !hasFailed);
      },
      loadWorkbench: async () => Object.assign(window, { ndrangeLabWorkbench: await load("workbench") }),
      openTool,
      /** @param {string} mode */
      setMode(mode) {
        const before = document.documentElement.dataset.mode;
        document.documentElement.dataset.mode = mode;
        if (mode || before) openTool("Mode");
      },
      /** JSON has no BigInt, typed arrays or NaN. @param {unknown} args */
      jsonOfArguments: (args) =>
        JSON.stringify(args, (_, value) => {
          if (ArrayBuffer.isView(value)) return Array.from(/** @type {Uint8Array} */ (value));
          return typeof value === "bigint" || (typeof value === "number" && !isFinite(value)) ? String(value) : value;
        }),
      /** @param {Lab["run"]} run @param {Lab["current"]} current @param {Bridge} given */
      started(run, current, given) {
        bridge = given;
        lab = { run, current };
        resolveLab(lab);
        if (meta("offline")) current().then(keepOffline);
      },
    },
  });
})();
