"""ImageNet (Russakovsky et al., 2015), from the user's `imagenet_dir`.

The planning looks up these names, which `__init__.py` explains. `data/imagenet/` reads the images.
"""

TITLE = "ImageNet"
ROWS = 1_281_167
SHAPE = {"side": 224, "classes": 1000}
PHOTOGRAPHS = "imagenet"  # The section of the settings that controls the packing.
# The published C-scores. No MD5 is known, so the download is checked by its git blob id.
SCORES = "imagenet-cscores-with-filename.npz", None
MIRRORS = {"SCORES": "scores_url"}
SCORES_BLOB = "18f1ae2d151ffc92be2501ac20a1d639bc7de1c5"
# Without that file, the histogram of the scores uses this sample, if `data_dir` has it.
SCORES_SAMPLE = "imagenet-cscores-random-fifth.npy"
