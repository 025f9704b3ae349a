"""Tables, figures and pages that both studies share."""
