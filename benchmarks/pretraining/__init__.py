"""Training the weights that the package ships."""
