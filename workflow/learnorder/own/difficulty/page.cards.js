// The cards of images and of pairs. Users' text enters the page as text nodes only.
//
// A decision must not shift any button, or the user's next click would hit another one. So Undo is
// always shown, and the text about a decision goes below the buttons.
//
// A "row" is an image's number in `data.images`, which has the Facts of cards.py. Labels are given
// there as numbers in `data.labels`: `first` is the one that the image came with, `label` the one
// that it was scored with, and `rival` its best other class, or -1. Below a `support` of 0.5, the
// rival fits better.
//
// From page.decisions.js come `decisionOn` and `verdictOn`, which say what the user has decided on
// an image and on a pair, and `fateOf`, which is a warning if the image will be removed as a leak.

const flaggedRows = new Set(data.flagged);
const PAIR_TITLES = {
  exact: "The same pixels",
  copy: "A copy",
  similar: "Similar",
  group: "Of one group",
  past: "Past the cut-off",
};

// Create an element. Children may be nested in arrays, and false or empty ones are left out.
function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

// `action` names one of ACTIONS, in page.js.
function button(action, text) {
  return make("button", { "data-do": action }, text);
}

function buttonOf(element, action) {
  return element.querySelector(`[data-do=${action}]`);
}

function imageOf(card) {
  return data.images[card.dataset.row];
}

function imagesOf(pair) {
  return [...pair.querySelectorAll(".card")].map(imageOf);
}

// ---- Pictures

function picture(row) {
  const image = data.images[row];
  if (!image.url) {
    // Make one short object URL, which every appearance of the picture shares.
    const [, base64] = image.picture.split(",");
    const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
    image.url = URL.createObjectURL(new Blob([bytes], { type: "image/webp" }));
  }
  return make("img", { loading: "lazy", alt: plain(image.path), src: image.url });
}

// A row of small pictures, each of which opens enlarged.
function strip(title, rows, captionOf = (image) => image.score.toFixed(2)) {
  if (!rows.length) return null;
  const tiles = rows.map((row) => {
    const attributes = { class: "shot", "data-do": "open", "data-row": row };
    return make("button", attributes, picture(row), captionOf(data.images[row]));
  });
  const heading = make("span", { class: "small" }, title);
  return make("div", {}, heading, make("div", { class: "tiles" }, tiles));
}

// Strips of typical images of the label and of its rival class. An enlarged card also gets the most
// similar images.
function comparisons(row, rival, isEnlarged) {
  function typical(number) {
    const [easiest] = data.ends[number] ?? [[], []]; // A class's easiest and hardest rows.
    const rows = easiest.filter((other) => other !== row && !flaggedRows.has(other));
    return strip(`Typical of ${className(number)}`, rows.slice(0, isEnlarged ? 4 : 3));
  }

  const image = data.images[row];
  const strips = [typical(image.label ?? image.first)];
  if (rival >= 0) strips.push(typical(rival));
  if (isEnlarged) {
    strips.push(strip("Most similar", data.nearest[row] ?? [], (other) => className(other.label)));
  }
  return make("div", { class: "strips" }, strips);
}

// ---- An image's card

// The line below a card's heading.
function factsOf(image) {
  const facts = [];
  if (image.score !== undefined) facts.push(`Score ${image.score.toFixed(3)}`);
  // At effort quick the score is the support, and an image that was not scored has neither.
  if (image.support !== image.score) facts.push(`support ${image.support.toFixed(3)}`);
  if (image.split) facts.push(`in ${image.split}`);
  const wasRelabelled = shownLabel(image) !== data.labels[image.first];
  if (wasRelabelled) facts.push(`at first ${className(image.first)}`);
  return facts.join(" · ");
}

function labelMenu() {
  const numbers = [...data.labels.keys()];
  numbers.sort((one, other) => className(one).localeCompare(className(other)));
  const options = numbers.map((number) => make("option", { value: number }, className(number)));
  const none = make("option", { value: "" }, "Choose a label");
  const menu = make("select", { "aria-label": "Another label" }, none, options);
  return [menu, button("assign", "Set label")];
}

// `kind` is "ranked" in the list of doubted labels, "brief" in any other list, or "enlarged" in the
// viewer. `partner` is the other row of a pair, if any.
function makeCard(row, kind, partner = "") {
  const image = data.images[row];
  const isEnlarged = kind === "enlarged";
  const isAlone = partner === "";
  const fitsAnotherClass = image.support < 0.5 && image.flaw !== "blank";
  const isDoubted = isAlone && fitsAnotherClass && !image.recorded;
  const rival = isDoubted || kind === "ranked" ? image.rival : -1;

  const heading = make("h3", {}, `Labelled ${labelName(shownLabel(image))}`);
  if (isDoubted && rival >= 0) heading.append(`, perhaps ${className(rival)}`);
  if (image.flaw) heading.append(" ", make("span", { class: "flag" }, image.flaw));
  const path = make("code", {}, plain(image.path));
  const buttons = [
    button("keep", "Keep"),
    button("relabel"),
    button("drop", "Drop"),
    isEnlarged ? labelMenu() : button("choose", "Label…"),
    button("undo", "Undo"),
  ];
  const details = [
    heading,
    make("p", {}, factsOf(image)),
    make("p", { class: "path" }, path, " ", button("copy", "Copy")),
    make("div", { class: "actions" }, buttons),
    make("p", { class: "decision" }),
    make("p", { class: "fate" }),
  ];
  if (isAlone && kind !== "brief") details.push(comparisons(row, rival, isEnlarged));

  let shot = picture(row);
  if (!isEnlarged) shot = make("button", { class: "shot", "data-do": "enlarge" }, shot);
  const card = make("article", { class: "card", tabindex: 0 }, shot, make("div", {}, details));
  Object.assign(card.dataset, { row, rival, partner });
  updateCard(card);
  return card;
}

// The label that the key R would set: the rival class or, in a pair, the other image's label. It is
// undefined if there is nothing to offer.
function offeredLabel(card) {
  const partner = data.images[card.dataset.partner];
  if (!partner) return data.labels[card.dataset.rival];
  const image = imageOf(card);
  const offer = decisionOn(partner).label;
  const hasItAlready = offer === decisionOn(image).label && offer === shownLabel(image);
  return hasItAlready ? undefined : offer;
}

function decisionText(action, label) {
  if (action === "keep") return "Kept";
  if (action === "drop") return "Dropped";
  if (action !== "relabel") return "";
  return label === null ? "Relabelled on a page with other classes" : `Now ${labelName(label)}`;
}

function updateCard(card) {
  const image = imageOf(card);
  const { action, label } = decisionOn(image);
  const offer = offeredLabel(card);
  const fate = fateOf(image);
  // There can be thousands of cards, and a decision changes few of them.
  const state = JSON.stringify([action, label, offer, fate]);
  if (card.state === state) return;
  card.state = state;

  card.dataset.action = action;
  card.classList.remove("refused");
  card.querySelector(".decision").textContent = decisionText(action, label);
  card.querySelector(".fate").textContent = fate;

  const relabel = buttonOf(card, "relabel");
  relabel.hidden = !offer;
  relabel.textContent = `Relabel as ${labelName(offer ?? "")}`;
  const hasTakenOffer = action === "relabel" && Boolean(offer) && label === offer;
  relabel.setAttribute("aria-pressed", hasTakenOffer);
  buttonOf(card, "keep").setAttribute("aria-pressed", action === "keep");
  buttonOf(card, "drop").setAttribute("aria-pressed", action === "drop");
  buttonOf(card, "undo").disabled = !action;
  for (const name of ["keep", "relabel", "choose", "assign"]) {
    const labelling = buttonOf(card, name);
    if (labelling) labelling.disabled = Boolean(fate);
  }
}

// ---- A pair of cards

// A note for a pair within one split, of which `curate` removes neither image. Otherwise null.
function oneSplitNote(one, other, kind) {
  const split = one.split || "train";
  if (split !== (other.split || "train")) return null;
  const where = one.split || other.split ? `Both are in ${split}` : "Neither is held out";
  const actor = isFixedTie(kind) ? "curate" : "Same";
  const text = `${where}, so ${actor} removes neither. To remove one, drop it.`;
  return make("p", { class: "small one-split" }, text);
}

// `found` is a Pair of leaks.py, as an array.
function makePair(found, cardKind = "brief") {
  const [first, second, kind, similarity] = found;
  let title = PAIR_TITLES[kind];
  // A pair that could not be aligned has no similarity to show: it is stored as 0.
  if (!isFixedTie(kind) && similarity) title += `, ${similarity.toFixed(2)}`;
  const heading = make("h3", {}, title, " ", make("span", { class: "flag" }, "Labels differ"));
  const header = make("header", { class: "actions" }, heading);
  if (!isFixedTie(kind)) {
    header.append(button("same", "Same"));
    header.append(button("different", "Different"));
    header.append(button("reopen", "Undo"));
  }
  const note = oneSplitNote(data.images[first], data.images[second], kind);
  if (note) header.append(note);

  const cards = [makeCard(first, cardKind, second), makeCard(second, cardKind, first)];
  const pair = make("div", { class: "pair" }, header, cards);
  pair.found = found;
  updatePair(pair);
  return pair;
}

function updatePair(pair) {
  const [one, other] = imagesOf(pair);
  const labelsAgree = decisionOn(one).label === decisionOn(other).label;
  pair.querySelector("header .flag").hidden = labelsAgree;
  if (!buttonOf(pair, "same")) return;
  const verdict = verdictOn(one, other);
  buttonOf(pair, "same").setAttribute("aria-pressed", verdict === "same");
  buttonOf(pair, "different").setAttribute("aria-pressed", verdict === "different");
  buttonOf(pair, "reopen").disabled = !verdict;
}

// ---- The bar at the bottom

function updateTally() {
  const actions = [...pending.values()].map((row) => row.action);
  const count = (wanted) => actions.filter((action) => action === wanted).length;
  const parts = [
    `${count("keep")} kept`,
    `${count("relabel")} relabelled`,
    `${count("drop")} dropped`,
  ];
  const verdicts = count("same") + count("different");
  if (verdicts) parts.push(`${verdicts} on pairs`);
  if (count("undo")) parts.push(`${count("undo")} undone`);
  const open = data.flagged.filter((row) => isOpen(data.images[row]));
  parts.push(`${open.length} flagged to go`);

  const sentences = [`${parts.join(", ")}.`];
  const overruled = allImages.filter((image) => decisionOn(image).action && fateOf(image));
  if (overruled.length) {
    const example = plain(overruled[0].path);
    sentences.push(`Kept, but to be removed as leaks: ${overruled.length}, such as ${example}.`);
  }
  if (!isRemembered) sentences.push("This browser will not remember them: save before you leave.");
  byId("tally").textContent = sentences.join(" ");
}
