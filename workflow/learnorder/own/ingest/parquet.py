"""Read Parquet files as tables. Hugging Face's also hold the images and the classes' names.

`read_parquet` gives the same `Table` of strings that a CSV file gives, from which table.py makes
the entries. Hugging Face stores an image as a record of `bytes` and `path`, and a label as a
number. The classes' names are in the file's metadata, under the key `huggingface`:

    {"info": {"features": {"label": {"names": ["cat", "dog"]}}}}

`column_names` is the setting `columns`, such as {"label": "breed"}.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from learnorder.errors import UserError
from learnorder.own.ingest.cells import Table, as_cell, quoted
from learnorder.own.ingest.columns import ColumnNames, find_columns
from learnorder.own.ingest.entries import check_count

if TYPE_CHECKING:
    from pyarrow import DataType, Field
    from pyarrow.parquet import ParquetFile


@contextmanager
def _opened(file: Path) -> Iterator["ParquetFile"]:
    """Open the file. Damage that shows only later, when a column is read, is reported too."""
    from pyarrow import ArrowException, parquet

    try:
        with parquet.ParquetFile(file) as shard:
            yield shard
    except (FileNotFoundError, PermissionError) as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise UserError(f"'{file.name}' cannot be read ({reason}).") from None
    except (ArrowException, OSError, ValueError):
        raise UserError(f"'{file.name}' is damaged, or no Parquet file.") from None


def check_row_count(files: list[Path]) -> None:
    """Stop if the files have too many rows in all."""
    count = 0
    for file in files:
        with _opened(file) as shard:
            count += shard.metadata.num_rows
    check_count(count, "rows")


def declared_classes(file: Path) -> dict[str, list[str]]:
    """Return the class names in Hugging Face's metadata, for each column of class numbers."""
    with _opened(file) as shard:
        metadata = shard.schema_arrow.metadata or {}
        about = json.loads(metadata.get(b"huggingface", "{}"))
    info = about.get("info") or {}  # Either key may be missing, or null.
    features = info.get("features") or {}
    return {
        column: feature["names"]
        for column, feature in features.items()
        if isinstance(feature, dict) and "names" in feature
    }


def read_parquet(file: Path, column_names: ColumnNames) -> tuple[Table, ColumnNames]:
    """Return the table, and `column_names` completed from the file's schema.

    A single column of images is the default for "path". A single column with declared classes is
    the label, if no other is found. In a column of images, each cell holds the `FILE#COLUMN/ROW`
    path by which containers.py reads the image.
    """
    check_row_count([file])
    classes = declared_classes(file)
    with _opened(file) as shard:
        schema = shard.schema_arrow
        images = [field.name for field in schema if _holds_images(field.type)]
        columns = _read_columns(file, shard, classes)
        rows = [list(row) for row in zip(*columns.values(), strict=True)]
    table = Table(list(columns), dict(enumerate(rows, start=1)))
    if len(images) == 1:
        column_names = {"path": images[0]} | column_names
    places = find_columns(table, column_names)
    if places.path is None and not images:
        raise UserError(
            f"None of its columns holds image files: {quoted(schema.names)}. If one has "
            "their paths, add 'columns={path: NAME}' to --config. Save lists of pixels as .npz."
        )
    if len(classes) == 1 and places.label is None:
        (label_column,) = classes
        column_names = {"label": label_column} | column_names
    return table, column_names


def _holds_images(kind: "DataType") -> bool:
    from pyarrow import types

    if types.is_struct(kind):
        return "bytes" in kind.names
    return types.is_binary(kind) or types.is_large_binary(kind)


def _read_columns(
    file: Path, shard: "ParquetFile", classes: dict[str, list[str]]
) -> dict[str, list[str]]:
    """Read each column as text. A nested column is skipped, unless it holds images or labels."""
    from pyarrow import types

    columns = {}
    for field in shard.schema_arrow:
        if _holds_images(field.type):
            columns[field.name] = _image_paths(file, shard, field)
        elif not types.is_nested(field.type) or "label" in field.name.lower():
            values = shard.read([field.name])[field.name].to_pylist()
            names = dict(enumerate(classes.get(field.name, [])))
            if names:  # A number with no name, such as -1, becomes an empty cell: no label.
                columns[field.name] = [names.get(value, "") for value in values]
            else:
                columns[field.name] = list(map(as_cell, values))
    return columns


def _image_paths(file: Path, shard: "ParquetFile", field: "Field") -> list[str]:
    """Name each image by its row or, where `datasets` has stored only a path, by that path."""
    from pyarrow import types

    names = [f"{file.name}#{field.name}/{row}" for row in range(shard.metadata.num_rows)]
    if not types.is_struct(field.type) or "path" not in field.type.names:
        return names
    start = 0
    for group in range(shard.num_row_groups):
        if _may_lack_bytes(shard, group, field.name):
            cells = shard.read_row_group(group, [field.name])[field.name]
            for row, cell in enumerate(cells, start):
                image = cell.as_py()
                if image and not image["bytes"] and image["path"]:
                    names[row] = image["path"]
        start += shard.metadata.row_group(group).num_rows
    return names


def _may_lack_bytes(shard: "ParquetFile", group: int, column: str) -> bool:
    """Whether some row of the row group may have no image bytes, judging by its statistics.

    A row group is a block of rows. Its statistics spare us from reading all its images.
    """
    about = shard.metadata.row_group(group)
    for chunk in map(about.column, range(about.num_columns)):
        if chunk.path_in_schema == f"{column}.bytes" and chunk.is_stats_set:
            return not chunk.statistics.has_null_count or chunk.statistics.null_count > 0
    return True
