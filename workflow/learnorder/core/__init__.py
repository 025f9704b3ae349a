"""Files, random streams, plug-ins and processes: what every other part builds on."""
