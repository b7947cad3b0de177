"""What several refactorings need: recording and printing changes, side effects, and control-flow repair."""
