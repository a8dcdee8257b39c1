"""Files and foreign objects, to and from a Scenario."""
