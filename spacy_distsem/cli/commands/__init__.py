"""One module for each command. They import the API late, so that `--help` is quick."""
