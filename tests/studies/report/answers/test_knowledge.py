import pandas as pd

from learnorder.studies.report.answers import knowledge


def test_the_best_predictors_without_labels_are_named(study, root):
    table = pd.read_csv(root / "cscore/predictors.csv").query("not needs_labels")
    best = table.groupby("dataset")["spearman"].max()
    action = knowledge.answer(study("predictors")).action
    assert f"{best['cifar100']:.2f} on CIFAR-100, with “Classes and scores” (joint)" in action
    assert f"{best['cifar10']:.2f} on CIFAR-10, with “Label-free blend”." in action


def test_each_kind_of_knowledge_has_its_best_value_in_rising_order(study, root):
    table = pd.read_csv(root / "cscore/predictors.csv").query("dataset == 'cifar100'")
    best = table.groupby("knows")["spearman"].max()
    assert knowledge.answer(study("predictors")).reason.startswith(
        f"On CIFAR-100, the best Spearman is {best['image']:.2f} from the image alone, "
        f"{best['classes']:.2f} once the task's classes are known, "
        f"{best['label']:.2f} with the image's own label and "
        f"{best['training']:.2f} from a training on it."
    )


def test_the_question_is_not_asked_if_every_predictor_reads_labels(study, root):
    file = root / "cscore/predictors.csv"
    assert knowledge.can_be_answered(study("predictors"))
    pd.read_csv(file).query("needs_labels").to_csv(file, index=False)
    assert not knowledge.can_be_answered(study("predictors"))


def test_the_question_is_not_asked_of_a_table_from_an_older_release(study, root):
    file = root / "cscore/predictors.csv"
    pd.read_csv(file).drop(columns=["knows", "pretrained"]).to_csv(file, index=False)
    assert not knowledge.can_be_answered(study("predictors"))
