// Puts a figure together, and shows the frame that its controls pick. It computes no frame.

// The inverse of packing.py.
async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const data = await new Response(stream).json();
  const arrays = data.arrays.map((differences) => Array.from(d3.cumsum(differences)));
  for (const frame of data.frames) {
    frame.sound = arrays[frame.sound];
    for (const mark of frame.panels.flat()) {
      mark.style = data.styles[mark.style];
      mark.curves = mark.curves.map(([x, y]) => [arrays[x], arrays[y]]);
      mark.shades = mark.shades?.map((row) => arrays[row].map((shade) => shade / data.strongestShade));
    }
  }
  return data;
}

const isHandle = (mark) => mark.style.kind === "handle";

class Figure {
  constructor(host, data) {
    this.data = data;
    this.settings = d3.cross(...data.controls.map(({ texts }) => d3.range(texts.length)));
    this.root = d3.create("div").attr("class", "moving-view tex2jax_ignore mathjax_ignore");
    this.root.attr("role", "group").attr("aria-label", data.alt).on("keydown", keepKeys);
    addLegend(this.root, data.styles);
    const row = this.root.append("div").attr("class", "moving-panels");
    this.panels = data.panels.map((axes) => new Panel(row, axes));
    this.addControls(this.root.append("div").attr("class", "moving-controls").attr("data-prevent-swipe", ""));
    this.reading = this.root.append("div").attr("class", "moving-reading").attr("role", "status");
    this.show(data.controls.map(({ start }) => start));
    host.querySelector(":scope > img, :scope > a:has(img)")?.remove();
    host.prepend(this.root.node());
  }

  addControls(parent) {
    const { controls, frames, sound } = this.data;
    this.controls = controls.map((control, i) =>
      (control.choice ? addChoice : addSlider)(parent, control, (position) => this.move(i, position)),
    );
    if (frames[0].sound) this.player = addPlayer(parent, sound);
    const dragged = frames[0].panels.findIndex((marks) => marks.some(isHandle));
    if (dragged >= 0) {
      const nudge = (i, by) => this.move(i, this.positions[i] + by);
      this.handle = addHandle(this.panels[dragged], controls, (point) => this.drag(dragged, point), nudge);
    }
  }

  move(control, position) {
    if (!(position in this.data.controls[control].texts)) return;
    this.root.classed("moving-moved", true);
    this.show(this.positions.with(control, position));
  }

  drag(panel, [x, y]) {
    const distances = this.data.frames.map((frame) => {
      const [[handleX, handleY]] = this.panels[panel].pixels(frame.panels[panel].find(isHandle).curves[0]);
      return Math.hypot(handleX - x, handleY - y);
    });
    this.root.classed("moving-moved", true);
    this.show(this.settings[d3.minIndex(distances)]);
  }

  show(positions) {
    this.positions = positions;
    const frame = this.data.frames[this.settings.findIndex((setting) => `${setting}` === `${positions}`)];
    this.panels.forEach((panel, i) => panel.show(frame.panels[i]));
    this.controls.forEach((control, i) => control(positions[i]));
    this.handle?.(positions);
    this.player?.(frame.sound);
    this.reading.text(frame.reading);
  }
}

// Each figure's own script calls this. If it fails, the still stays.
window.showMovingFigure = async (name, packed) => {
  const data = await unpack(packed);
  for (const host of document.querySelectorAll(`.moving.moving-${name}`)) new Figure(host, data);
};
