"""`ir.Module` to bytecode."""
