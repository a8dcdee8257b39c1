"""What an MDP is: arrays, names, policies and loops; the scenario and its settings."""
