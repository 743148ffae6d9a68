// A listener's marks: in the browser's storage while they work, and in the file that the command reads.

const MARK_WORDS = ["caller", "not the caller", "cannot tell"];
const MOST_FILE_BYTES = 16 << 20;

class Marks {
  #blank;
  #key;
  #marks;
  isKept = true; // False once the browser has refused its storage.

  // `blank` is the file, with the marks that the run was given.
  constructor(blank) {
    this.#blank = blank;
    this.#key = `nulltest-marks-${blank.calls}-${blank.sample}`;
    this.#marks = new Map(Object.entries(blank.marks));
    this.add([]);
  }

  get(id) {
    return this.#marks.get(id);
  }

  get size() {
    return this.#marks.size;
  }

  count(word) {
    return [...this.#marks.values()].filter((mark) => mark === word).length;
  }

  // The storage is read again first, as another tab may have added to it.
  add(entries) {
    this.#marks = new Map([...this.#marks, ...(this.isKept ? this.#stored() : []), ...entries]);
    try {
      if (this.size) localStorage.setItem(this.#key, JSON.stringify(Object.fromEntries(this.#marks)));
    } catch {
      this.isKept = false;
    }
  }

  // On many lines, as the command would take one line of JSON in the calls' folder for a table of calls.
  toFile() {
    return `${JSON.stringify({ ...this.#blank, marks: Object.fromEntries(this.#marks) }, null, 1)}\n`;
  }

  // Returns how many marks it had. Throws a sentence that goes on from the file's name, and then changes nothing.
  async load(file) {
    const saved = file.size > MOST_FILE_BYTES ? null : await file.text().then(JSON.parse).catch(() => null);
    if (saved?.nulltest !== "marks" || !(saved.marks instanceof Object) || Array.isArray(saved.marks)) {
      throw new Error("is not a file of marks. Choose the file that this page saved.");
    }
    if (saved.formatVersion > this.#blank.formatVersion) throw new Error("was saved by a later version of nulltest.");
    if (saved.calls !== this.#blank.calls) throw new Error("was marked on other calls, so it was not loaded.");
    if (saved.sample !== this.#blank.sample) {
      throw new Error("is of these calls, but of other moments: the set-ups or the seed differed. It was not loaded.");
    }
    const entries = Object.entries(saved.marks);
    if (!entries.every(([, mark]) => MARK_WORDS.includes(mark))) {
      throw new Error('was changed, and was not loaded. A mark is "caller", "not the caller" or "cannot tell".');
    }
    this.add(entries);
    return entries.length;
  }

  #stored() {
    let text = null;
    try {
      text = localStorage.getItem(this.#key);
      return Object.entries(JSON.parse(text) ?? {}).filter(([, mark]) => MARK_WORDS.includes(mark));
    } catch {
      this.isKept = text !== null; // Else it was only damaged, and the next mark replaces it.
      return [];
    }
  }
}
