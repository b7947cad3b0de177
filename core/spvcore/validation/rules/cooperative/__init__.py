"""Rules for cooperative matrices and vectors."""
