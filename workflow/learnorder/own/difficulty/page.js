// What keys and clicks do. The files page.*.js come before this one, in the same script.
//
// A key, or a button's `data-do`, names one of ACTIONS, which mostly act on a card: one image.
//
// From page.decisions.js: a "row" is one decision, as a line of decisions.csv. `put` makes it the
// `pending` one on its image or pair, and `change` stores and shows the result.
// From page.focus.js: the `viewer` is the dialog with an enlarged card, and `origin` is the element
// on the page that it shows. `placeOf` gives that origin while the viewer is open, and `go` and
// `move` shift the focus.

const KEYS = {
  k: "keep",
  r: "relabel",
  l: "choose",
  d: "drop",
  s: "same",
  x: "different",
  u: "back",
  c: "copy",
  n: "section",
  enter: "enlarge",
  arrowleft: "previous",
  arrowright: "next",
};
const ON_IMAGES = ["keep", "relabel", "drop", "assign"];
const ON_PAIRS = ["same", "different"];
const MOVES = ["previous", "next"];

let steps = []; // The decisions since the user last moved the focus, which the key U takes back.

function refresh() {
  document.querySelectorAll(".card").forEach(updateCard);
  document.querySelectorAll(".pair").forEach(updatePair);
  document.querySelectorAll(".bulk").forEach(updateBulk);
  updateTally();
}

// ---- Deciding. These functions return whether they made a decision.

function decide(card, rows) {
  change(() => {
    const before = rows.map((row) => pending.get(subjectOf(row)) ?? rowAsRecorded(row));
    steps.push({ before, place: placeOf(card), shownRow: Number(card.dataset.row) });
    rows.forEach(put);
  });
  return true;
}

// An image that would be removed as a leak cannot be kept. Its card then says how to save it.
function setLabel(card, label) {
  const image = imageOf(card);
  const leak = leakOf(image);
  if (!leak) return decide(card, [imageRow(image, "relabel", label)]);
  card.querySelector(".fate").textContent = leak;
  card.classList.add("refused");
  return false;
}

// In a pair, Keep is about the image, and leaves its label as the user last set it.
function keep(card) {
  const image = imageOf(card);
  if (!card.dataset.partner) return setLabel(card, shownLabel(image));
  const { label } = decisionOn(image);
  // It was relabelled on a page with other classes, so repeat that decision as it is.
  if (label === null) return decide(card, [pending.get(image.digest)]);
  return setLabel(card, label);
}

function assignChosenLabel(card) {
  const label = data.labels[card.querySelector("select").value];
  if (label === undefined) return false;
  card.focus({ preventScroll: true });
  return setLabel(card, label);
}

function judgePair(card, action) {
  const pair = card.closest(".pair");
  if (!pair || !buttonOf(pair, "same")) return false;
  const [one, other] = imagesOf(pair);
  return decide(card, [pairRow(one, other, action)]);
}

// ---- Taking back

function takeBackStep({ before, place, shownRow }) {
  change(() => before.forEach(put));
  if (viewer.open) enlarge(place, shownRow);
  else go(place);
}

// Undo the decision on the card's image or, if it has none, the verdict on its pair.
function takeBackCard(card) {
  const image = imageOf(card);
  const pair = card.closest(".pair");
  if (decisionOn(image).action) {
    change(() => put(imageRow(image, "undo")));
  } else if (pair && verdictOn(...imagesOf(pair))) {
    change(() => put(pairRow(...imagesOf(pair), "undo")));
  }
}

function takeBack(card) {
  if (steps.length) takeBackStep(steps.pop());
  else if (card) takeBackCard(card);
}

function forgetAll() {
  if (confirm(`Forget all ${pending.size} decisions?`)) change(() => pending.clear());
}

// ---- Other actions

function chooseLabel(card) {
  if (!viewer.open) enlarge(card);
  const menu = card.querySelector("select") ?? viewer.querySelector(".active select");
  menu.focus();
}

function copyText(container) {
  const code = container.querySelector("code");
  getSelection().selectAllChildren(code);
  navigator.clipboard?.writeText(code.textContent).catch(() => {}); // It stays selected.
}

function start() {
  const cards = [...document.querySelectorAll(".run")].flatMap(cardsOf);
  go(cards.find((card) => isOpen(imageOf(card))));
}

// Each gets the card that it is about, if any, and the element that was clicked or has the focus.
const ACTIONS = {
  keep,
  relabel: (card) => setLabel(card, offeredLabel(card)),
  drop: (card) => decide(card, [imageRow(imageOf(card), "drop")]),
  undo: (card) => decide(card, [imageRow(imageOf(card), "undo")]),
  choose: chooseLabel,
  assign: assignChosenLabel,
  same: (card) => judgePair(card, "same"),
  different: (card) => judgePair(card, "different"),
  reopen: (card) => judgePair(card, "undo"),
  back: takeBack,
  all: (card, source) => decideAll(source),
  undoAll: (card, source) => undoAll(source),
  copy: (card, source) => copyText(card ?? source.parentElement),
  enlarge: (card) => (viewer.open ? viewer.close() : enlarge(card)),
  open: (card, tile) => enlarge(placeOf(tile), Number(tile.dataset.row)),
  close: () => viewer.close(),
  next: (card, source) => move(placeOf(card ?? source.closest(".end")), 1),
  previous: (card, source) => move(placeOf(card ?? source.closest(".end")), -1),
  section: goToNextSection,
  start,
  more: revealMoreImages,
  further: revealMorePairs,
  save,
  clear: forgetAll,
};

// ---- Clicks

let lastClicked = ""; // The action of the latest click that counted.

function onClick(event) {
  const source = event.target.closest("[data-do]");
  const action = source?.dataset.do ?? "";
  // The first click of a double click may have put something else under the pointer.
  const isQuickMove = MOVES.includes(action) && action === lastClicked;
  if (event.detail > 1 && !isQuickMove) return;
  lastClicked = action;

  // A click on a card, or on any button but these, moves the focus and so clears the undo steps.
  const isOnCard = event.target.closest(".card, .pair") && !event.target.closest("select");
  const leavesCards = ["", "save", "all"].includes(action);
  if (isOnCard || !leavesCards) steps = [];
  if (!source) return;

  // A pair's buttons are outside its cards, so they act on its outlined card, or else its first.
  const pair = source.closest(".pair");
  const card =
    source.closest(".card") ?? pair?.querySelector(".active") ?? pair?.querySelector(".card");
  const hasDecided = ACTIONS[action](card, source) === true;
  if (hasDecided) card.focus({ preventScroll: true }); // A disabled button gets no key presses.
}

// In the viewer the outline follows the focus, as it does on the page.
function onFocusInViewer(event) {
  const card = event.target.closest(".pair > .card");
  if (!card || card.matches(".active")) return;
  viewer.querySelector(".active").classList.remove("active");
  card.classList.add("active");
  origin = origin.closest(".pair").querySelector(`.card[data-row="${card.dataset.row}"]`);
}

// ---- Keys

// The action that a key stands for where the focus is, or nothing.
function actionOfKey(event, card) {
  const action = KEYS[event.key.toLowerCase()];
  const isEnter = event.key === "Enter";
  // In a menu the keys choose an option. In a card's menu, Enter confirms the label.
  if (event.target.matches("select")) return isEnter && card ? "assign" : null;
  if (isEnter && event.target !== card) return null; // It presses a button.
  if (card) {
    const hasNothingToOffer = action === "relabel" && !offeredLabel(card);
    return hasNothingToOffer ? "choose" : action;
  }
  const isAtEnd = viewer.open || event.target.closest(".end");
  if (isAtEnd && MOVES.includes(action)) return action;
  const needsNoCard = action === "back" || action === "section";
  return needsNoCard ? action : null;
}

function moveOnAfter(action, card) {
  const place = placeOf(card);
  const isAside = place.dataset.row !== card.dataset.row; // A small picture that was opened.
  if (!isAside) move(place, 1, ON_PAIRS.includes(action));
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) {
    if (event.key.toLowerCase() === "s" && !event.altKey) {
      event.preventDefault();
      save();
    }
    return;
  }
  const card = viewer.open ? viewer.querySelector(".active") : event.target.closest(".card");
  const isUpOrDown = event.key === "ArrowUp" || event.key === "ArrowDown";
  if (isUpOrDown && viewer.open && card?.dataset.partner && !event.target.matches("select")) {
    event.preventDefault();
    steps = [];
    goToPartner(origin);
    return;
  }
  if (event.key === "Tab") steps = [];

  const action = actionOfKey(event, card);
  if (!action) return;
  event.preventDefault();
  const isDeciding = ON_IMAGES.includes(action) || ON_PAIRS.includes(action);
  if (event.repeat && (isDeciding || action === "back")) return;
  // No key acts on a card that is out of view. The first press only scrolls to it.
  if (card && action !== "section" && action !== "assign" && !isInView(card)) {
    scrollToCard(card);
    return;
  }
  if (MOVES.includes(action) || action === "section") steps = [];
  const hasDecided = ACTIONS[action](card, event.target);
  if (isDeciding && hasDecided) moveOnAfter(action, card);
}

// ---- Starting

function fillLists() {
  for (const name of ["leaks", "doubts", "copies", "judged"]) {
    byId(`${name}-list`)?.append(...data[name].map((found) => makePair(found)));
  }
  for (const name of ["flawed", "decided"]) {
    byId(`${name}-list`)?.append(...data[name].map((row) => makeCard(row, "brief")));
  }
  for (const ends of document.querySelectorAll(".ends")) {
    const [easiest, hardest] = data.ends[ends.dataset.label];
    const strips = [strip("Easiest", easiest), strip("Hardest", hardest)];
    ends.append(...strips.filter(Boolean));
  }
}

addEventListener("click", onClick);
addEventListener("keydown", onKey);
addEventListener("storage", () => {
  loadPending();
  refresh();
});
addEventListener("beforeunload", (event) => {
  if (!isRemembered && pending.size) event.preventDefault();
});
viewer.addEventListener("focusin", onFocusInViewer);
viewer.addEventListener("close", () => {
  if (!viewer.open) go(origin); // The event comes late: the viewer may have reopened by now.
});

loadPending();
fillLists();
setUpRanking();
adoptOlderDecisions();
