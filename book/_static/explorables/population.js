// Chapter 2: a noisy population of tuning curves, decoded by maximum likelihood.
explorable("population", (figure, data) => {
  const drawCurves = figure.panel("The tuning curves, and a line at the stimulus.");
  const drawTrial = figure.panel("Each neuron's response on one trial, and the decoded stimulus.");
  const stimulus = figure.slider("stimulus x", d3.ticks(0, 1, 200), data.stimulus);
  const width = figure.slider("width σ", d3.ticks(0.01, 0.3, 58), data.width);
  const count = figure.slider("neurons K", d3.range(2, data.draws[0].length + 1), data.count);
  const noise = figure.slider("noise η", d3.ticks(0, 0.6, 60), data.noise);
  let trial = 0;
  figure.button("New trial", () => (trial = (trial + 1) % data.draws.length));
  const candidates = d3.ticks(0, 1, 1000);
  const line = d3.ticks(0, 1, 500);

  return () => {
    const [x, sigma, eta, centers] = [stimulus(), width(), noise(), midpoints(count())];
    const means = (at) => centers.map((center) => gaussian(at - center, sigma));
    const responses = means(x).map((mean, k) => mean + eta * data.draws[trial][k]);
    const misfits = candidates.map((candidate) => meanSquare(means(candidate), responses));
    const best = d3.minIndex(misfits);
    const decoded = candidates[best];
    // In a gap between narrow curves, or on either flank of a lone one, the decoder can only guess.
    const tied = candidates.some(
      (other, i) => Math.abs(other - decoded) > 0.0105 && misfits[i] - misfits[best] < 1e-12,
    );

    const colour = (_, k) => shade(k, centers.length);
    const y = { label: "response", domain: d3.extent([-0.3, 1.3, ...responses]) };
    const mark = (at, text, frameAnchor, strokeDasharray) => [
      Plot.ruleX([at], { strokeDasharray }),
      Plot.textX([at], {
        text: [text],
        frameAnchor,
        textAnchor: at < 0.1 ? "start" : at > 0.9 ? "end" : "middle",
        fill: "black",
        stroke: "white",
      }),
    ];
    drawCurves({
      x: { label: "stimulus x", domain: [0, 1], ticks: 5 },
      y,
      marks: [
        centers.map((center, k) =>
          curve(
            line,
            line.map((at) => gaussian(at - center, sigma)),
            { stroke: colour(0, k) },
          ),
        ),
        mark(x, "stimulus", "top"),
        Plot.dot(means(x), { x, y: Number, fill: colour, r: 3.5 }),
      ],
    });
    drawTrial({
      x: { label: "preferred stimulus c", domain: [0, 1], ticks: 5 },
      y,
      marks: [
        Plot.ruleY([0], { stroke: "#999" }),
        Plot.ruleX(centers, { y: responses, stroke: colour }),
        Plot.dot(centers, { x: centers, y: responses, fill: colour, r: 3.5 }),
        mark(x, "stimulus", "top"),
        mark(decoded, "decoded", "bottom", "4 3"),
      ],
    });
    const error = Math.abs(decoded - x).toFixed(3);
    const outcome = `Stimulus ${x.toFixed(3)}, decoded ${decoded.toFixed(3)}, error ${error}.`;
    figure.readout.text(tied ? `${outcome} Other values fit as well.` : outcome);
    return { x, sigma, eta, trial, responses, decoded };
  };
});
