"""Dataflow graphs (SPV_ARM_graph)."""
