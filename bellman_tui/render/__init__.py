"""Pictures of the workbench, drawn with Rich alone."""
