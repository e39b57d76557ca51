// Tables and charts that are wider than the screen or the paper.

function watchWideContent() {
  // Inside the observer's callback, a change of layout would be an error.
  const observer = new ResizeObserver((entries) =>
    requestAnimationFrame(() => entries.forEach((entry) => markScrolling(entry.target))),
  );
  for (const frame of document.querySelectorAll(".scrolls")) observer.observe(frame);
  measureForPaper([...document.querySelectorAll(REPORT_TABLES)]);
}

// A frame that scrolls says so, can be reached by keyboard, and keeps its rows' names in view.
function markScrolling(frame) {
  const overflows = frame.scrollWidth > frame.clientWidth + 1;
  const table = frame.querySelector("table");
  frame.classList.toggle("overflows", overflows);
  if (overflows) {
    Object.assign(frame, { tabIndex: 0, role: "group", ariaLabel: table ? titleOf(table) : frame.dataset.more });
  } else {
    for (const name of ["tabindex", "role", "aria-label"]) frame.removeAttribute(name);
  }
  // A second column of names is pinned beside the first.
  table?.style.setProperty("--first-width", `${table.rows[0].cells[0].getBoundingClientRect().width}px`);
}

// A second copy of the image, cut down to what lies left of the axes, stays put while the chart scrolls.
function pinRowNames(plot) {
  const copy = element("img", { src: plot.image.src, alt: "" });
  copy.style.width = `${100 / plot.area.left}%`;
  plot.chart.style.setProperty("--names", plot.area.left);
  plot.surface.append(element("div", { className: "pinned" }, copy));
}

// The styles for paper shrink a table's text until this many ems fit across the page.
function measureForPaper(tables) {
  for (const table of tables) table.classList.add("narrowest");
  const widths = tables.map((table) => table.offsetWidth / parseFloat(getComputedStyle(table).fontSize));
  tables.forEach((table, position) => {
    table.classList.remove("narrowest");
    table.style.setProperty("--ems", widths[position]);
  });
}
