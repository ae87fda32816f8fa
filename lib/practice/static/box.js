// An answer box: it keeps its text, shows how that is read, and asks the checker for a verdict.
// Only the checker's replies are put in as HTML. What is typed, shared or imported is set as text.
class Box {
  static PAUSE = 250; // milliseconds without typing before the preview is redrawn
  static all = new Map();

  constructor(form) {
    const { name, edition, kind, problem } = form.dataset;
    Object.assign(this, { form, name, edition, kind, field: form.elements.text, pending: 0 });
    this.problem = problem && JSON.parse(problem);
    this.isMarked = Boolean(problem) || kind === "worksheet";
    this.isAlgebra = ["work out", "prove", "worksheet"].includes(kind);
    this.status = form.querySelector("[role=status]");
    this.working = form.querySelector(".practice-working");
    this.state = form.querySelector(".practice-state");
    Box.all.set(name, this);
    this.restore();

    this.field.addEventListener("focus", () => this.prepare());
    this.field.addEventListener("input", (event) => this.edited(event));
    this.field.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.check();
    });
    this.on("stop", () => {
      checker.stop();
      form.querySelector("button:not([type])").focus();
    });
    this.on("hint", async () => this.show(await this.ask("hint")));
    this.on("choice", (choice) => this.fill(choice));
  }

  on(name, action) {
    for (const button of this.form.querySelectorAll(`button[name=${name}]`)) {
      button.addEventListener("click", () => action(button.value));
    }
  }

  restore() {
    const { text, checked, outcome, summary, edition } = answers.get(this.name);
    const holds = text === checked && edition === this.edition;
    this.field.value = text;
    this.working.replaceChildren();
    this.say(holds ? summary : "", holds ? outcome : "");
  }

  fill(text) {
    this.field.value = text;
    this.save({});
    this.check();
  }

  save(fields) {
    this.isKept = answers.update(this.name, { text: this.field.value, ...fields });
    this.showState();
  }

  say(text, outcome = "") {
    this.status.textContent = text;
    this.form.dataset.outcome = outcome;
  }

  prepare() {
    if (this.isMarked && !this.prepared) this.prepared = this.ask("prepare");
  }

  edited({ inputType }) {
    this.save({});
    this.form.dataset.outcome = "";
    if (!this.status.querySelector("pre")) this.say(""); // a hint stays while it is copied
    clearTimeout(this.timer);
    if (!this.isAlgebra) return;
    // A finished line is marked at once. One that is still being typed is only read.
    if (inputType === "insertLineBreak" && this.field.value.trim()) return this.check();
    this.timer = setTimeout(() => this.preview(), Box.PAUSE);
  }

  async preview() {
    if (this.pending) this.timer = setTimeout(() => this.preview(), Box.PAUSE);
    else this.show(await this.ask("read"));
  }

  async check() {
    clearTimeout(this.timer);
    if (!this.isMarked) return this.say("Kept. This one is marked when you hand it in.");
    this.say("");
    const reply = await this.ask("check");
    if (reply && reply.outcome !== "unanswered") {
      const { outcome, summary } = reply;
      this.save({ checked: this.field.value, outcome, summary, edition: this.edition });
    }
    this.show(reply);
  }

  // The reply, or nothing if there is none or the text has changed since.
  async ask(action) {
    const text = this.field.value;
    this.pending++;
    this.showState();
    try {
      const reply = await checker.ask({ action, text, problem: this.problem });
      return text.trimEnd() === this.field.value.trimEnd() ? reply : undefined;
    } catch (error) {
      this.say(error.message);
    } finally {
      this.pending--;
      this.showState();
    }
  }

  showState() {
    const idle = this.isKept === false ? "This browser is not keeping your answers." : "";
    const busy = checker.isReady() ? "Working…" : "Starting the checker…";
    this.state.textContent = this.pending ? busy : idle;
    // Most replies come at once, and a button that flickered would be a nuisance.
    clearTimeout(this.slow);
    const offerStop = () => (this.form.elements.stop.hidden = !this.pending);
    if (this.pending) this.slow = setTimeout(offerStop, 2 * Box.PAUSE);
    else offerStop();
  }

  show(reply) {
    if (!reply) return;
    if ("status" in reply) this.status.innerHTML = reply.status;
    if ("working" in reply) this.working.innerHTML = reply.working;
    if ("status" in reply) this.form.dataset.outcome = reply.outcome ?? "";
    typeset(this.form);
  }
}

document.querySelectorAll("form.practice").forEach((form) => new Box(form));
addEventListener("storage", ({ key }) => Box.all.get(key?.split("/").pop())?.restore());
