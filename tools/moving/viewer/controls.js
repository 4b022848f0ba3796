// What the reader moves. Each control calls `move` with a position, and returns a function that
// shows one.

const RUN_TIME = 7000; // milliseconds for a button to run through a whole slider
let controlCount = 0;

function addSlider(parent, { label, texts, runs }, move) {
  const id = `moving-control-${controlCount++}`;
  parent.append("label").attr("for", id).text(label);
  const track = parent.append("div").attr("class", "moving-track");
  const input = track.append("input").attr("id", id).attr("type", "range").attr("max", texts.length - 1);
  input.on("input", () => move(input.node().valueAsNumber));
  if (runs) addRunButton(track, input, label, move);
  // The slider's room must not change with the text beside it, or it would slip from under a finger.
  const width = d3.max(texts, (text) => text.length) + 0.5;
  const value = parent.append("span").attr("aria-hidden", true).style("width", `${width}ch`);
  return (position) => {
    input.property("value", position).attr("aria-valuetext", texts[position]);
    value.text(texts[position]);
  };
}

function addRunButton(parent, input, label, move) {
  const slider = input.node();
  const last = Number(slider.max);
  const button = parent.append("button").attr("type", "button");
  let timer;
  const name = (action) => button.text(action).attr("aria-label", `${action}: ${label}`);
  function stop() {
    timer = clearInterval(timer);
    name("Run");
  }
  function advance() {
    move(slider.valueAsNumber + 1);
    if (slider.valueAsNumber === last) stop();
  }
  function start() {
    move(slider.valueAsNumber === last ? 0 : slider.valueAsNumber + 1);
    if (slider.valueAsNumber === last) return;
    timer = setInterval(advance, RUN_TIME / last);
    name("Pause");
  }
  button.on("click", () => (timer ? stop() : start()));
  input.on("input.run", stop);
  stop();
}

function addChoice(parent, { label, texts }, move) {
  const name = `moving-control-${controlCount++}`;
  parent.append("span").attr("id", name).text(label);
  const group = parent.append("div").attr("class", "moving-choice");
  group.attr("role", "radiogroup").attr("aria-labelledby", name);
  const inputs = texts.map((text, position) => {
    const option = group.append("label");
    const input = option.append("input").attr("type", "radio").attr("name", name);
    option.append("span").text(text);
    return input.on("change", () => move(position));
  });
  return (position) => inputs[position].property("checked", true);
}

// `dragTo` takes a point in the panel, and `nudge` a control's index and a number of positions.
function addHandle(panel, controls, dragTo, nudge) {
  const KEYS = { ArrowLeft: [0, 1], ArrowRight: [0, -1], ArrowUp: [1, 1], ArrowDown: [1, -1] };
  const [across, upwards] = controls.map(({ label }) => label);
  const handle = panel.box.append("div").attr("class", "moving-handle").attr("tabindex", 0);
  handle.attr("role", "slider").attr("aria-valuemin", 0).attr("aria-valuemax", controls[0].texts.length - 1);
  handle.attr("aria-label", `${panel.axes.y.label}: left and right set the ${across}, up and down the ${upwards}`);
  handle.append("span").attr("aria-hidden", true).text("drag me");
  handle.on("keydown", (event) => {
    if (!(event.key in KEYS)) return;
    event.preventDefault();
    nudge(...KEYS[event.key]);
  });

  const box = panel.box.classed("moving-draggable", true).attr("data-prevent-swipe", "").node();
  const follow = (event) => dragTo(d3.pointer(event, panel.svg.node()));
  panel.box.on("click", follow);
  panel.box.on("pointermove", (event) => box.hasPointerCapture(event.pointerId) && follow(event));
  panel.box.on("pointerdown", (event) => {
    // A finger that misses the handle may still scroll the page.
    if (event.pointerType === "mouse" || event.target === handle.node()) box.setPointerCapture(event.pointerId);
  });
  return (positions) => {
    const texts = controls.map(({ label, texts }, i) => `${label} ${texts[positions[i]]}`);
    handle.attr("aria-valuenow", positions[0]).attr("aria-valuetext", texts.join(", "));
  };
}

// Both the book's theme and reveal.js turn the page on an arrow key.
function keepKeys(event) {
  const leaves = event.key === "Escape";
  const turnsSlide = event.key.startsWith("Page") && event.target.closest(".reveal"); // a clicker
  if (leaves || turnsSlide) event.target.blur();
  if (turnsSlide) event.preventDefault();
  else if (leaves || /^(Arrow|Home|End|Enter| )/.test(event.key)) event.stopPropagation();
}
