// Going through rows to accept or correct their class. Only answered rows get a label.

const SELECTION = "Selected in Explore";

function answerStore(key) {
  let answers = {};
  // Read before each change, so that two open tabs keep each other's answers.
  function change(edit) {
    try {
      answers = { ...JSON.parse(localStorage.getItem(key) ?? JSON.stringify(answers)) };
      edit(answers);
      localStorage.setItem(key, JSON.stringify(answers));
    } catch {
      edit(answers);
      $("review-warning").hidden = false;
      $("review-warning").textContent =
        "This browser will not keep your answers. Download them before you close the page.";
      key = null;
    }
    return answers;
  }
  return (edit = () => {}) => (key === null ? (edit(answers), answers) : change(edit));
}

function createReview(dataset, selection) {
  const { review, classes } = dataset;
  const hits = hitColumns(dataset);
  const evidence = new Map(dataset.columns).get("distsem_evidence");
  const answers = answerStore(`distsem-review-${review.key}`);
  const queues = new Map(review.queues.filter(([, rows]) => rows.length));
  const guesses = [...queues.values()].flat().map(([, guess]) => guess);
  const known = [...tally([...review.labels, ...classes, ...guesses]).keys()].filter(Boolean);
  const input = $("answer");
  let [queue, place, options, active] = [[], 0, [], -1];

  function start() {
    const name = $("queue").value;
    queue = queues.get(name) ?? selection().map((row) => [row, review.labels[row] || classes[row]]);
    const given = answers();
    const next = queue.findIndex(([row]) => !(row in given));
    go(next < 0 ? queue.length : next);
  }

  function go(to) {
    place = Math.min(Math.max(to, 0), queue.length);
    const [row, guess] = queue[place] ?? [];
    const given = answers();
    const done = row === undefined;
    input.value = "";
    offer([]);
    $("review-place").textContent = done
      ? ""
      : `${(place + 1).toLocaleString("en")} of ${queue.length.toLocaleString("en")}`;
    $("review-count").textContent = `${counted(Object.keys(given).length, "row")} reviewed`;
    $("review-line").replaceChildren(
      ...(done ? ["That was the last row of this list."] : wholeLine(hits, row)),
    );
    $("review-guess").replaceChildren(...(done ? [] : verdict(row, guess, given[row])));
    $("accept").disabled = done || !(given[row] ?? guess);
    $("skip").disabled = done;
    $("back").disabled = place === 0;
    $("undo").disabled = !(row in given);
  }

  function verdict(row, guess, answer) {
    const bold = (text) => element("b", {}, text);
    if (answer !== undefined) return ["You answered ", bold(answer), "."];
    const coded =
      review.labels[row] && review.labels[row] !== guess
        ? ["You coded ", bold(review.labels[row]), ". "]
        : [];
    if (!guess) return [...coded, "No class is proposed. Type one."];
    const own = guess === classes[row];
    const score =
      own && dataset.certainty[row] !== null
        ? `${dataset.measure} ${dataset.certainty[row].toFixed(2)}`
        : "";
    const why = [score, own && evidence?.[row]].filter(Boolean).join("; ");
    return [...coded, "Proposed: ", bold(guess), why ? ` (${why})` : ""];
  }

  function answer(label) {
    if (!label || place === queue.length) return;
    answers((given) => (given[queue[place][0]] = label));
    go(place + 1);
  }

  const accept = () =>
    answer(options[active]?.label ?? answers()[queue[place]?.[0]] ?? queue[place]?.[1]);

  function undo() {
    answers((given) => delete given[queue[place]?.[0]]);
    go(place);
  }

  // Classes that start with the text come first, then the text itself as a new class.
  function completions() {
    const typed = input.value.trim().replace(/\s+/g, " ");
    const text = folded(typed);
    const labels = [...new Set([...known, ...Object.values(answers())])];
    const rank = (label) =>
      label === typed ? 0 : folded(label) === text ? 1 : folded(label).startsWith(text) ? 2 : 4;
    const found = labels
      .filter((label) => folded(label).includes(text))
      .map((label) => ({ label, rank: rank(label) }));
    if (typed && !labels.includes(typed)) found.push({ label: typed, rank: 3, isNew: true });
    return found.sort((a, b) => a.rank - b.rank);
  }

  function offer(offered, chosen = 0) {
    [options, active] = [offered, offered.length ? (chosen + offered.length) % offered.length : -1];
    const items = options.map(({ label, isNew }, n) => {
      const item = element(
        "div",
        { id: `option-${n}`, role: "option" },
        isNew ? `New class “${label}”` : label,
      );
      item.ariaSelected = String(n === active);
      item.onmousedown = (event) => (event.preventDefault(), answer(label));
      return item;
    });
    $("options").replaceChildren(...items);
    input.ariaExpanded = String(active >= 0);
    input.setAttribute("aria-activedescendant", items[active]?.id ?? "");
    items[active]?.scrollIntoView({ block: "nearest" });
  }

  input.oninput = () => offer(input.value.trim() ? completions() : []);
  input.onkeydown = (event) => {
    const always = {
      Enter: () => event.repeat || accept(),
      Escape: () => go(place),
      ArrowDown: () => offer(completions(), active + 1),
      ArrowUp: () => offer(completions(), Math.max(active, 0) - 1),
    };
    const whenEmpty = {
      ArrowRight: () => go(place + 1),
      ArrowLeft: () => go(place - 1),
      Delete: undo,
    };
    const action = always[event.key] ?? (input.value ? null : whenEmpty[event.key]);
    if (!action || event.isComposing) return;
    event.preventDefault();
    action();
  };
  for (const [id, action] of Object.entries({
    accept,
    undo,
    back: () => go(place - 1),
    skip: () => go(place + 1),
  })) {
    $(id).onclick = () => {
      action();
      if (matchMedia("(hover: hover)").matches) input.focus({ preventScroll: true });
    };
  }
  $("review-csv").onclick = () => {
    const given = answers();
    const own = dataset.columns.filter(
      ([name]) => !name.startsWith("distsem_") && name !== review.column,
    );
    if (dataset.withheld) own.unshift([`line in ${dataset.name}`, dataset.lines]);
    const rows = review.labels.map((label, row) => [
      ...own.map(([, cells]) => cells[row]),
      given[row] ?? label,
    ]);
    downloadCsv("reviewed", [...own.map(([name]) => name), review.column], rows);
  };

  // A column's name may hold anything, so only a plain one is put into a command to be pasted.
  const column = /^[\p{L}\p{N}_. -]+$/u.test(review.column) ? `"${review.column}"` : "COLUMN";
  const option = review.column.toLowerCase() === "label" ? "" : ` --label-column ${column}`;
  $("teach-command").textContent = `distsem teach reviewed.csv -o my_classes${option}`;
  $("review-columns").hidden = !dataset.withheld;
  $("review-columns").textContent =
    `The download lacks ${counted(dataset.withheld, "column")} of ${dataset.name} that this page ` +
    "does not hold, so keep that table. The download's first column gives each row's line in it.";
  $("review-warning").hidden &&= !review.lost;
  if (review.lost)
    $("review-warning").textContent =
      `The download lacks ${counted(review.lost, "row")} that you had coded, since this page holds a sample.`;
  $("queue").replaceChildren(
    ...[...queues.keys(), SELECTION].map((name) => new Option(name, name)),
  );
  $("queue").onchange = start;
  // After the browser has followed the link, which would take the focus away again.
  document.querySelector('nav [href="#review"]').onclick = () =>
    setTimeout(() => input.focus({ preventScroll: true }));
  start();
}
