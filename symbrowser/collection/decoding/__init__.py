"""From a file's bytes to dark ink on light paper."""
