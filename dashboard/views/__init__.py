"""One module for each view, and the parts that views share."""
