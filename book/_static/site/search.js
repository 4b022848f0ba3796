// Search the PLACES that tools/site/search.py writes. Stemmer and stopwords are Sphinx's.
"use strict";

(() => {
  const SHOWN = 40;
  const CITED = 1000; // the least score of a place that the query cites
  const SNIPPET = 220; // characters
  const FORMULA = "\uFFFC";
  const SHORT_FORMS = { thm: "theorem", eq: "equation", ex: "exercise", ch: "chapter" };
  const stemmer = new Stemmer();

  /** Drop case and accents, but keep each letter in its position. */
  const plain = (text) => text.replace(/[^\0-\x7f]/g, (c) => c.normalize("NFD")[0]).toLowerCase();

  /** Match a number only whole, so that 3.1 finds neither 3.10 nor 13.1, and a word by its stem. */
  function pattern(word) {
    const literal = (text) => text.replaceAll(".", "\\.");
    if (/\d/.test(word)) return new RegExp(`(?<![\\w.])${literal(word)}(?!\\.?\\d)`, "g");
    let stem = stemmer.stemWord(word);
    while (!word.startsWith(stem)) stem = stem.slice(0, -1);
    return new RegExp(`(?<![\\p{L}\\d])${literal(stem)}\\p{L}*`, "gu");
  }

  function readQuery(text) {
    const spaced = plain(text).replace(/['’]s\b/g, "").replace(/([a-z]{2})\.?(?=\d)/g, "$1 ");
    const words = (spaced.match(/[\p{L}\d_]+(?:\.[\p{L}\d_]+)*/gu) ?? [])
      .filter((word) => !stopwords.includes(word))
      .map((word) => (Object.hasOwn(SHORT_FORMS, word) ? SHORT_FORMS[word] : word));
    return { patterns: words.map(pattern), phrase: words.join(" "), cites: /[\d._]/.test(spaced) };
  }

  /** Give 0 unless the place holds every word. A citation of it ranks first, then its title. */
  function score(place, query) {
    const name = plain(place.name.replace(/\(\w+\.\d+\)/g, "equation $&"));
    const cited = place.name && `${name} ${plain(place.origin)}`;
    const [title, text] = [`${name} ${plain(place.title)}`, plain(place.text)];
    const count = (where, word) => where.match(word)?.length ?? 0;
    if (query.cites && query.patterns.every((word) => count(cited, word))) {
      return CITED + 1 / name.length + (name.includes(query.phrase) ? 1 : 0);
    }
    // A paper's item shows the text of a statement, which words find under its own name.
    if (place.origin !== "This book") return 0;
    let total = title.includes(query.phrase) ? 4 : text.includes(query.phrase) ? 2 : 0;
    for (const word of query.patterns) {
      const worth = (count(title, word) ? 4 : 0) + Math.log2(1 + count(text, word));
      if (!worth) return 0;
      total += worth;
    }
    return total;
  }

  function make(tag, className, ...children) {
    const node = Object.assign(document.createElement(tag), { className });
    node.append(...children);
    return node;
  }

  /** Cut the text round the first match, mark the words, and put the formulas back. */
  function snippet(place, query) {
    const text = plain(place.text);
    const matches = query.patterns.flatMap((word) => [...text.matchAll(word)]);
    matches.sort((a, b) => a.index - b.index);
    const first = [text.indexOf(query.phrase), matches[0]?.index, 0].find((index) => index >= 0);
    const start = first < SNIPPET / 2 ? 0 : text.lastIndexOf(" ", first - 60) + 1;
    const end = `${text} `.indexOf(" ", Math.min(start + SNIPPET, text.length));
    let formula = text.slice(0, start).split(FORMULA).length - 1;
    const cut = (from, to) =>
      place.text.slice(from, to).replaceAll(FORMULA, () => place.formulas[formula++]);
    const pieces = [start ? "… " : ""];
    let done = start;
    for (const { index, 0: word } of matches) {
      if (index < done || index >= end) continue;
      pieces.push(cut(done, index), make("mark", "", cut(index, index + word.length)));
      done = index + word.length;
    }
    return make("p", "found-text", ...pieces, cut(done, end), end < text.length ? " …" : "");
  }

  function result({ place, score }, query) {
    const title = `${place.name && place.title ? " · " : ""}${place.title}`;
    const link = make("a", "", make("strong", "", place.name), title);
    link.href = place.url;
    const cited = score >= CITED;
    const origin = cited && /\d/.test(place.name) ? make("span", "found-origin", place.origin) : "";
    const page = make("p", "found-page", place.page);
    const text = snippet(place, cited ? { patterns: [], phrase: "" } : query);
    const item = make("li", "", origin, link, page, text);
    item.dataset.origin = place.origin;
    return item;
  }

  const typed = new URLSearchParams(location.search).get("q") ?? "";
  const query = readQuery(typed);
  document.querySelector(".bd-search-container input").value = typed;
  if (!query.patterns.length) return;
  const found = PLACES.map((place) => ({ place, score: score(place, query) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  const shown = found.slice(0, SHOWN).map((hit) => result(hit, query));
  document.getElementById("found").append(...shown);
  document.getElementById("search-status").textContent = !found.length
    ? "Nothing holds all of these words."
    : `${found.length > SHOWN ? `The best ${SHOWN} of ` : ""}${found.length} found.`;
})();
