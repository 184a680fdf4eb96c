"""One command a module. Each imports the engine only when it runs, to keep `--help` quick."""
