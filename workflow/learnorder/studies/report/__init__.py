"""All studies together: Table 1, the report and the committed reference."""
