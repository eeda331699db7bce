"""Files and tables, and their columns as arrays."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.text import label, parsed_numbers, stripped
from ..limits import check_limit
from ..parallel import Progress
from .clocks import DAY, is_date, seconds_of_dates
from .columns import Roles
from .digit_times import past_midnight
from .settings import MOST_FILES, MOST_VALUES

HEAD_ROWS, CHUNK_ROWS = 200, 200_000
EMPTY = "The file is empty."
#: What MATLAB and NumPy write where there is no label. "NA" may be a class, as in "no activity".
_NO_LABEL = ("NaN", "nan")


@dataclass(frozen=True, eq=False)
class Source:
    """A file or a table. `name` is the path within the folder, with forward slashes."""

    name: str
    content: Path | pd.DataFrame

    @property
    def suffix(self) -> str:
        """The file's extension in lower case; empty for a table."""
        return self.content.suffix.lower() if isinstance(self.content, Path) else ""

    @property
    def n_bytes(self) -> int:
        """The size of the file; 0 for a table."""
        return self.content.stat().st_size if isinstance(self.content, Path) else 0

    @property
    def header(self) -> Any:
        """A key that files with the same columns share. It costs far less than `head`."""
        if not isinstance(self.content, Path):
            return tuple(self.content.columns)
        with self.content.open("rb") as file:
            return file.readline(100_000)

    def head(self, rows: int | None = HEAD_ROWS, **options: Any) -> pd.DataFrame:
        """Return the first rows, or refuse a file that is no table with a header."""
        if isinstance(self.content, Path):
            frame = pd.read_csv(self.content, nrows=rows, skipinitialspace=True, **options)
            _check_layout(frame)
        else:
            frame = self.content.iloc[:rows].reset_index(drop=True)
        return frame.rename(columns=lambda name: str(name).strip())

    def chunks(self, roles: Roles, progress: Progress) -> Iterator[pd.DataFrame]:
        """Yield all rows, a part at a time, so that long files can be cancelled and their text freed."""
        if not isinstance(self.content, Path):
            yield self.content.set_axis(list(roles), axis=1).reset_index(drop=True)
            return
        # Converters keep "007" and "NA" as they are written, and cost less per file than types do.
        texts = {name: sys.intern for name, role in roles.items() if role not in ("signal", "time")}
        options = {"header": 0, "names": list(roles), "converters": texts}
        size = self.n_bytes
        with (
            self.content.open("rb") as file,
            pd.read_csv(
                file, chunksize=CHUNK_ROWS, skipinitialspace=True, low_memory=False, **options
            ) as read,
        ):
            for chunk in read:
                _check_row_lengths(chunk)
                yield chunk
                progress(file.tell() / size)


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Put the name of a file or recording before the cause of whatever goes wrong with it."""
    try:
        yield
    except UnicodeError as error:
        raise ValueError(f"'{name}': The file is not UTF-8 text. Save it as CSV in UTF-8.") from error
    except pd.errors.EmptyDataError as error:
        raise ValueError(f"'{name}': {EMPTY}") from error
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise ValueError(f"'{name}': {cause}. {_ONE_TABLE}") from error
    except (ValueError, OSError) as error:
        raise ValueError(f"'{name}': {error}") from error


def list_files(folder: Path) -> list[Source]:
    """Return the files in a folder and below it, except hidden ones; or the one file that `folder` is."""
    if folder.is_file():
        return [Source(folder.name, folder)]
    if not folder.is_dir():
        raise ValueError(f"There is no folder '{folder}'.")

    def refuse(error: OSError) -> None:
        raise ValueError(f"The folder '{error.filename}' cannot be read: {error.strerror}.")

    paths: list[Path] = []
    visited: set[Path] = set()
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        if (place := Path(parent).resolve()) in visited:  # or its recordings would count twice
            raise ValueError(f"'{parent}' is a link to a folder that was already read. Remove the link.")
        visited.add(place)
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        paths += [Path(parent, name) for name in files if not name.startswith(".")]
        check_limit("The folder has {} files or more", len(paths), MOST_FILES, "Choose a folder inside it.")
    return [Source(path.relative_to(folder).as_posix(), path) for path in sorted(paths)]


def read_columns(source: Source, roles: Roles, progress: Progress) -> tuple[dict[str, Any], set[str]]:
    """Return the columns that have a use, and the names of those that held dates and now hold seconds.

    Signals and times are floats, and the others are categories, with "" where a cell is empty.
    """
    parts: dict[str, list[Any]] = {name: [] for name, role in roles.items() if role != "ignored"}
    dated, n_rows = set(), 0
    for chunk in source.chunks(roles, progress):
        if chunk.empty:
            continue
        n_rows += len(chunk)
        check_limit("It has {} values or more", n_rows * len(parts), MOST_VALUES, "Split it into parts.")
        for name, pieces in parts.items():
            cells = chunk[name]
            if roles[name] not in ("signal", "time"):
                pieces.append(_categories(cells, _NO_LABEL if roles[name] == "label" else ()))
            elif roles[name] == "time" and (name in dated or _are_dates(cells)):
                pieces.append(seconds_of_dates(cells, name))
                dated.add(name)
            else:
                pieces.append(_numbers(cells, name))
    if not n_rows:
        raise ValueError("It has a header, but no rows.")
    columns = {}
    for name in list(parts):
        pieces = parts.pop(name)
        join = np.concatenate if roles[name] in ("signal", "time") else pd.api.types.union_categoricals
        columns[name] = pieces[0] if len(pieces) == 1 else join(pieces)
        if name in dated and np.nanmax(columns[name], initial=0) < DAY:  # times of day may pass midnight
            columns[name] = columns[name] + DAY * np.cumsum(np.diff(columns[name], prepend=0) < -DAY / 2)
        elif roles[name] == "time":
            columns[name] = past_midnight(columns[name])
    return columns, dated


def _are_dates(cells: pd.Series) -> bool:
    if cells.dtype.kind in "iufmM":
        return cells.dtype.kind in "mM"
    return bool(pd.to_numeric(cells.dropna().head(10).astype(str), errors="coerce").isna().all())


def _categories(cells: pd.Series, missing: tuple[str, ...]) -> pd.Categorical:
    given, distinct = pd.factorize(np.asarray(cells))
    written = ["" if text in missing else text for text in map(label, distinct)]
    codes, texts = pd.factorize(np.array([*written, ""], dtype=object))
    return pd.Categorical.from_codes(codes[given], pd.Index(texts, dtype=object), validate=False)


def _numbers(cells: pd.Series, name: str) -> np.ndarray:
    if cells.dtype.kind not in "iufb":
        try:
            return parsed_numbers(stripped(cells), name)
        except ValueError:  # again, padded to its place in the file, so that the message names the right row
            parsed_numbers(stripped([""] * cells.index[0] + cells.tolist()), name)
            raise
    values = cells.to_numpy(dtype=float, copy=True)
    if np.isinf(values).any():
        raise ValueError(f"Column '{name}' has infinity in row {cells.index[np.isinf(values).argmax()] + 1}.")
    return values


_ONE_TABLE = (
    "The first line must name every column, with no title above it, and numbers must have decimal points."
)


def _check_row_lengths(frame: pd.DataFrame) -> None:
    if len(frame) and not isinstance(frame.index, pd.RangeIndex):  # pandas made the surplus cells an index
        raise ValueError(f"Its rows have more cells than its first line. {_ONE_TABLE}")


def _check_layout(frame: pd.DataFrame) -> None:
    header = [str(name) for name in frame.columns]
    for separator, called in ((";", "semicolons"), ("\t", "tabs"), ("|", "bars")):
        if separator in header[0]:
            raise ValueError(
                f"Its columns are separated by {called}. Save it with commas between the columns and "
                "with decimal points. Or read it with CSV File Import, and connect that to Signal Windows."
            )
    _check_row_lengths(frame)
    # pandas renames a second "0.5" to "0.5.1".
    written = [stem if (stem := name.rpartition(".")[0]) in header else name for name in header]
    numbers = pd.to_numeric(pd.Series(written), errors="coerce").notna().to_numpy()
    if numbers.mean() >= 0.5 and header != [str(position) for position in range(len(header))]:
        if numbers[0] and is_date(float(written[0])) and len(set(written)) == 1:
            raise ValueError(
                "Its first line holds a start time and no column names, as in Empatica's files, where the "
                "second line is the rate. Replace these two lines with the columns' names, and add a column "
                "'time' that begins at the start time and grows by 1 / rate in each row."
            )
        raise ValueError(
            "Its first line holds numbers, not the names of its columns. Add a first line that names them, "
            "such as 'time,x,y,z'."
        )
    if len(header) > 2 and all(name.startswith("Unnamed: ") for name in header[1:]):
        raise ValueError(f"Its columns have no names. {_ONE_TABLE}")
