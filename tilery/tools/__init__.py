"""The built-in tools: plugins that watch a launch, through `tilery.plugin` alone."""
