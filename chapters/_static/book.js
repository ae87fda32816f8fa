const siteAddress = (path) => new URL(document.documentElement.dataset.content_root + path, location);

// Data come as scripts, because a page that was opened from disk may not fetch.
function loadScript(path) {
  return new Promise((onload, onerror) => {
    const script = document.createElement("script");
    document.head.append(Object.assign(script, { src: siteAddress(path), onload, onerror }));
  });
}

// A box that scrolls must be reachable from the keyboard. Which ones scroll depends on the width
// of the window and on the toggles that are open.
addEventListener("load", () => {
  const kinds = "pre, .text_html, .pst-scrollable-table-container";
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    }
  });
  document.querySelectorAll(`article :is(${kinds})`).forEach((box) => observer.observe(box));
});

// A wrapped line of Python must continue to the right of where it starts.
addEventListener("DOMContentLoaded", () => {
  for (const code of document.querySelectorAll("article pre")) {
    code.classList.toggle("nested", /^ {8}/m.test(code.textContent));
  }
});

// Show the box that a link leads to, while the pointer or the keyboard is on the link.
addEventListener("DOMContentLoaded", () => {
  const card = Object.assign(document.createElement("div"), { id: "preview", role: "tooltip" });
  let loaded, current;

  async function open(link) {
    current = link;
    await (loaded ??= loadScript("_static/previews.js"));
    const box = previews[link.hash.slice(1)];
    if (!box || current !== link) return;
    card.innerHTML = box;
    document.querySelector("article.bd-article").append(card);
    typeset(card);
    link.setAttribute("aria-describedby", card.id);
    const { left, top, bottom } = link.getBoundingClientRect();
    const below = bottom + card.offsetHeight < innerHeight || top < innerHeight / 2;
    card.style.left = `${Math.max(8, Math.min(left, innerWidth - card.offsetWidth - 24))}px`;
    card.style.top = `${below ? bottom : top - card.offsetHeight}px`;
  }

  function close() {
    current?.removeAttribute("aria-describedby");
    current = undefined;
    card.remove();
  }

  function follow({ target, pointerType }) {
    const link = target.closest?.("article a.reference.internal[href*='#']");
    if (pointerType === "touch" || card.contains(target) || link === current) return;
    close();
    if (link) open(link);
  }

  addEventListener("pointerover", follow);
  addEventListener("focusin", (event) => event.target.matches(":focus-visible") && follow(event));
  addEventListener("keydown", ({ key }) => key === "Escape" && close());
  addEventListener("wheel", ({ target }) => card.contains(target) || close(), { passive: true });
  addEventListener("hashchange", close);
});

// A notebook links to its neighbours. Downloaded alone it has none, so its links lead back to the
// site. A notebook may not link to a file on disk, so a site on disk hands over all of them.
addEventListener("DOMContentLoaded", () => {
  const button = document.querySelector("a.btn-download-source-button[href$='.ipynb']");
  if (!button) return;
  if (location.protocol === "file:") {
    button.href = siteAddress("notebooks.zip");
    button.querySelector(".btn__text-container").textContent = "Notebooks (.zip)";
    return;
  }
  button.addEventListener("click", async (event) => {
    event.preventDefault();
    const notebook = (await (await fetch(button.href)).text()).replace(
      /(?:\[(\w+ \d+\.\d+))?\]\(([\w./-]+)\.(?:ipynb|md)(?:#[^)\s]*)?\)/g,
      (_, box, page) => {
        const address = new URL(`${page}.html`, location);
        if (!box) return `](${address})`;
        return `[${box}](${address}#${box.toLowerCase().replace(/\W/g, "-")})`;
      },
    );
    const href = URL.createObjectURL(new Blob([notebook], { type: "application/x-ipynb+json" }));
    const download = button.pathname.split("/").pop();
    Object.assign(document.createElement("a"), { href, download }).click();
  });
});
