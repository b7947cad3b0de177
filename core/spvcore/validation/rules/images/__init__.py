"""Rules for image and sampler types, and for image instructions."""
