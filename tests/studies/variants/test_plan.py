from catalogues import catalogue

from learnorder.studies.variants import plan as variants


def test_a_variant_is_paired_only_with_a_baseline_of_its_own_training(workdir):
    network = {"name": "resnet18"}
    section = {
        "seeds": 1,
        "pretraining": {"network": network, "recipe": {"epochs": 2}},
        "divergence": {"network": network, "recipe": {"epochs": 7}},
    }
    runs = variants.runs(catalogue(variants=section))
    settings = {entry.keys["setting"] for entry in runs if entry.keys["variant"] == "none"}
    unpaired = {entry.keys["variant"] for entry in runs if entry.keys["setting"] not in settings}
    assert unpaired == {"naive_log_bpr", "turned_log_bpr"}
