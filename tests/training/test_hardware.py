from contextlib import ExitStack
from unittest import mock

from learnorder.training import hardware


def test_jobs_spread_over_gpus_before_they_share_one(tmp_path):
    def slot():
        return hardware.free_slot(["a", "b"], 2, tmp_path)

    with slot() as first:
        with slot() as second, slot() as third, slot() as fourth:
            assert [first, second, third, fourth] == [0, 1, 0, 1]
        with slot() as again:
            assert again == 1


def test_an_idle_gpu_comes_before_the_free_slot_of_a_busy_one(tmp_path):
    def slot():
        return hardware.free_slot(["a", "b"], 2, tmp_path)

    with ExitStack() as third_job:
        with slot(), slot():
            assert third_job.enter_context(slot()) == 0
        with slot() as fourth:
            assert fourth == 1


def test_a_job_waits_until_a_slot_is_free(tmp_path, monkeypatch):
    with ExitStack() as first_job:
        first_job.enter_context(hardware.free_slot(["a"], 1, tmp_path))
        sleep = mock.Mock(side_effect=lambda seconds: first_job.close())
        monkeypatch.setattr(hardware.time, "sleep", sleep)
        with hardware.free_slot(["a"], 1, tmp_path):
            sleep.assert_called_once()


def test_jobs_to_which_slurm_gave_one_gpu_do_not_wait_for_each_other(tmp_path, monkeypatch):
    monkeypatch.delattr(hardware.time, "sleep")
    monkeypatch.setenv("SLURM_JOB_ID", "1")
    with hardware.free_slot(["a"], 1, tmp_path) as first:
        monkeypatch.setenv("SLURM_JOB_ID", "2")
        with hardware.free_slot(["a"], 1, tmp_path) as second:
            assert first == second == 0
