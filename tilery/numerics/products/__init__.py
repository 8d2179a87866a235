"""`lhs @ rhs + acc` for floats, in an order that is defined once, for the interpreter and native kernels."""

from tilery.numerics.products.libraries import library_product
from tilery.numerics.products.orders import Shape
from tilery.numerics.products.routine import Product, product

__all__ = ["Product", "Shape", "library_product", "product"]
