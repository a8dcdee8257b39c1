"""The numbers as a learner reads them: the backup tree, its arithmetic and the matrix form."""
