// The ranking of labels, on both sides of the cut-off: its filters, and decisions on many at once.
//
// Images are ranked from the least supported label up. `data.flagged` has the rows, in
// `data.images`, of those below the cut-off, which are all shown. `data.beyond` has the next ones,
// which are revealed on request. So are `data.past`: the closest pairs that were not called copies
// or similar. An image's `rival` is its suggested class. It is "open" while it awaits a decision.

const STEP = 20; // So many images or pairs past a cut-off are shown at a time.
const FILTERS = {
  "Any label": (image) => className(image.label),
  "Any suggestion": (image) => className(image.rival),
  "Any split": (image) => image.split || "no split",
};
const BULK_NAMES = { keep: "Keep all", relabel: "Relabel all", drop: "Drop all" };

const menus = []; // Each has its element, and the function that gives an image's value.
const revealed = new Map(); // From a row past the cut-off to its card.

// ---- Filters

// Whether the row fits what each menu has chosen.
function passes(row, ignoredMenu = null) {
  return menus.every((menu) => {
    const chosen = menu.element.value;
    return menu === ignoredMenu || !chosen || menu.readValue(data.images[row]) === chosen;
  });
}

// A menu offers the values of the images that pass the other filters, the commonest first.
function fillMenu(menu) {
  const counts = new Map();
  for (const side of ["flagged", "beyond"]) {
    for (const row of data[side].filter((each) => passes(each, menu))) {
      const value = menu.readValue(data.images[row]);
      if (!counts.has(value)) counts.set(value, { value, flagged: 0, beyond: 0 });
      counts.get(value)[side] += 1;
    }
  }
  const sorted = [...counts.values()].sort((a, b) => b.flagged - a.flagged || b.beyond - a.beyond);
  const options = sorted.map(({ value, flagged, beyond }) => {
    const past = beyond ? `, and ${beyond} past the cut-off` : "";
    return make("option", { value }, `${value} (${flagged}${past})`);
  });
  const chosen = menu.element.value;
  menu.element.replaceChildren(menu.element.firstChild, ...options);
  menu.element.value = chosen;
}

function unrevealedRows() {
  return data.beyond.filter((row) => !revealed.has(row) && passes(row));
}

function applyFilters() {
  for (const card of [...byId("flagged-list").children, ...revealed.values()]) {
    card.hidden = !passes(Number(card.dataset.row));
  }
  menus.forEach(fillMenu);
  if (data.beyond.length) {
    const hasMore = unrevealedRows().length > 0;
    byId("more").hidden = !hasMore;
    byId("no-more").hidden = hasMore;
    byId("beyond-bulk").hidden = revealed.size === 0;
  }
  refresh();
}

function revealMoreImages() {
  const rows = unrevealedRows().slice(0, STEP);
  for (const row of rows) revealed.set(row, makeCard(row, "ranked"));
  const inOrder = data.beyond.filter((row) => revealed.has(row));
  byId("beyond-list").replaceChildren(...inOrder.map((row) => revealed.get(row)));
  applyFilters();
  go(revealed.get(rows[0]));
}

function revealMorePairs() {
  const list = byId("past-list");
  const shown = list.children.length;
  const pairs = data.past.slice(shown, shown + STEP).map((found) => makePair(found));
  list.append(...pairs);
  byId("further").hidden = list.children.length === data.past.length;
  go(pairs[0].querySelector(".card"));
}

// ---- Many at once. Each side of the cut-off has its own buttons, in a `.bulk` that names its list.
//
// Here a row is a decision in `pending`. The rows of one click share a `batch`. They keep it in the
// browser's store until another decision replaces them, so the click can be taken back at any time.

function openCardsOf(bulk) {
  return cardsOf(byId(bulk.dataset.list)).filter((card) => isOpen(imageOf(card)));
}

function latestBatchOf(bulk) {
  const rows = [...pending.values()].filter((row) => row.batch?.list === bulk.dataset.list);
  const times = rows.map((row) => row.batch.time).sort();
  const latest = times.at(-1);
  return rows.filter((row) => row.batch.time === latest);
}

function decideAll(source) {
  const bulk = source.closest(".bulk");
  const action = source.dataset.all;
  const cards = openCardsOf(bulk);
  const batch = { list: bulk.dataset.list, action, time: nextTime() };
  const rows = cards.map((card) => {
    const label = action === "keep" ? shownLabel(imageOf(card)) : offeredLabel(card);
    return { ...imageRow(imageOf(card), action, label), batch };
  });
  decide(cards[0], rows);
  bulk.focus({ preventScroll: true });
}

// Take back the latest batch. Its images were undecided before.
function undoAll(source) {
  const bulk = source.closest(".bulk");
  change(() => {
    for (const { path, digest } of latestBatchOf(bulk)) put({ path, digest, action: "undo" });
  });
}

function updateBulk(bulk) {
  const open = openCardsOf(bulk).length;
  for (const each of bulk.querySelectorAll("[data-all]")) {
    each.textContent = `${BULK_NAMES[each.dataset.all]} ${open}`;
    each.disabled = open === 0;
  }
  const rows = latestBatchOf(bulk);
  const undo = buttonOf(bulk, "undoAll");
  undo.disabled = rows.length === 0;
  undo.textContent = "Undo";
  if (rows.length) undo.textContent = `Undo “${BULK_NAMES[rows[0].batch.action]} ${rows.length}”`;
}

function setUpRanking() {
  byId("flagged-list").append(...data.flagged.map((row) => makeCard(row, "ranked")));
  for (const [name, readValue] of Object.entries(FILTERS)) {
    const element = make("select", { "aria-label": name }, make("option", { value: "" }, name));
    element.addEventListener("change", applyFilters);
    menus.push({ element, readValue });
    byId("filters").append(element);
  }
  for (const bulk of document.querySelectorAll(".bulk")) {
    for (const action of Object.keys(BULK_NAMES)) {
      bulk.append(make("button", { "data-do": "all", "data-all": action }));
    }
    bulk.append(button("undoAll"));
  }
  applyFilters();
}
