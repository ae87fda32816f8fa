// The box that takes any worksheet: its examples, and the link that shares its text.
(() => {
  const box = Box.all.get("worksheet");
  if (!box) return;
  const restore = box.form.elements.restore;
  const SPARE = "worksheet-replaced";
  const MARKER = "#text=";
  const examples = [...box.form.querySelectorAll("[name=example]")].map((button) => button.value);

  // Her own text is put aside, and is not pushed out by one example after another.
  function replace(text) {
    const own = box.field.value;
    if (own.trim() && own !== text && !examples.includes(own)) answers.update(SPARE, { text: own });
    restore.hidden = !answers.get(SPARE).text;
    box.fill(text);
  }

  function openLink() {
    if (!location.hash.startsWith(MARKER)) return;
    const text = new URLSearchParams(location.hash.slice(1)).get("text");
    history.replaceState(null, "", location.pathname); // or a reload would undo her edits
    replace(text);
  }

  box.on("example", replace);
  box.on("restore", () => replace(answers.get(SPARE).text));
  box.on("share", async () => {
    const link = new URL(`#${new URLSearchParams({ text: box.field.value })}`, location).href;
    const copied = await navigator.clipboard?.writeText(link).then(() => true, () => false);
    const field = Object.assign(document.createElement("input"), { value: link, readOnly: true });
    field.ariaLabel = "The link";
    box.say(copied ? "The link is copied." : "Copy this link.");
    box.status.append(field);
    field.select();
  });
  restore.hidden = !answers.get(SPARE).text;
  addEventListener("hashchange", openLink);
  openLink();
})();
