"""The configuration: its keys, how its layers merge, and how faults are reported."""
