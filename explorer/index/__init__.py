"""The index: keys and byte positions, built in parts and kept between runs."""
