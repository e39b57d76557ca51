// A table as a spreadsheet wants it: values, bounds and remarks each in a column of their own.

// The heads and then each row, as lists of numbers and texts.
function tableValues(table, words) {
  const heads = [...table.tHead.rows[0].cells];
  const rows = [...table.tBodies[0].rows].map((row) => readRow(row, words));
  const columns = heads.flatMap((head, position) => {
    const name = textOf(head);
    const cells = rows.map((row) => row[position]);
    const further = ["lower", "upper", "note"].filter((part) => cells.some((cell) => cell[part] !== ""));
    return [
      [name, ...cells.map((cell) => cell.value)],
      ...further.map((part) => [filled(words[part], { column: name }), ...cells.map((cell) => cell[part])]),
    ];
  });
  return [...table.rows].map((_, position) => columns.map((column) => column[position]));
}

function readRow(row, words) {
  return [...row.querySelectorAll(":scope > :not(.detail)")].map((cell) => {
    const copy = cell.cloneNode(true);
    const beneath = copy.querySelector("small");
    beneath?.remove();
    const beside = cell.nextElementSibling?.matches(".detail") ? cell.nextElementSibling : null;
    const [text, detail] = [textOf(copy), textOf(beneath ?? beside)];
    if (!cell.matches(".number")) return { value: text, lower: "", upper: "", note: detail };
    const shown = readNumbers(text, detail.replace(/^\((.*)\)$/, "$1"), words);
    return cell.dataset.exact ? { ...shown, ...unrounded(cell.dataset.exact, text) } : shown;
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

// A few metrics are measured in percent. Like every percentage, they are saved as shares.
function unrounded(exact, text) {
  const numbers = exact.split(" ").map(Number);
  const shown = numberIn(text);
  const isInPercent = text.endsWith("%") && Math.abs(numbers[0]) > 10 * Math.abs(shown);
  const [value, lower, upper] = isInPercent ? numbers.map(hundredth) : numbers;
  return numbers.length === 3 ? { value, lower, upper } : { value };
}

// A leading apostrophe tells a spreadsheet that text is not a formula.
function forSpreadsheet(value) {
  const isFormula = typeof value === "string" && /^\s*[=+\-@＝＋－＠]/.test(value) && !/^-\d+(\.\d+)?$/.test(value);
  return isFormula ? `'${value}` : String(value);
}
