"""Is order special, or would any disturbance change a run as much?"""
