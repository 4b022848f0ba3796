// What every page needs beyond its styles.
"use strict";

(() => {
  const article = document.querySelector("article.bd-article");
  const PHONE = matchMedia("(max-width: 768px)");

  /** Open the folds round the place that the address names, and bring it into view. */
  function reveal(hash) {
    const target = hash && document.getElementById(decodeURIComponent(hash.slice(1)));
    if (!target) return;
    for (let node = target; node; node = node.parentElement) {
      if (node.matches("details")) node.open = true;
    }
    target.scrollIntoView({ behavior: "instant" });
  }

  /** Mark whatever scrolls sideways, since a phone draws no scroll bar until it is moved. */
  function watchOverflow() {
    const observer = new ResizeObserver((entries) => {
      const wide = entries.map(({ target }) => target.scrollWidth > target.clientWidth + 2);
      entries.forEach(({ target }, i) => target.classList.toggle("has-more", wide[i]));
    });
    const scrollers = "pre, div.math mjx-container, .pst-scrollable-table-container, .text_html";
    article.querySelectorAll(scrollers).forEach((scroller) => observer.observe(scroller));
  }

  function showCurrentPage() {
    const link = document.querySelector(".bd-docs-nav li.current > a");
    const list = link?.closest(".sidebar-primary-item");
    if (!list) return;
    const offset = link.getBoundingClientRect().top - list.getBoundingClientRect().top;
    list.scrollBy({ top: offset - list.clientHeight / 2, behavior: "instant" });
  }

  function enlarge(plot) {
    const dialog = document.createElement("dialog");
    dialog.className = "enlarged";
    dialog.innerHTML = '<div class="overflow-auto"></div><p>Drag to see more. Tap to close.</p>';
    dialog.firstChild.append(plot.cloneNode());
    dialog.addEventListener("click", () => dialog.close());
    dialog.addEventListener("close", () => dialog.remove());
    document.body.append(dialog);
    dialog.showModal();
  }

  document.addEventListener("click", ({ target }) => {
    if (PHONE.matches && target.matches("article img.plot")) enlarge(target);
    const link = target.closest("a[href]");
    link?.closest("dialog")?.close();
    // A second click on a link changes no address, though its fold may have been closed since.
    if (link?.href === location.href) reveal(link.hash);
  });
  addEventListener("hashchange", () => reveal(location.hash));

  let foldedBeforePrint = [];
  addEventListener("beforeprint", () => {
    foldedBeforePrint = [...article.querySelectorAll("details:not([open])")];
    foldedBeforePrint.forEach((fold) => (fold.open = true));
  });
  addEventListener("afterprint", () => foldedBeforePrint.forEach((fold) => (fold.open = false)));

  // On a phone the sidebar's contents move into a dialog when it opens.
  new ResizeObserver(showCurrentPage).observe(document.getElementById("pst-primary-sidebar-modal"));

  let readerHasMoved = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  for (const event of ["wheel", "touchmove", "keydown"]) {
    addEventListener(event, () => (readerHasMoved = true), { once: true, passive: true });
  }

  // Formulas and fonts change the height of everything, so these wait for them.
  addEventListener("load", async () => {
    showCurrentPage();
    await MathJax.startup.promise;
    await document.fonts.ready;
    watchOverflow();
    if (!readerHasMoved) reveal(location.hash);
    document.documentElement.dataset.settled = "";
  });
})();
