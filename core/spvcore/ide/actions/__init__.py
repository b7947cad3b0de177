"""Quick fixes, which correct one diagnostic, and source actions, which rewrite the whole module."""
