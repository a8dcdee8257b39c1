"""What the learner has done: commands, frames, history and the cursor."""
