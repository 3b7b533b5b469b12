"""Files on disk: finding, reading, decompressing and watching them."""
