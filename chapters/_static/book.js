// A box that scrolls must be reachable from the keyboard. Which ones scroll depends on the width
// of the window, on MathJax having run, and on the toggles that are open.
addEventListener("load", () => {
  const boxes = document.querySelectorAll("article div.math, article pre, article .text_html");
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    }
  });
  boxes.forEach((box) => observer.observe(box));
});
