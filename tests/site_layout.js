// List what a reader would lose on this page at the window's width, with every fold open.
async (phone) => {
  const article = document.querySelector("article");
  article.querySelectorAll("details").forEach((fold) => (fold.open = true));
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  const faults = [];
  const report = (fault, node) => {
    const words = node.textContent.trim().replace(/\s+/g, " ").slice(0, 50);
    faults.push(`${fault}, in #${node.closest("[id]:not([id^=codecell])").id}: ${words}`);
  };
  const right = (node) => node.getBoundingClientRect().right;

  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  for (const node of article.querySelectorAll("div, pre, p, dt, dd, table, mjx-container")) {
    const style = getComputedStyle(node);
    if (style.overflowX === "visible" || node.scrollWidth <= node.clientWidth + 2) continue;
    if (!phone || style.overflowX !== "auto") report(`cut by ${node.scrollWidth - node.clientWidth}`, node);
    else if (getComputedStyle(node, "::after").content === "none") report("no sign of more", node);
  }
  for (const node of article.querySelectorAll("span.math mjx-math > :last-child, span.math mjx-math, code")) {
    const block = node.closest("p, li, td, th, dt, dd, summary, h1, h2, h3");
    if (block && right(node) > right(block) + 4) report("sticks out of its line", node);
  }
  for (const cell of article.querySelectorAll("table.table td")) {
    if (cell.textContent.length > 30 && cell.clientWidth < 90) report("narrow column", cell);
  }
  for (const code of phone ? [] : article.querySelectorAll("pre")) {
    const lines = code.textContent.trimEnd().split("\n");
    const drawn = code.clientHeight / parseFloat(getComputedStyle(code).lineHeight);
    const fits = lines.every((line) => line.length <= 100);
    if (fits && drawn > code.textContent.split("\n").length + 0.5) report("a line wraps", code);
  }
  return faults;
}
