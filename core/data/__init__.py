"""From a name or a path to a `Dataset` of uint8 images."""
