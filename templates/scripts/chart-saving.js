// Saving a chart as an image.

const PNG_SCALE = 3; // 288 dots an inch

function offerCharts(words) {
  for (const chart of document.querySelectorAll(".chart")) {
    const image = chart.querySelector("img");
    const name = chart.dataset.chart;
    chart.append(
      toolbar(
        button(words.save_png, image.alt, async () => download(`${name}.png`, await pngOf(image))),
        button(words.save_svg, image.alt, () => download(`${name}.svg`, svgOf(image))),
      ),
    );
  }
}

function pngOf(image) {
  const size = { width: PNG_SCALE * image.naturalWidth, height: PNG_SCALE * image.naturalHeight };
  const canvas = element("canvas", size);
  const context = canvas.getContext("2d");
  context.fillStyle = "white";
  context.fillRect(0, 0, size.width, size.height);
  context.drawImage(image, 0, 0, size.width, size.height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/png"));
}

function svgOf(image) {
  const [, base64, content] = /^[^;,]*(;base64)?,(.*)/.exec(image.src);
  return new Blob([base64 ? bytesOf(content) : decodeURIComponent(content)], { type: "image/svg+xml" });
}
