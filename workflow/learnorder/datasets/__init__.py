"""Data sets of small images. Each file has `TITLE` and `read(part, sources) -> Images`.

`part` is "train" or "test". A data set that reads the user's files also has
`locate(data_dir, part) -> list[Path]`, whose answer is passed to `read` as `sources`.
"""
