"""Interactive figures. Each topic's are in a module of this package."""
