"""Rules for the operations that compute values, as instructions or inside OpSpecConstantOp."""
