"""When jobs that share the devices will end. `runs` asks before it launches another.

A job first starts up, which needs no device, and then trains on one device to its end. Jobs that
train on a device at the same time share it evenly. So a job's `work` is counted in the seconds
that it would take alone: two jobs with 100 s of work each, on one device, both end after 200 s.

Times such as `now` are readings of one clock, in seconds.
"""

import math
from dataclasses import dataclass
from itertools import pairwise


@dataclass
class Booking:
    """One job. Until it has ended, the start of its training and its work are estimates."""

    launched: float
    trains_from: float
    work: float
    device: int
    ended: float = math.inf


class Timetable:
    """The jobs that have been launched, on this many devices."""

    def __init__(self, devices: int) -> None:
        self.devices = devices
        self.bookings: list[Booking] = []

    def book(self, now: float, start_seconds: float, work: float) -> Booking:
        """Add a job that is launched now, and needs `start_seconds` to start up."""
        booking = Booking(now, now + start_seconds, work, self._next_device())
        self.bookings.append(booking)
        return booking

    def close(self, booking: Booking, now: float, training_seconds: float) -> None:
        """Replace a job's estimates by what it really took. `training_seconds` are by the clock."""
        booking.ended = now
        booking.trains_from = max(now - training_seconds, booking.launched)
        booking.work = self._work_done(booking, now)

    def end_of(self, now: float, start_seconds: float, work: float) -> float:
        """Return when a job that is launched now would have ended, and the others on its device."""
        neighbours = self._neighbours()
        backlog = sum(max(each.work - self._work_done(each, now), 0) for each in neighbours)
        trains_from = now + start_seconds
        device_busy_from = min([trains_from, *(each.trains_from for each in neighbours)])
        all_work_done = max(device_busy_from, now) + backlog + work
        # The device idles if the others end before this job has started up.
        return max(all_work_done, trains_from + work)

    def is_too_soon(self, now: float) -> bool:
        """Whether a job launched now would run almost in sync with the other one on its device.

        The two would end together. Their successors would then start up at the same time, and
        leave the device idle. So a device's second job waits until the first is about half done.
        """
        neighbours = self._neighbours()
        if len(neighbours) != 1:  # The device is free, or has two jobs that are staggered already.
            return False
        (other,) = neighbours
        return now < other.launched + other.work / 2

    def _next_device(self) -> int:
        """Return the first of the devices with the fewest jobs, as `hardware.free_slot` does."""
        in_use = [each.device for each in self.bookings if each.ended == math.inf]
        return min(range(self.devices), key=in_use.count)

    def _on_device(self, device: int) -> list[Booking]:
        """Return the device's jobs, running or ended."""
        return [each for each in self.bookings if each.device == device]

    def _neighbours(self) -> list[Booking]:
        """Return the running jobs with which the next job would share its device."""
        return [each for each in self._on_device(self._next_device()) if each.ended == math.inf]

    def _work_done(self, booking: Booking, now: float) -> float:
        """Add up the job's share of its device, between the moments when a job began or ended."""
        on_device = self._on_device(booking.device)
        changes = {now}
        for each in on_device:
            changes |= {each.trains_from, each.ended}
        moments = sorted(moment for moment in changes if booking.trains_from <= moment <= now)
        done = 0.0
        for start, end in pairwise(moments):
            jobs_training = sum(each.trains_from <= start < each.ended for each in on_device)
            done += (end - start) / jobs_training
        return done
