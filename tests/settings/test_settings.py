import json
import re
import shutil

import pytest
import yaml
from helpers import ROOT, TINY, plan

from learnorder.errors import UserError
from learnorder.planning.syntax import source_digest
from learnorder.settings import bundle, faults, variation
from learnorder.settings.choice import Named, typed_option
from learnorder.settings.layers import read_configfile
from learnorder.settings.model import Settings
from learnorder.studies.status import data_warnings


def paths(work, study):
    return [entry.run.path for entry in work.all[study].runs]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sclae": "cpu"}, "sclae: there is no such key. Did you mean 'scale'?"),
        ({"order_controls": {"seeds": 2}}, "order_controls: it is now part of orders."),
        ({"Data_Dir": "."}, "Did you mean 'data_dir'?"),
        (
            {"cscore": {"recipe": {"epoch": 3}}},
            "cscore.recipe.epoch: there is no such key. Did you mean 'epochs'?",
        ),
        ({"cscore": {"seed": 3}}, "Did you mean 'seeds'?"),
        ({"cscore": {"recipe": {"warmup_epochs": 99}}}, "more than recipe.epochs"),
        (
            {"cscore": {"folds": 3}},
            "Did you mean 'order_effect.folds' or 'ordering.folds' or",
        ),
        ({"ordering": {"models": [{"name": "small", "batch_sizes": [4], "widht": 3}]}}, "'width'"),
        ({"scale": "huge"}, "'huge' is not a scale. Choose from: demo, cpu, gpu, paper."),
        ({"cscore": {"network": {"name": "resnet"}}}, "Did you mean 'resnet18'?"),
        ({"cscore": {"seeds": "three"}}, "cscore.seeds: should be a valid integer"),
        ({"cscore": {"recipe": {"lr": "nan"}}}, "cscore.recipe.lr: should be a finite number"),
        ({"predictors": {"methods": {"bpr": {"kind": "held_out"}}}}, "bpr needs another name"),
        ({"cscore": {"methods": ["bpr", "bpr"]}}, "each of them once"),
        ({"cscore": {"methods": ["bins-1"]}}, "is not a method"),
        ({"cscore": {"pretrained": True}}, "pretrained needs"),
        ({"cscore": "3"}, "cscore: give keys and values"),
        ({"compile": "maybe"}, "compile: should be auto, true or false"),
        ({"ordering": {"dataset": "imagenet"}}, "augmentation.crop must be a size"),
        ({"predictors": {"methods": {"dynamics-confidence": None}}}, "with all its parts"),
        ({"predictors": {"methods": {"x": {"kind": "average", "of": ["y"]}}}}, "combines 'y'"),
        (
            {"predictors": {"methods": {"x": {"kind": "neighbours", "k": 3}}}},
            "needs a value for 'space'",
        ),
        ({"data_dir": "nowhere"}, "data_dir: 'nowhere' is not a folder"),
    ],
)
def test_a_fault_is_named(given, message):
    with pytest.raises(UserError, match=re.escape(message)):
        bundle.shipped(ROOT, given)


def test_words_become_values_from_the_command_line_and_from_a_file(workdir):
    words = {
        "deterministic": "false",
        "cscore": {"recipe": {"lr": "1e-3"}},
        "ordering": {"lrs": "0.5", "rows": "null"},
    }
    typed = bundle.settings(ROOT, words)
    assert (typed.deterministic, typed.cscore.recipe.lr, typed.ordering.lrs) == (
        False,
        0.001,
        [0.5],
    )
    assert typed.cscore.recipe.optimizer == "adamw"
    text = (
        "deterministic: False\r\n\r\ncscore:\r\n  recipe: {lr: 1e-3}\r\nordering: {lrs: [.5]}\r\n"
    )
    (workdir / "config.yaml").write_bytes(text.encode("utf-8-sig"))
    assert bundle.settings(ROOT, {}) == typed


@pytest.mark.parametrize("text", ["007", "1.10", "1_000", "0x1f", "12:30", "no", "2024-01-31"])
def test_a_name_in_yaml_stays_as_written(workdir, text):
    lines = "name: X\ncolumns: {label: X }\nslurm: {account: X }\ncscore: {seeds: 010}\n"
    (workdir / "config.yaml").write_text(lines.replace("X", text))
    found = bundle.settings(ROOT, {})
    assert (found.name, found.columns.label, found.slurm.account) == (text, text, text)
    assert found.cscore.seeds == 10


def test_an_empty_section_is_nothing_and_a_repeated_one_is_refused(workdir):
    (workdir / "config.yaml").write_text("cscore:\n  # seeds: 2\n")
    assert bundle.settings(ROOT, {}) == bundle.shipped(ROOT)
    (workdir / "config.yaml").write_text("cscore: {seeds: 2}\ncscore: {sigmoid: true}\n")
    with pytest.raises(UserError, match="'cscore' is given again on line 2"):
        bundle.settings(ROOT, {})


def test_folders_that_hold_no_data_are_pointed_out(workdir, cifar, imagenet):
    def warnings(**folders):
        work = plan(scale="paper", **folders)
        return "\n".join(data_warnings(work, work.plan.steps.values()))

    wrong = warnings(data_dir=cifar / "cifar-100-binary", imagenet_dir=workdir)
    assert "holds none of the files" in wrong
    assert "ImageNet's runs cannot start" in wrong
    lines = warnings(data_dir=cifar, imagenet_dir=imagenet).splitlines()
    assert [line for line in lines if "This is not the original" not in line] == []


@pytest.mark.parametrize("scale", ["demo", "cpu", "gpu", "paper"])
def test_config_yaml_wins_over_the_scale_and_changes_that_key_alone(workdir, scale):
    assert bundle.settings(ROOT, {"scale": scale}) == bundle.shipped(ROOT, {"scale": scale})
    shutil.copytree(ROOT / "workflow/scales", workdir / "clone/workflow/scales")
    (workdir / "clone/config.yaml").write_text(f"scale: {scale}\ncscore: {{recipe: {{lr: 0.123}}}}")
    assert variation.changes(bundle.settings(workdir / "clone")) == {"cscore.recipe.lr": 0.123}
    assert bundle.settings(workdir / "clone", {"cscore.recipe.lr": 1}).cscore.recipe.lr == 1


def test_no_shipped_value_is_shared_through_an_anchor():
    for path in ROOT.glob("workflow/scales/*.yaml"):
        assert not any(isinstance(each, yaml.AnchorToken) for each in yaml.scan(path.read_text()))


def test_paper_scale_has_the_papers_values(workdir):
    work = plan(scale="paper")
    cscore, ordering = (work.all[study].runs for study in ("cscore", "ordering"))
    assert (len(set(paths(work, "cscore"))), len(set(paths(work, "ordering")))) == (60, 400)
    for entry in cscore:
        recipe = entry.spec.recipe
        assert (recipe.epochs, recipe.lr, recipe.batch_size, recipe.weight_decay) == (
            200,
            0.001,
            256,
            5e-4,
        )
    grid = {(e.keys["model"], e.spec.recipe.batch_size) for e in ordering}
    assert grid == {("resnet18", 256), ("resnet18", 512), ("densenet121", 98), ("densenet121", 196)}
    assert len({entry.spec.order for entry in ordering}) == 10


@pytest.mark.parametrize(
    ("given", "cscore", "ordering"),
    [
        ({"scale": "paper"}, True, True),
        ({"scale": "gpu"}, True, False),
        ({"scale": "cpu"}, False, False),
        ({"scale": "paper", "cscore": {"sigmoid": True}, "ordering": {"epochs": 2}}, False, False),
    ],
)
def test_only_the_papers_settings_are_comparable(workdir, given, cscore, ordering):
    studies = plan(given).all
    for name, is_papers in {"cscore": cscore, "ordering": ordering}.items():
        assert bool(studies[name].head.comparable) == is_papers


def test_scales_share_equal_runs_and_no_others(workdir):
    gpu, paper, cpu = (plan(scale=scale) for scale in ("gpu", "paper", "cpu"))
    assert paths(gpu, "cscore") == paths(paper, "cscore")
    assert not set(paths(gpu, "ordering")) & set(paths(paper, "ordering"))
    assert not set(paths(gpu, "cscore")) & set(paths(cpu, "cscore"))


def test_only_a_chosen_precision_is_part_of_a_runs_identity(workdir):
    machine = {
        "device": "cuda",
        "compile": False,
        "checkpoint_minutes": 1,
        "resources": {"threads": 9},
    }
    assert paths(plan(**machine), "cscore") == paths(plan(), "cscore")
    assert not set(paths(plan(precision="float32"), "cscore")) & set(paths(plan(), "cscore"))


def test_the_names_of_stored_runs_never_change(workdir):
    """If this fails, an upgrade would no longer find the runs that users have stored."""
    work = plan(scale="paper")
    assert [paths(work, study)[0].parent.name for study in ("cscore", "ordering")] == [
        "bpr-seed0-8c01f51ca084",
        "resnet18-lr0.1-b256-seed0-random1-2117c1fcb21d",
    ]


def test_a_seeds_folds_share_a_job_unless_it_is_split(workdir):
    def sizes(work):
        jobs = dict.fromkeys(work.plan.training[entry.run] for entry in work.all["ordering"].runs)
        return [len(job.steps) for job in jobs]

    whole, split = plan(TINY), plan(TINY, ordering={"folds_per_job": 2})
    assert (sizes(whole), sizes(split)) == ([3, 3], [2, 1, 2, 1])
    assert paths(whole, "ordering") == paths(split, "ordering")


def test_a_digest_sees_logic_and_not_prose():
    source = 'def f(x):\n    y = 2\n    if x:\n        raise E("a")\n    return f"{x:>{y}}" * y\n'
    prose = (
        '"""Doc."""\ndef f(x: int) -> str:  # Note.\n    """Doc."""\n    y: int = (2)\n'
        '    log.info("hi")\n    if x: raise E("b")\n    return f\'{x:>{y}}\' * y\n'
    )
    assert source_digest(source) == source_digest(prose) == "15c3fd6bd790"  # On every Python.
    for old, new in [("2", "3"), ("2", "2.0"), ("* y", "+ y"), ("if x", "if not x")]:
        assert source_digest(source.replace(old, new)) != source_digest(source)


def test_the_schema_is_the_models():
    stored = json.loads((ROOT / "workflow/schemas/config.schema.json").read_text())
    assert stored == Settings.model_json_schema(), "see docs/development.md"


def test_the_docs_explain_every_key_under_its_own_section():
    """A key counts only in a row, or under a heading, that names its parent."""
    text = (ROOT / "docs/settings.md").read_text()

    def names(part):
        return set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`", part))))

    def leading(part):
        return names(" ".join(re.findall(r"^(?:\|[^|]*|## .*)", part, re.MULTILINE)))

    parts = [*text.splitlines(), *(f"## {part}" for part in text.split("\n## "))]
    shared = leading(next(part for part in parts if "several sections have\n" in part))

    def unexplained(model, parent):
        own = [part for part in parts if parent in leading(part.partition("\n")[0])]
        known = names(" ".join(own)) | shared if parent else leading(text) | {"pathvars"}
        for key, field in model.model_fields.items():
            yield from [] if key in known else [f"{parent}.{key}"]
            section = faults.section_model(field.annotation)
            # The keys of a plug-in, a data set or a named recipe are explained once, for all.
            if section and not issubclass(section, Named) and key != "recipes":
                yield from unexplained(section, key if key in leading(text) else parent)

    assert list(unexplained(Settings, "")) == []


@pytest.mark.parametrize(
    ("given", "warned"),
    [
        ({"cscore": {"network": {"name": "resnet18"}}}, None),  # The width is the demo's own.
        ({"cscore": {"network": {"width": 4}}}, None),
        ({"scale": "gpu", "cscore": {"network": {"width": 4}}}, "cscore.network.width is ignored"),
        (
            {"ordering": {"models": [{"name": "inception", "width": 4, "batch_sizes": [8]}]}},
            "ordering.models.0.width is ignored: inception",
        ),
    ],
)
def test_a_width_that_has_no_effect_is_pointed_out(caplog, given, warned):
    bundle.shipped(ROOT, given)
    assert warned in caplog.text if warned else not caplog.text


def test_too_many_rows_are_refused_before_any_job(workdir, imagenet):
    assert plan(ordering={"rows": 1437})
    for given, count in [({}, "1,437"), ({"scale": "cpu"}, "50,000")]:
        with pytest.raises(UserError, match=f"has only {count} images"):
            plan(given, ordering={"rows": 50_001})
    with pytest.raises(UserError, match="has only 24 images"):
        plan(scale="paper", imagenet_dir=imagenet, ordering={"rows": 25})


def test_removing_a_predictor_removes_the_blends_that_hold_it():
    given = {"predictors": {"methods": {"neighbours-pixels-50": None}}}
    methods = bundle.shipped(ROOT, given).predictors.methods
    removed = {name for name, method in methods.items() if not method}
    assert removed == {"neighbours-pixels-50", "frozen-weighted", "dynamics-frozen"}


@pytest.mark.parametrize("options", ["bias: False, depth: 2", "options: {bias: false, depth: 2}"])
def test_a_plug_ins_options_are_not_left_as_text(workdir, options):
    (workdir / "config.yaml").write_text("cscore: {network: {name: 'nets:build', " + options + "}}")
    network = bundle.settings(ROOT).cscore.network
    assert network.options == {"bias": False, "depth": 2}


def test_an_option_is_a_number_however_that_is_written():
    numbers = typed_option([".5", "-.5", "5.", "+1", "0", "1e-3", "+1.e3", "+0.25"])
    assert repr(numbers) == "[0.5, -0.5, 5.0, 1, 0, 0.001, 1000.0, 0.25]"
    texts = ["no", "off", "007", "1.2.3", ".", "+", "e3", "2024_01"]
    assert typed_option(texts) == texts


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"network": {"name": "resnet18", "options": {"depth": 2}}}, "resnet18 takes none"),
        ({"source": {"name": "digits", "options": {"count": 2}}}, "digits takes none"),
        ({"methods": [{"name": "bpr", "options": {"margin": 2}}]}, "bpr takes none"),
        ({"network": {"name": "nets:build", "options": "5"}}, "give options as keys and values"),
    ],
)
def test_options_that_no_function_would_get_are_refused(given, message):
    with pytest.raises(UserError, match=message):
        bundle.shipped(ROOT, {"cscore": given})


def test_null_clears_the_options_of_an_earlier_layer():
    earlier = {"cscore": {"network": {"name": "nets:build", "options": {"depth": 2}}}}
    later = {"cscore": {"network": {"options": "null", "bias": "false"}}}
    assert bundle.shipped(ROOT, earlier, later).cscore.network.options == {"bias": False}


def test_a_configfile_is_a_layer_whether_it_is_yaml_or_json(tmp_path):
    texts = {
        "a.yaml": "cscore: {seeds: 4}",
        "b.json": json.dumps({"cscore": {"seeds": 5}}, indent="\t"),
        "c.json": "cscore: {seeds: 6}",
    }
    layers = []
    for seeds, (name, text) in enumerate(texts.items(), start=4):
        (tmp_path / name).write_text(text)
        layers.append(read_configfile(tmp_path / name))
        assert bundle.shipped(ROOT, *layers).cscore.seeds == seeds


def test_a_later_layer_may_replace_the_network_whose_width_an_earlier_one_set():
    earlier = {"cscore": {"network": {"width": 4}}}
    later = {"cscore": {"network": {"name": "nets:build"}}}
    network = bundle.shipped(ROOT, earlier, later).cscore.network
    assert (network.name, network.width) == ("nets:build", None)
