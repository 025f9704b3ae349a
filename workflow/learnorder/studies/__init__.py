"""One folder for each experiment. `claims` and `report` read them."""
