"""What runs the methods: the two loops, and the memory that methods declare. A student can skip this folder."""
