"""Choose the candidate pairs that are worth comparing, and collect the verdicts on them.

To compare all pairs would take too long. So an image's candidates are its nearest neighbours by
features, and by *signature*: a short vector that turning, mirroring and framing do not change.
They are ranked by their *fit*: how well a very coarse picture of the candidate, its *outline*,
correlates with one of any crop of the image, a *view*. Only then does the costly `judge` look at a
pair. Its verdict's kind is `copy`, `similar`, or "" for unrelated images.
"""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
import torch

from learnorder.core.progress import in_threads
from learnorder.features.compare import FIT, Verdict, judge
from learnorder.features.greys import Greys
from learnorder.features.overlay import fits
from learnorder.features.picture import THUMBNAIL, Picture
from learnorder.features.search import search
from learnorder.features.verdicts import Verdicts

BY_SIGNATURE = 8  # The number of candidates that are chosen by signature, beside those by features.
MISSES = 2  # Candidates are compared, the best fit first, until this many were no copy.
# A photograph's nearest neighbours are also compared, if they lie within this share of the usual
# distance (see `surroundings`).
CLOSE = 0.6
SAME_OBJECT = 0.4  # Within this share, two photographs are similar even if their viewpoints differ.
KEPT_PICTURES = 1024  # Pictures that stay in memory with their views and key points.

Pairs = dict[tuple[int, int], Verdict]


class Sketch(NamedTuple):
    """The summaries of a picture that stay in memory, to choose the candidate pairs."""

    signature: np.ndarray
    outlines: np.ndarray


class Proposals:
    """The search among distinct images. An image's number is its place in `rows`.

    `nearest` has each image's neighbours by features. `shares` has its distances to the first few
    of them, each divided by the usual distance between neighbours. `greys` has every row of the
    data set, and `known` caches the verdicts.
    """

    def __init__(
        self,
        greys: Greys,
        rows: np.ndarray,
        nearest: np.ndarray,
        shares: np.ndarray,
        known: Verdicts,
        device: torch.device,
    ) -> None:
        cv2.setNumThreads(1)  # The images are already spread over threads.
        self.greys = greys
        self.rows = rows
        self.nearest = nearest
        self.shares = shares
        self.known = known
        self._picture = lru_cache(KEPT_PICTURES)(self._new_picture)
        sketches = list(in_threads(self._sketch, range(len(rows)), "sketching images"))
        signatures = np.array([sketch.signature for sketch in sketches])
        self.outlines = np.array([sketch.outlines for sketch in sketches])
        self.by_signature, _ = search(signatures, BY_SIGNATURE, device)

    def confirmed(self) -> Pairs:
        """The pairs of rows that are copies or similar."""
        pairs: Pairs = {}
        for found in in_threads(self._pairs_of, range(len(self.rows)), "copies"):
            pairs |= found
        self.known.save()
        return pairs

    def _new_picture(self, image: int) -> Picture:
        return self.greys.picture(int(self.rows[image]))

    def _sketch(self, image: int) -> Sketch:
        picture = self._picture(image)
        return Sketch(picture.signature(), picture.outlines)

    def _pairs_of(self, image: int) -> Pairs:
        """The pairs of rows that one image forms with its copies and with similar images."""
        verdicts = self._fitting(image) | self._other_shots(image)
        pairs: Pairs = {}
        for other, verdict in verdicts.items():
            if verdict.kind:  # It is empty for unrelated images.
                first, second = self.rows[sorted([image, other])].tolist()
                pairs[first, second] = verdict
        return pairs

    def _fitting(self, image: int) -> dict[int, Verdict]:
        """Judge the candidates whose coarse views fit best, until `MISSES` of them were no copy."""
        proposed = np.concatenate([self.nearest[image], self.by_signature[image]])
        others = np.setdiff1d(proposed, image)
        fit = fits(self._picture(image), self.outlines[others]).max((1, 2, 3))
        best_first = np.argsort(-fit, kind="stable")
        fitting = best_first[fit[best_first] >= FIT]
        verdicts = {}
        misses = 0
        for other in others[fitting].tolist():
            verdicts[other] = self._verdict(image, other)
            if verdicts[other].kind != "copy":
                misses += 1
            if misses == MISSES:
                break
        return verdicts

    def _other_shots(self, image: int) -> dict[int, Verdict]:
        """Judge the neighbours with unusually close features, unless `image` is a thumbnail."""
        verdicts: dict[int, Verdict] = {}
        if self.greys.sizes[self.rows[image]].min() <= THUMBNAIL:
            return verdicts
        # Only the first few neighbours have a distance, so the rest are left out.
        for other, distance in zip(self.nearest[image].tolist(), self.shares[image], strict=False):
            if distance > CLOSE or other == image:
                continue
            verdict = self._verdict(image, other)
            # Blank, faint, dark or blurred images have alike features, whatever they show.
            has_flaw = any(self.greys.flaws[self.rows[[image, other]]])
            if not verdict.kind and distance <= SAME_OBJECT and not has_flaw:
                verdict = Verdict("similar", verdict.similarity)
            verdicts[other] = verdict
        return verdicts

    def _verdict(self, one: int, other: int) -> Verdict:
        """Return the verdict on a pair. The images are compared only if it is not yet known."""
        one, other = sorted([one, other])
        first, second = self.greys.contents[self.rows[[one, other]]].tolist()
        verdict = self.known.get(first, second)
        if verdict is None:
            verdict = judge(self._picture(one), self._picture(other))
            self.known.add(first, second, verdict)
        return verdict
