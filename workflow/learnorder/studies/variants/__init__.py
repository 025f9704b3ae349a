"""Do the cscore paper's unreported variants help?"""
