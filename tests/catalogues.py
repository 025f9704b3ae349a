"""Planning data alone, which takes a small part of the time of `helpers.plan`."""

from helpers import ROOT

from learnorder.planning.catalogue import Catalogue
from learnorder.settings import bundle


def catalogue(*overrides, **settings):
    return Catalogue(bundle.shipped(ROOT, *overrides, settings))
