// This file takes the place of Sphinx's own, which finds pages and not the sections in them.
addEventListener("DOMContentLoaded", async () => {
  const results = document.querySelector(".bd-search-container #search-results");
  const query = new URLSearchParams(location.search).get("q")?.trim();
  if (!results || !query) return;
  for (const input of document.querySelectorAll("input[name=q]")) input.value = query;
  await Promise.all(["minisearch/minisearch.js", "passages.js"].map((f) => loadScript(`_static/${f}`)));

  const MOST = 30;
  const FORMULA = /(\$[^$]*\$)/;
  const words = (text) => text.match(/[\p{L}\p{N}]+(\.\d+)?/gu) ?? [];
  // One spelling for heteroscedastic and heteroskedasticity, centre and center, and the like.
  const stem = (word) =>
    word
      .toLowerCase()
      .normalize("NFD")
      .replace(/\p{M}/gu, "")
      .replace("sced", "sked")
      .replace(/iz(?=e|ation|ing)/, "is")
      .replace(/center/, "centre")
      .replace(/(?<=.{4})(ity|cy|ness|ing|ed|es|s|e)$/, "");
  const prose = (text) => text.split(FORMULA).filter((_, i) => i % 2 === 0).join(" ");
  // Frisch-Waugh-Lovell is also found as FWL.
  const initials = (text) =>
    (text.match(/\p{Lu}\p{Ll}+([-–]\p{Lu}\p{Ll}+)+/gu) ?? []).map((n) => n.replace(/\P{Lu}/gu, ""));

  const index = new MiniSearch({
    fields: ["title", "text"],
    idField: "url",
    tokenize: (text) => [...words(prose(text)), ...initials(text)],
    processTerm: stem,
  });
  index.addAll(passages);
  const byAddress = new Map(passages.map((passage) => [passage.url, passage]));
  // The lesson comes before its exercises and the appendices, unless a name in lib is asked for.
  const weight = (url) => {
    if (url.includes("#lib.")) {
      const isNamed = /[._]/.test(query) && url.replace("#", ".").endsWith(`.${query}`);
      return isNamed ? 100 : 0.1;
    }
    return /appendix\/|#exercise|#what-to-remember/.test(url) ? 0.25 : 1;
  };
  const options = { boost: { title: 4 }, boostDocument: weight, combineWith: "AND" };
  let found = index.search(query, { ...options, prefix: (term) => term.length > 3 });
  if (!found.length) found = index.search(query, { ...options, fuzzy: 0.25, combineWith: "OR" });

  const element = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };

  // About 40 words from just before the first match, with formulas whole and matches marked.
  function excerpt(text, terms) {
    const tokens = text.match(/\$[^$]*\$|[\p{L}\p{N}]+|[^]/gu) ?? [];
    const matches = (token) => terms.includes(stem(token));
    let start = Math.max(0, tokens.findIndex(matches) - 24);
    while (start > 0 && tokens[start - 1] !== " ") start--;
    const shown = tokens.slice(start, start + 90).map((token) => {
      if (FORMULA.test(token)) {
        const tex = token.slice(1, -1).replace("\\displaystyle", "");
        return tex.length > 90 ? "…" : element("span", { className: "math" }, tex);
      }
      return matches(token) ? element("mark", {}, token) : token;
    });
    return [start ? "… " : "", ...shown, start + 90 < tokens.length ? " …" : ""];
  }

  const items = found.slice(0, MOST).map(({ id, terms }) => {
    const { page, title, text } = byAddress.get(id);
    const link = element("a", { href: siteAddress(id) }, ...excerpt(title, []));
    const source = element("small", {}, page === title ? "" : ` ${page}`);
    const quoted = excerpt(text, id.includes("#lib.") ? [] : terms); // an entry opens with its gist
    return element("li", {}, link, source, element("p", {}, ...quoted));
  });
  const count = found.length > MOST ? `The best ${MOST} of ${found.length}` : found.length || "No";
  const summary = `${count} ${found.length === 1 ? "passage" : "passages"} for “${query}”.`;
  results.replaceChildren(element("p", { role: "status" }, summary), element("ol", {}, ...items));
  typeset(results);
});
