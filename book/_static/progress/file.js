// The file that holds a reader's work: JSON, laid out so that a person can read it.
const ProgressFile = (() => {
  const FORMAT = "course progress";
  const VERSION = 1;
  const MAX_MEGABYTES = 10; // twice what a browser stores
  const MAX_ANSWERS = 2000;
  const WORDS = {
    about: "The reader's own report of their work. Anyone can edit it, so it is not proof.",
    huge: (size) => `It has ${size} MB, and a file of progress has at most ${MAX_MEGABYTES} MB.`,
    unreadable: "It is damaged, or is not a file that “Save to a file” wrote.",
    foreign: (course) => `It is from the course “${course}”, and this is “${COURSE.name}”.`,
    later: "It was saved by a later version of this site.",
    damaged: (part) => `It is damaged: its ${part} cannot be read.`,
  };
  const isText = (value) => typeof value === "string";
  const toDate = (time) => (time ? new Date(time).toISOString() : null);
  const toTime = (date) => (isText(date) && Date.parse(date)) || 0;

  function toEntry({ page, kind, name, value, time }) {
    const text = kind === "exercise" ? { code: value.code.split("\n") } : { reply: value.reply };
    return { page, kind, name, solved: Boolean(value.solved), time: toDate(time), ...text };
  }

  function fromEntry(entry, index) {
    const { page, kind, name, solved, time, code, reply } = entry ?? {};
    const lines = kind === "exercise" ? code : kind === "question" && [reply];
    if (!Array.isArray(lines) || ![page, name].concat(lines).every(isText) || typeof solved !== "boolean") {
      throw new Error(WORDS.damaged(`answer number ${index + 1}`));
    }
    return { page, kind, name, value: { [Progress.TEXT[kind]]: lines.join("\n"), solved }, time: toTime(time) };
  }

  function fromEntries(entries) {
    if (Array.isArray(entries) && entries.length <= MAX_ANSWERS) return entries.map(fromEntry);
    throw new Error(WORDS.damaged("list of answers"));
  }

  /** Rejects with an error whose message is for the reader. */
  async function read(file) {
    if (file.size > MAX_MEGABYTES * 1e6) throw new Error(WORDS.huge(Math.ceil(file.size / 1e6)));
    const data = await file.text().then(JSON.parse).catch(() => null);
    if (data?.format !== FORMAT || !isText(data.course)) throw new Error(WORDS.unreadable);
    if (data.version !== VERSION) throw new Error(data.version > VERSION ? WORDS.later : WORDS.unreadable);
    if (data.course !== COURSE.name) throw new Error(WORDS.foreign(data.course.slice(0, 60)));
    if (!isText(data.name)) throw new Error(WORDS.damaged("name"));
    const { page, anchor, heading, time } = data.place ?? {};
    return {
      name: data.name.slice(0, 100),
      saved: toTime(data.saved),
      place: [page, anchor, heading].every(isText) ? { page, anchor, heading, time: toTime(time) } : null,
      answers: fromEntries(data.answers),
      spares: fromEntries(data.spares),
    };
  }

  function download(name, type, text) {
    const href = URL.createObjectURL(new Blob([text], { type }));
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  /** Downloads all of the reader's work, and returns the file's name. */
  function save(name) {
    const [answers, place] = [Progress.answers(), Progress.note("place")];
    const done = Object.keys(COURSE.pages).flatMap((page) => {
      const tasks = Progress.tasks(page, answers);
      return tasks.length ? [[page, `${tasks.filter(({ solved }) => solved).length} of ${tasks.length}`]] : [];
    });
    const data = {
      format: FORMAT,
      version: VERSION,
      about: WORDS.about,
      course: COURSE.name,
      name,
      saved: toDate(Date.now()),
      done: Object.fromEntries(done),
      place: place && { ...place, time: toDate(place.time) },
      answers: answers.map(toEntry),
      spares: Progress.spares().map(toEntry),
    };
    const words = name.slice(0, 50).match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
    const fileName = `${[COURSE.name, "progress", ...words].join("-")}.json`;
    download(fileName, "application/json", `${JSON.stringify(data, null, 2)}\n`);
    return fileName;
  }

  return { read, save, download };
})();
