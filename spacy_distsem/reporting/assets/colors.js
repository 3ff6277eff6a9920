// A column's cells as coloured groups: commonest first, or in bands if they are many numbers.

const MOST_DISTINCT_NUMBERS = 12;

function bands(cells, theme) {
  const numbers = cells.map((cell) => (cell === "" ? null : Number(cell.replace(",", "."))));
  const sorted = numbers.filter((number) => number !== null).sort((a, b) => a - b);
  if (!sorted.every(Number.isFinite) || new Set(sorted).size <= MOST_DISTINCT_NUMBERS) return null;
  const steps = theme.RAMP.length;
  const lows = [
    ...new Set(theme.RAMP.map((_, n) => sorted[Math.floor((n * sorted.length) / steps)])),
  ];
  const groups = lows.map((low, n) => {
    const high = sorted.findLast((number) => n + 1 === lows.length || number < lows[n + 1]);
    const color = theme.RAMP[Math.round((n * (steps - 1)) / Math.max(lows.length - 1, 1))];
    return { name: low === high ? `${low}` : `${low} to ${high}`, color, shape: "circle" };
  });
  const band = (number) => groups[lows.findLastIndex((low) => low <= number)].name;
  return { groups, ofRow: numbers.map((number) => (number === null ? theme.EMPTY : band(number))) };
}

function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return new Map([...counts].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)));
}

function categories(cells, theme) {
  const names = [...tally(cells).keys()].filter((name) => name !== "");
  const tooMany = names.length > theme.STYLES.length;
  const kept = new Set(names.slice(0, theme.STYLES.length - tooMany));
  const groups = [...kept].map((name, n) => ({ ...theme.STYLES[n], name }));
  if (tooMany) groups.push({ name: theme.OTHER, color: theme.GREY, shape: "square" });
  const group = (cell) => (cell === "" ? theme.EMPTY : kept.has(cell) ? cell : theme.OTHER);
  return { groups, ofRow: cells.map(group) };
}

function coloring(cells, theme, { codes }) {
  const { groups, ofRow } = (!codes && bands(cells, theme)) || categories(cells, theme);
  if (cells.includes("")) groups.push({ name: theme.EMPTY, color: theme.GREY, shape: "circle" });
  return { groups, ofRow, styles: new Map(groups.map((group) => [group.name, group])) };
}

function swatch({ color, shape }) {
  const node = span(`swatch ${shape}`);
  node.style.background = color;
  return node;
}
