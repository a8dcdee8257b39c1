"""The numbers as a learner reads them: the backup tree and the matrix form."""
