// The map: Vega draws it, and this moves the view and finds the point under the pointer.

const REACH = 14;
const MOST_ZOOM = 200;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOM_KEYS = { "+": 1.7, "=": 1.7, "-": 1 / 1.7, 0: 0 };

function createMap(map, { onSelect, describe }) {
  const host = $("map");
  const { title, legends, ...bare } = map.spec;
  const spec = {
    ...bare,
    padding: 0,
    autosize: "none",
    width: host.clientWidth,
    height: host.clientHeight,
  };
  const [xs, ys] = [map.x, map.y].map((values) => [Math.min(...values), Math.max(...values)]);
  const middle = { x: (xs[0] + xs[1]) / 2, y: (ys[0] + ys[1]) / 2 };
  let centre = middle;
  let zoom = 1;
  let content = { rows: [], groups: [] };
  let view = null;
  let drawing = vegaView(host, spec, "canvas").then((made) => (view = made));
  let waiting = null;

  // t-SNE's axes have no units, so the map may stretch to fill its frame.
  const spanX = () => (1.14 * (xs[1] - xs[0]) || 1) / zoom;
  const spanY = () => (1.1 * (ys[1] - ys[0]) || 1) / zoom;
  const domains = () => ({
    xdom: [centre.x - spanX() / 2, centre.x + spanX() / 2],
    ydom: [centre.y - spanY() / 2, centre.y + spanY() / 2],
  });
  const under = (event) => {
    const box = host.getBoundingClientRect();
    const [left, top] = [event.clientX - box.left, event.clientY - box.top];
    const x = centre.x + (left / box.width - 0.5) * spanX();
    return { left, top, x, y: centre.y - (top / box.height - 0.5) * spanY() };
  };

  let drawn = null;
  function draw() {
    waiting ??= drawing = drawing.then(async () => {
      waiting = null;
      const [width, height] = [host.clientWidth, host.clientHeight];
      const room = width * height;
      if (drawn !== content) view.data("rows", content.rows).data("groups", content.groups);
      drawn = content;
      view
        .width(width)
        .height(height)
        .signal("xdom", domains().xdom)
        .signal("ydom", domains().ydom);
      view.signal("labels", Math.round(room / (map.by === "word" ? 1700 : 6000)));
      view.signal("dot", Math.min(Math.max((zoom * room) / map.x.length / 420, 0.3), 1.6));
      host.classList.toggle("zoomed", zoom > 1);
      await view.runAsync();
    });
    return drawing;
  }

  function zoomBy(factor, about = centre) {
    const next = Math.min(Math.max(zoom * factor, 1), MOST_ZOOM);
    const pull = (axis) => about[axis] + ((centre[axis] - about[axis]) * zoom) / next;
    centre = next === 1 ? middle : { x: pull("x"), y: pull("y") };
    zoom = next;
    draw();
  }

  function pointAt(event) {
    const place = under(event);
    let [best, least] = [null, REACH];
    map.x.forEach((x, point) => {
      const across = ((x - place.x) / spanX()) * host.clientWidth;
      const distance = Math.hypot(across, ((map.y[point] - place.y) / spanY()) * host.clientHeight);
      if (distance < least) [best, least] = [point, distance];
    });
    const labels = view?.data("words") ?? [];
    const label = labels.find(
      (item) => item.opacity && item.bounds.contains(place.left, place.top),
    );
    return label && least > 4 ? label.datum.point : best;
  }

  let drag = null;
  host.onpointerdown = (event) => {
    drag = { from: under(event), moved: false };
    host.setPointerCapture(event.pointerId);
  };
  host.onpointermove = (event) => {
    const place = under(event);
    if (drag) {
      drag.moved ||= Math.hypot(place.left - drag.from.left, place.top - drag.from.top) > 4;
      if (!drag.moved) return;
      centre = { x: centre.x + drag.from.x - place.x, y: centre.y + drag.from.y - place.y };
      $("tip").hidden = true;
      return void draw();
    }
    const point = pointAt(event);
    $("tip").hidden = point === null;
    host.style.cursor = point === null ? "" : "pointer";
    if (point === null) return;
    $("tip").textContent = describe(point);
    const left = Math.min(place.left + 12, host.clientWidth - $("tip").offsetWidth);
    const top = Math.min(place.top + 14, host.clientHeight - $("tip").offsetHeight);
    Object.assign($("tip").style, { left: `${left}px`, top: `${top}px` });
  };
  host.onpointerup = (event) => {
    if (drag && !drag.moved) onSelect(pointAt(event));
    drag = null;
  };
  host.onpointercancel = () => (drag = null);
  host.onpointerleave = () => ($("tip").hidden = true);
  host.onwheel = (event) => {
    // The wheel alone scrolls the page. A pinch on a touchpad arrives as Ctrl and the wheel.
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomBy(Math.exp(-Math.max(Math.min(event.deltaY * 5, 150), -150) / 400), under(event));
  };
  host.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [right, up] = ARROWS[event.key] ?? [0, 0];
    if (!right && !up && !(event.key in ZOOM_KEYS)) return;
    event.preventDefault();
    if (event.key in ZOOM_KEYS) return zoomBy(ZOOM_KEYS[event.key]);
    centre = { x: centre.x + (right * spanX()) / 8, y: centre.y + (up * spanY()) / 8 };
    draw();
  };
  $("zoom-in").onclick = () => zoomBy(ZOOM_KEYS["+"]);
  $("zoom-out").onclick = () => zoomBy(ZOOM_KEYS["-"]);
  $("zoom-reset").onclick = () => zoomBy(0);
  window.onresize = draw;

  return {
    show(rows, groups) {
      content = { rows, groups };
      return draw();
    },
    reveal(points) {
      const { xdom, ydom } = domains();
      const within = (value, [low, high]) => low <= value && value <= high;
      const seen = (point) => within(map.x[point], xdom) && within(map.y[point], ydom);
      if (points.length && !points.some(seen))
        centre = { x: map.x[points[0]], y: map.y[points[0]] };
    },
    // The saved figure, with the present colours and selection, and the present view if moved.
    figure(text) {
      const values = centre === middle && zoom === 1 ? {} : domains();
      const signals = map.spec.signals.map((s) => ({ ...s, value: values[s.name] ?? s.value }));
      const data = map.spec.data.map((d) => (d.source ? d : { ...d, values: content[d.name] }));
      return { ...map.spec, signals, data, title: { ...title, text } };
    },
    close: () => drawing.then(() => view.finalize()),
  };
}
