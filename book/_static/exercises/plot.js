// Draw what a reader's `plot` asks for, as exercises/drawing.py does in a notebook.
const drawPlot = (() => {
  const HERE = document.currentScript.src;
  const COLOURS = ["#2f7fd1", "#e06c00", "#1a9e77", "#c2559f", "#8c8c8c", "#b59a00"];
  const DASHES = [null, "7 3", "7 3 2 3"];

  /** The plotting library comes with the first plot, unless an explorable has brought it. */
  async function need(name, file) {
    if (window[name]) return;
    const script = make("script", { src: new URL(`../vendor/${file}`, HERE) });
    await new Promise((onload, onerror) => document.head.append(Object.assign(script, { onload, onerror })));
  }

  function marks({ kind, x, y }, number, log) {
    const shown = (value, axis) => (value === null || (log.includes(axis) && value <= 0) ? NaN : value);
    const colour = COLOURS[number % COLOURS.length];
    return d3.transpose(y).map((column) => {
      const pairs = column.map((value, row) => [shown(x[row], "x"), shown(value, "y")]);
      if (kind === "points") return Plot.dot(pairs, { fill: colour, r: 2.5 });
      return Plot.line(pairs, { stroke: colour, strokeWidth: y[0].length > 1 ? 1 : 2, strokeDasharray: DASHES[number % 3] });
    });
  }

  // A logarithmic axis of Plot's leaves out numbers unless it is given their text.
  function axis(name, label, log, values, count) {
    const tickFormat = (tick) => d3.format(tick && (Math.abs(tick) < 1e-3 || Math.abs(tick) >= 1e5) ? "~e" : "~g")(tick);
    const options = { label, grid: true, tickFormat, labelArrow: "none", ticks: count };
    if (!log.includes(name)) return options;
    const [low = 1, high = 10] = d3.extent(values.filter((value) => value > 0));
    const powers = d3.range(Math.floor(Math.log10(low)), Math.log10(high) + 1);
    const choices = [[1, 2, 5], [1, 3], [1]].map((steps) =>
      powers.flatMap((n) => steps.map((step) => +`${step}e${n}`)).filter((tick) => low <= tick && tick <= high),
    );
    const ticks = choices.find((all) => all.length <= count) ?? choices[2].filter((_, i, all) => i % Math.ceil(all.length / count) === 0);
    return { ...options, type: "log", ticks: ticks.length > 1 ? ticks : [low, high].map((end) => +end.toPrecision(3)) };
  }

  function key({ kind, label }, number) {
    const item = d3.create("span");
    const sample = item.append("svg").attr("width", 26).attr("height", 10).attr("aria-hidden", true);
    const colour = COLOURS[number % COLOURS.length];
    if (kind === "points") sample.append("circle").attr("cx", 13).attr("cy", 5).attr("r", 3).attr("fill", colour);
    else sample.append("path").attr("d", "M0 5H24").attr("stroke", colour).attr("stroke-width", 2).attr("stroke-dasharray", DASHES[number % 3]);
    item.append("span").text(label);
    return label ? item.node() : "";
  }

  return async function drawPlot(box, { series, picture, title, xlabel, ylabel, log }) {
    await need("d3", "d3.min.js");
    await need("Plot", "plot.umd.min.js");
    const width = Math.min(box.clientWidth, 640);
    const [x, y] = ["x", "y"].map((name) => series.flatMap((one) => one[name].flat()));
    const options = { width, height: 240, marginTop: 26, marginBottom: 38, marginLeft: 50, style: { fontSize: "12px" } };
    options.x = axis("x", xlabel, log, x, Math.round(width / 70));
    options.y = axis("y", ylabel, log, y, 7);
    options.marks = series.flatMap((one, number) => marks(one, number, log));
    if (picture) {
      const [columns, rows] = [picture[0].length, picture.length];
      const raster = Plot.raster(picture.flat(), { width: columns, height: rows, imageRendering: "pixelated" });
      const side = Math.min(width, 340);
      const height = Math.min(Math.max(((side - 70) * rows) / columns, 60), 340) + 64;
      Object.assign(options, { width: side, height, marks: [raster], color: { scheme: "viridis" } });
      options.x.grid = options.y.grid = false;
    }
    const plot = Plot.plot(options);
    const about = [title, `${ylabel} against ${xlabel}`, ...series.map((one) => one.label)];
    const drawing = d3.create("div").attr("role", "img").attr("aria-label", about.filter(Boolean).join("; ")).node();
    drawing.append(plot);
    plot.setAttribute("aria-hidden", "true");
    const legend = d3.create("div").attr("class", "legend").node();
    legend.append(...(picture ? [plot.legend("color")] : series.map(key)));
    box.replaceChildren(title && d3.create("strong").text(title).node(), drawing, legend);
  };
})();
