// Trying another threshold. Every figure is a finished text, so nothing is computed here.

function startSlider(explorer, models, plots, words) {
  const [slider, box, menu] = ["[type=range]", "[type=text]", "select"].map((part) => explorer.querySelector(part));
  const message = explorer.querySelector(".message");
  let model, nearby;

  const show = (position, markedPlots) => {
    for (const output of explorer.querySelectorAll("[data-shows]")) {
      output.textContent = model.texts[output.dataset.shows]?.[position] ?? "–";
    }
    slider.value = position;
    slider.ariaValueText = model.texts.threshold[position];
    for (const plot of markedPlots) markThreshold(plot, model, position);
  };
  const move = (position, markedPlots) => {
    show(position, markedPlots);
    box.value = model.texts.threshold[position];
    box.ariaInvalid = null;
    message.textContent = "";
  };
  const choose = (chosen, otherPlots) => {
    model = chosen;
    nearby = copiesOfCurves(model, plots, words);
    explorer.querySelector(".charts").replaceChildren(...nearby.map((plot) => plot.chart));
    explorer.querySelector(".rule").textContent = model.rule;
    slider.max = model.texts.threshold.length - 1;
    move(model.start, [...nearby, ...otherPlots]);
  };

  slider.addEventListener("input", () => move(slider.valueAsNumber, [...nearby, ...plots]));
  menu?.addEventListener("change", () => choose(models[menu.selectedIndex], plots));
  box.addEventListener("input", () => {
    const typed = box.value.trim();
    const { position, remark } = lookUp(typedNumber(typed), model) ?? { position: slider.valueAsNumber, remark: "no_number" };
    show(position, [...nearby, ...plots]);
    box.ariaInvalid = remark === "no_number" ? "true" : null;
    message.textContent = remark ? filled(words[remark], { typed, shown: model.texts.threshold[position] }) : "";
  });
  choose(models[0], []); // the report's own figures gain a point only once the reader moves it
  explorer.hidden = false;
}

// A comma is a decimal mark, unless it could as well separate thousands.
function typedNumber(text) {
  if (/^[+−-]?[1-9]\d{0,2},\d{3}$/.test(text)) return NaN;
  return numberIn(text.replace(/^([^.,]*),(\d*)$/, "$1.$2").replace(/\.$/, ""));
}

// The listed threshold that stands for a typed one, and the key of what the reader must be told of that.
function lookUp(typed, model) {
  if (!Number.isFinite(typed)) return null;
  const thresholds = model.texts.threshold.map(numberIn);
  if (thresholds.includes(typed)) return { position: thresholds.indexOf(typed) };
  const gap = thresholds.filter((threshold) => threshold < typed).length;
  const [below, above] = [Math.max(gap - 1, 0), Math.min(gap, thresholds.length - 1)];
  const position = typed - thresholds[below] < thresholds[above] - typed ? below : above;
  return { position, remark: model.emptyGaps.includes(gap) ? "same_rows" : "nearest" };
}

// The model's curves stand pages away, so the slider has copies: of each, the one with the fewest others on it.
function copiesOfCurves(model, plots, words) {
  return model.beside.flatMap(([x, y]) => {
    const matches = ({ trace }) => trace?.model === model.name && trace.x === x && trace.y === y;
    const [plot] = plots.filter(({ curves }) => curves.some(matches)).sort((a, b) => a.curves.length - b.curves.length);
    if (!plot) return [];
    const image = plot.image.cloneNode();
    const surface = element("div", { className: "surface" }, image);
    const copy = { ...plot, image, surface, chart: element("div", {}, surface) };
    addReadout(copy, words);
    return [copy];
  });
}

function markThreshold(plot, model, position) {
  for (const marker of plot.surface.querySelectorAll(".tried")) marker.remove();
  const markers = plot.curves.flatMap((curve) => {
    const point = curve.trace?.model === model.name && curve.points.find((one) => one.position === position);
    return point ? [markerAt(point, curve.colour, point.left > 0.7 ? "tried at-right" : "tried")] : [];
  });
  if (markers.length) markers[0].dataset.threshold = model.texts.threshold[position];
  plot.surface.append(...markers);
}
