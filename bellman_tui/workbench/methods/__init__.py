"""The algorithms as commands on frames. `table.METHODS` lists them."""
