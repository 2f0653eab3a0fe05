"""One module for each way of storing labelled images. `sources.READERS` lists them."""
