// Each run's figures and tables.

function figureBlock({ name, title, note, spec }) {
  const drawing = element("div", { className: "drawing", role: "img", ariaLabel: title });
  const save = element("button", { className: "quiet" }, "Download SVG");
  save.onclick = () => downloadSvg(name, spec);
  const heading = element("div", { className: "heading" }, element("h4", {}, title), save);
  const caption = element("figcaption", {}, heading, element("p", { className: "note" }, note));
  async function draw() {
    const { title: _, ...untitled } = spec;
    if (innerWidth < PHONE_WIDTH && spec.$schema.includes("vega-lite")) {
      const legend = { ...spec.config.legend, orient: "bottom", columns: 2 };
      untitled.config = { ...spec.config, legend };
      if (spec.facet) untitled.columns = 1;
      else if (typeof spec.width === "number") untitled.width = 220;
    }
    await vegaView(drawing, untitled, "svg");
    // On a narrow screen a figure shrinks only as far as its labels stay legible, then scrolls.
    const svg = drawing.querySelector("svg");
    svg.style.minWidth = `${0.72 * svg.getAttribute("width")}px`;
  }
  return { node: element("figure", {}, caption, drawing), draw };
}

function cellText(value, whole) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number") return String(value ?? "");
  if (whole) return value.toLocaleString("en", { useGrouping: Math.abs(value) > 9999 });
  const size = Math.abs(value);
  if (size && size < 0.0001) return value.toExponential(1);
  return value.toFixed(size && size < 0.001 ? 4 : size < 100 ? 3 : 1);
}

function tableBody(scroller, { columns, rows, bold }) {
  const kinds = columns.map((name, place) => {
    const values = rows.map((row) => row[place]).filter((value) => value !== null);
    const numeric = values.length > 0 && values.every((value) => typeof value === "number");
    const long = values.some((value) => String(value).length > 40) ? " long" : "";
    const role = name === "left" || name === "node" ? name : "";
    return { style: numeric ? "number" : role + long, whole: values.every(Number.isInteger) };
  });
  const body = element("tbody");
  const cell = (value, place, number) => {
    const className = kinds[place].style + (bold?.[number][place] ? " bold" : "");
    return element("td", { className }, cellText(value, kinds[place].whole));
  };
  const line = (number) => element("tr", {}, ...rows[number].map((v, at) => cell(v, at, number)));
  const order = [...rows.keys()];
  const heads = columns.map((name, place) => {
    const head = element("th", { className: kinds[place].style }, element("button", {}, name));
    head.onclick = () => {
      const sign = head.ariaSort === "ascending" ? -1 : 1;
      for (const other of heads) other.ariaSort = null;
      head.ariaSort = sign > 0 ? "ascending" : "descending";
      order.sort((first, second) => {
        const [a, b] = [rows[first][place], rows[second][place]];
        if (a === null || b === null) return (a === null) - (b === null);
        return sign * (typeof a === "number" ? a - b : String(a).localeCompare(b));
      });
      fillOnScroll(scroller, body, order, line);
    };
    return head;
  });
  scroller.append(element("table", {}, element("thead", {}, element("tr", {}, ...heads)), body));
  fillOnScroll(scroller, body, order, line);
}

function tableBlock(table) {
  const cut =
    table.total > table.rows.length
      ? `the first ${table.rows.length.toLocaleString("en")} of `
      : "";
  const size = span("note", cut + counted(table.total, "row"));
  const scroller = element("div", { className: "scroll", tabIndex: 0 });
  const note = table.note !== "" && element("p", { className: "note" }, table.note);
  const details = element("details", {}, element("summary", {}, table.title, size), note, scroller);
  details.ontoggle = () => scroller.firstChild ?? tableBody(scroller, table);
  details.open = table.open;
  const save = element("button", { className: "quiet" }, "Download CSV");
  save.onclick = () => downloadCsv(table.name, table.columns, table.rows);
  return element("div", { className: "table" }, details, save);
}

// Figures are drawn one at a time once the page is usable, so that links land where they should.
async function showResults(results) {
  const figures = results.flatMap((result, number) => {
    const article = $(`result-${number + 1}`);
    const blocks = result.figures.map(figureBlock);
    article.querySelector(".figures").append(...blocks.map((block) => block.node));
    article.querySelector(".tables").append(...result.tables.map(tableBlock));
    return blocks;
  });
  for (const figure of figures) {
    await new Promise((resume) => setTimeout(resume));
    await figure.draw().catch(showFailure);
  }
}
