// The search page: list the sections that hold every word of the query, the best first.
// book/_ext/search.py writes SEARCH_INDEX.
"use strict";

const COMMON_WORDS = /^(a|an|and|are|does|for|how|in|is|of|on|the|to|what|why)$/i;

/** Without accents or fancy dashes. Each letter keeps its place, so a match fits the original. */
const fold = (text) =>
  text.replace(/[^\0-\x7f]/g, (sign) => (/\p{Pd}/u.test(sign) ? "-" : sign.normalize("NFD")[0]));

/** The words of a query. A hyphen joins, so that "U-RBF" is one word, as is "3.2". */
function queryWords(query) {
  const plain = fold(query.normalize()).replace(/['’]s\b/g, "");
  const words = plain.match(/\d+\.\d+|[\p{L}\p{N}_]+(-[\p{L}\p{N}_]+)*/gu) ?? [];
  const rare = words.filter((word) => !COMMON_WORDS.test(word));
  return rare.length ? rare : words;
}

/** Matches a word with any ending, or a very short one alone. Hyphens are optional. */
function pattern(word) {
  if (word.includes(".")) return `(?<![\\d.])${word.replace(".", "\\.")}(?!\\d)`;
  const stem = word.replace(/(?<=.{4})(ing|ed|ies|es|e|y|s)$/i, "");
  const letters = [...stem].map((letter) => (letter === "-" ? " ?" : letter)).join("-?");
  const ending = stem.length > 2 ? "\\p{L}*" : "(?![\\p{L}\\p{N}])";
  return `(?<![\\p{L}\\p{N}])${letters}${ending}`;
}

const matches = (text, source) => [...fold(text).matchAll(new RegExp(source, "giu"))];

/** Zero unless every pattern is found. A title counts most, a whole page's above all. */
function score({ page, title, prose, rest }, patterns) {
  const scores = patterns.map((source) => {
    const [inTitle, inProse, inRest] = [title, prose, rest].map((text) => matches(text, source));
    const named = inTitle.length ? (page === title ? 11 : 4) + (6 * inTitle[0][0].length) / title.length : 0;
    return named + Math.log1p(inProse.length + inRest.length / 5);
  });
  return scores.every(Boolean) ? scores.reduce((a, b) => a + b) : 0;
}

/** Some whole words around the first match, from the prose if that has one. */
function snippet({ prose, rest }, source) {
  const text = [prose, rest].find((text) => matches(text, source).length) ?? prose;
  const at = matches(text, source)[0]?.index ?? 0;
  const start = at < 90 ? 0 : text.lastIndexOf(" ", at - 80) + 1;
  const end = text.indexOf(" ", at + 160);
  return `${start ? "… " : ""}${end < 0 ? text.slice(start) : `${text.slice(start, end)} …`}`;
}

function marked(text, source) {
  let end = 0;
  const parts = matches(text, source).flatMap(({ 0: word, index }) => {
    const before = text.slice(end, index);
    end = index + word.length;
    return [before, make("mark", {}, text.slice(index, end))];
  });
  return [...parts, text.slice(end)];
}

function result(entry, source) {
  // Sphinx marks these on the page, even inside other words, so it gets none that is very short.
  const text = `${entry.title} ${entry.prose} ${entry.rest}`;
  const found = matches(text, source).flatMap(({ 0: word, index }) =>
    text.slice(index, index + word.length).toLowerCase().split(" "),
  );
  const highlight = [...new Set(found)].filter((word) => word.length > 2).join(" ");
  const href = `${entry.address}?${new URLSearchParams({ highlight })}#${entry.anchor}`;
  return make(
    "li",
    {},
    make("span", { className: "page" }, entry.page === entry.title ? "" : entry.page),
    make("a", { href }, ...marked(entry.title, source)),
    make("p", { className: "context" }, ...marked(snippet(entry, source), source)),
  );
}

function showResults(query) {
  const patterns = queryWords(query).map(pattern);
  const found = SEARCH_INDEX.map((entry) => [entry, patterns.length && score(entry, patterns)])
    .filter(([, points]) => points)
    .sort((a, b) => b[1] - a[1])
    .map(([entry]) => result(entry, patterns.join("|")));
  const summary = found.length
    ? `Found in ${found.length} ${found.length > 1 ? "places" : "place"}.`
    : "Nothing was found. Try fewer words, or check their spelling.";
  document.querySelectorAll("input[name=q]").forEach((input) => (input.value = query));
  document
    .getElementById("search-results")
    .append(
      make("p", { className: "search-summary", role: "status" }, summary),
      make("ul", { className: "search" }, ...found),
    );
}

const query = new URLSearchParams(location.search).get("q");
if (query?.trim()) showResults(query);
