// Bring the network diagram to life: move an input, and the activity flows to the output.
// tools/diagrams/network.py draws it, in two layouts, and stores the weights in the drawing.
"use strict";

for (const root of document.querySelectorAll('.live-diagram[data-name="network"]')) {
  const KEYS = { ArrowUp: 0.02, ArrowRight: 0.02, ArrowDown: -0.02, ArrowLeft: -0.02 };
  Object.assign(KEYS, { PageUp: 0.1, PageDown: -0.1, End: 1, Home: -1 });
  const drawings = [...root.querySelectorAll("svg")];
  const modelOf = (svg) => JSON.parse(svg.querySelector("[data-model]").dataset.model);
  const parts = (svg, name) => svg.querySelectorAll(`[data-part="${name}"]`);
  const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
  const signed = (value) => (Math.round(100 * value) / 100).toFixed(2).replace("-", "−");
  const { start: x, centers, sigma, weights, outputWeights, length } = modelOf(drawings[0]);
  const gaussian = (offset) => Math.exp(-0.5 * (offset / sigma) ** 2);

  const hint = root.appendChild(document.createElement("p"));
  hint.textContent = "Drag either black dot up or down. ";
  const readout = hint.appendChild(document.createElement("span"));
  readout.setAttribute("role", "status");
  readout.style.whiteSpace = "nowrap";

  const draw = () => {
    const code = x.flatMap((value) => centers.map((center) => gaussian(value - center)));
    const hidden = weights.map((row) => Math.max(0, dot(row, code)));
    const output = dot(outputWeights, hidden);
    const flows = weights.flatMap((row) => row.map((weight, i) => weight * code[i]));
    flows.push(...outputWeights.map((weight, l) => weight * hidden[l]));
    for (const svg of drawings) {
      const { reach } = modelOf(svg);
      const set = (name, attribute, values) =>
        parts(svg, name).forEach((part, i) => part.setAttribute(attribute, values[i]));
      const times = (factor, values) => values.map((value) => factor * Math.abs(value));
      set("input", "transform", x.map((value) => `translate(0 ${-length * value})`));
      set("input", "aria-valuenow", x.map(signed));
      set("bell", "opacity", times(0.22, code));
      set("crossing", "cx", times(reach, code));
      set("unit", "opacity", [...code, ...times(0.6, hidden)]);
      set("link", "stroke-width", times(7, flows));
      parts(svg, "output")[0].textContent = signed(output);
    }
    readout.textContent = `x = (${x.map(signed).join(", ")}) gives ŷ = ${signed(output)}`;
    root.values = { x: [...x], code, hidden, output }; // for the tests
  };

  const move = (d, value) => {
    x[d] = Math.min(1, Math.max(0, Math.round(100 * value) / 100));
    draw();
  };

  const makeSlider = (handle, d) => {
    const attributes = { role: "slider", tabindex: 0, "aria-label": `input ${d + 1}` };
    Object.assign(attributes, { "aria-orientation": "vertical" });
    Object.assign(attributes, { "aria-valuemin": 0, "aria-valuemax": 1 });
    for (const entry of Object.entries(attributes)) handle.setAttribute(...entry);
    const pointed = ({ clientX, clientY }) => {
      const toAxis = handle.parentNode.getScreenCTM().inverse();
      return -new DOMPoint(clientX, clientY).matrixTransform(toAxis).y / length;
    };
    let grip = 0; // so that the dot does not jump to a finger that lands beside it
    handle.addEventListener("pointerdown", (event) => {
      handle.setPointerCapture(event.pointerId);
      grip = x[d] - pointed(event);
    });
    handle.addEventListener("pointermove", (event) => {
      if (handle.hasPointerCapture(event.pointerId)) move(d, pointed(event) + grip);
    });
    // Browsers ignore touch-action inside an SVG, and would scroll the page.
    handle.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
    handle.addEventListener("keydown", (event) => {
      if (!(event.key in KEYS) || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      event.stopPropagation(); // the theme would turn the page
      move(d, x[d] + KEYS[event.key]);
    });
  };

  const figure = root.closest("figure");
  for (const svg of drawings) {
    svg.setAttribute("role", "group");
    svg.setAttribute("aria-label", figure.querySelector("img").alt);
    parts(svg, "input").forEach(makeSlider);
  }
  draw();
  figure.classList.add("live");
  root.hidden = false;
}
