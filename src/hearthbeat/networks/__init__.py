"""Neural networks over sequences. They are fitted with JAX, and run on JAX or NumPy."""
