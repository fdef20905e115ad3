// Shows one detection's history, from tracing.py, a stage at a time.
import * as kit from "./kit.js";

const percent = (fraction) => `${Math.round(Math.abs(fraction) * 100)}%`;
const boxes = (n) => kit.count(n, "box", "boxes");
const size = ([x1, y1, x2, y2]) => `${Math.round(x2 - x1)} × ${Math.round(y2 - y1)}`;

function offsetsInWords([x, y, w, h]) {
  return [
    `${percent(x)} ${x < 0 ? "left" : "right"}`,
    `${percent(y)} ${y < 0 ? "up" : "down"}`,
    `${percent(Math.exp(w) - 1)} ${w < 0 ? "narrower" : "wider"}`,
    `${percent(Math.exp(h) - 1)} ${h < 0 ? "shorter" : "taller"}`,
  ];
}

/** For each stage: its words, its boxes, its legend, and the box outside which the photo dims. */
function scenes({ proposals, searched, detections, crop_size: side, class_count: classCount }, found) {
  const proposal = proposals[found.source];
  const again = proposals.length - searched;
  const followed = (label) => ({ box: proposal, role: "focus", width: 3.5, label, id: found.source });
  const thin = (role, dashed) => (box) => ({ box, role, width: 1, dashed, opacity: 0.75 });
  const answer = (item) => ({
    box: item.box, role: item.score >= 0 ? "detection" : "ignored", label: item.caption,
    width: item === found ? 4 : 2.5, id: item.candidate,
  });
  const accepted = detections.filter((item) => item.score >= 0 && item !== found);
  const ours = ["focus", "the proposal we follow"];
  const fate = found.score >= 0 ? ["detection", "detection"] : ["ignored", "score too low"];
  return [
    {
      words: `Selective search proposed ${boxes(searched)}, knowing nothing of classes. ` +
        (again > 0 ? `The best ${again}, once moved, came back for a second look. ` : "") +
        `The one we follow is proposal ${found.source}, of ${size(proposal)} pixels` +
        (found.source < searched ? "." : ": one of the second looks."),
      boxes: [...proposals.map(thin("proposal")), followed(`proposal ${found.source}`)],
      legend: [ours, ["proposal", "the other proposals"]],
    },
    {
      words: `Those ${size(proposal)} pixels and a thin margin were stretched to a square crop of ${side} × ${side}. ` +
        "Where the margin leaves the photo, the crop is grey.",
      boxes: [{ box: found.window, role: "focus", dashed: true, width: 1.5 }, followed()],
      legend: [ours, ["focus", "with its margin", true]], lit: found.window,
    },
    {
      words: `The CNN turned the crop into ${found.feature_count} numbers, its features. It saw nothing of the dark part of the photo.`,
      boxes: [followed()], legend: [ours], lit: found.window,
    },
    {
      words: `Each of ${classCount} SVMs scored those features. The ${found.class} SVM gave ${found.score.toFixed(2)}, which means ` +
        `${found.score >= 0 ? "yes" : "no"}. In all it said yes to ${kit.count(found.accepted.length, "proposal")}.`,
      boxes: [...found.accepted.map((n) => ({ box: proposals[n], role: "positive", width: 2, id: n })), followed(found.caption)],
      legend: [ours, ["positive", `${found.class} score above 0`]],
    },
    {
      words: `The ${found.class} regressor moved the box, in units of its own size: ${offsetsInWords(found.offsets).join(", ")}. ` +
        "Any part that leaves the photo is cut off.",
      boxes: [{ ...followed("before"), width: 2 }, { ...answer(found), role: "detection", label: "after" }],
      legend: [ours, ["detection", "moved"]], arrows: true,
    },
    {
      words: `In NMS it was the best ${found.class} box left, so it was kept, and it suppressed ${boxes(found.suppressed.length)} that overlapped it.`,
      boxes: [...found.suppressed.map(thin("negative", true)), { ...answer(found), role: "detection" }],
      legend: [["detection", "kept"], ["negative", "suppressed by it", true]],
    },
    {
      words: found.score >= 0
        ? `${found.caption} is part of the answer. Press Back to see where it came from.`
        : `${found.caption} survived NMS, but a score below 0 keeps it out of the answer. Press Back to see where it came from.`,
      boxes: [...accepted, found].map(answer),
      legend: found.score >= 0 ? [fate] : [["detection", "detection"], fate],
    },
  ];
}

/** A small picture of what each stage made of this detection. */
function thumbnails({ photo, proposals }, found) {
  const cutOut = ([x1, y1, x2, y2]) => {
    const frame = { viewBox: `0 0 ${x2 - x1} ${y2 - y1}` };
    return kit.svg("svg", frame, kit.svg("svg", { width: x2 - x1, height: y2 - y1 },
      kit.svg("image", { href: photo.url, x: -x1, y: -y1, width: photo.width, height: photo.height, preserveAspectRatio: "none" })));
  };
  const side = Math.ceil(Math.sqrt(found.features.length));
  const cells = found.features.flatMap((value, n) => (value > 0.02
    ? kit.svg("rect", { x: n % side, y: Math.floor(n / side), width: 1, height: 1, opacity: Math.sqrt(value) }) : []));
  const lines = (items) => kit.html("span", { class: "rcnn-trace-lines" }, items);
  const line = (...children) => kit.html("span", {}, ...children);
  return [
    cutOut(proposals[found.source]),
    kit.html("img", { src: found.crop, alt: "The warped crop" }),
    kit.svg("svg", { viewBox: `0 0 ${side} ${side}`, fill: kit.colour("series1") }, cells),
    lines(found.scores.map(([name, score]) =>
      kit.html("span", { "data-yes": score >= 0, title: name }, line(name), line(score.toFixed(2))))),
    lines(offsetsInWords(found.offsets).map((words) => line(words))),
    lines([line("kept; it beat"), line(boxes(found.suppressed.length))]),
    cutOut(found.box),
  ];
}

function arrows(from, to, unit) {
  return [[0, 1], [2, 1], [2, 3], [0, 3]].map(([i, j]) => {
    const [dx, dy] = [to[i] - from[i], to[j] - from[j]];
    const [length, head] = [Math.hypot(dx, dy), Math.min(Math.hypot(dx, dy), 8 * unit)];
    return kit.svg("path", {
      d: `M0 0H${length}m${-head} ${-head / 2}l${head} ${head / 2}l${-head} ${head / 2}`,
      transform: `translate(${from[i]} ${from[j]}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`,
      class: "rcnn-trace-arrow",
    });
  });
}

function render({ model, el }) {
  const data = model.get("data");
  const { titles, detections, photo } = data;
  const last = titles.length - 1;
  const goTo = (stage) => kit.set(model, "stage", kit.clamp(stage, 0, last));
  const stepper = kit.slider(model, "stage", "Stage", { max: last, format: (stage) => titles[stage] });
  const stage = kit.photo(photo, "The photo at this stage", { maxHeight: 400 });
  stage.svg.style.margin = "auto";
  const [status, legend] = [kit.status(), kit.html("div")];
  const cards = titles.map((title, n) => kit.html("button", { type: "button", "aria-label": title, onclick: () => goTo(n) }));

  function drawCards() {
    thumbnails(data, detections[model.get("detection")]).forEach((thumbnail, n) =>
      cards[n].replaceChildren(kit.html("span", {}, n < last ? `${titles[n]} →` : titles[n]), thumbnail));
  }

  function draw() {
    const found = detections[model.get("detection")];
    const scene = scenes(data, found)[model.get("stage")];
    stage.draw(scene.boxes);
    const [x1, y1, x2, y2] = scene.lit ?? [];
    const shade = `M0 0H${photo.width}V${photo.height}H0Z M${x1} ${y1}H${x2}V${y2}H${x1}Z`;
    stage.under.replaceChildren(...(scene.lit ? [kit.svg("path", { d: shade, class: "rcnn-trace-shade" })] : []));
    stage.over.replaceChildren(...(scene.arrows ? arrows(data.proposals[found.source], found.box, stage.unit()) : []));
    status.textContent = scene.words;
    legend.replaceChildren(kit.legend(scene.legend));
    cards.forEach((card, n) => card.setAttribute("aria-pressed", n === model.get("stage")));
  }

  stage.svg.onclick = (event) => { // follow the smallest detection under the pointer
    const [x, y] = stage.point(event);
    const area = ({ box: [x1, y1, x2, y2] }) => (x2 - x1) * (y2 - y1);
    const [picked] = detections
      .filter(({ score, box: [x1, y1, x2, y2] }) => score >= 0 && x >= x1 && x <= x2 && y >= y1 && y <= y2)
      .sort((a, b) => area(a) - area(b));
    if (picked && model.get("stage") === last) kit.set(model, "detection", detections.indexOf(picked));
  };

  const choices = detections.map(({ caption, score }, n) => [n, `${n + 1}. ${caption}${score < 0 ? " (too low)" : ""}`]);
  kit.mount(el, "Trace explorer",
    kit.controls(kit.picker(model, "detection", "Follow", choices), stepper,
      kit.button("Back", () => goTo(model.get("stage") - 1)), kit.button("Next", () => goTo(model.get("stage") + 1)),
      kit.playButton(stepper, { interval: 3500 })),
    kit.html("div", { class: "rcnn-trace-cards" }, cards), status, stage, legend);
  kit.watch(model, ["detection"], drawCards);
  kit.watch(model, ["detection", "stage"], draw);
}

export default { render };
