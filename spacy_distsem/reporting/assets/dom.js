// Building the page and handing over files. Strings only ever become text nodes.

const PHONE_WIDTH = 760;

const $ = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child !== null && child !== false));
  return node;
}

const span = (className, ...children) => element("span", { className }, ...children);

function counted(number, noun) {
  const ending = number === 1 ? "" : noun.endsWith("s") ? "es" : "s";
  return `${number.toLocaleString("en")} ${noun}${ending}`;
}

function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// The apostrophe keeps a spreadsheet from running the cell; distsem removes it on reading.
function csvCell(value) {
  const text = String(value ?? "");
  const runs = /^'*\s*[=+\-@]/.test(text) && !/^-\d+([.,]\d+)?(e[+-]?\d+)?$/.test(text);
  const safe = runs ? `'${text}` : text;
  return /[",;\t|\r\n]|^#/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

function downloadCsv(name, header, rows) {
  const lines = [header, ...rows].map((row) => row.map(csvCell).join(",") + "\r\n");
  download(`${name}.csv`, "text/csv", "\ufeff" + lines.join(""));
}

async function vegaView(host, spec, renderer) {
  const options = { renderer, actions: false, hover: false, defaultStyle: false };
  return (await vegaEmbed(host, structuredClone(spec), options)).view;
}

async function downloadSvg(name, spec) {
  const view = await vegaView(element("div"), spec, "none");
  // XML forbids these characters, which a label on the map may hold.
  const svg = (await view.toSVG()).replace(/[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g, "\ufffd");
  download(`${name}.svg`, "image/svg+xml", svg);
  view.finalize();
}

// Fills `parent` a page at a time, as `scroller` nears its end.
function fillOnScroll(scroller, parent, items, build) {
  let shown = 0;
  const more = () => parent.append(...items.slice(shown, (shown += 60)).map(build));
  scroller.onscroll = () => {
    if (scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight) more();
  };
  parent.replaceChildren();
  scroller.scrollTop = 0;
  more();
}
