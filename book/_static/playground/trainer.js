// Training in a worker, so that the page stays responsive.
"use strict";

/** The worker's side. Each message trains some epochs, and is answered with every network's fit. */
function serveTraining({ Network, randomSource, shuffle }) {
  let run;
  onmessage = ({ data: { id, setup, rate, until, milliseconds } }) => {
    if (setup) {
      const models = setup.designs.map((design) => new Network(design));
      const order = Array.from(setup.data.y.keys());
      run = { ...setup, models, order, random: randomSource(1), epoch: 0 };
    }
    const deadline = performance.now() + milliseconds;
    for (; run.epoch < until && performance.now() < deadline; run.epoch++) {
      shuffle(run.order, run.random); // all networks see the same batches
      for (const model of run.models) model.epoch(run.data, run.order, rate);
    }
    const fits = run.models.map((model) => {
      const { centers, widths } = model.layers[0];
      return { picture: model.predict(run.grid), curves: widths && { centers, widths } };
    });
    postMessage({ id, epoch: run.epoch, fits });
  };
}

/** The page's side. One request is out at a time, and an answer to an abandoned run is dropped. */
class Trainer {
  constructor(onAnswer) {
    // A browser refuses a worker's file in a page opened from disk, but accepts a Blob.
    const source = new Blob([`"use strict"; (${serveTraining})((${networks})())`]);
    this.worker = new Worker(URL.createObjectURL(source));
    this.id = 0;
    this.worker.onmessage = ({ data }) => {
      this.busy = false;
      if (data.id === this.id) onAnswer(data);
      else this.send(this.pending);
    };
  }

  send(message) {
    this.busy = true;
    this.worker.postMessage({ id: this.id, milliseconds: 100, ...message });
  }

  start(setup) {
    this.id += 1;
    this.pending = { setup, until: 0 };
    if (!this.busy) this.send(this.pending);
  }
}
