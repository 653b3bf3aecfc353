"""The services that come with this package."""
