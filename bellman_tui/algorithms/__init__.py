"""What the learner results: the backup, and one short file for each method."""
