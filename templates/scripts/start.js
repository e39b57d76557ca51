// Puts the other scripts to work. They are joined into one module, in which this comes last.

// A report that was sent on or moved has no index beside it.
for (const link of document.querySelectorAll(".back a")) {
  const folderOf = (url) => decodeURIComponent(new URL(".", url).pathname);
  if (folderOf(new URL(link.dataset.folder, link.href)) !== folderOf(location.href)) link.parentElement.remove();
}

const { words, drawings, models } = await unpacked(document.getElementById("page-data").textContent);
offerTables(words);
offerCharts(words);

const plots = [...document.querySelectorAll(".chart")].map((chart) => plotOf(chart, drawings[chart.dataset.chart], models));
for (const plot of plots) {
  if (plot.chart.closest(".full")) pinRowNames(plot);
  addReadout(plot, words);
}

const explorer = document.querySelector("#explorer:has(.rule)");
if (explorer) startSlider(explorer, models, plots, words);
watchWideContent();
document.documentElement.classList.add("ready");
