// The points of a chart's curves, and where they lie on its image.

// `drawing` is what render/readouts.py says of the chart.
function plotOf(chart, drawing, models) {
  const image = chart.querySelector("img");
  const surface = element("div", { className: "surface" });
  image.replaceWith(surface);
  surface.append(image);
  const plot = { ...drawing, chart, image, surface };
  plot.curves = drawing.curves.map((curve) => ({ ...curve, points: pointsOf(curve, plot, models) }));
  return plot;
}

// A curve that follows a model's threshold takes its texts from the slider's.
function pointsOf(curve, plot, models) {
  const { trace } = curve;
  const texts = trace && models.find((model) => model.name === trace.model).texts;
  const [xs, ys] = trace ? [texts[trace.x], texts[trace.y]] : [curve.x, curve.y];
  const points = xs.map((x, position) => ({
    position,
    x: curve.names?.[position] ?? x,
    y: ys[position],
    interval: curve.intervals?.[position],
    threshold: trace && trace.x !== "threshold" ? texts.threshold[position] : null,
    ...placeOf(numberIn(x), numberIn(ys[position]), plot),
  }));
  return points.filter((point) => point.isInView).sort((one, other) => one.left - other.left || other.top - one.top);
}

// As shares of the image's width and height.
function placeOf(x, y, { area, limits }) {
  const [xLow, xHigh, yLow, yHigh] = limits;
  const across = (x - xLow) / (xHigh - xLow);
  const up = (y - yLow) / (yHigh - yLow);
  return {
    left: area.left + across * area.width,
    top: area.top + (1 - up) * area.height,
    isInView: [across, up].every((share) => share > -0.01 && share < 1.01),
  };
}

function markerAt(point, colour, className) {
  const marker = element("span", { className });
  Object.assign(marker.style, { left: `${100 * point.left}%`, top: `${100 * point.top}%`, color: colour });
  return marker;
}
