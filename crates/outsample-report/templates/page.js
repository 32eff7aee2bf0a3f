"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const figureOf = (chart) => JSON.parse(chart.nextElementSibling.textContent);

const decoded = (text) => text.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));

function listedTraces({ data, layout }) {
  const listed = data.filter((trace) => trace.name && trace.showlegend !== false);
  listed.sort((a, b) => (a.legendrank ?? 0) - (b.legendrank ?? 0));
  return (layout.showlegend ?? listed.length > 1) ? listed : [];
}

function swatchOf({ type, mode, line, marker, fillcolor }) {
  const swatch = document.createElement("i");
  const colour = fillcolor ?? line?.color ?? marker.color;
  swatch.style.color = Array.isArray(colour) ? "" : colour;
  if (type === "bar" || fillcolor) swatch.className = "block";
  else swatch.className = mode === "markers" ? (marker.symbol ?? "circle") : (line.dash ?? "");
  return swatch;
}

// Plotly's own legend stands in rigid columns, and takes its room from the plot.
function addLegend(chart, figure) {
  const opacities = figure.data.map((trace) => trace.opacity ?? 1);
  const entry = (trace) => {
    const isOwn = (other) => (other.legendgroup ?? other) === (trace.legendgroup ?? trace);
    const owned = figure.data.map(isOwn);
    const button = document.createElement("button");
    button.append(swatchOf(trace), decoded(trace.name));
    button.ariaPressed = true;
    button.onclick = () => {
      const visible = button.ariaPressed === "false";
      button.ariaPressed = visible;
      const own = owned.flatMap((isOwned, at) => (isOwned ? at : []));
      Plotly.restyle(chart, { visible }, own);
      button.onpointerleave();
    };
    button.onpointerenter = () => Plotly.restyle(chart, { opacity: owned.map((it) => (it ? 1 : 0.12)) });
    button.onpointerleave = () => Plotly.restyle(chart, { opacity: opacities });
    return button;
  };
  chart.parentNode.querySelector(".names").replaceChildren(...listedTraces(figure).map(entry));
}

// Long names down the side would leave a narrow chart no room for its data.
function shortenTicks(axis, width) {
  const half = Math.floor(width / 32);
  axis.ticktext &&= axis.ticktext.map((text) => {
    const letters = text.match(/&#\d+;|./gu) ?? [];
    if (letters.length <= 2 * half + 1) return text;
    return [...letters.slice(0, half), "…", ...letters.slice(-half)].join("");
  });
}

const drawnWidths = new WeakMap();
const isStale = (chart) => drawnWidths.get(chart) !== chart.clientWidth;
const staleCharts = () => all(".chart").filter((it) => !it.closest("[hidden]") && isStale(it));

function draw(chart) {
  const figure = figureOf(chart);
  const { data, layout } = figure;
  const width = chart.clientWidth;
  drawnWidths.set(chart, width);
  // The page has the title above the chart, and the legend below.
  addLegend(chart, figure);
  layout.showlegend = false;
  delete layout.title;
  layout.margin.t = 16;
  layout.width = width;
  if (layout.xaxis.type === "date") layout.xaxis.nticks = Math.max(4, Math.floor(width / 100));
  shortenTicks(layout.yaxis, width);
  // Figures in a heat map's squares would be too small to read.
  for (const trace of data) if (trace.z && width / trace.z[0].length < 45) delete trace.texttemplate;
  if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
  return Plotly.newPlot(chart, data, layout, { displayModeBar: false, showTips: false });
}

// One chart at a time and the nearest first, so that the page can be read meanwhile.
let isDrawing = false;
async function drawAll() {
  if (isDrawing) return;
  isDrawing = document.body.ariaBusy = true;
  const distance = (chart) => Math.abs(chart.getBoundingClientRect().top);
  for (let charts; (charts = staleCharts()).length; ) {
    const nearest = charts.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    await draw(nearest).catch(console.error);
    await new Promise((resume) => setTimeout(resume));
  }
  isDrawing = document.body.ariaBusy = false;
}

function save(chart) {
  const figure = figureOf(chart);
  const width = Math.max(chart.clientWidth, 760);
  const names = listedTraces(figure).length;
  const height = figure.layout.height + 32 + 20 * Math.ceil(names / 3);
  // As the reader has it: zoomed, or with some lines hidden.
  const { title, margin } = figure.layout;
  const shown = { ...chart.layout, title, margin, showlegend: names > 0 };
  const filename = chart.dataset.name.replace(/[^\p{L}\p{N}]+/gu, "_");
  const picture = { format: "png", width, height, scale: 2, filename };
  Plotly.downloadImage(chart.data ? { data: chart.data, layout: shown } : figure, picture);
}

function choose(choice, chosen) {
  choice.querySelector("select").selectedIndex = chosen;
  all(":scope > .pane", choice).forEach((pane, at) => (pane.hidden = at !== chosen));
  drawAll();
}

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const isWords = header.classList.contains("words");
  const ascends = header.ariaSort ? header.ariaSort === "descending" : isWords;
  all("th", header.parentNode).forEach((other) => (other.ariaSort = null));
  header.ariaSort = ascends ? "ascending" : "descending";
  const key = (cell) => (isWords ? cell.textContent : Number(cell.dataset.value));
  const rows = [...body.rows].map((row) => [key(row.cells[header.cellIndex]), row]);
  const compare = isWords ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
  // Undefined figures go last, either way.
  rows.sort(([a], [b]) => Number.isNaN(a) - Number.isNaN(b) || (ascends ? 1 : -1) * compare(a, b));
  body.append(...rows.map(([, row]) => row));
}

addEventListener("click", ({ target }) => {
  if (target.matches(".save")) save(target.closest("figure").querySelector(".chart"));
  if (target.closest(".sortable th")) sortBy(target.closest("th"));
  if (target.dataset.pane) {
    const choice = target.closest("section").querySelector(".choice");
    choose(choice, Number(target.dataset.pane));
    choice.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }
});
addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter" && target.matches(".sortable th")) sortBy(target);
});
addEventListener("input", ({ target }) => {
  if (target.matches("select")) return choose(target.closest(".choice"), target.selectedIndex);
  const sought = target.value.toLowerCase();
  const holds = (cell) => cell.textContent.toLowerCase().includes(sought);
  for (const row of all("tbody tr", target.parentNode)) row.hidden = ![...row.cells].some(holds);
});
addEventListener("beforeprint", () => {
  document.body.classList.add("printing");
  staleCharts().forEach(draw);
});
addEventListener("afterprint", () => {
  document.body.classList.remove("printing");
  drawAll();
});
addEventListener("resize", drawAll);
drawAll();
