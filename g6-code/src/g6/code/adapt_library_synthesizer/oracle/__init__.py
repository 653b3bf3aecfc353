"""What code is checked against, the evidence that checks give, and what a backend must provide."""
