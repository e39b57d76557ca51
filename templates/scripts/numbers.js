// Reading numbers as the report writes them.

const NUMBER = /^([+-]?(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d+)?(?:e[+-]?\d+)?)(%?)$/i;

// "−1,200.5" is -1200.5, and "96.6%" is 0.966. Any other text is NaN.
function numberIn(text) {
  const [, digits, percent] = NUMBER.exec(text.replaceAll("−", "-")) ?? [];
  const number = digits ? Number(digits.replaceAll(",", "")) : NaN;
  return percent ? hundredth(number) : number;
}

// Without the stray last digit that a division can leave.
function hundredth(number) {
  return Number((number / 100).toPrecision(14));
}
