"""Times a run that writes Word, against the same run writing the PDF. The ratio should be at most 1."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import measure

EXAMPLES = ("penguins", "penguins-mass", "penguins-species", "bank-marketing")
CONFIGS = Path(__file__).parents[1] / "configs"


def main() -> None:
    print("| Example | Word | PDF | Ratio |\n|---|---|---|---|")
    for name in EXAMPLES:
        with TemporaryDirectory() as folder:
            run = [sys.executable, "-m", "reportgen", "run", CONFIGS / f"{name}.yaml", "--out", folder]
            word, pdf = measure([*run, "--formats", "docx"], [*run, "--formats", "pdf"])
        print(f"| {name} | {word} | {pdf} | {word.seconds / pdf.seconds:.2f} |")


if __name__ == "__main__":
    main()
