// Typeset the formulas, fit each slide to its frame, and then start reveal.js.
const LARGEST = 32, SMALLEST = 16; // pixels of text, on a slide 720 high

function overflows(body) {
  const boxes = [body, ...body.querySelectorAll(".exhibit, .points")];
  return boxes.some(box => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1);
}

// Where the points may go, the best place first.
function layouts(body) {
  if (body.children.length < 2 || body.querySelector(".statement, .equation")) return ["below"];
  const picture = body.querySelector("img");
  const isWide = picture && picture.naturalWidth > 2.3 * picture.naturalHeight;
  return isWide || body.querySelector(".cell") ? ["below", "beside"] : ["beside", "below"];
}

// Take the largest text that fits in some layout.
function fit(body) {
  for (let size = LARGEST; size >= SMALLEST; size -= 2) {
    body.style.fontSize = `${size}px`;
    for (const layout of layouts(body)) {
      body.dataset.layout = layout;
      if (!overflows(body)) return;
    }
  }
}

// A line may break after any formula, and would strand the full stop.
function keepPunctuation(formula) {
  const text = formula.nextSibling;
  if (/^[.,;:?)]/.test(text?.data ?? "")) {
    text.splitText(1);
    formula.append(text);
  }
}

// A section's slides share its text as their notes, which is typeset only when it is needed.
function fillNotes({ currentSlide }) {
  const notes = currentSlide.querySelector(".notes");
  if (currentSlide.dataset.text && !notes.hasChildNodes()) {
    notes.innerHTML = document.getElementById(currentSlide.dataset.text).innerHTML;
    MathJax.texReset(); // an equation's number may come again
    MathJax.typeset([notes]);
  }
}

window.MathJax = {
  // The menu would fetch more scripts, and the speaker's window would show hidden MathML twice.
  options: { enableMenu: false, renderActions: { assistiveMml: [] }, skipHtmlTags: { "[+]": ["template"] } },
  startup: {
    async pageReady() {
      await Promise.all([...document.fonts].map(face => face.load()));
      await Promise.all([...document.images].map(image => image.decode()));
      await MathJax.startup.defaultPageReady();
      document.querySelectorAll("span.math").forEach(keepPunctuation);
      document.querySelectorAll(".body").forEach(fit);
      document.querySelector(".reveal").classList.remove("measuring");
      Reveal.on("ready", fillNotes);
      Reveal.on("slidechanged", fillNotes);
      await Reveal.initialize({
        width: 1280, height: 720, margin: 0, center: false, hash: true, slideNumber: "c/t", display: "flex",
        transition: "none", controls: false, scrollActivationWidth: null, plugins: [RevealNotes],
      });
    },
  },
};
