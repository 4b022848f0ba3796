// One pair of axes. Marks arrive in steps along the axes, so drawing them only scales them.

const PEN = 14; // the font size, in pixels, at which a style's sizes hold
let panelCount = 0;

// A dot is a line of no length with round ends.
const dots = (points) => points.map(([x, y]) => `M${x},${y}h0`).join("");
const OUTLINES = { line: d3.line(), fill: d3.line(), dots };

function applyStyle(path, style, pen) {
  const colour = `var(--moving-${style.colour})`;
  const filled = style.kind === "fill" || style.kind === "shades";
  path
    .style("fill", filled ? colour : "none")
    .style("stroke", filled ? "none" : colour)
    .style("opacity", style.opacity)
    .style("stroke-width", style.size * pen)
    .style("stroke-linecap", style.kind === "line" ? "butt" : "round")
    .style("stroke-dasharray", style.dashes.map((length) => length * pen).join(" ") || null);
}

// One pixel to a cell. Only its opacity varies, so the picture suits both themes.
function shadesAddress(rows) {
  const canvas = Object.assign(document.createElement("canvas"), {
    width: rows[0].length,
    height: rows.length,
  });
  const pixels = rows.toReversed().flatMap((row) => row.flatMap((shade) => [0, 114, 178, 255 * shade]));
  const image = new ImageData(Uint8ClampedArray.from(pixels), canvas.width);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas.toDataURL();
}

class Panel {
  constructor(parent, axes) {
    this.axes = axes;
    this.marks = [];
    this.x = d3.scaleLinear().domain([0, axes.x.steps]);
    this.y = d3.scaleLinear().domain([0, axes.y.steps]);
    this.box = parent.append("div").attr("class", `moving-panel moving-${axes.shape}`);
    this.svg = this.box.append("svg").attr("aria-hidden", true);
    this.furniture = this.svg.append("g");
    const id = `moving-clip-${panelCount++}`;
    this.clip = this.svg.append("clipPath").attr("id", id).append("rect");
    this.drawing = this.svg.append("g").attr("class", "moving-marks").attr("clip-path", `url(#${id})`);
    new ResizeObserver(() => this.layOut()).observe(this.box.node());
  }

  layOut() {
    const { clientWidth: width, clientHeight: height } = this.box.node();
    if (!width) return; // on a hidden slide
    const em = parseFloat(getComputedStyle(this.box.node()).fontSize);
    let left = 3.3 * em;
    const top = 1.7 * em;
    let right = width - 1.6 * em;
    let bottom = height - 2.8 * em;
    if (this.axes.shape === "plane") {
      const { x, y } = this.axes;
      const unit = Math.min((right - left) / x.span, (bottom - top) / y.span);
      left = Math.max(left, (width - unit * x.span) / 2);
      right = left + unit * x.span;
      bottom = top + unit * y.span;
    }
    this.pen = em / PEN;
    this.x.range([left, right]);
    this.y.range([bottom, top]);
    this.clip.attr("x", left).attr("y", top).attr("width", right - left).attr("height", bottom - top);
    this.furniture.html("");
    this.addAxis(d3.axisBottom(this.x), this.axes.x, 0, bottom);
    this.addAxis(d3.axisLeft(this.y), this.axes.y, left, 0);
    this.addLabel(this.axes.x.label, (left + right) / 2, bottom + 2.45 * em, "middle");
    this.addLabel(this.axes.y.label, left, top - 0.6 * em, "start").attr("class", "moving-title");
    this.show(this.marks);
  }

  addAxis(axis, { ticks }, x, y) {
    axis.tickValues(ticks.map(([at]) => at)).tickFormat((_, i) => ticks[i][1]);
    axis.tickSizeInner(4 * this.pen).tickSizeOuter(0);
    this.furniture.append("g").attr("class", "moving-axis").attr("transform", `translate(${x},${y})`).call(axis);
  }

  addLabel(text, x, y, anchor) {
    return this.furniture.append("text").text(text).attr("x", x).attr("y", y).attr("text-anchor", anchor);
  }

  pixels([xs, ys]) {
    return xs.map((x, i) => [this.x(x), this.y(ys[i])]);
  }

  show(marks) {
    this.marks = marks;
    if (!this.pen) return; // not laid out yet
    this.drawing.html("");
    for (const { style, curves, shades } of marks) {
      const rows = curves.map((curve) => this.pixels(curve));
      if (style.kind === "handle") {
        const [x, y] = rows[0][0];
        this.box.select(".moving-handle").style("left", `${x}px`).style("top", `${y}px`);
      } else if (style.kind === "shades") {
        this.addShades(shades, ...rows[0]);
      } else {
        const outline = rows.map((points) => OUTLINES[style.kind](points)).join("");
        this.drawing.append("path").attr("d", outline).call(applyStyle, style, this.pen);
      }
    }
  }

  addShades(shades, [left, bottom], [right, top]) {
    this.drawing
      .append("image")
      .attr("href", shadesAddress(shades))
      .attr("preserveAspectRatio", "none")
      .attr("x", left)
      .attr("y", top)
      .attr("width", right - left)
      .attr("height", bottom - top);
  }
}

function addLegend(parent, styles) {
  const SAMPLES = { line: "M0,7h26", dots: "M13,7h0", handle: "M13,7h0" };
  const legend = parent.append("div").attr("class", "moving-legend").attr("aria-hidden", true);
  for (const style of styles.filter(({ label }) => label)) {
    const bolder = { ...style, size: Math.max(style.size, 1.8) }; // a hairline's colour is hard to tell
    const entry = legend.append("span");
    const sample = entry.append("svg").attr("viewBox", "0 0 26 14").append("path");
    sample.attr("d", SAMPLES[style.kind] ?? "M4,1h18v12h-18z").call(applyStyle, bolder, 1);
    entry.append("span").text(style.label);
  }
}
