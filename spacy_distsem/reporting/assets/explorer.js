// One selection of rows, which the search, the legend, the map and the class cards all set.

const FIRST_CARDS = innerWidth < PHONE_WIDTH ? 4 : 12;
const WEAK_SCORE = 0.6;

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function hitColumns(dataset) {
  const columns = new Map(dataset.columns);
  return ["left", "node", "right"].map((name) => columns.get(name));
}

function kwicLine([left, node, right], row) {
  const middle = element("b", { className: "node" }, node[row]);
  const parts = [span("left", span("", left[row])), middle, span("right", right[row])];
  return element("div", { className: "line" }, ...parts);
}

function wholeLine([left, node, right], row) {
  const gap = /^[,.;:!?)]/.test(right[row]) ? "" : " ";
  return [`${left[row]} `, element("mark", {}, node[row]), gap + right[row]];
}

function createExplorer(dataset, theme) {
  const hits = hitColumns(dataset);
  const [left, node, right] = hits;
  const everyRow = [...node.keys()];
  const described = dataset.columns.filter(([name]) => !["left", "node", "right"].includes(name));
  const choices = new Map([...described, ["node", node]]);
  if (dataset.classColumn) choices.set(dataset.classColumn, dataset.classes);
  const state = { group: null, point: null, card: null };
  let [colors, selected, words, texts] = [null, everyRow, null, null];

  const map =
    dataset.map && createMap(dataset.map, { onSelect: (point) => select({ point }), describe });

  function describe(point) {
    const rows = everyRow.filter((row) => dataset.map.ofRow[row] === point);
    const groups = [...tally(rows.map((row) => colors.ofRow[row]))].slice(0, 5);
    const lines = groups.map(([name, size]) => `${name}: ${counted(size, "row")}`);
    return [dataset.map.label[point], ...lines].join("\n");
  }

  function matches(rows, query) {
    words ??= node.map(folded);
    const found = rows.filter((row) => words[row].includes(query));
    const exact = (row) => words[row] === query;
    if (found.length) return [found.sort((a, b) => exact(b) - exact(a)), "the word"];
    texts ??= everyRow.map((row) => folded(`${left[row]} ${node[row]} ${right[row]}`));
    return [rows.filter((row) => texts[row].includes(query)), "the line"];
  }

  function update() {
    const reasons = [];
    selected = everyRow;
    const narrow = (reason, test) => {
      reasons.push(reason);
      selected = selected.filter(test);
    };
    const { group, point, card } = state;
    if (card !== null) narrow(card, (row) => dataset.classes[row] === card);
    if (group !== null) narrow(group, (row) => colors.ofRow[row] === group);
    if (point !== null) narrow(dataset.map.label[point], (row) => dataset.map.ofRow[row] === point);
    const query = $("search").value.trim();
    if (query && point === null) {
      const [found, place] = matches(selected, folded(query));
      selected = found;
      reasons.push(`“${query}” in ${place}`);
    }
    const sample =
      dataset.total > node.length ? ` (from a sample of ${counted(dataset.total, "row")})` : "";
    $("selection").textContent = [counted(selected.length, "line") + sample, ...reasons].join(
      " · ",
    );
    $("clear").hidden = !reasons.length;
    colors.groups.forEach(({ name }, n) => {
      $("legend").children[n].ariaPressed = String(name === (group ?? card));
    });
    showLines();
    return map && showPoints();
  }

  function showPoints() {
    const { ofRow, label, x, y } = dataset.map;
    const chosen = new Set(selected);
    const rings = new Map();
    for (const row of everyRow) {
      const [point, group, faded] = [ofRow[row], colors.ofRow[row], !chosen.has(row)];
      if (point < 0) continue;
      const key = `${point} ${faded} ${group}`;
      if (rings.has(key)) rings.get(key).count += 1;
      else
        rings.set(key, {
          point,
          label: label[point],
          x: x[point],
          y: y[point],
          group,
          faded,
          count: 1,
        });
    }
    map.reveal(selected.map((row) => ofRow[row]).filter((point) => point >= 0));
    return map.show(
      [...rings.values()],
      colors.groups.map((group) => ({ ...group })),
    );
  }

  function showLines() {
    const list = element("div", { className: "kwic" });
    const nothing = element("p", { className: "note" }, "No line matches.");
    $("lines").replaceChildren(selected.length ? list : nothing);
    fillOnScroll($("lines"), list, selected, (row) => {
      const line = kwicLine(hits, row);
      const group = colors.styles.get(colors.ofRow[row]);
      line.append(span("group", swatch(group), span("name", group.name)));
      line.onclick = (event) => {
        const open = line.querySelector(".whole");
        if (!open) line.append(rowDetails(row));
        else if (!open.contains(event.target)) open.remove();
      };
      return line;
    });
  }

  function rowDetails(row) {
    const cells = [["line", dataset.lines], ...described].filter(
      ([, column]) => column[row] !== "",
    );
    const list = cells.flatMap(([name, column]) => [
      element("dt", {}, name),
      element("dd", {}, column[row]),
    ]);
    const text = element("p", {}, ...wholeLine(hits, row));
    return element("div", { className: "whole" }, text, element("dl", {}, ...list));
  }

  function select(change) {
    Object.assign(state, { group: null, point: null, card: null }, change);
    return update();
  }

  function colorBy(name) {
    $("color").value = name;
    colors = coloring(choices.get(name), theme, { codes: name === dataset.classColumn });
    const entries = colors.groups.map((group) => {
      const size = span("note", colors.sizes.get(group.name).toLocaleString("en"));
      const entry = element(
        "button",
        { title: group.name },
        swatch(group),
        span("name", group.name),
        size,
      );
      entry.onclick = () => select({ group: entry.ariaPressed === "true" ? null : group.name });
      return entry;
    });
    $("legend").replaceChildren(...entries);
  }

  function showCards(count) {
    const { styles } = coloring(dataset.classes, theme, { codes: true });
    const cards = dataset.cards.slice(0, count).map((card) => {
      const mark = swatch(styles.get(card.name) ?? styles.get(theme.OTHER));
      const score =
        card.score !== null &&
        span(
          card.score < WEAK_SCORE ? "weak" : "",
          `${dataset.measure || "stability"} ${card.score.toFixed(2)}`,
        );
      const sizes = [
        dataset.review && span("", counted(card.rows, "row")),
        span("", counted(card.words, "word")),
      ];
      const examples = card.examples
        .filter((row) => left[row] || right[row])
        .map((row) => kwicLine(hits, row));
      const block = element(
        "div",
        { className: "card" },
        element("h3", {}, mark, element("button", {}, card.name)),
        element("p", { className: "note" }, ...sizes, score),
        element("p", {}, card.typical),
        examples.length > 0 && element("div", { className: "kwic" }, ...examples),
      );
      block.onclick = () => {
        $("search").value = "";
        colorBy(dataset.classColumn);
        select({ card: card.name });
        $("explore").scrollIntoView();
      };
      return block;
    });
    $("cards").replaceChildren(...cards);
    $("classes").hidden = !cards.length;
    $("more-cards").hidden = count >= dataset.cards.length;
    $("more-cards").textContent = `Show all ${counted(dataset.cards.length, "class")}`;
    $("more-cards").onclick = () => showCards(Infinity);
  }

  $("search").value = "";
  $("search").oninput = () => select({ ...state, point: null });
  $("clear").onclick = () => {
    $("search").value = "";
    select({});
  };
  $("color").replaceChildren(...[...choices.keys()].map((name) => new Option(name, name)));
  $("color").onchange = () => {
    colorBy($("color").value);
    select({ ...state, group: null });
  };
  $("lines-csv").onclick = () => {
    const rows = selected.map((row) => dataset.columns.map(([, cells]) => cells[row]));
    downloadCsv(
      "lines",
      dataset.columns.map(([name]) => name),
      rows,
    );
  };
  $("map-frame").hidden = $("map-svg").hidden = !map;
  $("map-note").textContent = dataset.note;
  $("map-svg").onclick = () => {
    downloadSvg(
      "map",
      map.figure(`${dataset.map.by === "word" ? "Words" : "Uses"} by ${$("color").value}`),
    );
  };
  if ($("cards")) showCards(FIRST_CARDS);
  colorBy(dataset.classColumn ?? (choices.has("construction") ? "construction" : "node"));
  return { ready: update(), selection: () => selected, close: () => map?.close() };
}
