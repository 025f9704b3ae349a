"""Each pretrained model gets its own normalisation and pooling. The weights here are random."""

import json

import numpy as np
import pytest
import timm
import torch
import transformers as hf
from helpers import ROOT, engine_for
from PIL import Image
from timm.models._hub import save_for_hf

from learnorder.core import files
from learnorder.errors import UserError
from learnorder.own.difficulty.features import Describer
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.models import IMAGENET, feature_model
from learnorder.settings import bundle
from learnorder.training import download_model, pretrained

TINY = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
TINY |= {"num_attention_heads": 2}
VISION = TINY | {"image_size": 32, "patch_size": 8}
BOTH = {"vision_config": VISION, "text_config": TINY | {"vocab_size": 9}}
IMAGENETS = dict(zip(["image_mean", "image_std"], IMAGENET, strict=True))


def first_token(encoder, pixels, **options):
    return encoder(pixels, **options).last_hidden_state[:, 0]


def image_features(model, pixels, **options):
    return model.get_image_features(pixels, **options).pooler_output


def unmasked(model, pixels, **options):
    model.config.mask_ratio = 0.0
    return first_token(model.vit, pixels, **options)


def classified(model, pixels, **options):
    """What the checkpoint's own classifier is given."""
    model.classifier = torch.nn.Identity()
    return model(pixels, **options).logits


KINDS = {
    "clip": ("CLIPModel", BOTH, "CLIP", image_features),
    "siglip": ("SiglipModel", BOTH, "Siglip", image_features),
    "mae": ("ViTMAEForPreTraining", VISION | {"decoder_num_hidden_layers": 0}, "ViT", unmasked),
    "vit": ("ViTForImageClassification", VISION, "ViT", classified),
    "vit with a pooler": ("ViTModel", VISION, "ViT", first_token),
}


def noise(side):
    return list(np.random.default_rng(0).integers(256, size=(3, side, side, 3), dtype=np.uint8))


def described(folder, side):
    describe = Describer(str(folder), side, engine_for("float32"))
    describe.batch = 3
    return describe(noise(describe.size)), describe.size


@pytest.mark.parametrize("kind", KINDS)
def test_a_transformers_model_gives_what_its_own_processor_and_pooling_give(tmp_path, kind):
    name, config, processor, pooled = KINDS[kind]
    torch.manual_seed(0)
    model = (made := getattr(hf, name))(made.config_class(**config)).eval()
    processor = getattr(hf, f"{processor}ImageProcessor")(do_resize=False, do_center_crop=False)
    for part in (model, processor):
        part.save_pretrained(tmp_path)
    for side in (32, 48):
        pixels = processor(noise(side), return_tensors="pt")["pixel_values"]
        expected = pooled(model, pixels, interpolate_pos_encoding=side != 32).detach().numpy()
        assert described(tmp_path, side)[0] == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize(
    ("name", "side", "taken"),
    [("test_vit", 160, 160), ("test_resnet", 160, 160), ("test_vit", 8, 160)],
)
def test_a_timm_model_gives_what_its_own_transform_gives_at_a_size_it_takes(
    tmp_path, name, side, taken
):
    save_for_hf(model := timm.create_model(name), tmp_path, safe_serialization=True)
    config = timm.data.resolve_model_data_config(model) | {"crop_pct": 1}
    assert list(config["mean"]) == [0.5] * 3
    transform = timm.data.create_transform(**config)
    pixels = torch.stack([transform(Image.fromarray(image)) for image in noise(taken)])
    expected = model.eval().forward_head(model.forward_features(pixels), pre_logits=True)
    found, size = described(tmp_path, side)
    assert size == taken
    assert found == pytest.approx(expected.detach().numpy(), abs=0.003)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("my.pt", "single file"),
        ("gone.pt", "not exist"),
        ("./a/b", "not exist"),
        (".", "no config"),
    ],
)
def test_a_local_path_that_is_no_model_is_not_blamed_on_the_network(workdir, name, words):
    (workdir / "my.pt").touch()
    with pytest.raises(UserError, match=f"{words}.*save_pretrained"):
        download_model.main(name, workdir / "record.json")


@pytest.mark.parametrize(
    ("config", "preprocessor", "serves"),
    [
        ({"pretrained_cfg": dict(zip(["mean", "std"], IMAGENET, strict=True))}, None, True),
        ({"pretrained_cfg": {"mean": [0.5] * 3, "std": [0.5] * 3}}, None, False),
        ({"model_type": "dinov2"}, IMAGENETS, True),
        ({"model_type": "beit"}, {"image_mean": [0.5] * 3, "image_std": [0.5] * 3}, False),
        ({"model_type": "vit"}, IMAGENETS, False),
    ],
)
def test_stored_features_serve_only_where_the_model_was_treated_in_its_own_way(
    workdir, config, preprocessor, serves
):
    data = Catalogue(bundle.shipped(ROOT))

    def keeps_its_name(model):
        return feature_model(data, model).content == data.pretrained(model).content

    assert not keeps_its_name("a/b") and all(map(keeps_its_name, pretrained.PINNED))
    files.write_text(cached := workdir / "model/config.json", json.dumps(config))
    if preprocessor:
        files.write_text(cached.with_name("preprocessor_config.json"), json.dumps(preprocessor))
    assert keeps_its_name("model") == serves


def test_a_model_that_lacks_weights_is_refused_and_does_not_get_random_ones(tmp_path):
    config = hf.ViTConfig(**VISION)
    hf.ViTModel(config).save_pretrained(tmp_path)
    config.num_hidden_layers = 2
    config.save_pretrained(tmp_path)
    with pytest.raises(UserError, match=r"lacks \d+ of its weights"):
        described(tmp_path, 32)
