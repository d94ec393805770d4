// Turn each exercise's stub into an editor, and have worker.js run and check what the reader writes.
// The build writes EXERCISES into the page.
(() => {
  const WORDS = {
    check: "Run and check",
    run: "Run",
    stop: "Stop",
    reset: "Reset",
    label: (title) => `Your Python code for ${title}`,
    keys:
      "You have np, plot and the chapter's NumPy functions. Ctrl+Enter runs. " +
      "Tab indents; Esc and then Tab leaves the editor.",
    downloading: "Loading Python, once (about 18 MB)…",
    starting: "Starting Python…",
    running: "Running…",
    solved: "✓ Solved",
    tried: "✓ Tried",
    silent: "It ran, and printed nothing.",
    outdated: "From before your last change:",
    printed: "What your code printed",
    undrawn: "The plot could not be drawn. Check your connection, and run again.",
    stopped: "Stopped. If it would never have ended, look at the condition of your loop.",
    cancelled: "Stopped while Python was loading. Your code has not run yet.",
    crashed: "Python crashed, perhaps for lack of memory. It will start again with your next try.",
    unloaded: "The download of Python broke off. Your code is not the cause. Check your connection, and try again.",
    unstarted: "Python could not start. Try again, or in a newer browser, or use the chapter's notebook.",
    fromDisk:
      "A browser cannot load Python for a page that was opened from a file. Run " +
      "“python -m http.server” in the site's folder, and open http://localhost:8000.",
    lacks: (names) => `This exercise needs ${names.join(" and ")}, which this page does not have. `,
    notebook: "Do it in the chapter's notebook.",
  };
  const WORKER = new URL("worker.js", document.currentScript.src);
  let worker, stopRun;
  let cache = "default";

  /** Resolves to { reply, solved }, or to { failure }. One run goes on at a time. */
  function run(job, onNews) {
    stopRun?.();
    if (location.protocol === "file:") return Promise.resolve({ failure: "fromDisk" });
    return new Promise((resolve) => {
      let step;
      const end = (result) => {
        if (result.failure) worker = void worker.terminate();
        if (result.failure === "unstarted") cache = "reload"; // in case the browser kept a damaged file
        stopRun = undefined;
        resolve(result);
      };
      stopRun = () => end({ failure: step === "running" ? "stopped" : "cancelled" });
      worker ??= new Worker(WORKER, { type: "module" });
      worker.onerror = () => stopRun && end({ failure: "unloaded" });
      worker.onmessage = ({ data }) => {
        step = data.step ?? step;
        if (data.end) end(data.end);
        else onNews(data);
      };
      worker.postMessage({ sizes: EXERCISES.sizes, cache, job });
    });
  }

  function bringToLife(cell, job) {
    const help = make("p", { className: "keys", id: `keys-${job.cell}` }, WORDS.keys);
    const title = cell.previousElementSibling?.querySelector(".admonition-title")?.textContent;
    const [go, stop, reset] = ["run", "stop", "reset"].map((className) =>
      make("button", { type: "button", className }, WORDS[className]),
    );
    if (job.call) go.textContent = WORDS.check;
    const tick = make("span", { className: "tick" }, job.call ? WORDS.solved : WORDS.tried);
    const status = make("div", { className: "status", role: "status" });
    const output = make("div", { className: "output" });

    // What is stored. It changes before the editor does when another tab is the cause.
    let state;
    const slot = Progress.slot("exercise", job.name, (value) => {
      state = value ?? { code: job.stub };
      if (editor.read() !== state.code) editor.write(state.code);
      tick.hidden = !state.solved;
    });
    state = slot.value ?? { code: job.stub };
    function keep(next) {
      state = next;
      tick.hidden = !state.solved;
      slot.save(state.code === job.stub ? null : state);
    }

    const editor = pythonEditor({
      code: state.code,
      attributes: { "aria-label": WORDS.label(title ?? job.name), "aria-describedby": help.id },
      onSubmit: submit,
      onEdit() {
        if (editor.read() !== state.code) keep({ code: editor.read(), solved: !job.call && !!state.solved });
        outdate();
      },
    });

    // Advice stays in sight while the reader follows it, but praise must not.
    function outdate() {
      const reply = status.querySelector(".reply:not(.outdated)");
      if (!reply?.matches(".wrong")) return reply?.remove();
      reply.classList.add("outdated");
      reply.prepend(`${WORDS.outdated}\n`);
    }

    function show({ step, share, printed, plot }) {
      if (step) {
        if (status.textContent.trim() !== WORDS[step]) {
          status.replaceChildren(make("p", {}, WORDS[step], " ", make("progress", { ariaHidden: "true" })));
        }
        if (share) status.querySelector("progress").value = share;
      } else if (plot) {
        const box = output.appendChild(make("div", { className: "plot" }));
        drawPlot(box, plot).catch(() => box.replaceChildren(WORDS.undrawn));
      } else {
        if (!output.lastElementChild?.matches("pre")) {
          output.append(make("pre", { tabIndex: 0, role: "group", ariaLabel: WORDS.printed }));
        }
        output.lastElementChild.append(printed);
      }
    }

    function showBusy(busy) {
      const hadFocus = [go, stop].includes(document.activeElement);
      [go.disabled, stop.hidden] = [busy, !busy];
      if (hadFocus) (busy ? stop : go).focus();
    }

    async function submit() {
      if (go.disabled) return;
      const tried = editor.read();
      // Phones type curly quotes, and a paste may bring spaces that do not break.
      const code = tried.replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replaceAll("\xa0", " ");
      showBusy(true);
      output.replaceChildren();
      show({ step: worker ? "running" : "downloading" });
      const { reply, solved, failure } = await run({ ...job, code }, show);
      showBusy(false);
      const text = failure ? WORDS[failure] : reply || (output.hasChildNodes() ? "" : WORDS.silent);
      const className = `reply ${solved ? "right" : "wrong"}`;
      status.replaceChildren(text && make("p", { className }, text));
      if (editor.read() !== tried) outdate();
      else if (!failure) keep({ code: tried, solved: solved || (!job.call && !!state.solved) });
    }

    stop.hidden = true;
    tick.hidden = !state.solved;
    go.addEventListener("click", submit);
    stop.addEventListener("click", () => stopRun?.());
    reset.addEventListener("click", () => {
      editor.write(job.stub); // which can be undone
      keep({ code: job.stub });
      for (const part of [status, output]) part.replaceChildren();
    });
    const buttons = make("div", { className: "buttons" }, go, stop, reset, tick);
    cell.classList.add("has-editor");
    cell.after(make("div", { className: "live-exercise screen-only" }, editor.element, buttons, status, output, help));
  }

  for (const exercise of EXERCISES.cells) {
    const cell = document.querySelector(`.tag_cell-${exercise.cell}`);
    const link = make("a", { href: EXERCISES.notebook }, WORDS.notebook);
    if (!exercise.lacks.length) bringToLife(cell, exercise);
    else cell.after(make("p", { className: "needs-notebook screen-only" }, WORDS.lacks(exercise.lacks), link));
  }
})();
