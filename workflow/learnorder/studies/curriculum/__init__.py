"""Do predicted scores make useful curricula?"""
