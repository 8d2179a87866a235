from tilery.optests import *  # noqa: F403
