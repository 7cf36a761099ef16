"""Read one sheet of an Excel or OpenDocument workbook."""

import io
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from k2ga_core.errors import K2GAError
from k2ga_core.reading.layout import Layout, check_size
from k2ga_core.reading.spelling import cell_text, quoted
from k2ga_core.reading.texts import as_arrow

MAGIC = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_TABLE_ROWS = 10  # a sheet with fewer is taken for a cover or notes, if another has more


class Sheet:
    """The chosen sheet, or else the first that holds a table."""

    def __init__(self, content: bytes, sheet: str | int | None) -> None:
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            names = [each.name for each in sheets]
            shown = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
            chosen = (
                _first_table(book, shown or names) if sheet is None else _named(book, names, sheet)
            )
            check_size(*(chosen.end or (0, 0)))
            cells = chosen.to_python(skip_empty_area=False)
        except CalamineError as error:
            raise K2GAError(f"The workbook cannot be read: {error}.") from error
        self.rows = [[cell_text(cell) for cell in row] for row in cells]
        self.how: dict[str, Any] = {"sheet": chosen.name, "sheets": names}
        if sheet is None and len(shown) > 1:
            self.how["notes"] = [f'Read the sheet "{chosen.name}", one of {len(shown)}.']

    def head(self, count: int) -> list[list[str]]:
        return self.rows[:count]

    def body(self, layout: Layout, compact: bool) -> pa.Table:
        return as_arrow(self.rows[layout.start :], len(layout.names))


def _first_table(book: CalamineWorkbook, names: list[str]) -> Any:
    small = []
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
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
    return book.get_sheet_by_name(options[str(sheet)], load_merged_cells=False)
