from tilery.plugin import Effects, Family

family = Family("arith", effects=Effects.PURE, batched=True)
