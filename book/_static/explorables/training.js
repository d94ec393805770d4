// Chapters 1 and 3: scrub through the snapshots of a training run.
explorable("training", (figure, data) => {
  const drawFit = figure.panel("The target, and the fit at the chosen epoch.", { wide: true });
  const drawCurves =
    data.centers && figure.panel("The tuning curves at that epoch.", { wide: true });
  const epoch = figure.slider("epoch", data.epochs, data.epochs.at(-1));
  const range = d3.extent([data.y, data.fits].flat(2));
  let timer;
  const play = figure.button("Play", () => (timer ? pause() : resume()));
  epoch.input.addEventListener("input", pause);
  figure.root.append("p").attr("class", "caption").text(data.caption);

  function pause() {
    timer = clearInterval(timer);
    play.text("Play");
  }
  function resume() {
    if (epoch() === data.epochs.at(-1)) epoch.input.value = 0;
    play.text("Pause");
    timer = setInterval(() => {
      epoch.input.stepUp();
      if (epoch() === data.epochs.at(-1)) pause();
      figure.redraw();
    }, 120);
  }

  return () => {
    const frame = data.epochs.indexOf(epoch());
    const error = meanSquare(data.fits[frame], data.y);
    const x = { label: "x", ticks: 5 };
    drawFit({
      x,
      y: { label: "target (broad) and fit", domain: range, nice: true },
      marks: [
        curve(data.x, data.y, TRUTH),
        curve(data.x, data.fits[frame], { stroke: data.color, strokeWidth: 2 }),
      ],
    });
    drawCurves?.({
      x,
      y: { label: "tuning curves", domain: [0, 1], ticks: 2 },
      height: 140,
      marks: data.centers[frame].map((center, k, all) => {
        const responses = data.x.map((at) => gaussian(at - center, data.widths[frame][k]));
        return curve(data.x, responses, { stroke: shade(k, all.length) });
      }),
    });
    figure.readout.attr("aria-live", timer ? "off" : null); // a screen reader could not keep up
    figure.readout.text(`Epoch ${epoch()}: mean squared error ${digits(error)}`);
    return { epoch: epoch(), error };
  };
});
