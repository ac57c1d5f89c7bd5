// Draws the JSON in each figure. Names only ever enter the page as text nodes.

const paletteSize = 8;
const mostTipLines = 12;

function element(tag, attributes, ...children) {
  const node = ["svg", "g", "path", "text", "circle"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const isScatter = (series) => series.style === "dots" || series.style === "faint-dots";

function colourOf(series) {
  const isGrey = series.style === "faint" || series.style === "faint-dots";
  return `--colour: var(${isGrey ? "--faint" : `--c${series.colour % paletteSize}`})`;
}

const keyOf = (series) => element("span", { class: `key ${series.style}`, style: colourOf(series) });

function toggle(attributes, pressed, onChange, ...children) {
  const button = element("button", { ...attributes, "aria-pressed": pressed }, ...children);
  button.addEventListener("click", () => {
    pressed = !pressed;
    button.setAttribute("aria-pressed", pressed);
    onChange(pressed);
  });
  return button;
}

// A line of no length shows a point that stands alone.
function pathThrough(points, series) {
  const steps = points.map((point, i) => {
    const joined = !isScatter(series) && points[i - 1]?.index === point.index - 1;
    const place = `${point.left.toFixed(1)} ${point.top.toFixed(1)}`;
    return joined ? `L${place}` : `M${place}h0`;
  });
  return steps.join("");
}

function nearest(points, distance) {
  return points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
}

class Chart {
  constructor(figure) {
    const { settings, series } = JSON.parse(figure.querySelector("script").textContent);
    this.settings = settings;
    this.series = series.filter((one) => one.y.length > 0);
    this.plot = element("div", { class: settings.diagonal ? "plot tall" : "plot" });
    figure.append(this.plot);
    if (series.length > 1) figure.append(this.legend());
    if (this.series.some((one) => one.y.some((value) => value > 0))) {
      figure.append(this.logSwitch());
    } else {
      settings.logY = false;
    }
    this.plot.addEventListener("pointermove", (event) => this.hover(event));
    this.plot.addEventListener("pointerdown", (event) => this.hover(event));
    this.plot.addEventListener("pointerleave", () => this.clearHover());
    this.draw();
    new ResizeObserver(() => this.draw()).observe(this.plot);
  }

  logSwitch() {
    const setLog = (pressed) => {
      this.settings.logY = pressed;
      if (this.settings.diagonal) this.settings.logX = pressed;
      this.draw();
    };
    return toggle({ class: "log" }, this.settings.logY, setLog, "log scale");
  }

  legend() {
    const named = this.series.filter((series) => series.style !== "faint");
    const entries = named.map((series) => {
      const show = (pressed) => {
        series.hidden = !pressed;
        this.draw();
      };
      return toggle({ title: "Show or hide" }, true, show, keyOf(series), series.name);
    });
    return element("div", { class: "legend" }, ...entries);
  }

  pointsOf(series) {
    const { logX, logY } = this.settings;
    const fits = (value, log) => Number.isFinite(value) && (!log || value > 0);
    return series.y
      .map((y, index) => ({ series, index, x: series.x[index], y }))
      .filter(({ x, y }) => fits(x, logX) && fits(y, logY));
  }

  fitScales(width, height) {
    const { logX, logY, diagonal, categories } = this.settings;
    const xs = this.points.map((point) => point.x);
    const ys = this.points.map((point) => point.y);
    const box = { top: 18, bottom: height - 42, right: width - 10 };
    const upright = { log: logY, from: box.bottom, to: box.top, spacing: 24 };
    this.y = numberScale(diagonal ? xs.concat(ys) : ys, upright);
    box.left = 12 + 7 * Math.max(3, ...this.y.ticks.map((tick) => this.y.label(tick).length));
    const across = { log: logX, from: box.left, to: box.right, spacing: 70 };
    this.x = categories.length
      ? categoryScale(categories, across)
      : numberScale(diagonal ? xs.concat(ys) : xs, across);
    this.box = box;
    for (const point of this.points) {
      // Points of one category are fanned out, so that they do not hide each other.
      const fan = categories.length ? (((point.index * 0.618 + 0.5) % 1) - 0.5) * 0.4 : 0;
      point.left = this.x.place(point.x + fan);
      point.top = this.y.place(point.y);
    }
  }

  axes() {
    const { box, x, y } = this;
    const text = (left, top, anchor, words) =>
      element("text", { x: left, y: top, "text-anchor": anchor }, words);
    const rules = y.ticks.map((tick) => `M${box.left} ${y.place(tick)}H${box.right}`);
    const marks = x.ticks.map((tick) => `M${x.place(tick)} ${box.bottom}v5`);
    const baseline = `M${box.left} ${box.bottom}H${box.right}`;
    return [
      element("path", { class: "grid", d: baseline + rules.join("") + marks.join("") }),
      ...y.ticks.map((tick) => text(box.left - 8, y.place(tick) + 4, "end", y.label(tick))),
      ...x.ticks.map((tick) => text(x.place(tick), box.bottom + 18, "middle", x.label(tick))),
      text((box.left + box.right) / 2, box.bottom + 36, "middle", this.settings.xLabel),
    ];
  }

  guides() {
    const { box, settings } = this;
    if (settings.diagonal) {
      const diagonal = `M${box.left} ${box.bottom}L${box.right} ${box.top}`;
      return [element("path", { class: "guide", d: diagonal })];
    }
    if (!settings.bestEpoch || this.points.length === 0) return [];
    const left = this.x.place(settings.bestEpoch);
    return [
      element("path", { class: "guide", d: `M${left} ${box.top}V${box.bottom}` }),
      element("text", { x: left, y: box.top - 4, "text-anchor": "middle" }, "best"),
    ];
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.plot;
    const shown = this.series.filter((series) => !series.hidden);
    for (const series of shown) series.points = this.pointsOf(series);
    this.points = shown.flatMap((series) => series.points);
    this.fitScales(width, height);
    // Scatters come with their foreground last, and lines with it first.
    const curves = (shown.some(isScatter) ? shown : shown.reverse()).map((series) => {
      const d = pathThrough(series.points, series);
      const style = series.points.length === 1 ? "dots" : series.style;
      return element("path", { class: `curve ${style}`, style: colourOf(series), d });
    });
    this.marks = element("g", {});
    this.tip = element("div", { class: "tip", hidden: "" });
    const frame = { width, height, role: "img", "aria-label": this.settings.title };
    const svg = element("svg", frame, ...this.axes(), ...this.guides(), ...curves, this.marks);
    this.plot.replaceChildren(svg, this.tip);
  }

  // Of a few lines, the values at the pointer's x; otherwise the one nearest point.
  pointsAt(left, top) {
    if (this.series.length > mostTipLines || this.series.some(isScatter)) {
      return [nearest(this.points, (point) => Math.hypot(point.left - left, point.top - top))];
    }
    const { x } = nearest(this.points, (point) => Math.abs(point.left - left));
    return this.points.filter((point) => point.x === x);
  }

  hover(event) {
    if (this.points.length === 0) return;
    const corner = this.plot.getBoundingClientRect();
    const points = this.pointsAt(event.clientX - corner.left, event.clientY - corner.top);
    const spots = points.map(({ series, left, top }) =>
      element("circle", { class: "spot", style: colourOf(series), cx: left, cy: top, r: 4 }),
    );
    this.marks.replaceChildren(...spots);
    const { series } = points[0];
    if (series.style === "faint") {
      const d = pathThrough(series.points, series);
      this.marks.prepend(element("path", { class: "curve pointed", d }));
    }
    this.showTip(points, corner.width);
  }

  showTip(points, width) {
    const lines = points.map(({ series, index, y }) => {
      const value = element("b", {}, formatValue(y, 5));
      return element("div", {}, keyOf(series), series.labels[index] ?? series.name, value);
    });
    const { x, left } = points[0];
    const heading = element("p", {}, `${this.settings.xLabel} ${this.x.describe(x)}`);
    this.tip.replaceChildren(heading, ...lines);
    this.tip.hidden = false;
    const own = this.tip.offsetWidth;
    this.tip.style.left = `${Math.max(0, left + 14 + own < width ? left + 14 : left - 14 - own)}px`;
  }

  clearHover() {
    this.tip.hidden = true;
    this.marks.replaceChildren();
  }
}

for (const figure of document.querySelectorAll("figure")) new Chart(figure);
