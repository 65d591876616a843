"""The engines: arrays in, arrays out."""
