import pytest
from huggingface_hub import constants

from learnorder.data.models import PREPROCESSOR
from learnorder.errors import UserError
from learnorder.training import pretrained

MODEL = "someone/model"
COMMIT = "a" * 40


@pytest.fixture
def cached_model(tmp_path, monkeypatch):
    """The model's folder in a cache that has only its config.json, on a machine with no network."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    folder = tmp_path / "models--someone--model"
    add(folder / "refs/main", COMMIT)
    add(folder / "snapshots" / COMMIT / "config.json")
    return folder


def add(path, text="{}"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_a_cached_normalisation_is_found_offline(cached_model):
    file = add(cached_model / "snapshots" / COMMIT / PREPROCESSOR)
    assert pretrained.preprocessor_file(MODEL) == file


def test_a_model_that_is_known_to_name_no_normalisation_works_offline(cached_model):
    add(cached_model / ".no_exist" / COMMIT / PREPROCESSOR, "")
    assert pretrained.preprocessor_file(MODEL) is None


def test_a_normalisation_that_cannot_be_fetched_is_not_taken_for_none(cached_model):
    with pytest.raises(UserError, match="hf download"), pretrained.loading(MODEL):
        pretrained.preprocessor_file(MODEL)
