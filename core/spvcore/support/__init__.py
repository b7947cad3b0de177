"""Diagnostics, message formatting, cancellation, limits and graph algorithms, with no knowledge of SPIR-V."""
