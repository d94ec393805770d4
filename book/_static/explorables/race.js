// Welcome: a compact race from the playground. Until Play is pressed, it shows the library's fits.
explorable("race", (figure, data) => {
  figure.root.selectAll("div, p").remove();
  const root = figure.root.append("div").node();
  const race = (root.race = new Race(root, { lap: data.epochs, compact: true }));
  const { settings } = readSettings(data.settings);
  const task = makeTask(settings);
  race.prepare(settings, task);
  for (const [method, picture] of Object.entries(data.fits)) {
    race.cards[method].show(picture, race.limits);
    race.showLosses(race.cards[method], data.losses[method]);
  }
  race.clock.textContent = `after ${data.epochs} epochs`;
  race.playButton.addEventListener("click", () => {
    if (race.playing && (!race.fits || race.epoch >= race.lap)) race.start(settings, task);
  });
  return () => {};
});
