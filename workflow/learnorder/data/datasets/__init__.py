"""Data sets. Each file has a `TITLE`, and small images have `read(part, sources) -> Images`.

`part` is "train" or "test". A data set declares whatever else it needs:

- `locate(data_dir, part) -> list[Path]` finds the user's copy, which `read` gets as `sources`.
- `ARCHIVE` and `SCORES` are the name and checksum of its download, and of its published C-scores.
- `ROWS` is the size of its training part.
- `PHOTOGRAPHS` names the section of the settings by which it is packed, from `<section>_dir`.
  Its scores are then joined by file name, and it needs no `read`.
"""
