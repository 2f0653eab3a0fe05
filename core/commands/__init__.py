"""One module for each subcommand, with `add_arguments` and a `run` that returns what to print."""
