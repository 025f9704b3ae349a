// The user's decisions: what holds for each image and pair, and how it is stored and saved.
//
// The page comes with the decisions that are in the record. Newer ones are "pending": the browser
// keeps them as the rows of decisions.csv, until a later page shows that the record has them.
//
// The "record" is the table of all decisions that `curate` has applied. A "row" here is a line of
// decisions.csv, with the fields in COLUMNS. Its action is keep, relabel or drop for an image, same
// or different for a pair, or undo. The browser adds `pair`, the key of a pair, and `saved`, which
// says that a decision on this subject has been downloaded.
//
// `data` holds the lists and images of contents.py, and the ScriptData of page.py. An image is a
// Facts of cards.py. Its `digest` is the hash of its bytes, then a code for its split and class,
// and then "-dup" if another file has the same bytes. Its `first` is the number of its label in the
// first input, before any decision. Its `label` is the one with which it was scored, if it was.
//
// `data.taken` has the times of the record's rows, and `data.classes` identifies the class names
// that this page shows. `data.trusts` says whether a copy counts before the user has confirmed it.
//
// The files page.*.js and page.js are joined into one script, and share their names.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const STORE = `learnorder-pending-${data.key}`;
const COLUMNS = ["path", "action", "label", "other", "digest", "time", "classes"];
// This many digits at the start of a digest are the hash of the image's bytes.
const CONTENT_DIGITS = 32;

const allImages = Object.values(data.images);
const imageByDigest = new Map(allImages.map((image) => [image.digest, image]));
const imageByPath = new Map(allImages.map((image) => [image.path, image]));
const imageByContent = new Map(allImages.map((image) => [contentOf(image.digest), image]));
const recordedTimes = new Set(data.taken);

let pending = new Map(); // From an image's digest, or a pair's key, to its row.
let isRemembered = true; // False once the browser has refused to store them.
let latestTime = data.taken.reduce((most, time) => Math.max(most, Date.parse(time)), 0);

// ---- Names. Paths and labels are spelt as in the CSV files, where a leading apostrophe keeps a
// spreadsheet from running a cell as a formula.

const labelNumbers = new Map(data.labels.map((label, number) => [label, number]));

function plain(cell) {
  return cell.replace(/^'/, "");
}

function className(number) {
  return data.names[number] ?? plain(data.labels[number]);
}

function labelName(label) {
  return data.names[labelNumbers.get(label)] ?? plain(label);
}

// The label with which the image was scored.
function shownLabel(image) {
  return data.labels[image.label ?? image.first];
}

// The user may have renamed classes since a row was made, so each row holds the `data.classes`
// of the page that made it. Return its label under this page's names, or null if that is
// unknown: the class was split up, or the row comes from a later page in another tab.
function labelToday(row) {
  if (!row.classes || row.classes === data.classes) return row.label;
  if (!data.renamings[row.classes]) return null;
  const newNames = new Map(data.renamings[row.classes]);
  return newNames.has(row.label) ? newNames.get(row.label) : row.label;
}

// ---- Storing

function contentOf(digest) {
  return digest.slice(0, CONTENT_DIGITS);
}

function isDuplicate(digest) {
  return digest.endsWith("-dup");
}

// A pair's key is made from its images' pixels, so a verdict holds for all files with those pixels.
function pairKey(one, other) {
  return [one.pixels, other.pixels].sort().join(" ");
}

// What a row is about: a pair's key, or the digest that its image has on this page.
function subjectOf({ path, digest, pair }) {
  if (pair) return pair;
  if (!digest) return path;
  if (imageByDigest.has(digest)) return digest;
  return movedImage(path, digest)?.digest ?? digest;
}

// Find an image whose digest has changed, or return null. A digest ends in a code that changes if
// the image moves to another class or gains a duplicate. Among duplicates the code must still
// match, or the decision could pass to the wrong one.
function movedImage(path, digest) {
  const atPath = imageByPath.get(path);
  if (isDuplicate(digest)) {
    return atPath?.digest.startsWith(digest.replace("-dup", "")) ? atPath : null;
  }
  if (atPath?.digest.startsWith(contentOf(digest))) return atPath;
  const elsewhere = imageByContent.get(contentOf(digest));
  return elsewhere && !isDuplicate(elsewhere.digest) ? elsewhere : null;
}

function loadPending() {
  if (!isRemembered) return;
  try {
    const rows = JSON.parse(localStorage.getItem(STORE)) ?? [];
    const unrecorded = rows.filter((row) => !recordedTimes.has(row.time));
    // The rows that release 0.2.0 stored name no state of the classes.
    pending = new Map(unrecorded.map((row) => [subjectOf(row), { classes: "", ...row }]));
    // Another tab's times may lie ahead of the clock, after it has decided many images at once.
    latestTime = rows.reduce((most, row) => Math.max(most, Date.parse(row.time) || 0), latestTime);
  } catch {
    isRemembered = false;
  }
}

// Run `edit`, which changes `pending`. Then store the result, and show it.
function change(edit) {
  loadPending(); // Another tab may have added some.
  edit();
  try {
    localStorage.setItem(STORE, JSON.stringify([...pending.values()]));
  } catch {
    isRemembered = false;
  }
  refresh();
}

// Return a time later than any given before. The record recognises each row by its unique time.
function nextTime() {
  latestTime = Math.max(Date.now(), latestTime + 1);
  return new Date(latestTime).toISOString();
}

// Make `row` the pending decision about its subject.
function put(row) {
  const subject = subjectOf(row);
  const saved = pending.get(subject)?.saved;
  const isRecorded = data.verdicts[subject] || imageByDigest.get(subject)?.recorded;
  // An undo needs a row only if the record or a saved file has what it takes back.
  if (row.action === "undo" && !saved && !isRecorded) {
    pending.delete(subject);
  } else {
    const defaults = { label: "", other: "", digest: "", classes: data.classes };
    pending.set(subject, { ...defaults, ...row, saved, time: nextTime() });
  }
}

// Take over the decisions that releases before 0.2.0 stored, as a map from path to [action, label].
function adoptOlderDecisions() {
  function adopt([path, [action, label]]) {
    const image = imageByPath.get(path);
    if (!image) {
      put({ path, action, label });
      return;
    }
    const [recordedAction, recordedLabel] = image.recorded ?? [];
    const isRecorded = action === recordedAction && (!label || label === recordedLabel);
    if (!isRecorded) put(imageRow(image, action, label || shownLabel(image)));
  }

  try {
    const key = `learnorder-decisions-${data.older}`;
    const older = JSON.parse(localStorage.getItem(key));
    if (!older) return;
    change(() => older.forEach(adopt));
    if (isRemembered) localStorage.removeItem(key);
  } catch {
    isRemembered = false;
  }
}

// ---- Rows

// Make the row for a decision on an image. It is a keep if `label` is the image's label in the
// first input, and otherwise a relabel.
function imageRow(image, action, label = "") {
  const row = { path: image.path, action, label: "", digest: image.digest };
  if (action !== "keep" && action !== "relabel") return row;
  if (label === data.labels[image.first]) return { ...row, action: "keep" };
  return { ...row, action: "relabel", label };
}

function pairRow(one, other, action) {
  const digest = `${one.digest} ${other.digest}`;
  return { path: one.path, action, other: other.path, digest, pair: pairKey(one, other) };
}

// Return a row that resets the subject of `row` to what the record says.
function rowAsRecorded(row) {
  if (row.pair) return { ...row, action: data.verdicts[row.pair] ?? "undo" };
  const image = imageByDigest.get(subjectOf(row));
  const [action, label] = image.recorded ?? ["undo"];
  return imageRow(image, action, label);
}

// ---- What holds now

// The action, which is empty while undecided, and the label that the image will have.
// The label is null where `labelToday` does not know it.
function decisionOn(image) {
  const row = pending.get(image.digest);
  const [recordedAction, recordedLabel] = image.recorded ?? ["", ""];
  const action = row ? row.action : recordedAction;
  if (action === "relabel") return { action, label: row ? labelToday(row) : recordedLabel };
  return { action: action === "undo" ? "" : action, label: data.labels[image.first] };
}

// "same", "different", or empty while undecided.
function verdictOn(one, other) {
  const key = pairKey(one, other);
  const action = pending.get(key)?.action ?? data.verdicts[key] ?? "";
  return action === "undo" ? "" : action;
}

// Whether no verdict can separate the pair: its images have the same pixels, or share a group.
function isFixedTie(kind) {
  return kind === "exact" || kind === "group";
}

// Why `curate` would remove this image as a leak, if it would. leaks.py has the same rule.
// `image.ties` lists its matches in later splits, each by its number in `data.images`. `bound` says
// that it also leaks into an image that is not listed.
function leakOf(image) {
  for (const [number, kind] of image.ties ?? []) {
    const other = data.images[number];
    if (decisionOn(other).action === "drop") continue;
    const reason = `Will be removed: it leaks into ${plain(other.path)}. To save it, drop that image`;
    if (isFixedTie(kind)) return `${reason}.`;
    const verdict = verdictOn(image, other);
    const isTrustedCopy = kind === "copy" && data.trusts && !verdict;
    if (verdict === "same" || isTrustedCopy) return `${reason}, or call the pair different.`;
  }
  return image.bound ? "Will be removed: it leaks into a held-out image." : "";
}

// What the card says about a leak. An image that the user has dropped needs no such warning.
function fateOf(image) {
  return decisionOn(image).action === "drop" ? "" : leakOf(image);
}

// Whether the image still awaits a decision.
function isOpen(image) {
  return !decisionOn(image).action && !fateOf(image);
}

// ---- Saving

function csvCell(text) {
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function save() {
  change(() => {
    for (const row of pending.values()) row.saved = true;
  });
  const rows = [...pending.values()].map((row) => COLUMNS.map((name) => row[name]));
  const lines = [COLUMNS, ...rows].map((cells) => `${cells.map(csvCell).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  make("a", { href, download: "decisions.csv" }).click();
}
