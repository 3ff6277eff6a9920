// One selection of rows: those that pass the search, the chosen point and each chosen group.

const FIRST_CARDS = innerWidth < PHONE_WIDTH ? 4 : 12;
const WEAK_SCORE = 0.6;

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

// Whole words, in which * stands for any letters.
function wordPattern(query) {
  const parts = folded(query).replace(/\s+/g, " ").split(/\*+/);
  const body = parts.map((part) => part.replace(/[\\^$.+?()[\]{}|/]/g, "\\$&")).join("\\S*");
  return new RegExp(`(?<![\\p{L}\\p{N}])${body}(?![\\p{L}\\p{N}])`, "u");
}

const columnName = (name) =>
  name === "distsem_class" ? "semantic class" : name.replace(/^distsem_/, "");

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
  // Each is {name, passes}, under "search", "point" or the key of a column.
  const filters = new Map();
  const colorKey = () => `column ${$("color").value}`;
  let [colors, selected, words, texts] = [null, everyRow, null, null];

  const map = dataset.map && createMap(dataset.map, { onSelect: selectPoint, describe });

  function describe(point) {
    const rows = everyRow.filter((row) => dataset.map.ofRow[row] === point);
    const groups = [...tally(rows.map((row) => colors.ofRow[row]))].slice(0, 5);
    const lines = groups.map(([name, size]) => `${name}: ${counted(size, "row")}`);
    return [dataset.map.label[point], ...lines].join("\n");
  }

  function filter(key, name, passes) {
    if (name === null) filters.delete(key);
    else filters.set(key, { name, passes });
    return update();
  }

  function selectPoint(point) {
    const name = point === null ? null : dataset.map.label[point];
    filter("point", name, (row) => dataset.map.ofRow[row] === point);
  }

  // Where to look depends on the whole table, so that another filter cannot change it.
  function search(query) {
    if (!query) return filter("search", null);
    const pattern = wordPattern(query);
    words ??= node.map(folded);
    const isWord = words.some((word) => pattern.test(word));
    if (!isWord) texts ??= everyRow.map((row) => folded(`${left[row]} ${node[row]} ${right[row]}`));
    const found = (isWord ? words : texts).map((text) => pattern.test(text));
    filter("search", `“${query}” in the ${isWord ? "word" : "line"}`, (row) => found[row]);
  }

  function update() {
    const own = filters.get(colorKey());
    const others = [...filters.values()].filter((each) => each !== own);
    const passing = everyRow.filter((row) => others.every(({ passes }) => passes(row)));
    selected = own ? passing.filter(own.passes) : passing;
    const sample =
      dataset.total > node.length ? ` (from a sample of ${counted(dataset.total, "row")})` : "";
    const names = [...filters.values()].map(({ name }) => name);
    $("selection").textContent = [counted(selected.length, "line") + sample, ...names].join(" · ");
    $("clear").hidden = !filters.size;
    // Each count is what a click on its entry would show.
    const sizes = tally(passing.map((row) => colors.ofRow[row]));
    colors.groups.forEach(({ name }, n) => {
      const entry = $("legend").children[n];
      entry.ariaPressed = String(name === own?.name);
      entry.lastChild.textContent = (sizes.get(name) ?? 0).toLocaleString("en");
      entry.classList.toggle("empty", !sizes.has(name));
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
      // Tab stops at one line only, and the arrows lead to the others.
      Object.assign(line, { role: "button", ariaExpanded: "false" });
      line.tabIndex = row === selected[0] ? 0 : -1;
      line.onclick = (event) => {
        const open = line.querySelector(".whole");
        if (!open) line.append(rowDetails(row));
        else if (!open.contains(event.target)) open.remove();
        line.ariaExpanded = String(line.querySelector(".whole") !== null);
      };
      line.onkeydown = (event) => {
        const next = { ArrowDown: line.nextSibling, ArrowUp: line.previousSibling }[event.key];
        if (next) next.focus();
        else if (event.key === "Enter" || event.key === " ") line.click();
        else return;
        event.preventDefault();
      };
      line.onfocus = () => {
        list.querySelector('[tabindex="0"]').tabIndex = -1;
        line.tabIndex = 0;
      };
      return line;
    });
  }

  function rowDetails(row) {
    const cells = [["line", dataset.lines], ...described].filter(
      ([, column]) => column[row] !== "",
    );
    const list = cells.flatMap(([name, column]) => [
      element("dt", {}, columnName(name)),
      element("dd", {}, column[row]),
    ]);
    const text = element("p", {}, ...wholeLine(hits, row));
    return element("div", { className: "whole" }, text, element("dl", {}, ...list));
  }

  function colorBy(name) {
    $("color").value = name;
    colors = coloring(choices.get(name), theme, { codes: name === dataset.classColumn });
    const entries = colors.groups.map((group) => {
      const parts = [swatch(group), span("name", group.name), span("note")];
      const entry = element("button", { title: group.name }, ...parts);
      const { ofRow } = colors;
      entry.onclick = () => {
        const chosen = entry.ariaPressed === "true" ? null : group.name;
        filter(colorKey(), chosen, (row) => ofRow[row] === chosen);
      };
      return entry;
    });
    $("legend").replaceChildren(...entries);
  }

  function showCards(count) {
    const { styles } = coloring(dataset.classes, theme, { codes: true });
    const measure = dataset.measure === "stability" ? "stability" : "mean confidence";
    const cards = dataset.cards.slice(0, count).map((card) => {
      const mark = swatch(styles.get(card.name) ?? styles.get(theme.OTHER));
      const score =
        card.score !== null &&
        span(
          card.score < WEAK_SCORE ? "weak" : "",
          `${measure} ${card.score.toFixed(2)}`,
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
        filters.clear();
        filter(colorKey(), card.name, (row) => dataset.classes[row] === card.name);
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
  $("search").oninput = () => search($("search").value.trim());
  $("clear").onclick = () => {
    $("search").value = "";
    filters.clear();
    update();
  };
  const options = [...choices.keys()].map((name) => new Option(columnName(name), name));
  $("color").replaceChildren(...options);
  $("color").onchange = () => {
    colorBy($("color").value);
    update();
  };
  $("lines-csv").onclick = () => {
    const rows = selected.map((row) => dataset.columns.map(([, cells]) => cells[row]));
    downloadCsv(
      "lines",
      dataset.columns.map(([name]) => name),
      rows,
    );
  };
  $("map-frame").hidden = $("map-svg").hidden = $("map-keys").hidden = !map;
  $("map-note").textContent = dataset.note;
  $("map-svg").onclick = () => {
    const points = dataset.map.by === "word" ? "Words" : "Uses";
    downloadSvg("map", map.figure(`${points} by ${columnName($("color").value)}`));
  };
  if ($("cards")) showCards(FIRST_CARDS);
  colorBy(dataset.classColumn ?? (choices.has("construction") ? "construction" : "node"));
  return { ready: update(), selection: () => selected, close: () => map?.close() };
}
