"""What stands beside the value pane. `table.VIEWS` lists them."""
