// Making the controls. The page has none of its own, so none is dead without JavaScript.

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A sentence of the wording, with its {gaps} filled.
function filled(sentence, values) {
  return sentence.replace(/\{(\w+)\}/g, (gap, name) => values[name] ?? gap);
}

// The subject tells a screen reader's user which of the many alike buttons this is.
function button(text, subject, onclick) {
  return element("button", { type: "button", ariaLabel: `${text}: ${subject}`, onclick }, text);
}

function toolbar(...buttons) {
  return element("div", { className: "tools" }, ...buttons);
}

function download(name, blob) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function textOf(node) {
  return (node?.textContent ?? "").replace(/[\u2068\u2069]/g, "").replace(/[ \t\r\n]+/g, " ").trim();
}
