"""Tools that compare tilery with NVIDIA's cards, compiler and test suites. README.md lists them."""
