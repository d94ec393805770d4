// The panel in which the reader saves and loads their work, and the notices that lead to it.
const ProgressPanel = (() => {
  const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
  const WORDS = {
    title: "Your progress",
    open: "Save or load progress",
    close: "Close",
    total: (done, all) => `You have done ${done} of the ${all} exercises and questions in these pages.`,
    where:
      "Your code and answers stay in this browser, and are sent nowhere. A browser may delete them: " +
      "Safari does so after seven days of use without a visit here. So save a file, which you can " +
      "load in any browser, or hand in.",
    name: "Your name, if you will hand the file in",
    save: "Save to a file",
    load: "Load a file",
    erase: "Erase from this browser",
    sure: "Erase your name, code and answers for this course from this browser? Saved files are not affected.",
    erased: "Your work on this course is erased from this browser.",
    saved: (file) => `Your browser is saving ${file}.`,
    notLoaded: (file, reason) => `${file} was not loaded, and nothing has changed. ${reason}`,
    loaded: (file, number) => `Read ${count(number, "answer")} from ${file}.`,
    outcomes: {
      added: "New here",
      same: "Already here",
      newer: "Newer than this browser's version, which is set aside below",
      older: "Set aside below, since this browser's version is as new or newer",
      unknown: "Left out, since this site lacks their pages",
    },
    spares: "Versions set aside",
    whySpares: "Where two versions of an answer met, the newer is in use, and the other is kept here.",
    kinds: { exercise: "exercise", question: "question" },
    solved: "solved",
    use: "Use this version",
    drop: "Delete it",
    refused:
      "This browser is not keeping your latest work, because its storage is full or switched off. " +
      "Save it to a file before you leave this page.",
    overtaken: "Another tab had newer work on this answer, which is now shown. This tab's version is set aside.",
  };

  const button = (text, onclick) => make("button", { type: "button", onclick }, text);
  const row = (...children) => make("div", { className: "progress-row" }, ...children);
  const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

  /** A button that asks for files. */
  function chooser(text, multiple, onFiles) {
    const input = make("input", { type: "file", accept: ".json,application/json", multiple, hidden: true });
    input.addEventListener("change", () => {
      const files = [...input.files];
      input.value = ""; // or the same file could not be chosen again
      if (files.length) onFiles(files);
    });
    return [button(text, () => input.click()), input];
  }

  // The current page's link is "#", and some hosts take the ending off the others.
  const pathOf = ({ pathname }) => pathname.replace(/\.html$/, "");
  const links = [...document.querySelectorAll(".bd-docs-nav a.internal")];
  const contents = new Map(Object.keys(COURSE.pages).map((page) => {
    const path = pathOf(Progress.address(page));
    const link = links.find((link) => (page === Progress.here ? link.matches(".current") : pathOf(link) === path));
    return [page, { link, title: link?.textContent.trim() ?? page }];
  }));

  const total = make("p");
  const name = make("input", { type: "text", autocomplete: "name", maxLength: 100 });
  const status = make("div", { role: "status" });
  const spares = make("div");
  const say = (...lines) => status.replaceChildren(...lines.map((line) => make("p", {}, line)));
  const heading = make("h2", { id: "progress-title" }, WORDS.title);
  const dialog = make("dialog", { className: "progress-panel" },
    make("header", {}, heading, button(WORDS.close, () => dialog.close())),
    total,
    make("p", {}, WORDS.where),
    make("label", {}, WORDS.name, name),
    row(
      button(WORDS.save, () => say(WORDS.saved(ProgressFile.save(name.value.trim())))),
      ...chooser(WORDS.load, false, load),
      button(WORDS.erase, erase),
    ),
    status,
    spares,
  );
  dialog.setAttribute("aria-labelledby", heading.id);
  dialog.addEventListener("keydown", (event) => event.stopPropagation()); // the theme's arrows turn the page
  name.addEventListener("input", () => Progress.setNote("name", name.value || null));

  let isRefused;
  async function load([file]) {
    const work = await ProgressFile.read(file).catch(({ message }) => say(WORDS.notLoaded(file.name, message)));
    if (!work) return;
    isRefused = false;
    const outcomes = Progress.load(work);
    const lines = Object.entries(WORDS.outcomes).flatMap(([outcome, text]) => {
      const { length } = outcomes.filter((other) => other === outcome);
      return length ? [`${text}: ${length}.`] : [];
    });
    say(WORDS.loaded(file.name, outcomes.length), ...lines, ...(isRefused ? [WORDS.refused] : []));
  }

  function erase() {
    if (!confirm(WORDS.sure)) return;
    Progress.erase();
    say(WORDS.erased);
  }

  function showSpare(spare) {
    const facts = [
      contents.get(spare.page)?.title,
      `${WORDS.kinds[spare.kind]} ${spare.name}`,
      spare.value.solved && WORDS.solved,
      spare.time && when(spare.time),
    ];
    const act = (action) => () => {
      action(spare);
      (spares.querySelector("summary") ?? dialog.querySelector("button")).focus();
    };
    return make("details", {},
      make("summary", {}, facts.filter(Boolean).join(" · ")),
      make("pre", {}, Progress.textOf(spare)),
      row(button(WORDS.use, act(Progress.useSpare)), button(WORDS.drop, act(Progress.dropSpare))),
    );
  }

  let shownSpares;
  function show() {
    const answers = Progress.answers();
    const tasks = [...contents.keys()].flatMap((page) => Progress.tasks(page, answers));
    total.textContent = WORDS.total(tasks.filter(({ solved }) => solved).length, tasks.length);
    name.value = Progress.note("name") ?? "";
    const list = Progress.spares();
    if (shownSpares === JSON.stringify(list)) return; // drawing them again would fold them
    shownSpares = JSON.stringify(list);
    spares.replaceChildren(...list.map(showSpare));
    if (list.length) spares.prepend(make("h3", {}, WORDS.spares), make("p", {}, WORDS.whySpares));
  }

  function opener() {
    const open = button(WORDS.open, () => {
      say();
      show();
      dialog.showModal();
    });
    return Object.assign(open, { ariaHasPopup: "dialog", className: "progress-opener" });
  }

  const notice = make("div", { className: "progress-notice", role: "alert" });
  function warn(text) {
    const close = button(WORDS.close, () => notice.replaceChildren());
    notice.replaceChildren(make("p", {}, text), row(opener(), close));
  }

  document.body.append(dialog, notice);
  Progress.on("change", () => dialog.open && show());
  Progress.on("overtaken", () => warn(WORDS.overtaken));
  Progress.on("refused", () => {
    isRefused = true;
    say(WORDS.refused);
  });
  Progress.on("refused", () => warn(WORDS.refused), { once: true }); // and not at every key

  return { dialog, contents, opener, make, button, row, chooser, when, count };
})();
