"""One module for each way of storing labelled images. `loading.READERS` lists them."""
