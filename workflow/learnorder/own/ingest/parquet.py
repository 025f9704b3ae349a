"""Parquet files as tables. Hugging Face's hold the images too, and the names of the classes."""

import json
from pathlib import Path
from typing import Any

from learnorder.errors import UserError
from learnorder.own.ingest.cells import Table, as_cell
from learnorder.own.ingest.columns import Given, find_columns
from learnorder.own.ingest.entries import check_count


def count_rows(files: list[Path]) -> None:
    check_count(sum(_opened(file).metadata.num_rows for file in files), "rows")


def _opened(file: Path) -> Any:
    from pyarrow import ArrowException, parquet

    try:
        return parquet.ParquetFile(file)
    except (ArrowException, OSError):
        raise UserError(f"'{file.name}' is damaged, or no Parquet file.") from None


def read_parquet(file: Path, given: Given) -> tuple[Table, Given]:
    """An image's cell names its row. The only column of images, or of classes, needs no name."""
    from pyarrow import types

    count_rows([file])
    schema, count = (shard := _opened(file)).schema_arrow, shard.metadata.num_rows
    about = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    features = about.get("info", {}).get("features", {})
    classes = {k: v["names"] for k, v in features.items() if isinstance(v, dict) and "names" in v}
    columns, images = {}, []
    for field in schema:
        is_struct = types.is_struct(field.type) and "bytes" in field.type.names
        if is_struct or types.is_binary(field.type) or types.is_large_binary(field.type):
            images.append(field.name)
            columns[field.name] = [f"{file.name}#{field.name}/{row}" for row in range(count)]
        elif names := classes.get(field.name):
            named = dict(enumerate(names))
            columns[field.name] = [named.get(v, "") for v in _values(shard, field.name)]
        elif not types.is_nested(field.type) or "label" in field.name.lower():
            columns[field.name] = list(map(as_cell, _values(shard, field.name)))
    table = Table(list(columns), dict(enumerate(map(list, zip(*columns.values(), strict=True)), 1)))
    given = ({"path": images[0]} if len(images) == 1 else {}) | given
    found = find_columns(table, given)
    if found["path"] is None and not images:
        raise UserError(
            f"None of its columns holds image files: {Table(schema.names, {}).shown()}. If one has "
            "their paths, add 'columns={path: NAME}' to --config. Save lists of pixels as .npz."
        )
    if len(classes) == 1 and found["label"] is None:
        given = {"label": min(classes)} | given
    return table, given


def _values(shard: Any, column: str) -> list[Any]:
    return shard.read([column])[column].to_pylist()
