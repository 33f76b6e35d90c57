"""One module a subcommand, imported only when it runs, so that `--help` answers at once."""
