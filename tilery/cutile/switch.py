"""Switching the backend on and off."""

from __future__ import annotations

from tilery.cutile import dispatch, frontend, machine, release, tuning
from tilery.cutile.state import backend


def enable(*, exclusive: bool = False) -> None:
    """Run host arrays on the CPU. With `exclusive`, ignore any real GPU too, until `disable()`."""
    backend.exclusive |= exclusive
    if backend.enabled:
        return
    with release.blaming_untested_release():
        try:
            frontend.divert(
                launch=dispatch.launch,
                constraints=dispatch.constraints,
                benchmark=tuning.benchmark,
                export_benchmark=tuning.export_benchmark,
            )
            frontend.divert_tuner(tuning.sample, tuning.run_exported, tuning.searching)
            machine.answer_queries()
        except BaseException:
            disable()
            raise
    backend.enabled = True


def disable() -> None:
    """Give cuda.tile back as it was."""
    backend.patches.undo()
    backend.enabled = backend.exclusive = False


def _lower_for_jax(primitive: object) -> None:
    from tilery.cutile import jax_lowering  # it imports JAX, which only now is known to be wanted

    jax_lowering.register(primitive)


# JAX cannot forget a lowering, so it stays registered and itself asks whether the backend is on.
frontend.on_jax_primitive(_lower_for_jax)
