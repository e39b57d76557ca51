// Saving a table as CSV, and copying it so that it pastes cleanly.

const REPORT_TABLES = ".table table";

function offerTables(words) {
  document.querySelectorAll(REPORT_TABLES).forEach((table, position) => {
    const title = titleOf(table);
    const name = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu)?.slice(0, 8).join("-").slice(0, 60);
    const save = button(words.save_csv, title, () => download(`${name ?? position + 1}.csv`, csvOf(table, words)));
    const copy = button(words.copy, title, () => copyWhole(table, copy, words));
    table.closest(".table").append(toolbar(copy, save));
  });
  document.addEventListener("copy", (event) => copyCleanly(event, words));
}

// Its caption, or else the last heading before it.
function titleOf(table) {
  const isBefore = (heading) => heading.compareDocumentPosition(table) & Node.DOCUMENT_POSITION_FOLLOWING;
  const caption = table.closest(".table")?.querySelector(".caption");
  return textOf(caption ?? [...document.querySelectorAll("h1, h2, h3")].findLast(isBefore));
}

function csvOf(table, words) {
  const field = (value) => {
    const text = forSpreadsheet(value);
    return typeof value === "string" && text ? quoted(text) : text;
  };
  const lines = tableValues(table, words).map((row) => `${row.map(field).join(",")}\r\n`);
  // Without the byte order mark, Excel does not read the file as UTF-8.
  return new Blob(["\ufeff", ...lines], { type: "text/csv;charset=utf-8" });
}

function quoted(text) {
  return `"${text.replaceAll('"', '""')}"`;
}

// Unlike navigator.clipboard, the command also works on a page that is served over plain HTTP.
function copyWhole(table, pressed, words) {
  getSelection().selectAllChildren(table);
  if (document.execCommand("copy")) {
    getSelection().removeAllRanges();
    pressed.textContent = words.copied;
    setTimeout(() => (pressed.textContent = words.copy), 1500);
  }
}

// Puts each table of the selection on the clipboard as its values.
function copyCleanly(event, words) {
  const selection = getSelection();
  if (selection.isCollapsed) return;
  const range = selection.getRangeAt(0);
  const tables = [...document.querySelectorAll(REPORT_TABLES)].filter((table) => range.intersectsNode(table));
  if (!tables.length) return;

  const cells = tables.flatMap((table) => [...table.querySelectorAll("th, td")]);
  const chosen = cells.filter((cell) => range.intersectsNode(cell));
  const isWithinTable = tables[0].contains(range.commonAncestorContainer);
  if (isWithinTable && chosen.length === 1) {
    const text = selection.toString();
    event.clipboardData.setData("text/plain", chosen[0].matches(".number, .detail") ? text.replaceAll("−", "-") : text);
  } else {
    const copied = element("div", {}, isWithinTable ? tables[0].cloneNode() : range.cloneContents());
    for (const table of tables) copied.querySelector(`#${table.id}`)?.replaceWith(plainTable(table, range, words));
    for (const control of copied.querySelectorAll(".tools, #explorer, .pinned, nav, script, style")) control.remove();
    event.clipboardData.setData("text/html", copied.innerHTML);
    for (const cell of copied.querySelectorAll("td")) {
      const text = typedText(cell);
      cell.textContent = /^"|[\t\n]/.test(text) ? quoted(text) : text;
      cell.style.whiteSpace = "pre";
    }
    document.body.append(copied); // only what is laid out has tabs between its cells
    event.clipboardData.setData("text/plain", copied.innerText);
    copied.remove();
  }
  event.preventDefault();
}

// The rows that the range touches.
function plainTable(table, range, words) {
  const rows = tableValues(table, words).filter((_, position) => range.intersectsNode(table.rows[position]));
  const cell = (value) => {
    const made = element("td", { innerText: forSpreadsheet(value) });
    for (const lineBreak of made.children) lineBreak.setAttribute("style", "mso-data-placement:same-cell");
    // Excel would take a group such as "1-5" for a date.
    if (typeof value === "string" && value) made.setAttribute("style", 'mso-number-format:"\\@"');
    return made;
  };
  return element("table", {}, ...rows.map((row) => element("tr", {}, ...row.map(cell))));
}
