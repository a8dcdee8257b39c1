"""The widgets of the main screen. Each shows a canvas that `render` has drawn."""
