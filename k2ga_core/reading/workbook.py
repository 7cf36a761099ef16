"""Read one sheet of an Excel or OpenDocument workbook."""

import io
from typing import Any

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from k2ga_core.errors import K2GAError
from k2ga_core.reading.layout import Layout, check_size
from k2ga_core.reading.spelling import cell_text, quoted
from k2ga_core.reading.texts import as_arrow
from k2ga_core.reading.unpack import check_bytes

_BYTES_TO_A_CELL = 32  # of the sheet's whole rectangle, empty or not
_TABLE_ROWS = 10  # a sheet with fewer is taken for a cover or notes, if another has more


class Sheet:
    """The chosen sheet, or else the first that holds a table."""

    like_r = False

    def __init__(self, content: bytes, sheet: str | int | None) -> None:
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            names = [each.name for each in sheets]
            shown = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
            chosen = (
                _first_table(book, shown or names) if sheet is None else _named(book, names, sheet)
            )
            rows, columns = chosen.end or (0, 0)
            check_size(rows, columns)
            check_bytes(rows * columns * _BYTES_TO_A_CELL)
            cells = chosen.to_python(skip_empty_area=False)
        except (CalamineError, OverflowError) as error:
            raise K2GAError(f"The workbook cannot be read: {error}.") from error
        self.rows = [[cell_text(cell) for cell in row] for row in cells]
        self.merged = _merged_ranges(chosen)
        self.how: dict[str, Any] = {"sheet": chosen.name, "sheets": names}
        if sheet is None and len(shown) > 1:
            self.how["notes"] = [f'Read the sheet "{chosen.name}", one of {len(shown)}.']

    def head(self, count: int) -> list[list[str]]:
        return self.rows[:count]

    def body(self, layout: Layout, compact: bool) -> pa.Table:
        """The rows from `layout.start` on, with a merged cell's value in each of its rows."""
        for (top, left), (bottom, _) in self.merged:
            if layout.start <= top < len(self.rows) and left < len(layout.names):
                for row in self.rows[top + 1 : bottom + 1]:
                    row[left] = self.rows[top][left]
        return as_arrow(self.rows[layout.start :], len(layout.names))


def _sheet(book: CalamineWorkbook, name: str) -> Any:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # OpenDocument
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _merged_ranges(sheet: Any) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    try:
        return sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        return []


def _first_table(book: CalamineWorkbook, names: list[str]) -> Any:
    small = []
    for name in names:
        sheet = _sheet(book, name)
        if sheet.width > 1 and sheet.height >= _TABLE_ROWS:
            return sheet
        small.append(sheet)
    if not small:
        raise K2GAError("The workbook has no sheet of cells.")
    return max(small, key=lambda sheet: sheet.width * sheet.height)


def _named(book: CalamineWorkbook, names: list[str], sheet: str | int) -> Any:
    options = {str(i): name for i, name in enumerate(names)} | {name: name for name in names}
    if str(sheet) not in options:
        raise K2GAError(f'The workbook has no sheet "{sheet}". It has {quoted(names, 12)}.')
    return _sheet(book, options[str(sheet)])
