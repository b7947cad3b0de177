"""The WGSL syntax tree: types, expressions, statements and declarations as data. Only `printer` turns it into text."""
