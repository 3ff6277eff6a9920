function showFailure(error) {
  $("failure").hidden = false;
  $("failure").textContent =
    `Part of this report could not be shown (${error.message}). Try a newer browser.`;
  console.error(error);
}

async function unpack() {
  const text = atob($("payload").textContent);
  const bytes = new Uint8Array(text.length);
  for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")),
  ).json();
}

// A link from the summary opens the result that it leads to.
function openTarget(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target?.matches("details")) target.open = true;
}

async function main() {
  for (const link of document.querySelectorAll("#summary a"))
    link.onclick = () => openTarget(link.hash);
  openTarget(location.hash);
  window.onbeforeprint = () => document.querySelectorAll(".result").forEach((r) => (r.open = true));
  $("methods-text").onclick = () =>
    download("methods.txt", "text/plain", $("methods-body").innerText);
  const { results, datasets, theme } = await unpack();
  let explorer = null;
  function open(dataset) {
    explorer?.close();
    $("map-frame").hidden = false;
    explorer = createExplorer(dataset, theme);
    if ($("review")) $("review").hidden = !dataset.review;
    if (dataset.review) createReview(dataset, explorer.selection);
    return explorer.ready;
  }
  if (datasets.length) {
    $("dataset").append(...datasets.map(({ name }) => new Option(name)));
    $("dataset").onchange = () => open(datasets[$("dataset").selectedIndex]);
    $("dataset-choice").hidden = datasets.length < 2;
    await open(datasets[0]);
  }
  document.body.dataset.state = "usable";
  performance.mark("usable");
  await showResults(results);
  document.body.dataset.state = "complete";
}

main().catch(showFailure);
