// A box that scrolls must be reachable from the keyboard. Which ones scroll depends on the width
// of the window, on MathJax having run, and on the toggles that are open.
addEventListener("load", () => {
  const kinds = "div.math, pre, .text_html, .pst-scrollable-table-container";
  const boxes = document.querySelectorAll(`article :is(${kinds})`);
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    }
  });
  boxes.forEach((box) => observer.observe(box));
});

// Browsers may break a line between a formula and the comma after it, so bind the two together.
addEventListener("DOMContentLoaded", () => {
  for (const formula of document.querySelectorAll("article span.math")) {
    const after = formula.nextSibling;
    const mark = after?.nodeType === Node.TEXT_NODE && after.data.match(/^[.,;:?)]+/)?.[0];
    if (mark) {
      formula.append(mark);
      after.deleteData(0, mark.length);
    }
  }
});
