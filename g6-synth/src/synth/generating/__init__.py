"""What every generator is, and which are installed."""
