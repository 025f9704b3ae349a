"""Pack a share of the photographs into one shard: an uncompressed `.npz` of JPEG bytes.

ImageNet is packed once, so that a training reads a few large files and not a million small ones.
The *index* lists all images of a part. It is cut into `shards` consecutive stretches, and one job
packs each from the user's folder `root`. `store.py` then joins the shards.
"""

import hashlib
import io
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

from learnorder.core import files
from learnorder.core.progress import Progress
from learnorder.data.imagenet.layouts import Item, find
from learnorder.errors import UserError


def encode(content: bytes, short_side: int | None, quality: int) -> bytes:
    """Return an RGB JPEG with a short side of at most `short_side`.

    `content` is returned unchanged if it is such a JPEG already.
    """
    with Image.open(io.BytesIO(content)) as image:
        shrink = min(short_side / min(image.size), 1) if short_side else 1
        size = round(image.width * shrink), round(image.height * shrink)
        if shrink == 1 and image.format == "JPEG" and image.mode == "RGB":
            image.load()  # A truncated file must fail now, not in a training job.
            return content
        # A JPEG can be decoded at a fraction of its size, which is faster.
        image.draft("RGB", size)
        converted = image.convert("RGB").resize(size, Image.Resampling.BICUBIC)
    encoded = io.BytesIO()
    if shrink < 1:
        converted.save(encoded, "JPEG", quality=quality)
    else:  # It is only converted, and should lose as little as JPEG allows.
        converted.save(encoded, "JPEG", quality=100, subsampling=0)
    return encoded.getvalue()


def main(
    root: Path,
    index: Path,
    shard: int,
    shards: int,
    quality: int,
    output: Path,
    short_side: int | None = None,
) -> None:
    """Write one of the `shards` of the images in `index`, without holding them all in memory.

    The JPEG files are concatenated in the zip member `jpegs`. The array `offsets` has the position
    in the shard's file at which each JPEG starts, followed by the end of the last one.
    """
    names = np.array_split(files.load(index, "names"), shards)[shard]
    progress = Progress(output.parent.name, len(names), "image")
    sha = hashlib.sha256()
    sizes = []
    with (
        files.atomic(output) as scratch,
        scratch.open("wb") as raw,
        zipfile.ZipFile(raw, "w") as archive,
    ):
        with archive.open("jpegs", "w", force_zip64=True) as member:
            start = raw.tell()
            for item in find(root, names):
                jpeg = packed(item, short_side, quality)
                sha.update(jpeg)
                member.write(jpeg)
                sizes.append(len(jpeg))
                progress.update(len(sizes))
        # These are written as `files.save` would write them, so that `files.load` can read them.
        with archive.open("offsets.npy", "w") as member:
            np.save(member, np.cumsum([start, *sizes]))
        with archive.open("record.npy", "w") as member:
            np.save(member, files.encode_record({"fingerprint": sha.hexdigest()}))


def packed(item: Item, short_side: int | None, quality: int) -> bytes:
    """Return the bytes that a shard holds for an image."""
    try:
        return encode(item.read(), short_side, quality)
    except (OSError, Image.DecompressionBombError) as error:
        reason = "it is no image" if isinstance(error, Image.UnidentifiedImageError) else error
        raise UserError(f"{item} cannot be read: {reason}. Replace or remove it.") from None
