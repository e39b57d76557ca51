(() => {
  const explorer = document.getElementById("explorer");
  const texts = JSON.parse(document.getElementById("explorer-texts").textContent);
  const slider = explorer.querySelector("input");
  const show = () => {
    for (const output of explorer.querySelectorAll("output")) {
      output.textContent = texts[output.dataset.shows][slider.value];
    }
    slider.setAttribute("aria-valuetext", texts.threshold[slider.value]);
  };
  slider.addEventListener("input", show);
  show();
  explorer.hidden = false;
})();
