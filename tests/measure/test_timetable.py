"""The timetable, against a device that is simulated tick by tick."""

from dataclasses import dataclass

import pytest

from learnorder.measure.timetable import Booking, Timetable

TICK = 0.25


@dataclass
class Job:
    booking: Booking
    starting: float
    work: float
    trained: float = 0


def simulate(seconds, start, work, guess=None):
    """Admit jobs, two at most, while they can end. Return how many end, and how many are cut."""
    timetable, running, finished, guess = Timetable(devices=1), [], 0, guess or work
    for tick in range(int(seconds / TICK)):
        now = tick * TICK
        is_free = len(running) < 2 and not timetable.is_too_soon(now)
        if is_free and timetable.end_of(now, start, guess) + 2 < seconds:
            running.append(Job(timetable.book(now, start, guess), start, work))
        training = [job for job in running if job.starting <= 0]
        for job in list(running):
            job.starting -= TICK
            if any(job is each for each in training):
                job.work -= TICK / len(training)
                job.trained += TICK
            if job.work <= 0:
                timetable.close(job.booking, now + TICK, job.trained)
                guess = job.booking.work
                running.remove(job)
                finished += 1
    return finished, len(running)


@pytest.mark.parametrize("seconds", [300, 500, 1500])
@pytest.mark.parametrize(("start", "work"), [(12, 100), (40, 120), (20, 65)])
def test_no_job_is_cut_and_only_the_first_start_up_costs_time(seconds, start, work):
    assert simulate(seconds, start, work) == ((seconds - start - 2) // work, 0)


@pytest.mark.parametrize("guess", [60, 170])
def test_a_wrong_first_estimate_is_corrected(guess):
    assert simulate(1500, 20, 100, guess) == (14, 0)


def test_jobs_on_devices_of_their_own_neither_wait_nor_slow_each_other():
    timetable = Timetable(devices=2)
    timetable.book(0, 10, 100)
    assert not timetable.is_too_soon(1)
    assert timetable.end_of(1, 10, 100) == 111


def test_a_job_shares_one_device_and_gets_no_help_from_another():
    timetable = Timetable(devices=2)
    first = timetable.book(0, 0, 100)
    assert timetable.end_of(0, 0, 10) == 10
    second = timetable.book(0, 0, 300)
    assert timetable.end_of(0, 0, 100) == 200
    assert (timetable.is_too_soon(49), timetable.is_too_soon(50)) == (True, False)

    timetable.book(50, 0, 100)  # Beside the first, whose other half then takes 100 s.
    assert (timetable.is_too_soon(149), timetable.is_too_soon(150)) == (True, False)
    timetable.close(first, 150, 150)
    timetable.close(second, 300, 300)
    assert (first.work, second.work) == (100, 300)


def test_a_job_goes_to_the_device_that_has_become_idle():
    timetable = Timetable(devices=2)
    first = timetable.book(0, 0, 10)
    second = timetable.book(0, 0, 20)
    timetable.book(0, 0, 500)  # Beside the first.
    timetable.close(first, 20, 20)
    timetable.close(second, 20, 20)
    assert timetable.end_of(20, 0, 100) == 120
