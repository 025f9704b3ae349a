"""The shipped data sets, one module each.

Each module has a `TITLE`. If its images are small, it also has `read(part, sources) -> Images`,
where `part` is "train" or "test". A module declares whatever else it needs:

- `locate(data_dir, part) -> list[Path]` finds the user's copy, which `read` gets as `sources`.
- `ARCHIVE` is the address and the MD5 of its download, which `read` gets if there is no copy.
  Where the parts lie in different files, it is a dict of such pairs, by part.
- `SCORES` is the address and the MD5 of its published C-scores. Where no MD5 is known,
  `SCORES_BLOB` gives the file's git blob id instead.
- `SCORES_SAMPLE` names a file in `data_dir` with a sample of those scores, for their histogram.
- `MIRRORS` maps "ARCHIVE" or "SCORES" to the setting under `download` that holds the base URL.
  The address in that pair is then only a file name.
- `READS_ONLY_SOURCES = True` says that the images cannot change unless those files do. Without it,
  every command reads the images, to see whether they have changed.
- `ROWS` is the size of its training part, and `SHAPE` has its images' `side` and its `classes`.
- `PHOTOGRAPHS` marks a data set of large images. It names the settings section that controls their
  packing, and they are read from the folder in `<section>_dir`. Its scores are joined by file name,
  and it needs no `read`.
"""
