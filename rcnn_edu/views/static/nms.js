// Looks up, in the tables from nms.py, the winner that decided each box. It runs no NMS itself.
import * as kit from "./kit.js";

const LOOKS = {
  waiting: { role: "proposal", width: 1.2 },
  gone: { role: "negative", width: 1, dashed: true, opacity: 0.45 },
  low: { role: "ignored", width: 1.5 },
  falling: { role: "negative", width: 1.8, dashed: true },
  kept: { role: "detection", width: 3 },
  winner: { role: "focus", width: 4 },
};
const BOTTOM_TO_TOP = Object.keys(LOOKS);
const FEW = 6; // so few boxes can all be labelled
const CROWD = 100; // with more boxes than this, their dashes are a blur, and slow to paint
const LINES_IN_SIGHT = 15; // no fewer than the queue has room for

/** Each box's state at the controls' values. Boxes are numbered from the best score down. */
function lookUp(model) {
  const table = model.get("data").tables.find(({ name }) => name === model.get("class_name"));
  const decidedBy = table.decided_by[Math.round(model.get("iou_threshold") * 100)];
  const winners = decidedBy.filter((winner, box) => winner === box);
  const step = model.get("step");
  const done = step === null || step > winners.length;
  const winner = done ? Infinity : (winners[step - 1] ?? -1);
  const states = decidedBy.map((by, box) => {
    if (by > winner) return "waiting";
    if (by === winner) return box === winner ? "winner" : "falling";
    if (by !== box) return "gone";
    return done && table.scores[box] < model.get("score_threshold") ? "low" : "kept";
  });
  return { ...table, decidedBy, winners, step, done, winner, states };
}

function story({ states, names, scores, winners, winner, step, done }, model) {
  const total = (state) => states.filter((other) => other === state).length;
  const boxes = (n) => kit.count(n, "box", "boxes");
  const [iou, score] = ["iou_threshold", "score_threshold"].map((name) => model.get(name).toFixed(2));
  if (done) {
    return `Of ${boxes(states.length)}, NMS suppressed ${total("gone")} and left ${winners.length}. ` +
      `The score threshold, ${score}, then dropped ${total("low")}. Kept: ${total("kept")}.`;
  }
  if (step === 0) return `The queue starts with ${boxes(states.length)}, best score first.`;
  return `Round ${step}: ${names[winner]} has the best score left, ${scores[winner].toFixed(2)}, and is kept. ` +
    `It suppresses ${boxes(total("falling"))} whose IoU with it is above ${iou}. ` +
    `Still in the queue: ${total("waiting")}.`;
}

/** A box's IoU with the winner that matters to it now, or null. */
function iouNow({ states, ious, decidedBy, winner }, box) {
  if (states[box] === "gone") return ious[box][decidedBy[box]];
  return ["falling", "waiting"].includes(states[box]) && winner >= 0 ? ious[box][winner] : null;
}

function fate({ states, names, decidedBy }, box) {
  const words = { waiting: "in the queue", low: "score too low", kept: "kept", winner: "winner" };
  return words[states[box]] ?? `suppressed by ${names[decidedBy[box]]}`;
}

function outlines(frame, pointed) {
  const { boxes, states, names, scores, rows, decidedBy } = frame;
  const items = boxes.map((box, n) => {
    const item = { box, id: rows[n], ...LOOKS[states[n]], layer: BOTTOM_TO_TOP.indexOf(states[n]) };
    if (boxes.length > CROWD && states[n] === "gone") item.dashed = false;
    const iou = iouNow(frame, n);
    const words = iou === null ? `${names[n]} score ${scores[n].toFixed(2)}` : `${names[n]} IoU ${iou.toFixed(3)}`;
    if (pointed === null) {
      if (boxes.length <= 2 * FEW) Object.assign(item, { width: Math.max(item.width, 2), opacity: null });
      if (boxes.length <= FEW) return { ...item, label: words };
      const stands = states[n] === "winner" || (states[n] === "kept" && frame.winners.indexOf(n) < FEW);
      return { ...item, label: stands ? words : null };
    }
    if (n === pointed || (n === decidedBy[pointed] && states[pointed] !== "waiting")) {
      return { ...item, label: words, width: 3.5, opacity: 1, fill: n === pointed ? 0.2 : 0, layer: 9 };
    }
    return { ...item, opacity: decidedBy[n] === pointed && states[n] !== "waiting" ? 1 : 0.12 };
  });
  return items.reverse().sort((a, b) => a.layer - b.layer);
}

function explain(frame, box) {
  if (box === null) return "Point at a box's edge, or at a row of the queue, to see what became of it.";
  const { names, scores, states, decidedBy } = frame;
  const start = `${names[box]}, score ${scores[box].toFixed(2)}: ${fate(frame, box)}`;
  if (states[box] === "waiting") return `${start}.`;
  if (decidedBy[box] !== box) return `${start}, at an IoU of ${iouNow(frame, box).toFixed(3)}.`;
  const beaten = decidedBy.filter((by) => by === box).length - 1;
  return `${start}. It suppressed ${kit.count(beaten, "box", "boxes")}.`;
}

/** The box whose outline is nearest to the point, if one is within `reach`. */
function nearest(boxes, [x, y], reach) {
  const distances = boxes.map(([x1, y1, x2, y2]) => Math.abs(Math.max(x1 - x, x - x2, y1 - y, y - y2)));
  const least = Math.min(...distances);
  return least <= reach ? distances.indexOf(least) : null;
}

function render({ model, el }) {
  const { photo, tables, score_range: [low, high] } = model.get("data");
  let frame = lookUp(model);
  let pointed = null;

  const twoPlaces = (value) => value.toFixed(2);
  const stepper = kit.slider(model, "step", "Step", {
    read: (step) => step ?? frame.winners.length + 1,
    write: (position) => (position > frame.winners.length ? null : position),
    format: (step) => (step === null || step > frame.winners.length ? "done" : `${step} of ${frame.winners.length}`),
  });
  const stage = kit.photo(photo, "The candidate boxes on the photo");
  const [status, detail] = [kit.status(), kit.note()];
  detail.setAttribute("aria-live", "polite");
  const table = kit.table(["Box", "Score", "IoU", "Fate"]);
  const queue = kit.html("div", { class: "rcnn-queue", tabindex: 0, role: "group", "aria-label": "The queue: arrow keys pick a box" }, table);
  const lines = table.tBodies[0].rows;
  const scrollTo = (box) => { queue.scrollTop = lines[box] ? (box - 1) * lines[box].offsetHeight : 0; };

  function point(box) {
    pointed = box;
    stage.draw(outlines(frame, pointed));
    detail.textContent = explain(frame, pointed);
    queue.querySelector(".rcnn-pointed")?.classList.remove("rcnn-pointed");
    lines[pointed]?.classList.add("rcnn-pointed");
  }

  function fillLines(first = 0, end = Infinity) {
    for (let box = first; box < Math.min(end, frame.boxes.length); box++) {
      const texts = [frame.names[box], twoPlaces(frame.scores[box]), iouNow(frame, box)?.toFixed(3) ?? "", fate(frame, box)];
      const line = lines[box];
      texts.forEach((text, n) => { if (line.cells[n].firstChild.data !== text) line.cells[n].firstChild.data = text; });
      if (line.dataset.state !== frame.states[box]) line.dataset.state = frame.states[box];
    }
  }

  // In a crowd, only the lines in sight keep up with a drag. The rest follow as soon as it pauses.
  let topLine = 0;
  let pause = null;
  queue.onscroll = () => {
    topLine = Math.floor(queue.scrollTop / (lines[0]?.offsetHeight || 1));
    fillLines();
  };

  function draw() {
    frame = lookUp(model);
    stepper.setMax(frame.winners.length + 1);
    status.textContent = story(frame, model);
    if (lines.length !== frame.boxes.length) table.draw(frame.boxes.map(() => ["", "", "", ""]));
    clearTimeout(pause);
    if (frame.boxes.length > CROWD) {
      fillLines(topLine, topLine + LINES_IN_SIGHT);
      pause = setTimeout(fillLines, 100);
    } else fillLines();
    point(null);
  }

  stage.svg.onpointermove = (event) => point(nearest(frame.boxes, stage.point(event), 10 * stage.unit()));
  table.tBodies[0].onpointermove = (event) => point(event.target.closest("tr")?.sectionRowIndex ?? null);
  stage.svg.onpointerleave = queue.onpointerleave = queue.onblur = () => point(null);
  queue.onkeydown = (event) => {
    const way = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!way || !lines.length) return;
    event.preventDefault();
    point(kit.clamp((pointed ?? -1) + way, 0, lines.length - 1));
    scrollTo(pointed);
  };

  kit.mount(el, "NMS explorer",
    kit.controls(
      kit.picker(model, "class_name", "Class", tables.map(({ name }) => name)),
      kit.slider(model, "iou_threshold", "IoU threshold", { step: 0.01, format: twoPlaces }),
      kit.slider(model, "score_threshold", "Score threshold", { min: low, max: high, step: 0.01, format: twoPlaces }),
      stepper, kit.playButton(stepper, { interval: 1400 })),
    status,
    kit.row(stage, queue),
    kit.legend([["focus", "this round's winner"], ["proposal", "in the queue"], ["negative", "suppressed", true],
      ["detection", "kept"], ["ignored", "survived NMS, but score too low"]]),
    detail);
  kit.watch(model, ["class_name", "iou_threshold", "score_threshold", "step"], draw);
  kit.watch(model, ["class_name", "step"], () => scrollTo(frame.winner));
}

export default { render };
