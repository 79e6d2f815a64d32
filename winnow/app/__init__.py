"""The command line, the settings, logging, and the wiring of every other part."""
