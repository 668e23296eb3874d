"""The cells of a user's file, whatever its format, within the limits on size."""

import bz2
import codecs
import csv
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import charset_normalizer
import pandas as pd

from lupi.errors import LupiError, quoted

MAX_ROWS, MAX_COLUMNS, MAX_BYTES = 2_000_000, 2_000, 2**30
TOP_ROWS = 200  # in which the separator and the header are looked for
BATCH_ROWS = 5_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SEPARATORS = "\t;|,"  # a tie goes to the first, since commas are also decimal marks
QUOTED_WORDS = re.compile(r'"[^"]*"( "[^"]*")+')  # a header by R's write.table
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
PARQUET = {".parquet", ".pq"}
OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# zipfile raises RuntimeError for a password or an unknown method.
UNREADABLE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


def check_limits(*, rows: int = 0, columns: int = 0, size: int = 0) -> None:
    for amount, limit, words in (
        (rows, MAX_ROWS, f"{MAX_ROWS:,} rows"),
        (columns, MAX_COLUMNS, f"{MAX_COLUMNS:,} columns"),
        (size, MAX_BYTES, f"{MAX_BYTES / 2**30:g} GiB once decompressed"),
    ):
        if amount > limit:
            raise LupiError(f"The table is over the limit of {words}. Save a smaller part of it.")


def unpacked(path: Path) -> tuple[bytes, str]:
    """Return the file's bytes, decompressed, and the suffix that says what they are."""
    suffix = path.suffix.lower()
    try:
        if not path.is_file():
            cause = "is a folder" if path.is_dir() else "is not a file that exists"
            raise LupiError(f"{path} {cause}. Give the path of the table's file.")
        check_limits(size=path.stat().st_size)
        if suffix == ".zip":
            return _only_member(path)
        if suffix not in OPENERS:
            return path.read_bytes(), suffix
        with OPENERS[suffix](path) as stream:
            data = stream.read(MAX_BYTES + 1)
    except UNREADABLE as error:
        raise _unreadable(error) from error
    check_limits(size=len(data))
    return data, Path(path.stem).suffix.lower()


def text_cells(data: bytes, encoding: str | None) -> pd.DataFrame:
    """Return the stripped cells by line number. Where a line is short, they are NaN."""
    check_limits(rows=(data.count(b"\n") or data.count(b"\r")) - TOP_ROWS)
    advice = "Give its encoding with --encoding, or save it as CSV in UTF-8, Excel or Parquet."
    encoding = encoding or _encoding(data)
    if encoding is None:
        raise LupiError(f"The file is not text in UTF-8, UTF-16 or Windows-1252. {advice}")
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        top = list(islice(io.TextIOWrapper(io.BytesIO(data), codec), TOP_ROWS))
        if any("\0" in line for line in top):
            raise LupiError(f"The file holds NUL bytes, so it is not plain text. {advice}")
        separator = max(SEPARATORS, key=lambda separator: _agreeing_lines(top, separator))
        if top and QUOTED_WORDS.fullmatch(top[0].strip()):
            separator = " "
        rows = _rows(io.TextIOWrapper(io.BytesIO(data), codec, newline=""), separator)
        batches = []
        while batch := dict(islice(rows, BATCH_ROWS)):  # all rows at once would fill memory
            check_limits(columns=max(map(len, batch.values())))
            padded = dict(enumerate(zip_longest(*batch.values())))
            batches.append(pd.DataFrame(padded, index=list(batch), dtype="string"))
    except (LookupError, UnicodeError) as error:
        raise LupiError(f"The file cannot be read as {encoding} text. {advice}") from error
    cells = pd.concat(batches or [pd.DataFrame()]).rename_axis("line")
    cells.attrs["separator"] = separator
    return cells


def sheet_cells(data: bytes, sheet: str | None) -> pd.DataFrame:
    """Return the cells of the named sheet, or of the only one in use, by row number."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            members = zipfile.ZipFile(io.BytesIO(data)).infolist()
            check_limits(size=sum(member.file_size for member in members))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is None:
            shown = (s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible)
            names = list(shown)
        else:
            wanted = sheet.strip().casefold()
            names = [name for name in book.sheet_names if name.strip().casefold() == wanted]
        used = [page for page in map(book.get_sheet_by_name, names) if page.height]
    except (CalamineError, *UNREADABLE) as error:
        raise _unreadable(error) from error
    if len(used) > 1 or not names:
        cause = "several sheets in use" if used else f"no sheet {quoted(sheet)}"
        choices = ", ".join(repr(name) for name in [page.name for page in used] or book.sheet_names)
        raise LupiError(f"The workbook has {cause}. Choose among {choices} with --sheet.")
    if not used:
        return pd.DataFrame()
    check_limits(columns=used[0].width)
    cells = pd.DataFrame(used[0].to_python(skip_empty_area=False), dtype=object)
    cells.index = pd.RangeIndex(1, len(cells) + 1, name="row")
    return cells.replace(r"^\s+$", "", regex=True)


def parquet_table(data: bytes, keeps_index: bool) -> pd.DataFrame:
    """Return the columns with their own types, by row number. A named index is always kept."""
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        rows, columns = file.metadata.num_rows, file.metadata.num_columns
        stored = sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups))
        # The stored size counts a repeated value once; a number takes four bytes or more.
        check_limits(rows=rows, columns=columns, size=max(stored, 4 * rows * columns))
        # NumPy's integers have no gap, and floats would round long ones.
        whole = {pyarrow.int64(): pd.Int64Dtype(), pyarrow.uint64(): pd.UInt64Dtype()}
        table: pd.DataFrame = file.read().to_pandas(types_mapper=whole.get)
    except (pyarrow.ArrowException, OSError) as error:
        raise _unreadable(error) from error
    is_kept = keeps_index and not table.index.equals(pd.RangeIndex(rows))
    for level, name in reversed(list(enumerate(table.index.names))):
        title, values = name or f"Unnamed: {level}", table.index.get_level_values(level).array
        if title in table and is_kept and not values.equals(table[title].array):
            title = f"{title} (index)"
        if (name is not None or is_kept) and title not in table:
            table.insert(0, title, values)
    return table.set_axis(pd.RangeIndex(1, rows + 1, name="row"))


def _only_member(path: Path) -> tuple[bytes, str]:
    with zipfile.ZipFile(path) as archive:
        files = [member for member in archive.infolist() if not member.is_dir()]
        files = [file for file in files if Path(file.filename).name[0] != "."]  # macOS adds these
        if len(files) != 1:
            raise LupiError(f"{path} holds {len(files)} files. Unpack it and give the table's.")
        check_limits(size=files[0].file_size)
        return archive.read(files[0]), Path(files[0].filename).suffix.lower()


def _encoding(data: bytes) -> str | None:
    # The library rejects an encoding whose text looks unlike prose. Tables do, so turn that off.
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
    )
    return min((match.encoding for match in matches), key=ENCODINGS.index, default=None)


def _agreeing_lines(lines: list[str], separator: str) -> int:
    widths: Counter[int] = Counter()
    with suppress(csv.Error):  # if this is the separator, `_rows` names the line
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        widths.update(len(row) for row in rows if len(row) > 1)
    return max(widths.values(), default=0)


def _rows(text: io.TextIOWrapper, separator: str) -> Iterator[tuple[int, list[str]]]:
    # Unless strict, an unclosed quotation mark swallows the lines after it.
    reader, line = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True), 1
    try:
        for row in reader:
            yield line, list(map(str.strip, row))
            line = reader.line_num + 1
    except csv.Error as error:
        raise LupiError(
            f"Line {line} has a stray quotation mark or too long a cell ({error}). Correct it."
        ) from error


def _unreadable(error: Exception) -> LupiError:
    return LupiError(
        f"The file cannot be read ({error}). Check that it is whole, is not locked, and has the "
        "right suffix, or save it again."
    )
