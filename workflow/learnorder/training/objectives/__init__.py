"""Objectives. Each file has `build(spec, training_targets, classes) -> training.task.Task`."""
