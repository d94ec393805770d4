// Chapter 8: any task of the stored study, with an interval for each method.
explorable("study", (figure, data) => {
  const draw = figure.panel("Each method's losses, their geometric mean and its interval.", {
    wide: true,
  });
  const protocol = figure.menu("protocol", Object.keys(data.losses), data.protocol);
  const task = figure.menu("task", Object.keys(data.losses[data.protocol]), data.task);
  const chosen = figure.methods(
    data.methods,
    data.methods.map((method) => method.name),
  );

  function summarise(method) {
    const losses = data.losses[protocol()][task()][method.name];
    const logs = losses.map(Math.log);
    const half = (data.quantiles[logs.length] * d3.deviation(logs)) / Math.sqrt(logs.length);
    const [low, value, high] = [-half, 0, half].map((shift) => Math.exp(d3.mean(logs) + shift));
    return { ...method, losses, low, value, high };
  }

  function marks(row) {
    const look = { y: () => row.label, x: Number, fill: row.color, symbol: marker(row) };
    return [
      Plot.ruleY([row], { y: "label", x1: "low", x2: "high", stroke: row.color, strokeWidth: 2 }),
      Plot.dot(row.losses, { ...look, r: 2.5, dy: -8, fillOpacity: 0.5 }),
      Plot.dot([row.value], { ...look, r: 5 }),
    ];
  }

  return () => {
    const rows = chosen().map(summarise);
    // With no method ticked, the axis stays as it is for all of them.
    const spanned = rows.length ? rows : data.methods.map(summarise);
    const [low, high] = d3.extent(spanned.flatMap((row) => [row.low, row.high, ...row.losses]));
    const domain = [low / 1.05, high * 1.05];
    const [marginLeft, marginRight] = [122, 26];
    const pixels = draw.width() - marginLeft - marginRight;
    draw({
      height: 46 + 26 * data.methods.length, // always, so that the boxes stay under the finger
      marginTop: 8,
      marginLeft,
      marginRight,
      x: { type: "log", domain },
      y: { label: null, domain: rows.map((row) => row.label) },
      marks: [
        logAxis("x", domain, pixels, { label: "test MSE ÷ that of the mean" }),
        rows.map(marks),
      ],
    });
    const best = d3.least(rows, (row) => row.value);
    const interval = ({ value, low, high }) =>
      `${digits(value)} (${digits(low)} to ${digits(high)})`;
    figure.readout.text(
      best ? `Lowest shown: ${best.label}, ${interval(best)}` : "Tick a method to see it.",
    );
    return rows;
  };
});
