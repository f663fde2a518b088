"""What runs the methods: the loops, the compiler and the random stream. A student can skip this folder."""
