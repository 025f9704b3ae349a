"""What does the cscore paper's own long training change?"""
