// Which card the keys act on, and the viewer that shows it enlarged.
//
// A "run" is a list of cards that the keys move through. It ends in an element that can hold the
// focus, so that one key press too many decides nothing.
//
// A card shows one image, whose number is its `data-row`, and a `.pair` holds two cards. A tile, of
// the class `shot`, is a small picture without a card. The viewer is a dialog with a larger copy of
// the card or pair, in which the card that the keys act on has the class `active`.

const viewer = byId("viewer");
let origin = null; // The card, tile or end of a run, on the page, that the viewer is showing.

// The current element on the page: `element`, or the viewer's origin while the viewer is open.
function placeOf(element) {
  return viewer.open ? origin : element;
}

function cardsOf(run) {
  return [...run.querySelectorAll(".card:not([hidden])")];
}

// The elements that the focus stops at: the cards, then the end. With `byPair`, one for each pair.
function stopsOf(run, byPair) {
  let cards = cardsOf(run);
  if (byPair) cards = cards.filter((card) => !isSecondOfPair(card));
  return [...cards, run.querySelector(".end")];
}

function isSecondOfPair(card) {
  return card.matches(".pair > .card + .card");
}

function firstOfPair(card) {
  return isSecondOfPair(card) ? card.previousElementSibling : card;
}

// ---- Keeping the card in view

// Whether at least half of the card's picture is visible, not counting what a bar covers.
function isInView(card) {
  const box = card.querySelector("img").getBoundingClientRect();
  let top = 0;
  let bottom = byId("bar").getBoundingClientRect().top;
  if (viewer.open) {
    top = viewer.firstElementChild.getBoundingClientRect().bottom;
    bottom = viewer.getBoundingClientRect().bottom;
  }
  const visible = Math.min(box.bottom, bottom) - Math.max(box.top, top);
  return visible >= Math.min(box.height, bottom - top) / 2;
}

function scrollToCard(card) {
  if (!viewer.open) (card.closest(".pair") ?? card).scrollIntoView({ block: "nearest" });
  card.querySelector("img").scrollIntoView({ block: "nearest" });
}

// ---- The viewer

// The viewer's toolbar: Close and, for a card of a run, its position, Previous and Next.
function toolbar() {
  const run = origin.closest(".run");
  const close = button("close", "Close");
  if (!run || origin.matches(".shot")) return make("div", { class: "actions" }, close);

  const stops = stopsOf(run, true);
  const place = stops.indexOf(firstOfPair(origin));
  const isEnd = origin.matches(".end");
  const previous = button("previous", "Previous");
  const next = button("next", "Next");
  previous.disabled = place === 0;
  next.disabled = isEnd;
  const cardCount = stops.length - 1; // The last stop is the end.
  const position = make("span", { id: "position" }, isEnd ? "" : `${place + 1} of ${cardCount}`);
  return make("div", { class: "actions" }, position, previous, next, close);
}

function showInViewer(content, focused) {
  viewer.replaceChildren(toolbar(), content);
  if (!viewer.open) viewer.showModal();
  focused.focus({ preventScroll: true });
  viewer.scrollTop = 0;
}

// Show `row` in the viewer, opened from the element `from`. If the user opened one of a card's
// small pictures, `row` is not that card's row.
function enlarge(from, row = Number(from.dataset.row)) {
  origin = from;
  const isItsOwn = from.matches(".card") && row === Number(from.dataset.row);
  const pair = isItsOwn ? from.closest(".pair") : null;
  const content = pair ? makePair(pair.found, "enlarged") : makeCard(row, "enlarged");
  const card = pair ? content.querySelector(`.card[data-row="${row}"]`) : content;
  if (isItsOwn) card.dataset.rival = from.dataset.rival; // Offer the same label as on the page.
  updateCard(card);
  card.classList.add("active");
  showInViewer(content, card);
  scrollToCard(card);
}

// ---- Moving

function goToEnd(end) {
  if (viewer.open) {
    origin = end;
    const words = end.firstElementChild.cloneNode(true);
    const notice = make("div", { class: "end", tabindex: -1 }, words);
    showInViewer(notice, notice);
    return;
  }
  const showMore = end.querySelector("button:not([hidden])");
  (showMore ?? end).focus({ preventScroll: true });
  end.scrollIntoView({ block: "nearest" });
}

// Move the outline to a card, to the end of a run, or to a heading.
function go(target) {
  if (!target) return;
  if (target.matches(".end")) {
    goToEnd(target);
  } else if (viewer.open) {
    enlarge(target);
  } else {
    target.focus({ preventScroll: true });
    if (target.matches(".card")) scrollToCard(target);
    else target.scrollIntoView({ block: "nearest" });
  }
}

// Move `by` stops from a card or an end. The viewer shows a whole pair, so there a pair is one
// stop.
function move(from, by, byPair = viewer.open) {
  const run = from?.closest(".run");
  if (!run) return;
  const stops = stopsOf(run, byPair);
  const place = stops.indexOf(byPair ? firstOfPair(from) : from);
  if (place >= 0) go(stops[place + by]);
}

function goToPartner(card) {
  const cards = card.closest(".pair")?.querySelectorAll(".card") ?? [];
  go([...cards].find((other) => other !== card));
}

// Go to the next list's first card or, after the last list, to the heading "Apply your decisions".
function goToNextSection() {
  const lists = [...document.querySelectorAll("[id$=-list]")];
  const firstCards = lists.map((list) => cardsOf(list)[0]).filter(Boolean);
  const stops = [...firstCards, byId("next")];
  const here = placeOf(document.activeElement);
  const isAfter = (stop) => here.compareDocumentPosition(stop) & Node.DOCUMENT_POSITION_FOLLOWING;
  const next = stops.find(isAfter) ?? stops[0];
  if (viewer.open && !next.matches(".card")) {
    origin = next;
    viewer.close();
  }
  go(next);
}
