// Typeset the page with KaTeX before it is first painted, and fit each display to its column.
(() => {
  const SMALLEST = 0.75; // a display that is still too wide at this scale scrolls instead
  const SCREENFUL = 60; // formulas
  const sources = new WeakMap();

  // Split TeX at these tokens, but not inside braces, an environment or \left ... \right.
  function split(tex, separators) {
    const parts = [""];
    let depth = 0;
    for (const token of tex.match(/\\\\(\[\w+\])?|&&|\\[a-zA-Z]+|\\?[^]/g) ?? []) {
      if (/^(\{|\\begin|\\left)$/.test(token)) depth++;
      if (/^(\}|\\end|\\right)$/.test(token)) depth--;
      if (depth === 0 && separators.test(token)) parts.push("");
      else parts[parts.length - 1] += token;
    }
    return parts;
  }

  // KaTeX wraps a formula after a sign. Formulas that stand side by side should part first.
  function line(tex) {
    const row = document.createElement("span");
    row.className = "math-line";
    for (const part of split(tex, /^(\\q?quad|&&)$/).filter((part) => part.trim())) {
      const piece = row.appendChild(document.createElement("span"));
      render(`\\displaystyle ${split(part, /^&$/).join(" ")}`, piece);
    }
    return row;
  }

  function render(tex, element) {
    const macros = {
      "\\arraystretch": "1.25", // or the fractions in a matrix touch
      "\\mid": "∣\\nobreak", // or a line may end inside E[y | x]
    };
    tex = tex.replace("{}=", "{}=\\nobreak "); // or a long step leaves its sign alone on a line
    katex.render(tex, element, { throwOnError: false, strict: false, macros });
  }

  const excess = (display) => display.scrollWidth / (display.clientWidth + 2);

  function fit(displays) {
    // Reading every width before changing any keeps this to a few layouts of the page.
    for (const display of displays) {
      display.style.fontSize = "";
      if (display.classList.contains("unaligned")) {
        display.classList.remove("unaligned");
        display.replaceChildren(line(sources.get(display)));
      }
    }
    for (const display of displays.filter((display) => excess(display) > 1.1)) {
      const rows = sources.get(display).match(/^\\begin\{aligned\}([^]*)\\end\{aligned\}$/);
      if (rows) {
        display.classList.add("unaligned");
        display.replaceChildren(...split(rows[1], /^\\\\/).map(line));
      }
    }
    for (const [display, ratio] of displays.map((display) => [display, excess(display)])) {
      if (ratio > 1) display.style.fontSize = `${Math.max(SMALLEST, 0.98 / ratio)}em`;
    }
    for (const [display, ratio] of displays.map((display) => [display, excess(display)])) {
      display.classList.toggle("scrolls", ratio > 1);
      if (ratio > 1) display.tabIndex = 0;
    }
  }

  // A browser may break a line between a formula and the comma after it, so bind the two.
  function bindPunctuation(formula) {
    const after = formula.nextSibling;
    const mark = after?.nodeType === Node.TEXT_NODE && after.data.match(/^[.,;:?)]+/)?.[0];
    const last = formula.querySelector(".katex-html > :last-child");
    if (mark && last) {
      last.append(mark);
      after.deleteData(0, mark.length);
    }
  }

  // A line that broke inside its right side would read as another equation, so keep that together.
  function groupRightSide(term, tex) {
    const opens = /^\\displaystyle \{\}[^+-]/.test(tex);
    if (!opens || !term.matches(".chain-math > .math ~ .math")) return;
    const side = Object.assign(document.createElement("span"), { className: "chain-side" });
    term.before(side);
    while (side.nextSibling) side.append(side.nextSibling);
  }

  const formulasIn = (root) => [...root.querySelectorAll(".math")];
  const inView = (formula) => !formula.closest("details:not([open]) > :not(summary)");

  function renderAll(formulas) {
    for (const formula of formulas.filter((formula) => !sources.has(formula))) {
      const tex = formula.textContent.trim().replace(/^\\\((.*)\\\)$/s, "$1");
      sources.set(formula, tex);
      if (formula.tagName === "DIV" || tex.startsWith("\\displaystyle")) {
        formula.classList.add("display");
        formula.replaceChildren(line(tex));
        groupRightSide(formula, tex);
      } else {
        render(tex, formula);
        formula.classList.toggle("short", tex.length < 30);
        bindPunctuation(formula);
      }
    }
  }

  function show(formulas) {
    renderAll(formulas);
    fit(formulas.filter((formula) => formula.classList.contains("display")));
  }

  // Typeset each element of class "math" that is in view inside root. Its text is TeX.
  window.typeset = (root) => show(formulasIn(root).filter(inView));

  // The first paint waits only for what lies above the anchor and on the screen below it.
  const anchor = document.getElementById(location.hash.slice(1));
  const open = formulasIn(document).filter(inView);
  const above = open.filter((f) => anchor?.compareDocumentPosition(f) & Node.DOCUMENT_POSITION_PRECEDING);
  const first = open.slice(0, above.length + SCREENFUL);
  renderAll(first);
  requestAnimationFrame(() => {
    show(first);
    document.fonts.ready.then(() => setTimeout(finish));
  });

  function finish() {
    typeset(document);
    document.fonts.addEventListener("loadingdone", () => typeset(document));
    setTimeout(() => renderAll(formulasIn(document)), 300);
  }

  addEventListener("toggle", ({ target }) => typeset(target), true);
  let width = innerWidth;
  addEventListener("resize", () => {
    if (width !== innerWidth) typeset(document);
    width = innerWidth;
  });
})();
