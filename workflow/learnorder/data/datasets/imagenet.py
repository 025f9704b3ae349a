"""ImageNet (Russakovsky et al., 2015), from the user's `imagenet_dir`."""

TITLE = "ImageNet"
ROWS = 1_281_167
PHOTOGRAPHS = "imagenet"
SCORES = "imagenet-cscores-with-filename.npz", None
SCORES_SAMPLE = "imagenet-cscores-random-fifth.npy"
