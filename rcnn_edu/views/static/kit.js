// The parts that every explorer is built from. Strings always go in as text, never as markup.
// A "role" is a key of COLOURS in theme.py.

export const colour = (role) => `var(--rcnn-${role})`;
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const count = (n, one, many = `${one}s`) => `${n} ${n === 1 ? one : many}`;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child != null));
  return node;
}

/** An HTML element: html("p", { class: "rcnn-note", onclick }, "text", child, [more]). */
export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

/** An SVG element, likewise. */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** As replaceChildren, but it leaves alone the children that stay, which the browser need not restyle. */
function setChildren(parent, nodes) {
  const staying = new Set(nodes);
  for (const child of [...parent.children]) if (!staying.has(child)) child.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

// Layout

/** Put the explorer's parts into `el`, top to bottom. */
export function mount(el, name, ...children) {
  // JupyterLab would take the arrow keys to move between cells. Shift+Enter still runs the cell.
  const onkeydown = (event) => {
    const runsCell = event.key === "Enter" && event.shiftKey;
    if (!(runsCell || event.ctrlKey || event.metaKey || event.key === "Escape")) event.stopPropagation();
  };
  el.append(html("div", { class: "rcnn", role: "group", "aria-label": name, onkeydown }, ...children));
}

export const controls = (...children) => html("div", { class: "rcnn-controls" }, ...children);
/** Panels side by side, which stack in a narrow window. */
export const row = (...children) => html("div", { class: "rcnn-row" }, ...children);
export const column = (...children) => html("div", { class: "rcnn-column" }, ...children);
export const note = (text = "") => html("div", { class: "rcnn-note" }, text);
/** The sentence that says what is shown; screen readers announce it. Set its textContent. */
export const status = () => html("div", { class: "rcnn-status", role: "status" });
export const swatch = (role, dashed = false) =>
  html("span", { class: "rcnn-swatch", style: `border: 3px ${dashed ? "dotted" : "solid"} ${colour(role)}` });

/** legend([["truth", "true box"], ["negative", "suppressed", true]]); `true` means dashed. */
export const legend = (entries) =>
  html("div", { class: "rcnn-legend" },
    entries.map(([role, text, dashed]) => html("span", {}, swatch(role, dashed), text)));

/** A table whose cells are strings or elements. Call `.draw(rows)` to fill it. */
export function table(header) {
  const body = html("tbody");
  const head = html("thead", {}, html("tr", {}, header.map((text) => html("th", {}, text))));
  const node = html("table", { class: "rcnn-table" }, head, body);
  node.draw = (rows) =>
    body.replaceChildren(...rows.map((cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell)))));
  return node;
}

// Traits, and controls tied to them

export function set(model, name, value) {
  model.set(name, value);
  model.save_changes();
}

/** Call `draw` now, and whenever one of the named traits changes. */
export function watch(model, names, draw) {
  for (const name of names) model.on(`change:${name}`, () => draw());
  draw();
}

/**
 * A slider for a trait. `format` words the trait's value. Where the slider's position is not the
 * value itself, `read` turns a value into a position and `write` turns it back.
 * `live` is for a slider that the kernel answers. Call `.setMax(n)` when its range changes.
 */
export function slider(model, name, label, options = {}) {
  const { min = 0, max = 1, step = 1, format = String, read = (v) => v, write = (v) => v } = options;
  // Each message to the kernel also redraws JupyterLab's own status, which costs a frame.
  // So a drag tells the kernel only when it pauses or ends.
  let timer = null;
  const send = () => {
    clearTimeout(timer);
    model.save_changes();
  };
  const oninput = () => {
    model.set(name, write(input.valueAsNumber));
    clearTimeout(timer);
    timer = setTimeout(send, options.live ? 0 : 150);
  };
  const input = html("input", { type: "range", min, max, step, "aria-label": label, oninput, onchange: send });
  const readout = html("span", { class: "rcnn-readout" });
  const show = () => {
    input.value = read(model.get(name));
    readout.textContent = format(model.get(name));
    input.setAttribute("aria-valuetext", readout.textContent);
  };
  watch(model, [name], show);
  const node = html("label", { class: "rcnn-slider" }, html("span", {}, label), readout, input);
  return Object.assign(node, { input, setMax: (value) => { input.max = value; show(); } });
}

/** A drop-down for a trait. Each choice is a value, or a [value, text] pair. */
export function picker(model, name, label, choices) {
  const pairs = choices.map((choice) => (Array.isArray(choice) ? choice : [choice, String(choice)]));
  const onchange = () => set(model, name, pairs[select.selectedIndex][0]);
  const select = html("select", { "aria-label": label, onchange },
    pairs.map(([, text]) => html("option", {}, text)));
  watch(model, [name], () => {
    select.selectedIndex = pairs.findIndex(([value]) => value === model.get(name));
  });
  return html("label", { class: "rcnn-picker" }, html("span", {}, label), select);
}

export function checkbox(model, name, label) {
  const input = html("input", { type: "checkbox", onchange: () => set(model, name, input.checked) });
  watch(model, [name], () => { input.checked = model.get(name); });
  return html("label", { class: "rcnn-checkbox" }, input, label);
}

export const button = (label, onclick) => html("button", { type: "button", onclick }, label);

/** A button that walks a slider to its end, `stride` steps every `interval` milliseconds. */
export function playButton({ input }, { interval = 900, stride = 1 } = {}) {
  let timer = null;
  const atEnd = () => input.valueAsNumber >= Number(input.max);
  const moveTo = (value) => {
    input.value = value;
    input.dispatchEvent(new Event("input"));
  };
  const stop = () => {
    clearInterval(timer);
    timer = null;
    node.textContent = "Play";
  };
  const advance = () => {
    if (node.isConnected) moveTo(input.valueAsNumber + stride * Number(input.step));
    if (atEnd() || !node.isConnected) stop();
  };
  const node = button("Play", () => {
    if (timer) return stop();
    if (atEnd()) moveTo(input.min);
    node.textContent = "Pause";
    timer = setInterval(advance, interval);
  });
  input.addEventListener("input", (event) => event.isTrusted && stop()); // the student took over
  return node;
}

// Photos

export const rectangle = ([x1, y1, x2, y2]) =>
  ({ x: x1, y: y1, width: Math.max(x2 - x1, 0), height: Math.max(y2 - y1, 0) });

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "600 12px sans-serif"; // as .rcnn-label in kit.css

/**
 * A photo (from photo_data in explorer.py; leave out `url` for a blank sheet) under an SVG whose
 * coordinates are the photo's pixels. It has:
 *   draw(boxes)  each is { box, role, label, width, dashed, fill, opacity, id }; later ones lie on
 *                top and get first choice of a place for their label; `fill` is an opacity
 *   under, over  SVG groups below and above the boxes, for your own shapes
 *   image        the SVG <image>; svg, the whole drawing
 *   point(event) the pointer, in the photo's pixels; unit(), photo pixels to one screen pixel
 */
export function photo({ url, width, height }, alt, { maxHeight = 440 } = {}) {
  const image = svg("image", { href: url, width, height, preserveAspectRatio: "none" });
  const [under, outlines, labels, over] = [svg("g"), svg("g"), svg("g"), svg("g")];
  const drawing = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": alt },
    svg("svg", { width, height }, image, under, outlines), labels, over); // the inner svg clips
  drawing.style.maxWidth = `${(maxHeight * width) / height}px`;
  const node = html("div", { class: "rcnn-photo" }, drawing);
  let shown = [];
  let drawn = new Map(); // each box's elements, to use again: most do not change from frame to frame
  let unit = width / 500;

  function draw(boxes) {
    shown = boxes;
    const before = drawn;
    drawn = new Map();
    setChildren(outlines, boxes.flatMap((item) => {
      const key = JSON.stringify(item);
      const nodes = (!drawn.has(key) && before.get(key)) || outline(item);
      drawn.set(key, nodes);
      return nodes;
    }));
    const taken = [];
    const labelled = boxes.filter((item) => item.label).reverse();
    labels.replaceChildren(...labelled.flatMap((item) => label(item, taken)));
  }

  function outline({ box, role, width: thickness = 2.5, dashed, fill: tint = 0, opacity, id }) {
    const line = svg("rect", {
      ...rectangle(box), class: "rcnn-box", "data-role": role, "data-id": id,
      "stroke-opacity": opacity, // far cheaper to paint than `opacity`, which needs a layer a box
      stroke: colour(role), "stroke-width": thickness, "stroke-dasharray": dashed ? "5 4" : null,
      fill: tint ? colour(role) : "none", "fill-opacity": tint ? tint * (opacity ?? 1) : null,
    });
    if (thickness < 2 || dashed) return [line];
    return [svg("rect", { ...rectangle(box), class: "rcnn-rim", "stroke-width": thickness + 2, "stroke-opacity": opacity }), line];
  }

  /** The label at the first corner of its box where it hides no other label, if there is one. */
  function label({ box: [x1, y1, x2, y2], role, label: text }, taken) {
    const [w, h] = [(ruler.measureText(text).width + 8) * unit, 17 * unit];
    const inset = over.querySelector(".rcnn-handle") ? 8 * unit : 0; // clear of the corners' handles
    const place = [y1 - h, y1, y2 - h, y2]
      .flatMap((y) => [x1 + inset, x2 - w - inset].map((x) => [clamp(x, 0, width - w), clamp(y, 0, height - h)]))
      .find(([x, y]) => taken.every((t) => x >= t[2] || x + w <= t[0] || y >= t[3] || y + h <= t[1]));
    if (!place) return [];
    const [x, y] = place;
    taken.push([x, y, x + w, y + h]);
    return svg("g", { class: "rcnn-label", transform: `translate(${x} ${y}) scale(${unit})` },
      svg("rect", { width: w / unit, height: 17, fill: colour(role) }),
      svg("text", { x: 4, y: 13, fill: colour(`on-${role}`) }, text));
  }

  function point(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(drawing.getScreenCTM().inverse());
    return [x, y];
  }

  new ResizeObserver(() => {
    if (!drawing.clientWidth) return;
    unit = width / drawing.clientWidth;
    drawing.style.setProperty("--rcnn-unit", `${unit}px`);
    draw(shown); // labels keep their size on the screen
  }).observe(node);
  return Object.assign(node, { svg: drawing, image, under, over, draw, point, unit: () => unit, size: [width, height] });
}

/**
 * Handles on `stage` (a photo) that move and resize the box in the trait `name`, in whole pixels.
 * Arrow keys move it, and with Shift resize it. Draw the box itself with `stage.draw`.
 */
export function draggableBox(stage, model, name, { role = "proposal", label = name, minSize = 4 } = {}) {
  const body = svg("rect", {
    class: "rcnn-drag", tabindex: 0, role: "application", "data-drag": name,
    "aria-label": `${label}: arrow keys move it, Shift and arrow keys resize it`,
  });
  const corners = [[0, 1], [2, 1], [0, 3], [2, 3]]; // which two of the box's numbers each one holds
  const handles = corners.map(([i, j]) => svg("circle", {
    class: "rcnn-handle", fill: colour(role), "data-corner": `${name}-${i}${j}`,
    cursor: i + 1 === j ? "nwse-resize" : "nesw-resize",
  }));

  function change(box, shift, corner) {
    const next = [...box];
    shift.forEach((distance, axis) => {
      const [low, high, limit] = [box[axis], box[axis + 2], stage.size[axis]];
      const by = Math.round(distance);
      if (!corner) {
        next[axis] += clamp(by, -low, limit - high);
        next[axis + 2] += clamp(by, -low, limit - high);
      } else if (corner[axis] < 2) next[axis] = clamp(low + by, 0, high - minSize);
      else next[axis + 2] = clamp(high + by, low + minSize, limit);
    });
    set(model, name, next);
  }

  [body, ...handles].forEach((grip, index) => {
    grip.addEventListener("pointerdown", (down) => {
      const [box, [x0, y0]] = [model.get(name), stage.point(down)];
      down.preventDefault();
      body.focus({ preventScroll: true });
      grip.setPointerCapture(down.pointerId);
      grip.onpointermove = (move) => {
        const [x, y] = stage.point(move);
        change(box, [x - x0, y - y0], corners[index - 1]);
      };
    });
    grip.addEventListener("lostpointercapture", () => { grip.onpointermove = null; });
  });
  body.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!way) return;
    event.preventDefault();
    const stride = Math.max(1, Math.round(Math.max(...stage.size) / 150));
    change(model.get(name), way.map((sign) => sign * stride), event.shiftKey ? [2, 3] : null);
  });

  stage.over.prepend(body); // every box's handles stay above every box's body
  stage.over.append(...handles);
  watch(model, [name], () => {
    const box = model.get(name);
    fill(body, rectangle(box), []);
    corners.forEach(([i, j], index) => fill(handles[index], { cx: box[i], cy: box[j] }, []));
  });
  return body;
}

/** A grid of small pictures. Call `.draw(items)`; each is { url, alt, caption, role, id, onclick }. */
export function tiles(label, size = 64) {
  const node = html("div", { class: "rcnn-tiles", role: "group", "aria-label": label, style: `--rcnn-tile: ${size}px` });
  const tile = ({ url, alt, caption, role, id, onclick }) => {
    const image = html("img", { src: url, alt, title: alt });
    return html("figure", { "data-id": id, "data-role": role, style: role ? `--rcnn-edge: ${colour(role)}` : null },
      onclick ? html("button", { type: "button", onclick }, image) : image,
      caption ? html("figcaption", {}, caption) : null);
  };
  return Object.assign(node, { draw: (items) => node.replaceChildren(...items.map(tile)) });
}

// Charts

function ticks([low, high], log) {
  const [from, to] = log ? [Math.log10(low), Math.log10(high)] : [low, high];
  const power = 10 ** Math.floor(Math.log10((to - from) / 6));
  const gap = Math.max(log ? 1 : 0, power * [1, 2, 5, 10].find((m) => (to - from) / (power * m) <= 6));
  const values = [];
  for (let n = Math.ceil(from / gap - 1e-9); n * gap <= to + gap * 1e-9; n++) values.push(n * gap);
  return values.map((value) => Number((log ? 10 ** value : value).toPrecision(6)));
}

/**
 * Labelled axes. It has:
 *   draw(series)  each is { points: [[x, y], ...], role, dashed, width, dots, line }; `dots` is a
 *                 radius, and `line: false` leaves only the dots
 *   x(v), y(v)    data to SVG coordinates; under and over, SVG groups for your own shapes
 */
export function chart({ xLabel, yLabel, xRange = [0, 1], yRange = [0, 1], logX = false, width = 380, height = 250 }) {
  const [left, right, top, bottom] = [54, width - 16, 10, height - 42];
  const scale = ([low, high], from, to, f = (v) => v) => (value) =>
    from + ((f(value) - f(low)) / (f(high) - f(low))) * (to - from);
  const [x, y] = [scale(xRange, left, right, logX ? Math.log10 : undefined), scale(yRange, bottom, top)];
  const text = (attributes, words) => svg("text", { "text-anchor": "middle", ...attributes }, String(words));
  const [under, plot, over] = [svg("g"), svg("g"), svg("g")];
  const clip = { x: left - 6, y: top - 6, width: right - left + 12, height: bottom - top + 12 };
  const drawing = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${yLabel} against ${xLabel}` },
    ticks(xRange, logX).flatMap((v) => [
      svg("line", { class: "rcnn-grid", x1: x(v), x2: x(v), y1: top, y2: bottom }),
      text({ x: x(v), y: bottom + 16 }, v)]),
    ticks(yRange).flatMap((v) => [
      svg("line", { class: "rcnn-grid", x1: left, x2: right, y1: y(v), y2: y(v) }),
      text({ x: left - 6, y: y(v) + 4, "text-anchor": "end" }, v)]),
    text({ x: (left + right) / 2, y: height - 6 }, xLabel),
    text({ transform: `translate(13 ${(top + bottom) / 2}) rotate(-90)` }, yLabel),
    svg("svg", { ...clip, viewBox: Object.values(clip).join(" ") }, under, plot), over);
  drawing.style.maxWidth = `${width * 1.2}px`;

  const draw = (series) => plot.replaceChildren(
    ...series.map(({ points, role = "series1", dashed, width: thickness = 2.5, dots = 0, line = true }) =>
      svg("g", { "data-role": role },
        line ? svg("polyline", {
          points: points.map(([u, v]) => `${x(u)},${y(v)}`).join(" "), fill: "none",
          stroke: colour(role), "stroke-width": thickness, "stroke-dasharray": dashed ? "5 4" : null,
        }) : null,
        dots ? points.map(([u, v]) => svg("circle", { cx: x(u), cy: y(v), r: dots, fill: colour(role) })) : null)));
  return Object.assign(html("div", { class: "rcnn-chart" }, drawing), { svg: drawing, under, over, draw, x, y });
}
