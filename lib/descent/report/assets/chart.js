"use strict";
// Adds hovering and switching to the charts, which can also be read without this. Names only ever
// enter the page as text nodes.

const mostTipLines = 12;

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function onToggle(button, change) {
  button.addEventListener("click", () => {
    const pressed = button.getAttribute("aria-pressed") !== "true";
    button.setAttribute("aria-pressed", pressed);
    change(pressed);
  });
}

// Each point of the curves that are shown: its texts, and its place in the plot in pixels.
function pointsIn(plot, texts) {
  const corner = plot.getBoundingClientRect();
  const frame = plot.querySelector(".curves").getScreenCTM();
  return [...plot.querySelectorAll("g[data-series]:not(.off)")].flatMap((group) => {
    const series = Number(group.dataset.series);
    const [name, ...lists] = texts[series];
    const [xs, ys, labels] = lists.map((list) => list.split("\t"));
    const steps = group.querySelector(".curve").getAttribute("d").matchAll(/[ML](\d+) (\d+)/g);
    return [...steps].map(([, across, down], i) => {
      const place = new DOMPoint(across, down).matrixTransform(frame);
      const [left, top] = [place.x - corner.left, place.y - corner.top];
      return { group, series, name: labels[i] || name, x: xs[i], y: ys[i], left, top };
    });
  });
}

// Of a few lines, the values at the pointer's x; otherwise the one nearest point.
function pointsAt(plot, points, left, top) {
  const nearest = (distance) => points.reduce((a, b) => (distance(b) < distance(a) ? b : a));
  if (plot.querySelectorAll(".curve").length > mostTipLines || plot.querySelector(".dots")) {
    return [nearest((point) => Math.hypot(point.left - left, point.top - top))];
  }
  const { x } = nearest((point) => Math.abs(point.left - left));
  return points.filter((point) => point.x === x).sort((a, b) => a.series - b.series);
}

function clearTip(plot) {
  plot.querySelectorAll(".tip, .spot").forEach((node) => node.remove());
  plot.querySelector(".pointed")?.classList.remove("pointed");
}

function showTip(plot, xLabel, points) {
  const key = ({ group }, kind, style = "") =>
    element("span", { class: `${kind} ${group.getAttribute("class")}`, style });
  const lines = points.map((point) =>
    element("div", {}, key(point, "key"), point.name, element("b", {}, point.y)),
  );
  const spots = points.map((point) => key(point, "spot", `left:${point.left}px;top:${point.top}px`));
  const { x, left, group } = points[0];
  const tip = element("div", { class: "tip" }, element("p", {}, `${xLabel} ${x}`), ...lines);
  plot.append(...spots, tip);
  const fits = left + 14 + tip.offsetWidth < plot.clientWidth;
  tip.style.left = `${Math.max(0, fits ? left + 14 : left - 14 - tip.offsetWidth)}px`;
  group.classList.toggle("pointed", group.classList.contains("faint"));
}

for (const figure of document.querySelectorAll("figure")) {
  const [xLabel, texts] = JSON.parse(figure.querySelector("script").textContent);
  const plots = figure.querySelectorAll(".plot");
  for (const plot of plots) {
    let points = [];
    const hover = (event) => {
      const corner = plot.getBoundingClientRect();
      const [left, top] = [event.clientX - corner.left, event.clientY - corner.top];
      clearTip(plot);
      if (points.length > 0) showTip(plot, xLabel, pointsAt(plot, points, left, top));
    };
    plot.addEventListener("pointerenter", () => (points = pointsIn(plot, texts)));
    plot.addEventListener("pointermove", hover);
    plot.addEventListener("pointerdown", hover);
    plot.addEventListener("pointerleave", () => clearTip(plot));
  }
  for (const button of figure.querySelectorAll(".log")) {
    onToggle(button, () => plots.forEach((plot) => plot.toggleAttribute("hidden")));
  }
  for (const button of figure.querySelectorAll(".legend button")) {
    const groups = figure.querySelectorAll(`g[data-series="${button.dataset.series}"]`);
    onToggle(button, (shown) => groups.forEach((group) => group.classList.toggle("off", !shown)));
  }
}
