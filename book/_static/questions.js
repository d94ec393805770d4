// Let the reader answer a chapter's questions. The reasons are already on the page, folded
// away in the answer or the solution, and we show a copy of the one that fits.
(() => {
  const WORDS = {
    check: "Check",
    right: "✓ Correct.",
    wrong: "✗ Not quite.",
    number: "Your number",
    unpicked: "Pick an option first.",
    unreadable: "Type one number, such as 2, 0.5, 1/3 or 25 %.",
    readAs: (value) => `(Read as ${value}.)`,
  };
  const DIGITS = String.raw`((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)`;
  const QUOTIENT = new RegExp(`^([+-]?)(√?)${DIGITS}(?:/(√?)${DIGITS})?$`);

  // Brackets are worked out first, from the inside. One that touches a number would be a product.
  function evaluate(text) {
    const bracket = /(?<![\d.)])\(([^()]*)\)(?![\d.(])/;
    if (bracket.test(text)) return evaluate(text.replace(bracket, (_, inner) => evaluate(inner)));
    const [found, sign, topRoot, top, bottomRoot, bottom = 1] = QUOTIENT.exec(text) ?? [];
    const term = (root, digits) => (root ? Math.sqrt(digits) : Number(digits));
    return found ? (sign === "-" ? -1 : 1) * (term(topRoot, top) / term(bottomRoot, bottom)) : NaN;
  }

  // NaN unless the text is one number. A comma is a decimal mark, and NFKC spells ⅓ as 1⁄3.
  function readNumber(text) {
    if (/\d\s+\d|[\d.,]\s*[¼-¾⅐-⅞]|[²³¹⁰-⁹]/.test(text)) return NaN; // else 1 1/2 would be 11/2
    const plain = text.replace(/[¼-¾⅐-⅞]/g, "($&)").normalize("NFKC").toLowerCase()
      .replace(/\s/g, "").replace(/,/g, ".").replace(/[−–]/g, "-").replace(/[⁄÷]/g, "/")
      .replace(/sqrt/g, "√").replace(/^[~≈×x]|[×x]$/g, "");
    return evaluate(plain.replace(/%$/, "")) / (plain.endsWith("%") ? 100 : 1);
  }

  // Chromium leaves MathML out of a radio button's name, so we spell it on one line.
  function spell(node) {
    if (node.nodeType === Node.TEXT_NODE) return node.data.replace(/[\u2061-\u2064]/g, " ");
    const parts = [...node.childNodes].map(spell);
    if (node.localName === "msubsup") return `${parts[0]} ${parts[1]}^${parts[2]}`;
    if (node.localName === "msqrt") return `√(${parts.join("")})`;
    return parts.join({ msub: " ", msup: "^", mfrac: "/" }[node.localName] ?? "");
  }
  addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    for (const label of document.querySelectorAll(".question label:has(math)")) {
      label.control.setAttribute("aria-label", spell(label));
    }
  });

  // Each kind of question gives its fields, and a function that finds the reason for the reply.
  function options(list, reasons) {
    const labels = [...list.children].map((item, index) => {
      const value = String.fromCharCode(65 + index);
      const text = make("span", {}, ...(item.querySelector("p") ?? item).childNodes);
      return make("label", {}, make("input", { type: "radio", name: "reply", value }), text);
    });
    list.remove();
    const judge = (value) => {
      const reason = reasons.find(({ dataset }) => dataset.label === value);
      if (!reason) return { note: WORDS.unpicked };
      const label = labels.find(({ control }) => control.value === value);
      label.className = "right" in reason.dataset ? "right" : "wrong";
      return { reason };
    };
    return { fields: labels, judge };
  }

  function number(reasons) {
    // No numeric keypad, since those of phones lack / and %.
    const input = make("input", { type: "text", name: "reply", autocomplete: "off", size: 8 });
    const judge = (text) => {
      const value = readNumber(text);
      if (!Number.isFinite(value)) return { note: WORDS.unreadable };
      const within = ({ dataset }) => dataset.low - 1e-9 <= value && value <= +dataset.high + 1e-9;
      const shown = String(Number(value.toPrecision(4)));
      const note = shown === text.trim() ? "" : WORDS.readAs(shown);
      return { reason: reasons.find(within) ?? reasons.at(-1), note };
    };
    return { fields: [make("label", { className: "number" }, WORDS.number, input)], judge };
  }

  for (const question of document.querySelectorAll(".question[data-question]")) {
    const name = question.dataset.question;
    const reasons = [...document.querySelectorAll(`.replies[data-question="${name}"] .reason`)];
    const list = question.querySelector("ul");
    const { fields, judge } = list ? options(list, reasons) : number(reasons);
    const group = make("div", { className: "fields" }, ...fields);
    group.setAttribute("role", list ? "radiogroup" : "group");
    group.setAttribute("aria-labelledby", (question.querySelector("p").id = `wording-of-${name}`));
    const feedback = make("div", { className: "feedback" });
    feedback.setAttribute("role", "status");
    // A button, because the arrow keys pick every option that they pass.
    const form = make("form", {}, group, make("button", {}, WORDS.check), feedback);
    question.append(form);

    /** Whether the reply is right, or undefined if there is none to judge. */
    function giveVerdict() {
      const { reason, note = "" } = judge(form.elements.reply.value);
      const solved = reason && "right" in reason.dataset;
      const className = reason ? (solved ? "right" : "wrong") : "";
      const verdict = reason ? [make("strong", {}, WORDS[className]), " "] : [];
      const copy = reason?.cloneNode(true) ?? "";
      feedback.replaceChildren(make("p", { className }, ...verdict, copy, " ", note));
      return solved;
    }

    let isSolved; // by today's question, which may have changed since the reply was stored
    function restore(stored) {
      form.reset();
      feedback.replaceChildren();
      for (const label of form.querySelectorAll("label")) label.classList.remove("right", "wrong");
      if (stored) form.elements.reply.value = stored.reply;
      isSolved = stored && giveVerdict();
    }

    const slot = Progress.slot("question", name, restore);
    restore(slot.value);
    form.addEventListener("input", () => feedback.replaceChildren());
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const solved = giveVerdict();
      // Someone who has it right may go on to read the other reasons, and loses nothing.
      if (solved === undefined || (isSolved && !solved)) return;
      isSolved = solved;
      slot.save({ reply: form.elements.reply.value, solved });
    });
  }

  // A link to #question-NAME opens the folds around that question, and goes to it.
  function goToQuestion() {
    const question = [...document.querySelectorAll(".question")].find(({ id }) => `#${encodeURI(id)}` === location.hash);
    for (let box = question; box; box = box.parentElement) if (box.localName === "details") box.open = true;
    question?.scrollIntoView({ behavior: "instant" });
  }
  addEventListener("hashchange", goToQuestion);
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") {
    goToQuestion();
    // Formulas and figures move it, so go there again, unless the reader has taken over.
    let moved = false;
    for (const event of ["wheel", "touchmove", "keydown", "pointerdown"]) {
      addEventListener(event, () => (moved = true), { once: true, passive: true });
    }
    addEventListener("load", async () => {
      await window.MathJax?.startup?.promise;
      if (!moved) goToQuestion();
    });
  }
})();
