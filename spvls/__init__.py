"""The language server and command line. The engine is `spvcore`."""

__version__ = "0.1.0"
