"""Do neighbours' labels explain C-scores?"""
