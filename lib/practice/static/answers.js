// The answers that this browser keeps: one item each, so that two tabs cannot undo each other.
// An answer is { text, time }, and once checked also { checked, outcome, summary, edition }.
const answers = (() => {
  const FORMAT = 1;
  const set = document.documentElement.dataset.problemSet ?? "book";
  const prefix = `ols-mle/${FORMAT}/${set}/`;
  const unkept = new Map(); // what storage refused, being full or switched off

  function stored(read) {
    try {
      return read(localStorage);
    } catch {}
  }

  function get(name) {
    return unkept.get(name) ?? stored((all) => JSON.parse(all.getItem(prefix + name))) ?? { text: "" };
  }

  // Says whether the answer could be kept.
  function update(name, fields) {
    const answer = { ...get(name), time: Date.now(), ...fields };
    unkept.set(name, answer);
    stored((all) => {
      all.setItem(prefix + name, JSON.stringify(answer));
      unkept.delete(name);
    });
    return !unkept.has(name);
  }

  function exported() {
    const keys = (stored(Object.keys) ?? []).filter((key) => key.startsWith(prefix));
    const names = [...keys.map((key) => key.slice(prefix.length)), ...unkept.keys()].sort();
    const all = Object.fromEntries(names.map((name) => [name, get(name)]));
    return JSON.stringify({ format: FORMAT, set, answers: all }, null, 1);
  }

  // Take in an exported file, and count the answers taken and those that are newer here.
  function merge(json) {
    let file;
    try {
      file = JSON.parse(json);
    } catch {}
    const entries = Object.entries(file?.answers ?? {});
    if (file?.format > FORMAT) throw new Error("This file is from a later edition of the book.");
    if (file?.format !== FORMAT || entries.some(([, each]) => typeof each?.text !== "string")) {
      throw new Error("This is not a file of exported answers.");
    }
    if (file.set !== set) throw new Error("These answers belong to another problem set.");
    const taken = entries.filter(([name, { time }]) => !(get(name).text && get(name).time > time));
    const unchecked = { checked: undefined, outcome: undefined, summary: undefined };
    if (!taken.every(([name, answer]) => update(name, { ...unchecked, ...answer }))) {
      throw new Error("This browser has no room to keep them all.");
    }
    return [taken.length, entries.length - taken.length];
  }

  return { get, update, exported, merge };
})();
