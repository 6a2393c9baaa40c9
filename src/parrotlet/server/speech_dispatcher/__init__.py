"""An output module for Speech Dispatcher, through which screen readers on Linux speak."""
