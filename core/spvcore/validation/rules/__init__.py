"""The rules, a file for each chapter of the specification or family of extensions. Every file here is loaded."""
