// The list of what is done and what went wrong, and the file that carries answers elsewhere.
(() => {
  const DONE = ["right", "compared"];

  function tick(item) {
    const { text, outcome, summary, edition } = answers.get(item.dataset.name);
    const holds = outcome && edition === item.dataset.edition;
    const unchecked = outcome ? "The question has changed. Check it again." : "Not checked yet.";
    item.dataset.outcome = holds ? outcome : "";
    item.lastElementChild.textContent = holds ? summary : text ? unchecked : "";
    return item.dataset.outcome;
  }

  function update() {
    for (const page of document.querySelectorAll(".practice-progress details")) {
      const outcomes = [...page.querySelectorAll("li")].map(tick);
      const done = outcomes.filter((outcome) => DONE.includes(outcome)).length;
      const amiss = outcomes.filter(Boolean).length - done;
      page.querySelector("summary span").textContent =
        `${done} of ${outcomes.length} done` + (amiss ? `, ${amiss} to go back to` : "");
      page.open ||= amiss > 0;
    }
  }

  for (const panel of document.querySelectorAll(".practice-transfer")) {
    const [file, status] = ["input", "[role=status]"].map((each) => panel.querySelector(each));
    panel.querySelector("[name=export]").onclick = () => {
      const href = URL.createObjectURL(new Blob([answers.exported()], { type: "application/json" }));
      const student = answers.get("student").text.trim();
      const download = `${student || "answers"}.json`;
      Object.assign(document.createElement("a"), { href, download }).click();
    };
    panel.querySelector("[name=import]").onclick = () => file.click();
    file.onchange = async () => {
      try {
        const [taken, newer] = answers.merge(await file.files[0].text());
        status.textContent = `Answers imported: ${taken}.` + (newer ? ` Newer here, and kept: ${newer}.` : "");
      } catch (error) {
        status.textContent = error.message;
      }
      file.value = "";
      Box.all.forEach((box) => box.restore());
      update();
    };
  }

  // A problem set's page asks whose answers these are.
  const student = document.getElementById("student");
  if (student) {
    student.value = answers.get("student").text;
    student.oninput = () => answers.update("student", { text: student.value });
  }

  // A link to a derivation's box opens the toggles that it is in.
  let toggle = document.querySelector("form.practice:target");
  while ((toggle = toggle?.parentElement.closest("details"))) toggle.open = true;

  for (const event of ["storage", "pageshow"]) addEventListener(event, update);
})();
