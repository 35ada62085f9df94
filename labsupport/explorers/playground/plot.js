// Draws a scene and its fit as SVG. Follows common.js.

const [WIDTH, HEIGHT] = [512, 384]; // in the ratio of VIEW_ASPECT in scene.py
const [LEFT, TOP, RIGHT, BOTTOM] = [50, 4, 6, 40];
const SHAPE_UNITS = 10000; // as in frame.py
const REACH = 12; // how near a point the pointer must be to take it
const LAYERS = [
  ...["side", "beyond", "hull", "slack"].flatMap((name) => [`${name}-negative`, `${name}-positive`]),
  "margin",
  "boundary",
];

function svg(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const circle = ([x, y], r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const triangle = ([x, y], r) => `M${x} ${y - 1.4 * r}l${1.25 * r} ${2.2 * r}h${-2.5 * r}z`;

// Round numbers from `low` to `high`. Both axes take their step from the view's `width`.
function ticks(low, high, width) {
  const power = 10 ** Math.floor(Math.log10(width / 9));
  const step = power * [1, 2, 5, 10].find((factor) => width / (power * factor) <= 9.01);
  const first = Math.ceil(low / step);
  const count = Math.floor(high / step) - first + 1;
  return Array.from({ length: count }, (_, k) => Number(((first + k) * step).toPrecision(12)));
}

function makePlot() {
  const names = [...LAYERS, "points-negative", "points-positive", "rings", "cross", "chosen"];
  // One path holds all the marks of a kind, which is far quicker than a node for each point.
  const paths = Object.fromEntries(names.map((name) => [name, svg("path", { class: `svm-${name}` })]));
  const axes = svg("g", { class: "svm-axes" });
  const field = svg("rect", { class: "svm-field", width: WIDTH, height: HEIGHT });
  const node = svg(
    "svg",
    {
      class: "svm-plot",
      viewBox: `${-LEFT} ${-TOP} ${LEFT + WIDTH + RIGHT} ${TOP + HEIGHT + BOTTOM}`,
      tabindex: 0,
      role: "application",
    },
    axes,
    svg("svg", { width: WIDTH, height: HEIGHT }, ...Object.values(paths)),
    field,
  );
  let [left, right, bottom, top] = [0, 1, 0, 1];
  let axesShown = "";

  const toScreen = ([x, y]) => [
    Math.round((10 * WIDTH * (x - left)) / (right - left)) / 10,
    Math.round((10 * HEIGHT * (top - y)) / (top - bottom)) / 10,
  ];
  const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
  const inView = ([x, y]) => [clamp(x, left, right), clamp(y, bottom, top)];

  function draw(name, outline) {
    if (paths[name].getAttribute("d") !== outline) paths[name].setAttribute("d", outline);
  }

  function showAxes({ view, feature_names }) {
    const wanted = JSON.stringify([view, feature_names]);
    if (wanted === axesShown) return;
    axesShown = wanted;
    [left, right, bottom, top] = view;
    const label = (attributes, text) => svg("text", attributes, text);
    const number = (value) => String(value).replace("-", "−");
    const across = ticks(left, right, right - left).map((value) => [toScreen([value, 0])[0], number(value)]);
    const up = ticks(bottom, top, right - left).map((value) => [toScreen([0, value])[1], number(value)]);
    const marks = [...across.map(([x]) => `M${x} ${HEIGHT}v4`), ...up.map(([y]) => `M0 ${y}h-4`)];
    axes.replaceChildren(
      svg("path", { d: marks.join("") }),
      ...across.map(([x, text]) => label({ x, y: HEIGHT + 17 }, text)),
      ...up.map(([y, text]) => label({ x: -7, y: y + 4, class: "svm-end" }, text)),
      label({ x: WIDTH / 2, y: HEIGHT + 35, class: "svm-name" }, feature_names[0]),
      label({ transform: "rotate(-90)", x: -HEIGHT / 2, y: -38, class: "svm-name" }, feature_names[1]),
    );
  }

  return {
    node,
    inView,
    pixel: () => (right - left) / WIDTH,

    placeOf({ clientX, clientY }) {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(node.getScreenCTM().inverse());
      return [left + (x / WIDTH) * (right - left), top - (y / HEIGHT) * (top - bottom)];
    },

    // The index of the point within reach of `place`, or null.
    pointAt([x, y], X) {
      const distances = X.map(([a, b]) => Math.hypot(a - x, b - y));
      const least = Math.min(...distances);
      return least <= (REACH * (right - left)) / WIDTH ? distances.lastIndexOf(least) : null;
    },

    showShapes(shapes) {
      const scaled = (value, k) => Math.round((10 * value * (k % 2 ? HEIGHT : WIDTH)) / SHAPE_UNITS) / 10;
      for (const name of [...LAYERS, "cross"]) {
        draw(name, (shapes[name] ?? []).map((line) => `M${line.map(scaled).join(" ")}`).join(""));
      }
    },

    // `rings` has a size for each point, or is null while the last fit is of other points.
    showPoints(scene, rings, chosen) {
      showAxes(scene);
      const places = scene.X.map(toScreen);
      const radius = places.length > 120 ? 3.8 : 5;
      const marks = (sign, mark) => places.map((p, i) => (scene.y[i] === sign ? mark(p, radius) : ""));
      draw("points-negative", marks(-1, circle).join(""));
      draw("points-positive", marks(1, triangle).join(""));
      const ring = (size, i) => (size ? circle(places[i], radius + 2.5 + Math.round(100 * size) / 10) : "");
      if (rings) draw("rings", rings.map(ring).join(""));
      const [x, y] = places[chosen] ?? [];
      const corner = ([a, b]) => `M${x + 18 * a} ${y + 10 * b}v${8 * b}h${-8 * a}`;
      draw("chosen", x === undefined ? "" : [[1, 1], [1, -1], [-1, 1], [-1, -1]].map(corner).join(""));
    },
  };
}
