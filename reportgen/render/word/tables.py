"""Tables of numbers, and the sign-off."""

from collections.abc import Callable, Iterator, Sequence

from reportgen.render.word.columns import fit_columns, gap_before
from reportgen.render.word.markup import Element, grid_table, paragraph, run, table_cell, table_row
from reportgen.report.blocks import Cell, Table
from reportgen.report.prose import Span

_MOST_ROWS_ON_ONE_PAGE = 14  # a longer table may run on, though not for its first or last few
_CELL_STYLES = {"strong": "Strong", "pass": "Passed", "warn": "Amber", "fail": "Failed"}
_ROOM_TO_SIGN = 24


def data_table(
    table: Table, spans: Callable[[Sequence[Span]], list[Element]], *, width: float, indent: float
) -> Element:
    """`spans` writes the cells that have emphasis or links."""
    columns = fit_columns(table, width)

    def heading(position: int) -> Element:
        widths, text = columns.widths[position], run(table.columns[position], size=columns.size)
        style = "TableHeading" if len(widths) == 1 else "TableHeadingCentred"
        right_aligned = table.is_numeric(position) and len(widths) == 1
        content = paragraph(
            style,
            [text],
            keep_with_next=True,
            indent=gap_before(table, position),
            right_aligned=right_aligned,
        )
        return table_cell([content], width=sum(widths), span=len(widths), at_bottom=True)

    def cells(cell: Cell, position: int, keep: bool) -> Iterator[Element]:
        numeric, widths = table.is_numeric(position), columns.widths[position]
        text = spans(cell.spans) or [run(cell.text, _CELL_STYLES.get(cell.style), size=columns.size)]
        detail = run(
            f"({cell.detail})" if numeric and cell.detail else cell.detail, "Muted", size=columns.size
        )
        if len(widths) == 1 and cell.detail:
            text += [run("\n", size=columns.size), detail]
        value = paragraph(
            "TableText", text, keep_with_next=keep, indent=gap_before(table, position), right_aligned=numeric
        )
        yield table_cell([value], width=widths[0])
        if len(widths) == 2:
            yield table_cell([paragraph("TableInterval", [detail], keep_with_next=keep)], width=widths[1])

    rows = [table_row(map(heading, range(len(table.columns))), is_header=True)]
    for number, row in enumerate(table.rows):
        keep = _stays_with_next(table, number)
        rows.append(
            table_row(part for position, cell in enumerate(row) for part in cells(cell, position, keep))
        )
    return grid_table(
        "ReportTable",
        (width for parts in columns.widths for width in parts),
        rows,
        indent=indent,
        tight=columns.is_crowded,
    )


def _stays_with_next(table: Table, row: int) -> bool:
    rows_after = len(table.rows) - 1 - row
    if rows_after == 0:
        return bool(table.note)
    return len(table.rows) <= _MOST_ROWS_ON_ONE_PAGE or row < 2 or rows_after <= 2


def sign_off_table(headings: Sequence[str], reviewers: Sequence[str], *, width: float) -> Element:
    each = width / len(headings)

    def cells(style: str, texts: Sequence[str], *, keep: bool) -> Iterator[Element]:
        for text in texts:
            yield table_cell([paragraph(style, [run(text)], keep_with_next=keep)], width=each, at_bottom=True)

    rows = [table_row(cells("TableHeading", headings, keep=True), is_header=True)]
    for number, reviewer in enumerate(reviewers, start=1):
        texts = [reviewer] + [""] * (len(headings) - 1)
        rows.append(
            table_row(cells("TableText", texts, keep=number < len(reviewers)), least_height=_ROOM_TO_SIGN)
        )
    return grid_table("ReportTable", [each] * len(headings), rows)


def side_by_side(
    first: Sequence[Element], second: Sequence[Element], *, left: float, gutter: float, right: float
) -> Element:
    """A table without lines. Each side must end with a paragraph."""
    left_cell = table_cell(first, width=left + gutter, right_margin=gutter)
    return grid_table(
        "Layout", [left + gutter, right], [table_row([left_cell, table_cell(second, width=right)])]
    )
