"use strict";
// Names come from the other player, so they only ever reach textContent and the canvas.
const [summary, sides] = JSON.parse(document.getElementById("data").textContent);
const data = { ...summary, sides };
const canvas = document.querySelector("canvas");
const pen = canvas.getContext("2d");

const SEAT_COLOURS = ["#1668c7", "#c2410c"];
const STRETCH_COLOURS = { apart: "#b79cf0", stalled: "#e5484d", direct: "#cfe8d5", turn: "#d5e3f7", server: "#fbe3b0" };
const [INK, MUTED, RULE, INCIDENT] = ["#1b2230", "#515b70", "#dfe3ec", "#f5a623"];
const [LEFT, AXIS_Y, BARS_HEIGHT, GRAPH_HEIGHT, GRAPH_GAP] = [150, 22, 62, 52, 16];
const PLAYER_Y = [120, 250];
const PATHS_Y = 332;
const GRAPHS_Y = 378;
const FRAME_MS = 1000 / 60;
const SHORTEST_VIEW_MS = 200;
// A graph's line is broken where nothing was measured for longer.
const LONGEST_JOIN_MS = 600;

const graphs = (data.sides[0]?.graphs ?? [])
  .map((graph, index) => ({ ...graph, index }))
  .filter(({ index }) => data.sides.some(side => side.graphs[index].points.length > 0));
const height = GRAPHS_Y + graphs.length * (GRAPH_HEIGHT + GRAPH_GAP);
const lastMs = Math.max(1000, ...data.sides.map(side => Math.max(side.frames.at(-1)?.[0] ?? 0, side.paths.at(-1)?.[1] ?? 0)));
let view = { from: 0, to: lastMs };

const width = () => canvas.clientWidth;
const pixelsPerMs = () => (width() - LEFT) / (view.to - view.from);
const xOf = ms => LEFT + (ms - view.from) * pixelsPerMs();
const msAt = x => view.from + (x - LEFT) / pixelsPerMs();
const inView = (list, margin = 0) => list.filter(([ms]) => ms >= view.from - margin && ms <= view.to + margin);
const highest = list => list.reduce((most, [, value]) => Math.max(most, value), 1);

function clock(ms, decimals) {
  const steps = 10 ** decimals;
  const seconds = Math.round((Math.max(ms, 0) / 1000) * steps) / steps;
  return `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0")}`;
}

function write(words, x, y, colour = MUTED, align = "left", room = undefined) {
  Object.assign(pen, { fillStyle: colour, textAlign: align });
  pen.fillText(words, x, y, room);
}

function stroke(segments, colour, lineWidth, alpha = 1) {
  Object.assign(pen, { strokeStyle: colour, lineWidth, globalAlpha: alpha });
  pen.beginPath();
  for (const [x1, y1, x2, y2] of segments) {
    pen.moveTo(x1, y1);
    pen.lineTo(x2, y2);
  }
  pen.stroke();
  pen.globalAlpha = 1;
}

function drawStretch([start, end, name], y, thickness, colour = STRETCH_COLOURS[name]) {
  const [left, right] = [Math.max(xOf(start), LEFT), Math.min(xOf(end), width())];
  if (right < left) return;
  pen.fillStyle = colour;
  pen.fillRect(left, y, Math.max(right - left, 2), thickness);
  if (right - left > pen.measureText(name).width + 8) write(name, left + 4, y + thickness / 2, INK);
}

function drawAxis() {
  const steps = [20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 3e4, 6e4, 3e5, 6e5, 36e5];
  const step = steps.find(ms => ms * pixelsPerMs() > 80) ?? steps.at(-1);
  for (let ms = Math.ceil(view.from / step) * step; ms <= view.to; ms += step) {
    stroke([[xOf(ms), AXIS_Y - 6, xOf(ms), height]], RULE, 1);
    write(clock(ms, step < 100 ? 2 : step < 1000 ? 1 : 0), xOf(ms) + 3, 8);
  }
}

function drawIncidents() {
  const shown = data.incidents.filter(it => it.end >= view.from && it.start <= view.to);
  for (const [at, { start, end, title }] of shown.entries()) {
    pen.globalAlpha = 0.09;
    drawStretch([start, end, ""], AXIS_Y, height, INCIDENT);
    pen.globalAlpha = 1;
    const overlapping = shown.slice(Math.max(at - 3, 0), at).filter(other => other.start < end && other.end > start);
    drawStretch([start, end, [...new Set([title, ...overlapping.map(it => it.title)])].join(", ")], AXIS_Y, 18, INCIDENT);
  }
}

function drawCrossings(side) {
  const [from, to] = [PLAYER_Y[1 - side.seat], PLAYER_Y[side.seat]];
  const inset = Math.sign(to - from) * 8;
  const shown = side.incoming.filter(it => it.arrived >= view.from && (it.sent ?? it.arrived) <= view.to);
  const line = it => it.sent === null
    ? [xOf(it.arrived), (from + to) / 2, xOf(it.arrived), to - inset]
    : [xOf(it.sent), from + inset, xOf(it.arrived), to - inset];
  const pixelsPerFrame = FRAME_MS * pixelsPerMs();
  if (pixelsPerFrame > 2) stroke(shown.filter(it => !it.is_change).map(line), SEAT_COLOURS[1 - side.seat], 1, 0.16);
  stroke(shown.filter(it => it.is_change).map(line), SEAT_COLOURS[1 - side.seat], pixelsPerFrame > 2 ? 2 : 0.6, 0.85);
}

function drawPlayer(side, deepest) {
  const [y, outwards, colour] = [PLAYER_Y[side.seat], side.seat ? 1 : -1, SEAT_COLOURS[side.seat]];
  const pixelsPerFrame = FRAME_MS * pixelsPerMs();
  drawStretch([view.from, view.to, ""], y - 8, 16, "#eef0f5");
  side.states.forEach(stretch => drawStretch(stretch, y - 8, 16));
  if (pixelsPerFrame > 3) {
    const frames = inView(side.frames);
    stroke(frames.map(([ms]) => [xOf(ms), y - 8, xOf(ms), y + 8]), MUTED, 1, 0.5);
    if (pixelsPerFrame > 32) frames.forEach(([ms, played]) => write(played - 1, xOf(ms) + 3, y, INK));
  }
  const rollbacks = inView(side.rollbacks);
  const tip = depth => y + outwards * (8 + (depth / deepest) * (BARS_HEIGHT - 22));
  stroke(rollbacks.map(([ms, depth]) => [xOf(ms), y + outwards * 8, xOf(ms), tip(depth)]), colour, Math.min(Math.max(pixelsPerFrame / 2, 1), 7));
  if (pixelsPerFrame > 9) rollbacks.forEach(([ms, depth]) => write(depth, xOf(ms), tip(depth) + outwards * 9, colour, "center"));
  side.paths.forEach(stretch => drawStretch(stretch, PATHS_Y + side.seat * 17, 16));
}

const graphTop = row => GRAPHS_Y + row * (GRAPH_HEIGHT + GRAPH_GAP);
const graphPoints = (side, { index }) => inView(side.graphs[index].points, LONGEST_JOIN_MS);
const graphScale = graph => Math.max(...data.sides.map(side => highest(graphPoints(side, graph))));

function drawGraph(graph, row) {
  const [bottom, most] = [graphTop(row) + GRAPH_HEIGHT, graphScale(graph)];
  const yOf = value => bottom - (value / most) * GRAPH_HEIGHT;
  stroke([[LEFT, bottom, width(), bottom]], MUTED, 0.5);
  for (const side of data.sides) {
    const points = graphPoints(side, graph);
    const segments = points.map(([ms, value], at) => {
      const [before, earlier] = points[at - 1] ?? [ms, value];
      if (graph.name === "Correction") return [xOf(ms), bottom, xOf(ms), yOf(value)];
      return ms - before > LONGEST_JOIN_MS ? [xOf(ms), yOf(value), xOf(ms) + 2, yOf(value)] : [xOf(before), yOf(earlier), xOf(ms), yOf(value)];
    });
    stroke(segments, SEAT_COLOURS[side.seat], 1.5, 0.85);
  }
}

function drawLabels(deepest) {
  const label = (words, y, colour) => write(words, 0, y, colour, "left", LEFT - 10);
  data.players.forEach((name, seat) => label(name, PLAYER_Y[seat], SEAT_COLOURS[seat]));
  for (const { seat } of data.sides) label(`rollbacks, up to ${deepest}`, PLAYER_Y[seat] + (seat ? 30 : -30));
  label("Incidents", AXIS_Y + 9, INK);
  label("inputs on their way", (PLAYER_Y[0] + PLAYER_Y[1]) / 2);
  label("Path", PATHS_Y + 16, INK);
  graphs.forEach((graph, row) => {
    label(graph.name, graphTop(row) + 16, INK);
    label(`up to ${Math.round(graphScale(graph))} ${graph.unit}`, graphTop(row) + 34);
  });
}

function draw() {
  canvas.style.height = `${height}px`;
  [canvas.width, canvas.height] = [width() * devicePixelRatio, height * devicePixelRatio];
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "13px system-ui, sans-serif", textBaseline: "middle" });
  const deepest = Math.max(1, ...data.sides.map(side => highest(inView(side.rollbacks))));
  drawLabels(deepest);
  pen.beginPath();
  pen.rect(LEFT, 0, width(), height);
  pen.clip();
  drawAxis();
  drawIncidents();
  data.sides.forEach(drawCrossings);
  data.sides.forEach(side => drawPlayer(side, deepest));
  graphs.forEach(drawGraph);
  document.querySelector("output").textContent = `${clock(view.from, 2)} to ${clock(view.to, 2)}`;
}

function show(from, to) {
  const length = Math.min(Math.max(to - from, SHORTEST_VIEW_MS), lastMs);
  from = Math.min(Math.max((from + to - length) / 2, 0), lastMs - length);
  view = { from, to: from + length };
  draw();
}

const zoom = (factor, at = (view.from + view.to) / 2) => show(at - (at - view.from) * factor, at + (view.to - at) * factor);
const move = ms => show(view.from + ms, view.to + ms);

// An address that ends in #12.5-14 opens on those seconds.
function showAddress() {
  const [from, to] = location.hash.slice(1).split("-").map(seconds => parseFloat(seconds) * 1000);
  if (to > from) show(from, to);
  else show(0, lastMs);
}

function addLine(list, content) {
  const item = document.createElement("li");
  item.append(content);
  document.getElementById(list).append(item);
}

document.title = document.querySelector("h1").textContent = `${data.players[0]} against ${data.players[1]}`;
for (const { start, end, text } of data.incidents) {
  const margin = Math.max((end - start) / 4, 500);
  const button = Object.assign(document.createElement("button"), { textContent: text });
  button.onclick = () => show(start - margin, end + margin);
  addLine("incidents", button);
}
if (data.incidents.length === 0 && data.sides.length > 0) addLine("incidents", "There were no incidents.");
data.remarks.forEach(remark => addLine("remarks", remark));

const actions = {
  "zoom-in": () => zoom(0.5),
  "zoom-out": () => zoom(2),
  earlier: () => move((view.from - view.to) / 2),
  later: () => move((view.to - view.from) / 2),
  whole: () => show(0, lastMs),
};
for (const [id, act] of Object.entries(actions)) document.getElementById(id).onclick = act;
canvas.addEventListener("wheel", event => {
  // Over the labels, the wheel scrolls the page.
  if (event.offsetX < LEFT) return;
  event.preventDefault();
  zoom(event.deltaY > 0 ? 1.25 : 0.8, msAt(event.offsetX));
}, { passive: false });
canvas.onpointerdown = event => canvas.setPointerCapture(event.pointerId);
canvas.onpointermove = event => event.buttons && move(-event.movementX / pixelsPerMs());
addEventListener("resize", draw);
addEventListener("hashchange", showAddress);
showAddress();
