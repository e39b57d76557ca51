// A table as a spreadsheet wants it: values, bounds and remarks each in a column of their own.

// The heads and then each row, as lists of numbers and texts.
function tableValues(table, words) {
  const heads = [...table.tHead.rows[0].cells];
  const read = table.closest(".own") ? readOwnRow : readRow;
  const rows = [...table.tBodies[0].rows].map((row) => read(row, words));
  const columns = heads.flatMap((head, position) => {
    // The interval that a head announces goes to columns of its own.
    const name = textOf(head) === words.estimate ? words.value : typedText(head);
    const cells = rows.map((row) => row[position]);
    const further = ["lower", "upper", "note"].filter((part) => cells.some((cell) => cell[part] !== ""));
    return [
      [name, ...cells.map((cell) => cell.value)],
      ...further.map((part) => [filled(words[part], { column: name }), ...cells.map((cell) => cell[part])]),
    ];
  });
  return [...table.rows].map((_, position) => columns.map((column) => column[position]));
}

// The author's cell is a number only where that changes none of its characters.
function readOwnRow(row) {
  return [...row.cells].map((cell) => {
    const text = typedText(cell);
    const isNumber = cell.matches(".number") && /^-?[\d.]+$/.test(text) && String(Number(text)) === text;
    return { value: isNumber ? Number(text) : text, lower: "", upper: "", note: "" };
  });
}

function typedText(cell) {
  const copy = cell.cloneNode(true);
  for (const lineBreak of copy.querySelectorAll("br")) lineBreak.replaceWith("\n");
  return copy.textContent.replace(/[\u2068\u2069]/g, "").trim();
}

function readRow(row, words) {
  return [...row.querySelectorAll(":scope > :not(.detail)")].map((cell) => {
    const copy = cell.cloneNode(true);
    const beneath = copy.querySelector("small");
    beneath?.remove();
    const beside = cell.nextElementSibling?.matches(".detail") ? cell.nextElementSibling : null;
    const [text, detail] = [textOf(copy), textOf(beneath ?? beside)];
    if (!cell.matches(".number")) return { value: typedText(copy), lower: "", upper: "", note: detail };
    const shown = readNumbers(text, detail.replace(/^\((.*)\)$/, "$1"), words);
    return cell.dataset.exact ? { ...shown, ...unrounded(cell.dataset.exact) } : shown;
  });
}

function readNumbers(text, detail, words) {
  const [figure, ...rest] = text.split(/\s/); // as in "1,200 kg" or "37 of 93"
  const value = numberIn(figure);
  if (Number.isNaN(value)) return { value: text === "–" ? "" : text, lower: "", upper: "", note: detail };

  // The bounds of a percentage are written without its sign.
  const sign = figure.endsWith("%") ? "%" : "";
  const ends = detail.replace("†", "").split(` ${words.to} `);
  const [lower, upper] = ends.map((end) => numberIn(end.replace("%", "") + sign));
  const isInterval = ends.length === 2 && !Number.isNaN(lower) && !Number.isNaN(upper);
  const remark = isInterval ? (detail.includes("†") ? words.rough : "") : detail;
  const note = [rest.join(" "), remark].filter(Boolean).join("; ");
  return isInterval ? { value, lower, upper, note } : { value, lower: "", upper: "", note };
}

function unrounded(exact) {
  const [value, lower, upper] = exact.split(" ").map(Number);
  return lower === undefined ? { value } : { value, lower, upper };
}

// A leading apostrophe tells a spreadsheet that text is not a formula.
function forSpreadsheet(value) {
  const isFormula = typeof value === "string" && /^\s*[=+\-@＝＋－＠]/.test(value) && !/^-[\d.,]*%?$/.test(value);
  return isFormula ? `'${value}` : String(value);
}
