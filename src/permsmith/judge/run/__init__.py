"""Running programs under limits. Nothing here knows what they compute."""
