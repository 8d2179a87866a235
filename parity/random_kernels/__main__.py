"""Print the kernel of a seed, with its grid and arguments."""

import argparse

from parity.random_kernels import generate, module_text

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("seed", type=int)
kernel = generate(parser.parse_args().seed)
print(f"// grid: {kernel.grid}")
for position, argument in enumerate(kernel.arguments):
    role = "output" if position in kernel.outputs else "input"
    print(f"// %arg{position}:", f"{role} of {argument.size} elements" if argument.ndim else argument)
print(module_text([kernel]), end="")
