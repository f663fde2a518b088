"""The window in a notebook's cell. It is drawn in the kernel, and the page shows the parts that change."""
