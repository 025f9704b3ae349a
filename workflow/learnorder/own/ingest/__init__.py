"""Read a user's data set in the layout that it has, and prepare its images for training.

1. survey.py is the way in. It runs while a command is planned.
2. layouts.py picks the layout's reader, which gives each file a label and a split (entries.py).
3. facts.py adds a digest of each file. The result is a `Listing`, which is stored for the jobs.
4. prepare.py, a job, decodes the listed images into one array.
5. rows.py leads from the rows of that array back to the files.
"""
