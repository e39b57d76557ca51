// The values at a point of a curve, for the mouse, a finger or the keyboard.

function addReadout(plot, words) {
  const { surface } = plot;
  const curves = plot.curves.filter((curve) => curve.points.length);
  if (!curves.length) return;
  const readout = element("div", { className: "readout", role: "status" });
  // In an application, a screen reader leaves the arrow keys to the page.
  Object.assign(surface, { tabIndex: 0, role: "application", ariaLabel: `${plot.image.alt} ${words.keys}` });
  surface.append(readout);

  let current = { curve: curves[0], point: curves[0].points[curves[0].points.length >> 1] };
  const hide = () => {
    surface.querySelector(".pointed")?.remove();
    readout.replaceChildren();
  };
  const show = (chosen) => {
    const { curve, point } = (current = chosen);
    hide();
    surface.append(markerAt(point, curve.colour, "pointed"));
    readout.append(...linesOf(curve, point, plot, words));
    placeBeside(readout, point, surface);
  };
  const point = (event) => {
    const box = surface.getBoundingClientRect();
    const place = { left: (event.clientX - box.left) / box.width, top: (event.clientY - box.top) / box.height };
    show(nearest(curves, place, box.height / box.width));
  };

  surface.addEventListener("pointerdown", point);
  surface.addEventListener("pointermove", point);
  surface.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && hide());
  surface.addEventListener("focus", () => show(current));
  surface.addEventListener("blur", hide);
  surface.addEventListener("keydown", (event) => {
    if (event.key === "Escape") hide();
    const next = event.altKey || event.ctrlKey || event.metaKey ? null : afterKey(event.key, current, curves);
    if (next) {
      event.preventDefault();
      show(next);
      readout.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
  });
}

function linesOf(curve, point, plot, words) {
  const line = (label, value) => element("div", {}, `${label} `, element("b", {}, value));
  const lines = [line(plot.x, point.x), line(plot.y, point.interval ? `${point.y} (${point.interval})` : point.y)];
  if (point.threshold) lines.unshift(line(words.threshold, point.threshold));
  if (curve.label) lines.unshift(element("div", {}, element("b", {}, curve.label)));
  return lines;
}

// Above the point where there is room, so that a finger does not cover it, and never outside the chart.
function placeBeside(readout, point, surface) {
  const gap = 12;
  const [x, y] = [point.left * surface.offsetWidth, point.top * surface.offsetHeight];
  const frame = surface.parentElement;
  const leftmost = frame.scrollLeft + (surface.querySelector(".pinned")?.offsetWidth ?? 0);
  const rightmost = Math.min(surface.offsetWidth, frame.scrollLeft + frame.clientWidth) - readout.offsetWidth;
  const above = y - gap - readout.offsetHeight;
  const lowest = Math.max(0, surface.offsetHeight - readout.offsetHeight);
  readout.style.left = `${Math.max(0, Math.min(Math.max(x - readout.offsetWidth / 2, leftmost), rightmost))}px`;
  readout.style.top = `${above >= 0 ? above : Math.min(y + gap, lowest)}px`;
}

// `tallness` is the image's height over its width. At 0, only the place across counts.
function nearest(curves, place, tallness) {
  const distance = ({ point }) => Math.hypot(point.left - place.left, (point.top - place.top) * tallness);
  const candidates = curves.flatMap((curve) => curve.points.map((point) => ({ curve, point })));
  return candidates.reduce((best, candidate) => (distance(candidate) < distance(best) ? candidate : best));
}

// Left and right move along a curve, and up and down to the others.
function afterKey(key, { curve, point }, curves) {
  const along = { ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity }[key];
  const across = { ArrowUp: -1, ArrowDown: 1 }[key];
  if (along) {
    const position = Math.max(0, Math.min(curve.points.indexOf(point) + along, curve.points.length - 1));
    return { curve, point: curve.points[position] };
  }
  if (across && curves.length > 1) return nearest([curves.at((curves.indexOf(curve) + across) % curves.length)], point, 0);
  return null;
}
